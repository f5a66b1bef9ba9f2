---- MODULE SavedTraces ----
\* The constraints and the views with which `-loadTrace` keeps a search to a saved counterexample.
LOCAL INSTANCE Naturals
LOCAL INSTANCE TLC
LOCAL INSTANCE TLCExt

LOCAL IsWrittenAs(value, read) == BuiltIn
LOCAL Level == TLCGet("level")
LOCAL Now == Trace[Level]
LOCAL Items(sequence) == {sequence[at] : at \in DOMAIN sequence}

\* JSON has no sets.
OfJson(saved) == [counterexample |-> [part \in {"state", "action"} |-> Items(saved.counterexample[part])]]
LOCAL Keeps(saved, Fits(_, _)) ==
    \A numbered \in saved.counterexample.state :
        numbered[1] = Level => \A name \in DOMAIN numbered[2] \cap DOMAIN Now : Fits(Now[name], numbered[2][name])
Follows(saved) == Keeps(saved, LAMBDA value, read : value = read)
FollowsJson(saved) == Keeps(saved, IsWrittenAs)

\* A state may come twice in a trace. After the last one, it counts as where a lasso's loop starts.
Position(saved) ==
    LET starts == {step[3][1] : step \in {step \in saved.counterexample.action : step[3][1] <= step[1][1]}}
    IN  IF \E numbered \in saved.counterexample.state : numbered[1] = Level THEN <<Level, Now>>
        ELSE <<IF starts = {} THEN 0 ELSE CHOOSE start \in starts : TRUE, Now>>
====
