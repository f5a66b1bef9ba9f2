---- MODULE HTML ----
\* The arguments are markup, and are put in as they are.
LOCAL INSTANCE Sequences
LOCAL INSTANCE SequencesExt

LOCAL Joined(parts, between) ==
    FoldLeft(LAMBDA text, part : IF text = "" THEN part ELSE text \o between \o part, "", parts)
LOCAL Lines(parts) == Joined(parts, "\n")
LOCAL Block(first, parts, last) == first \o "\n" \o Lines(parts) \o "\n" \o last
LOCAL Is(name, value) == " " \o name \o "=\"" \o value \o "\""
LOCAL Element(name, attributes, children) == Block("<" \o name \o attributes \o ">", children, "</" \o name \o ">")

HTMLFill(template, pairs) == FoldLeft(LAMBDA text, pair : ReplaceFirstSubSeq(pair[2], pair[1], text), template, pairs)
HTMLNewLine == "<br>"

HTMLAttribute(name, value) == name \o ": " \o value \o ";"
HTMLClass(selector, attributes) == Block(selector \o " {", attributes, "}")
HTMLSize(width, height) == HTMLAttribute("width", width) \o " " \o HTMLAttribute("height", height)
HTMLFlexCenterAttributes == "display: flex;\nalign-items: center;\njustify-content: center;"
HTMLDefaultStyle ==
    Lines(<<HTMLClass(".default_grid", <<"display: grid;">>),
            HTMLClass(".default_box", <<"border: 1px solid black;">>),
            HTMLClass(".default_circle", <<"border-radius: 50%;">>)>>)
HTMLStyleSheet(classes) == Element("style", Is("type", "text/css"), <<HTMLDefaultStyle, Lines(classes)>>)

HTMLLink(file, relation) == "<link" \o Is("href", file) \o Is("rel", relation) \o "/>"
HTMLHeader(title, links, classes) ==
    Element("head", "", <<"<meta charset=\"UTF-8\">", "<title>" \o title \o "</title>", Lines(links), HTMLStyleSheet(classes)>>)
HTMLBody(body) == Element("body", "", <<body>>)
HTMLDocument(header, body, scripts) == "<!DOCTYPE html>\n" \o Element("html", "", <<header, body, Lines(scripts)>>)

LOCAL Classes(own, others) == Is("class", own \o " " \o Joined(others, " "))
HTMLFrame(id, children) == Element("div", Is("id", id), children)
HTMLGridContainer(id, classes, children) == Element("div", Is("id", id) \o Classes("default_grid", classes), children)
HTMLBox(id, classes, size, children) ==
    Element("div", Is("id", id) \o Classes("default_box", classes) \o Is("style", size), children)
HTMLCircle(id, classes, size, children) == HTMLBox(id, <<"default_circle">> \o classes, size, children)
HTMLText(id, text) == Element("span", Is("id", id), <<text>>)
HTMLSVG(id, box, size, picture) == Element("svg", Is("id", id) \o Is("viewBox", box) \o Is("style", size), <<picture>>)

HTMLScriptFile(file) == "<script" \o Is("src", file) \o "></script>"
HTMLScript(statements) == Element("script", "", statements)
LOCAL ById(id) == "document.getElementById(\"" \o id \o "\")"
HTMLJSLineElems(from, to) == ById(from) \o ", " \o ById(to)
LOCAL Leader(from, to, colour, rest) ==
    "new LeaderLine(" \o HTMLJSLineElems(from, to) \o ", {color: '" \o colour \o "', size: " \o rest \o "})"
HTMLJSLine(from, to, colour, size) == Leader(from, to, colour, size)
HTMLJSLineDash(from, to, colour, size) == Leader(from, to, colour, size \o ", dash: true")
HTMLJSKeyListener(handlers) == Block("window.onkeyup = function(event) {\nlet key = event.key.toUpperCase();", handlers, "}")
HTMLJSNavigationKey(key, file) ==
    Block("if(key == '" \o key \o "'){", <<"window.location.replace(\"" \o file \o "\");">>, "}")
====
