---------------------------- MODULE RingElection ----------------------------
(* Chang and Roberts's election. Nodes with distinct ids form a ring, and    *)
(* each can send only to the next. A node stands by sending its id round. A  *)
(* node passes on ids above its own and drops those below, so only the       *)
(* highest id comes back to its owner, which then leads.                     *)
EXTENDS Naturals

CONSTANT N

ASSUME N > 0

Nodes == 1..N
Successor(n) == (n % N) + 1

VARIABLES
    id,         \* each node's id; it never changes
    role,
    inbox       \* the ids on their way to each node, in no order

vars == <<id, role, inbox>>

Stand(n) ==
    /\ role[n] = "asleep"
    /\ role' = [role EXCEPT ![n] = "candidate"]
    /\ inbox' = [inbox EXCEPT ![Successor(n)] = @ \cup {id[n]}]
    /\ UNCHANGED id

Discard(n, i) == inbox' = [inbox EXCEPT ![n] = @ \ {i}] /\ UNCHANGED id

Forward(n, i) ==
    /\ inbox' = [inbox EXCEPT ![n] = @ \ {i}, ![Successor(n)] = @ \cup {i}]
    /\ UNCHANGED <<id, role>>

Receive(n, i) ==
    CASE i > id[n] -> Forward(n, i)
      [] i < id[n] -> Discard(n, i) /\ UNCHANGED role
      [] i = id[n] -> Discard(n, i) /\ role' = [role EXCEPT ![n] = "leader"]

\* A finished election idles, so that only an unfinished one is a deadlock.
Finished == (\E n \in Nodes : role[n] = "leader") /\ UNCHANGED vars

\* Every order of the ids is an initial state. Turning the ring changes
\* nothing, so the highest id may as well be at node 1.
Init ==
    /\ id \in [Nodes -> 1..N]
    /\ id[1] = N
    /\ \A m, n \in Nodes : id[m] = id[n] => m = n
    /\ role = [n \in Nodes |-> "asleep"]
    /\ inbox = [n \in Nodes |-> {}]

Next ==
    \/ \E n \in Nodes : Stand(n) \/ \E i \in inbox[n] : Receive(n, i)
    \/ Finished

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
TypeOK ==
    /\ role \in [Nodes -> {"asleep", "candidate", "leader"}]
    /\ inbox \in [Nodes -> SUBSET (1..N)]

HighestLeads ==
    \A n \in Nodes : role[n] = "leader" => \A other \in Nodes : id[other] <= id[n]
=============================================================================
