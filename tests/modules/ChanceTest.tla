---- MODULE ChanceTest ----
EXTENDS Statistics, Quorum, VectorClocks, FiniteSets

\* The statistic is 4 with one degree of freedom, so the probability is 0.0455.
ASSUME ChiSquare(<<1, 1>>, <<60, 40>>, "0.045") /\ ~ChiSquare(<<1, 1>>, <<60, 40>>, "0.046")
ASSUME ChiSquare([a |-> 1, b |-> 3], [a |-> 5, b |-> 15], "0.5")

ASSUME QuorumSystem({1, 2}) = {{{1, 2}}, {{1}, {1, 2}}, {{2}, {1, 2}}}
ASSUME Cardinality(QuorumSystem({1, 2, 3})) = 11 /\ QuorumSystem({}) = {}

Entries == <<[by |-> "b", at |-> [a |-> 2, b |-> 1]], [by |-> "a", at |-> [a |-> 2]], [by |-> "a", at |-> [a |-> 1]]>>
ASSUME CausalOrder(Entries, LAMBDA entry : entry.at, LAMBDA entry : entry.by, LAMBDA clock : DOMAIN clock)
    = <<Entries[3], Entries[2], Entries[1]>>
====
