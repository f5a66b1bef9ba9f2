------------------------- MODULE PhilosophersBroken -------------------------
(* Everyone starts with the fork on their left. If all do so at once, each   *)
(* waits for ever for a neighbour.                                           *)
EXTENDS Philosophers

TakeLeftFirst(p) == Holds(p) = {} /\ Take(p, Left(p))
=============================================================================
