---- MODULE Quorum ----
\* The families of subsets that pairwise overlap, and that hold each superset of a member.
QuorumSystem(set) ==
    LET Overlap(family) == \A one, other \in family : \E node \in one : node \in other
        IsClosedUpwards(family) == \A quorum \in family, node \in set : quorum \cup {node} \in family
    IN  {family \in SUBSET (SUBSET set) : family # {} /\ Overlap(family) /\ IsClosedUpwards(family)}
====
