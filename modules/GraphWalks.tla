---- MODULE GraphWalks ----
\* What Graphs and UndirectedGraphs share. Linked tells whether an edge leads from a node to another.
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE Reductions

\* Breadth first. No shortest walk has more steps than there are nodes.
Reachable(Linked(_, _), nodes, starts) ==
    LET Spread(so_far, round) ==
            LET next == {to \in nodes \ so_far.seen : \E from \in so_far.newest : Linked(from, to)}
            IN  IF so_far.newest = {} THEN so_far ELSE [seen |-> so_far.seen \cup next, newest |-> next]
    IN  ReduceSet(Spread, [seen |-> starts, newest |-> starts], nodes).seen

Walks(Linked(_, _), nodes) ==
    {walk \in Seq(nodes) : Len(walk) > 0 /\ \A i \in 2..Len(walk) : Linked(walk[i - 1], walk[i])}

WalksWithoutRepeats(Linked(_, _), nodes) ==
    LET Onward(walk) == {to \in nodes : Linked(walk[Len(walk)], to) /\ \A i \in DOMAIN walk : walk[i] # to}
        Lengthen(so_far, round) ==
            [all |-> so_far.all \cup so_far.longest,
             longest |-> UNION {{Append(walk, to) : to \in Onward(walk)} : walk \in so_far.longest}]
    IN  ReduceSet(Lengthen, [all |-> {}, longest |-> {<<node>> : node \in nodes}], nodes).all
====
