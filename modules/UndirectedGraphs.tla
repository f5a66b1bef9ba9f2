---- MODULE UndirectedGraphs ----
\* A graph is a record of a set `node` and a set `edge` of sets of one or two nodes.
LOCAL INSTANCE GraphWalks

LOCAL Links(nodes) == {{a, b} : a, b \in nodes}
UndirectedGraphs(nodes) == [node : {nodes}, edge : SUBSET Links(nodes)]
IsUndirectedGraph(g) == DOMAIN g = {"node", "edge"} /\ g.edge \subseteq Links(g.node)
IsLoopFreeUndirectedGraph(g) == IsUndirectedGraph(g) /\ \A node \in g.node : {node} \notin g.edge
UndirectedSubgraph(g) == UNION {[node : {nodes}, edge : SUBSET (g.edge \cap Links(nodes))] : nodes \in SUBSET g.node}

LOCAL Component(g, node) == Reachable(LAMBDA a, b : {a, b} \in g.edge, g.node, {node})
Path(g) == Walks(LAMBDA a, b : {a, b} \in g.edge, g.node)
SimplePath(g) == WalksWithoutRepeats(LAMBDA a, b : {a, b} \in g.edge, g.node)
AreConnectedIn(from, to, g) == from \in g.node /\ to \in Component(g, from)
ConnectedComponents(g) == {Component(g, node) : node \in g.node}
IsStronglyConnected(g) == g.node # {} /\ Component(g, CHOOSE node \in g.node : TRUE) = g.node
====
