---- MODULE Reals ----
\* Specs that use these are parsed; evaluating `/` or Infinity is unsupported.
EXTENDS Integers
Real == BuiltIn
a / b == BuiltIn
Infinity == BuiltIn
====
