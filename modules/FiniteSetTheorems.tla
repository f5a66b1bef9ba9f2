---- MODULE FiniteSetTheorems ----
EXTENDS FiniteSets, Integers, Functions, WellFoundedInduction
FiniteSubsetsOf(set) == {part \in SUBSET set : IsFiniteSet(part)}
StrictSubsetOrdering(set) == OpToRel(LAMBDA a, b : a # b /\ a \subseteq b, SUBSET set)
====
