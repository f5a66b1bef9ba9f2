---- MODULE JsonTest ----
EXTENDS Integers, TLC, Json
ASSUME ToJson([id |-> -7, tags |-> {"q\"", "r"}, on |-> TRUE]) = "{\"id\":-7,\"tags\":[\"q\\\"\",\"r\"],\"on\":true}"
ASSUME ToJsonArray(<<1..2, <<>> >>) = "[[1,2],[]]" /\ ToJsonObject(0 :> 1 @@ 5 :> 2) = "{\"0\":1,\"5\":2}"
ASSUME JsonDeserialize("document.json") = [id |-> -7, tags |-> <<"q", [on |-> TRUE]>>]
ASSUME ndJsonDeserialize("lines.ndjson") = <<[id |-> 1], <<2, 3>> >>
====
