---- MODULE UndirectedGraphsTest ----
EXTENDS Naturals, FiniteSets, UndirectedGraphs
Of(nodes, edges) == [node |-> nodes, edge |-> edges]
Split == Of(1..3, {{1, 2}, {3}})
Count(Test(_)) == Cardinality({g \in UndirectedGraphs(1..3) : Test(g)})
ASSUME Count(IsUndirectedGraph) = 64 /\ Count(IsLoopFreeUndirectedGraph) = 8 /\ Count(IsStronglyConnected) = 4 * 8
ASSUME ~IsUndirectedGraph(Of(1..3, {1..3})) /\ ~IsStronglyConnected(Of({}, {}))
ASSUME Cardinality(UndirectedSubgraph(Split)) = 15
ASSUME <<1, 2, 1>> \in Path(Split) /\ <<2, 3>> \notin Path(Split)
ASSUME SimplePath(Split) = {<<1>>, <<2>>, <<3>>, <<1, 2>>, <<2, 1>>}
ASSUME AreConnectedIn(2, 1, Split) /\ ~AreConnectedIn(2, 3, Split) /\ ConnectedComponents(Split) = {{1, 2}, {3}}
====
