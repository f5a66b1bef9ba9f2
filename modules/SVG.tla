---- MODULE SVG ----
\* Names only, so that a spec with an animation can be checked: evaluating any of these is unsupported.
SVGElem(name, attributes, children, text) == BuiltIn
Line(x1, y1, x2, y2, attributes) == BuiltIn
Circle(x, y, radius, attributes) == BuiltIn
Rect(x, y, width, height, attributes) == BuiltIn
Text(x, y, text, attributes) == BuiltIn
Image(x, y, width, height, link, attributes) == BuiltIn
Group(children, attributes) == BuiltIn
Svg(children, attributes) == BuiltIn
SVGDoc(children, x, y, width, height, attributes) == BuiltIn
SVGElemToString(element) == BuiltIn(TRUE)
SVGSerialize(picture, prefix, frame) == BuiltIn(TRUE)
NodeOfRingNetwork(x, y, radius, node, nodes) == BuiltIn(TRUE)
NodesOfDirectedMultiGraph(nodes, edges, options) == BuiltIn({nodes})
PointOnLine(from, to, segment) == BuiltIn
====
