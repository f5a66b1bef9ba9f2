----------------------------- MODULE Semaphore ------------------------------
(* Threads take turns at a binary semaphore, which keeps no queue. A waiting *)
(* thread can enter only now and then, so weak fairness lets it starve.      *)
CONSTANT Threads

VARIABLES
    pc,     \* where each thread is in its code
    free    \* the semaphore

vars == <<pc, free>>

Goto(t, from, to) == pc[t] = from /\ pc' = [pc EXCEPT ![t] = to]

Request(t) == Goto(t, "idle", "waiting") /\ UNCHANGED free
Enter(t) == free /\ Goto(t, "waiting", "critical") /\ free' = FALSE
Leave(t) == Goto(t, "critical", "idle") /\ free' = TRUE

Init == pc = [t \in Threads |-> "idle"] /\ free = TRUE

Next == \E t \in Threads : Request(t) \/ Enter(t) \/ Leave(t)

Unfair == Init /\ [][Next]_vars
Weak == Unfair /\ \A t \in Threads : WF_vars(Enter(t)) /\ WF_vars(Leave(t))
Spec == Unfair /\ \A t \in Threads : SF_vars(Enter(t)) /\ WF_vars(Leave(t))

-----------------------------------------------------------------------------
NoStarvation == \A t \in Threads : pc[t] = "waiting" ~> pc[t] = "critical"
=============================================================================
