---- MODULE GraphViz ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC
LOCAL INSTANCE Reductions

\* A number or a string is a name in DOT as TLA+ writes it. Any other value is quoted.
LOCAL Label(value) ==
    LET text == ToString(value)
    IN  "[label=" \o (IF IsIntegerValue(value) \/ SubSeq(text, 1, 1) = "\"" THEN text ELSE ToString(text)) \o "];"

DotDiGraph(graph, NodeLabel(_), EdgeLabel(_)) ==
    LET nodes == ReduceSet(Append, <<>>, graph.node)
        Id(node) == ToString(CHOOSE at \in DOMAIN nodes : nodes[at] = node)
        WithNode(text, node) == text \o Id(node) \o Label(NodeLabel(node))
        WithEdge(text, edge) == text \o Id(edge[1]) \o "->" \o Id(edge[2]) \o Label(EdgeLabel(edge))
    IN  ReduceSet(WithEdge, ReduceSeq(WithNode, "digraph MyGraph {", nodes), graph.edge) \o "}"
====
