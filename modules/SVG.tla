---- MODULE SVG ----
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC

SVGElem(name, attributes, children, text) ==
    [name |-> name, attrs |-> attributes, children |-> children, innerText |-> text]

LOCAL Written(numbers) == [key \in DOMAIN numbers |-> ToString(numbers[key])]
LOCAL Shape(name, numbers, attributes) == SVGElem(name, Written(numbers) @@ attributes, <<>>, "")

Line(x1, y1, x2, y2, attributes) == Shape("line", [x1 |-> x1, y1 |-> y1, x2 |-> x2, y2 |-> y2], attributes)
Circle(x, y, radius, attributes) == Shape("circle", [cx |-> x, cy |-> y, r |-> radius], attributes)
Rect(x, y, width, height, attributes) ==
    Shape("rect", [x |-> x, y |-> y, width |-> width, height |-> height], attributes)
Text(x, y, text, attributes) == [Shape("text", [x |-> x, y |-> y], attributes) EXCEPT !.innerText = text]
Image(x, y, width, height, link, attributes) ==
    [Rect(x, y, width, height, "xlink:href" :> link @@ attributes) EXCEPT !.name = "image"]
Group(children, attributes) == SVGElem("g", attributes, children, "")
Svg(children, attributes) == SVGElem("svg", attributes, children, "")
SVGDoc(children, x, y, width, height, attributes) ==
    LET box == ToString(x) \o " " \o ToString(y) \o " " \o ToString(width) \o " " \o ToString(height)
        document == [xmlns |-> "http://www.w3.org/2000/svg", viewBox |-> box]
    IN  Svg(<<children>>, document @@ "xmlns:xlink" :> "http://www.w3.org/1999/xlink" @@ attributes)

SVGElemToString(element) == BuiltIn(TRUE)
SVGSerialize(picture, prefix, frame) == BuiltIn(TRUE)
NodeOfRingNetwork(x, y, radius, node, nodes) == BuiltIn(TRUE)
NodesOfDirectedMultiGraph(nodes, edges, options) == BuiltIn({nodes})

\* Rounded towards zero, as TLC does.
PointOnLine(from, to, segment) ==
    LET Size(n) == IF n < 0 THEN -n ELSE n
        Cut(n) == (IF n * segment < 0 THEN -1 ELSE 1) * (Size(n) \div Size(segment))
    IN  [axis \in {"x", "y"} |-> Cut(from[axis] * (segment - 1) + to[axis])]
====
