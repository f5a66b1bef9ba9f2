---- MODULE GraphsTest ----
EXTENDS Graphs
Of(nodes, edges) == [node |-> nodes, edge |-> edges]
Chain == Of(1..3, {<<1, 2>>, <<2, 3>>})
Count(Test(_)) == Cardinality({g \in Graphs(1..3) : Test(g)})
ASSUME EmptyGraph = Of({}, {}) /\ Graphs({1}) = {Of({1}, {}), Of({1}, {<<1, 1>>})}
ASSUME GraphUnion(Chain, Of({4}, {<<4, 4>>})) = Of(1..4, {<<1, 2>>, <<2, 3>>, <<4, 4>>})
ASSUME Transpose(Chain) = Of(1..3, {<<2, 1>>, <<3, 2>>})
ASSUME IsDirectedGraph(Chain) /\ ~IsDirectedGraph(Of({1}, {<<1, 2>>})) /\ Count(IsUndirectedGraph) = 64
ASSUME Cardinality(DirectedSubgraph(Chain)) = 13 /\ UndirectedSubgraph(Chain) = {Of(nodes, {}) : nodes \in SUBSET (1..3)}
ASSUME Successors(Chain, 2) = {3} /\ Predecessors(Chain, 2) = {1} /\ OutDegree(Chain, 1) = 1 /\ InDegree(Chain, 1) = 0
ASSUME AllSuccessors(Chain, 1..2) = 2..3 /\ AllPredecessors(Chain, 1..2) = {1}
ASSUME Roots(Chain) = {1} /\ Leaves(Chain) = {3} /\ Descendants(Chain, 1) = 2..3 /\ Ancestors(Chain, 3) = 1..2
ASSUME <<1, 2, 3>> \in Path(Chain) /\ <<1, 3>> \notin Path(Chain) /\ <<>> \notin Path(Chain)
ASSUME SimplePath(Of(1..2, {<<1, 2>>, <<2, 2>>})) = {<<1>>, <<2>>, <<1, 2>>} /\ <<1, 2, 3>> \in SimplePath(Chain)
ASSUME \A a, b \in 1..3 : AreConnectedIn(a, b, Chain) = (a <= b) /\ ConnectionsIn(Chain)[a, b] = (a <= b)
ASSUME ~AreConnectedIn(4, 4, Chain) /\ IsStronglyConnected(EmptyGraph)
ASSUME Count(IsStronglyConnected) = 18 * 8 /\ Count(IsDag) = 25 /\ Count(HasCycle) = 512 - 25
ASSUME Count(LAMBDA g : IsTreeWithRoot(g, 3)) = 3 /\ IsTreeWithRoot(Chain, 3) /\ ~IsTreeWithRoot(Chain, 1)
ASSUME IsBipartiteWithPartitions(Chain, {1, 3}, {2}) /\ ~IsBipartiteWithPartitions(Chain, {1, 2}, {3})
====
