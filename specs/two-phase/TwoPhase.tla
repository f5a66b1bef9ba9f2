------------------------------ MODULE TwoPhase ------------------------------
(* Two-phase commit. Resource managers must all commit a transaction or all  *)
(* abort it. First each one votes: a yes gives up its right to abort alone.  *)
(* Then a coordinator announces the verdict, which is to commit only if it   *)
(* has counted a yes from everyone.                                          *)
(*                                                                           *)
(* With n managers there are 6^n + 4^n + 2^n reachable states: those after a *)
(* verdict to abort, before any verdict, and after a verdict to commit.      *)
CONSTANT RM     \* the resource managers

VARIABLES
    status,     \* each manager's view of the transaction
    verdict,    \* the coordinator's decision
    tally,      \* the managers whose yes the coordinator has counted
    network     \* every message sent so far

vars == <<status, verdict, tally, network>>

\* Messages are never removed, so each may arrive late, twice or not at all.
Yes(r) == [kind |-> "yes", from |-> r]
Announcement(outcome) == [kind |-> "verdict", outcome |-> outcome]

Outcomes == {"committed", "aborted"}

Become(r, new) == status' = [status EXCEPT ![r] = new]

\* The managers' steps.

VoteYes(r) ==
    /\ status[r] = "active"
    /\ Become(r, "ready")
    /\ network' = network \cup {Yes(r)}
    /\ UNCHANGED <<verdict, tally>>

\* A no needs no message: the coordinator's time-out has the same effect.
GiveUp(r) ==
    /\ status[r] = "active"
    /\ Become(r, "aborted")
    /\ UNCHANGED <<verdict, tally, network>>

Obey(r, outcome) ==
    /\ Announcement(outcome) \in network
    /\ Become(r, outcome)
    /\ UNCHANGED <<verdict, tally, network>>

\* The coordinator's steps.

Count(r) ==
    /\ verdict = "open"
    /\ Yes(r) \in network
    /\ tally' = tally \cup {r}
    /\ UNCHANGED <<status, verdict, network>>

Announce(outcome) ==
    /\ verdict = "open"
    /\ verdict' = outcome
    /\ network' = network \cup {Announcement(outcome)}
    /\ UNCHANGED <<status, tally>>

Commit == tally = RM /\ Announce("committed")

TimeOut == Announce("aborted")

Init ==
    /\ status = [r \in RM |-> "active"]
    /\ verdict = "open"
    /\ tally = {}
    /\ network = {}

Next ==
    \/ \E r \in RM : VoteYes(r) \/ GiveUp(r) \/ Count(r)
    \/ Commit
    \/ TimeOut
    \/ \E r \in RM, outcome \in Outcomes : Obey(r, outcome)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
TypeOK ==
    /\ status \in [RM -> {"active", "ready"} \cup Outcomes]
    /\ verdict \in {"open"} \cup Outcomes
    /\ tally \subseteq RM
    /\ network \subseteq {Yes(r) : r \in RM} \cup {Announcement(o) : o \in Outcomes}

\* It never happens that one manager commits and another aborts.
Consistent == \E outcome \in Outcomes : \A r \in RM : status[r] # outcome
=============================================================================
