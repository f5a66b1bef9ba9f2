---- MODULE Json ----
ToJson(value) == BuiltIn
JsonDeserialize(file) == BuiltIn(TRUE)
ndJsonDeserialize(file) == BuiltIn(TRUE)

\* A function on 1..n is an array and any other is an object, whichever of these is called.
ToJsonArray(value) == ToJson(value)
ToJsonObject(value) == ToJson(value)


JsonSerialize(file, value) == BuiltIn(TRUE)
ndJsonSerialize(file, values) == BuiltIn(TRUE)
====
