--------------------------- MODULE TwoPhaseBroken ---------------------------
(* To get past slow managers, the coordinator commits on a majority of yes   *)
(* votes. A manager that has not answered may have aborted.                  *)
EXTENDS TwoPhase, Naturals, FiniteSets

CommitOnMajority ==
    2 * Cardinality(tally) > Cardinality(RM) /\ Announce("committed")
=============================================================================
