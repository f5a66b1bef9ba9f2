---- MODULE QuorumTheorems ----
EXTENDS Quorum, Integers, FiniteSets

THEOREM QuorumsIntersect == BuiltIn
THEOREM QuorumSuperset == BuiltIn
THEOREM MajoritiesQuorumSystem == BuiltIn
====
