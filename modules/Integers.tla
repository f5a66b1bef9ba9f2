---- MODULE Integers ----
EXTENDS Naturals
Int == BuiltIn
-. a == BuiltIn
====
