---- MODULE Graphs ----
\* A graph is a record of a set `node` and a set `edge` of pairs.
EXTENDS Naturals, Sequences, FiniteSets, SequencesExt, Relation
LOCAL INSTANCE GraphWalks

EmptyGraph == [node |-> {}, edge |-> {}]
Graphs(nodes) == [node : {nodes}, edge : SUBSET (nodes \X nodes)]
GraphUnion(g, h) == [node |-> g.node \cup h.node, edge |-> g.edge \cup h.edge]
Transpose(g) == [node |-> g.node, edge |-> {<<arc[2], arc[1]>> : arc \in g.edge}]

IsDirectedGraph(g) == DOMAIN g = {"node", "edge"} /\ g.edge \subseteq g.node \X g.node
IsUndirectedGraph(g) == IsDirectedGraph(g) /\ Transpose(g).edge = g.edge
DirectedSubgraph(g) ==
    UNION {[node : {nodes}, edge : SUBSET (g.edge \cap (nodes \X nodes))] : nodes \in SUBSET g.node}
UndirectedSubgraph(g) == {part \in DirectedSubgraph(g) : IsUndirectedGraph(part)}

Successors(g, from) == {to \in g.node : <<from, to>> \in g.edge}
Predecessors(g, to) == {from \in g.node : <<from, to>> \in g.edge}
AllSuccessors(g, nodes) == {to \in g.node : \E from \in nodes : <<from, to>> \in g.edge}
AllPredecessors(g, nodes) == {from \in g.node : \E to \in nodes : <<from, to>> \in g.edge}
OutDegree(g, node) == Cardinality(Successors(g, node))
InDegree(g, node) == Cardinality(Predecessors(g, node))
Roots(g) == g.node \ AllSuccessors(g, g.node)
Leaves(g) == g.node \ AllPredecessors(g, g.node)

LOCAL Downstream(g, starts) == Reachable(LAMBDA from, to : <<from, to>> \in g.edge, g.node, starts)
LOCAL Upstream(g, starts) == Reachable(LAMBDA to, from : <<from, to>> \in g.edge, g.node, starts)
Descendants(g, node) == Downstream(g, Successors(g, node))
Ancestors(g, node) == Upstream(g, Predecessors(g, node))

Path(g) == Walks(LAMBDA from, to : <<from, to>> \in g.edge, g.node)
SimplePath(g) == WalksWithoutRepeats(LAMBDA from, to : <<from, to>> \in g.edge, g.node)
AreConnectedIn(from, to, g) == from \in g.node /\ to \in Downstream(g, {from})
ConnectionsIn(g) == ReflexiveTransitiveClosure([from, to \in g.node |-> <<from, to>> \in g.edge], g.node)
IsStronglyConnected(g) ==
    LET start == {CHOOSE node \in g.node : TRUE}
    IN  g.node # {} => Downstream(g, start) = g.node /\ Upstream(g, start) = g.node

HasCycle(g) == \E node \in g.node : node \in Descendants(g, node)
IsDag(g) == IsDirectedGraph(g) /\ ~HasCycle(g)

\* Edges point towards the root.
IsTreeWithRoot(g, root) ==
    /\ IsDirectedGraph(g) /\ root \in g.node
    /\ \A node \in g.node : OutDegree(g, node) = IF node = root THEN 0 ELSE 1
    /\ Upstream(g, {root}) = g.node

IsBipartiteWithPartitions(g, left, right) ==
    /\ left \cap right = {} /\ g.node \subseteq left \cup right
    /\ \A arc \in g.edge : <<arc[1], arc[2]>> \in (left \X right) \cup (right \X left)
====
