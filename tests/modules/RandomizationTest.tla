---- MODULE RandomizationTest ----
EXTENDS Integers, FiniteSets, Randomization
Draws(size, set) == LET drawn == RandomSubset(size, set) IN Cardinality(drawn) = size /\ \A one \in drawn : one \in set
ASSUME \A size \in 0..8 : Draws(size, SUBSET (1..3)) /\ Draws(size, [1..3 -> BOOLEAN]) /\ Draws(size, 3..10)
ASSUME Draws(20, [1..30 -> 1..9]) /\ Draws(20, [low : 1..1000, high : 1..1000])
ASSUME RandomSubset(5, 1..3) = 1..3
ASSUME LET drawn == RandomSetOfSubsets(6, 2, 1..9) IN Cardinality(drawn) \in 1..6 /\ \A one \in drawn : one \subseteq 1..9
ASSUME RandomSetOfSubsets(3, 4, 1..4) = {1..4} /\ TestRandomSetOfSubsets(3, 0, 1..4) = <<1, 1, 1, 1, 1>>
====
