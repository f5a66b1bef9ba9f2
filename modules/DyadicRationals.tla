---- MODULE DyadicRationals ----
\* Fractions whose denominator is a power of two, as records in lowest terms.
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC
LOCAL INSTANCE Bitwise

LOCAL GreatestCommonDivisor(a, b) == BuiltIn
LOCAL Fraction(above, below) ==
    LET common == GreatestCommonDivisor(above, below) IN [num |-> above \div common, den |-> below \div common]

Zero == [num |-> 0, den |-> 1]
One == [num |-> 1, den |-> 1]
IsDyadicRational(r) == r.den > 0 /\ (r.den & (r.den - 1)) = 0
Half(r) == Fraction(r.num, 2 * r.den)
Add(r, s) ==
    IF r = Zero THEN s
    ELSE IF r.den < s.den THEN Fraction(r.num * (s.den \div r.den) + s.num, s.den)
    ELSE Fraction(r.num + s.num * (r.den \div s.den), r.den)
PrettyPrint(r) == IF r \in {Zero, One} THEN ToString(r.num) ELSE ToString(r.num) \o "/" \o ToString(r.den)
====
