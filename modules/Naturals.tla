---- MODULE Naturals ----
Nat == BuiltIn
a + b == BuiltIn
a - b == BuiltIn
a * b == BuiltIn
a ^ b == BuiltIn
a < b == BuiltIn
a > b == BuiltIn
a <= b == BuiltIn
a >= b == BuiltIn
a % b == BuiltIn
a \div b == BuiltIn
a .. b == BuiltIn
====
