---- MODULE Randomization ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE FiniteSets

LOCAL DrawSubsets(seed, draws, average, set) == BuiltIn
RandomSubset(size, set) == BuiltIn
RandomSetOfSubsets(draws, average, set) == DrawSubsets(0, draws, average, set)
TestRandomSetOfSubsets(draws, average, set) == [seed \in 1..5 |-> Cardinality(DrawSubsets(seed, draws, average, set))]
====
