---------------------------- MODULE Philosophers ----------------------------
(* N philosophers sit at a round table with one fork between each pair. Each *)
(* needs both neighbouring forks to eat, and picks them up one at a time.    *)
(*                                                                           *)
(* Everyone takes their lower-numbered fork first. As with any locks that    *)
(* are taken in one global order, no cycle of waiting can form. No formula   *)
(* is needed to check that: a state with no next step is reported as a       *)
(* deadlock.                                                                 *)
EXTENDS Naturals

CONSTANT N

ASSUME N > 1

Seats == 1..N
Forks == 1..N
OnTable == 0

VARIABLE holder     \* for each fork, the seat that holds it, or OnTable

Left(p) == p
Right(p) == (p % N) + 1
Needs(p) == {Left(p), Right(p)}
Holds(p) == {f \in Forks : holder[f] = p}
Eating(p) == Holds(p) = Needs(p)

Take(p, f) == holder[f] = OnTable /\ holder' = [holder EXCEPT ![f] = p]

TakeFirst(p) ==
    /\ Holds(p) = {}
    /\ Take(p, IF Left(p) < Right(p) THEN Left(p) ELSE Right(p))

TakeSecond(p) ==
    /\ Holds(p) # {}
    /\ \E f \in Needs(p) : Take(p, f)

PutDown(p) ==
    /\ Eating(p)
    /\ holder' = [f \in Forks |-> IF f \in Needs(p) THEN OnTable ELSE holder[f]]

Init == holder = [f \in Forks |-> OnTable]

Next == \E p \in Seats : TakeFirst(p) \/ TakeSecond(p) \/ PutDown(p)

Spec == Init /\ [][Next]_holder

-----------------------------------------------------------------------------
TypeOK == holder \in [Forks -> Seats \cup {OnTable}]

OnlyOwnForks == \A p \in Seats : Holds(p) \subseteq Needs(p)
=============================================================================
