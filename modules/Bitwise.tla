---- MODULE Bitwise ----
LOCAL INSTANCE Naturals
a & b == BuiltIn
a | b == BuiltIn
a ^^ b == BuiltIn
\* Flips the bits up to the highest one that is set.
Not(n) == BuiltIn
shiftR(n, places) == n \div 2 ^ places
====
