---- MODULE FiniteSets ----
IsFiniteSet(set) == BuiltIn
Cardinality(set) == BuiltIn
====
