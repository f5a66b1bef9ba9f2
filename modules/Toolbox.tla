---- MODULE Toolbox ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE TLC

\* The trace that is being explored. It has a value only where a configuration replaces it.
_TETrace == BuiltIn(TRUE)

\* The level, kept within that trace.
_TEPosition ==
    LET last == Cardinality(DOMAIN _TETrace)
        level == IF TLCGet("level") < 1 THEN 1 ELSE TLCGet("level")
    IN  IF level < last THEN level ELSE last
====
