-------------------------- MODULE TicketLockBroken --------------------------
(* A plain load and store stand in for the fetch-and-add. Two threads can    *)
(* both load before either stores, and so draw the same ticket.              *)
EXTENDS TicketLock

Load(t) ==
    /\ Goto(t, "idle", "loaded")
    /\ ticket' = [ticket EXCEPT ![t] = dispenser]
    /\ UNCHANGED <<dispenser, serving>>

Store(t) ==
    /\ Goto(t, "loaded", "waiting")
    /\ dispenser' = After(ticket[t])
    /\ UNCHANGED <<ticket, serving>>

DrawInTwoSteps(t) == Load(t) \/ Store(t)
=============================================================================
