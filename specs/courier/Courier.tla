------------------------------ MODULE Courier -------------------------------
(* Parcels are sent again until they arrive, over a link that may lose them. *)
(* Seen from outside, this is a tally that rises until it is full.           *)
EXTENDS FiniteSets

CONSTANT Parcels

VARIABLES
    link,       \* the parcels on their way
    arrived

vars == <<link, arrived>>

Send(p) == p \notin link \cup arrived /\ link' = link \cup {p} /\ UNCHANGED arrived
Lose(p) == p \in link /\ link' = link \ {p} /\ UNCHANGED arrived
Deliver(p) == p \in link /\ link' = link \ {p} /\ arrived' = arrived \cup {p}
Rest == arrived = Parcels /\ UNCHANGED vars

Init == link = {} /\ arrived = {}

Next == Rest \/ \E p \in Parcels : Send(p) \/ Lose(p) \/ Deliver(p)

Unfair == Init /\ [][Next]_vars
Weak == Unfair /\ \A p \in Parcels : WF_vars(Send(p)) /\ WF_vars(Deliver(p))
Spec == Unfair /\ \A p \in Parcels : WF_vars(Send(p)) /\ SF_vars(Deliver(p))

-----------------------------------------------------------------------------
Outside == INSTANCE Tally WITH count <- Cardinality(arrived), Full <- Cardinality(Parcels)

FillsTheTally == Outside!Spec
=============================================================================
