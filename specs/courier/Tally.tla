------------------------------- MODULE Tally --------------------------------
(* A count that rises, one at a time, until it is full.                      *)
EXTENDS Naturals

CONSTANT Full
VARIABLE count

Rise == count < Full /\ count' = count + 1

Spec == count = 0 /\ [][Rise]_count /\ WF_count(Rise)
=============================================================================
