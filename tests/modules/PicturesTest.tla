---- MODULE PicturesTest ----
EXTENDS Integers, Sequences, TLC, SVG, HTML, GraphViz

ASSUME Circle(1, 2, 3, [fill |-> "red", r |-> "9"]) =
    [name |-> "circle", attrs |-> [cx |-> "1", cy |-> "2", r |-> "3", fill |-> "red"], children |-> <<>>, innerText |-> ""]
ASSUME Image(0, 0, 4, 5, "a.png", <<>>).attrs["xlink:href"] = "a.png"
ASSUME SVGDoc(Line(0, 0, 1, 1, <<>>), 0, -1, 8, 9, <<>>).attrs.viewBox = "0 -1 8 9"
ASSUME SVGElemToString(Group(<<SVGElem("text", [font_size |-> "9"], <<>>, "<<1>>")>>, <<>>))
    = "<g><text font-size='9'>&lt;&lt;1&gt;&gt;</text></g>"
ASSUME NodeOfRingNetwork(10, 10, 5, 0, 4) = [x |-> 15, y |-> 10] /\ NodeOfRingNetwork(10, 10, 5, 1, 4) = [x |-> 10, y |-> 15]
ASSUME PointOnLine([x |-> 0, y |-> 0], [x |-> 7, y |-> -7], 2) = [x |-> 3, y |-> -3]

ASSUME HTMLFill("%a% %b% %a%", << <<"%a%", "1">>, <<"%b%", "2">> >>) = "1 2 %a%"
ASSUME HTMLCircle("c", <<"big">>, HTMLSize("1px", "2px"), <<HTMLText("t", "hi")>>) =
    "<div id=\"c\" class=\"default_box default_circle big\" style=\"width: 1px; height: 2px;\">\n<span id=\"t\">\nhi\n</span>\n</div>"
ASSUME HTMLDocument("h", HTMLBody("b"), <<HTMLScriptFile("s.js")>>) =
    "<!DOCTYPE html>\n<html>\nh\n<body>\nb\n</body>\n<script src=\"s.js\"></script>\n</html>"
ASSUME HTMLFrame("f", <<>>) = "<div id=\"f\">\n\n</div>"

ASSUME DotDiGraph([node |-> {}, edge |-> {}], LAMBDA node : node, LAMBDA edge : edge) = "digraph MyGraph {}"
====
