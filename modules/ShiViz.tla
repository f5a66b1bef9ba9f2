---- MODULE ShiViz ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE Json
LOCAL INSTANCE Reductions
INSTANCE Toolbox

\* The process whose `pc` has changed last, up to a position of the trace.
LOCAL HostAt(position) ==
    LET Later(host, at) ==
            LET moved == {process \in DOMAIN _TETrace[at].pc : _TETrace[at].pc[process] # _TETrace[at - 1].pc[process]}
            IN  IF moved = {} THEN host ELSE CHOOSE process \in moved : TRUE
    IN  ReduceSet(Later, "--", 2..position)

Host == HostAt(_TEPosition)
Clock == ToJson([process \in DOMAIN _TETrace[1].pc |-> Cardinality({at \in 2.._TEPosition : HostAt(at) = process})])
====
