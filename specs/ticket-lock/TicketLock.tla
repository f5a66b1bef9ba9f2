----------------------------- MODULE TicketLock -----------------------------
(* A lock that works like the queue at a shop counter. A thread draws the    *)
(* next ticket and waits until that number is served. At most N tickets are  *)
(* out at once, so the numbers can wrap around at N.                         *)
EXTENDS Naturals

CONSTANT N      \* the number of threads

ASSUME N > 0

Threads == 1..N
Tickets == 0..(N - 1)

VARIABLES
    pc,         \* where each thread is in its code
    ticket,     \* the ticket that each thread holds; 0 while it is idle
    dispenser,  \* the next ticket to hand out
    serving     \* the ticket whose holder may enter

vars == <<pc, ticket, dispenser, serving>>

After(number) == (number + 1) % N

Goto(t, from, to) == pc[t] = from /\ pc' = [pc EXCEPT ![t] = to]

\* An atomic fetch-and-add: no other step comes between the read and the write.
Draw(t) ==
    /\ Goto(t, "idle", "waiting")
    /\ ticket' = [ticket EXCEPT ![t] = dispenser]
    /\ dispenser' = After(dispenser)
    /\ UNCHANGED serving

Enter(t) ==
    /\ ticket[t] = serving
    /\ Goto(t, "waiting", "critical")
    /\ UNCHANGED <<ticket, dispenser, serving>>

Leave(t) ==
    /\ Goto(t, "critical", "idle")
    /\ ticket' = [ticket EXCEPT ![t] = 0]
    /\ serving' = After(serving)
    /\ UNCHANGED dispenser

Init ==
    /\ pc = [t \in Threads |-> "idle"]
    /\ ticket = [t \in Threads |-> 0]
    /\ dispenser = 0
    /\ serving = 0

Next == \E t \in Threads : Draw(t) \/ Enter(t) \/ Leave(t)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
TypeOK ==
    /\ pc \in [Threads -> {"idle", "waiting", "critical"}]
    /\ ticket \in [Threads -> Tickets]
    /\ dispenser \in Tickets
    /\ serving \in Tickets

MutualExclusion ==
    \A s, t \in Threads : pc[s] = "critical" /\ pc[t] = "critical" => s = t
=============================================================================
