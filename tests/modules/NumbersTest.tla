---- MODULE NumbersTest ----
EXTENDS Integers, Bitwise, Combinatorics, DyadicRationals
Over(n, d) == [num |-> n, den |-> d]
ASSUME (12 & 10) = 8 /\ (12 | 10) = 14 /\ (12 ^^ 10) = 6 /\ ((-4) & 7) = 4
ASSUME Not(0) = 0 /\ Not(10) = 5 /\ Not(16) = 15
ASSUME shiftR(45, 0) = 45 /\ shiftR(45, 3) = 5
ASSUME factorial[0] = 1 /\ factorial[6] = 720
ASSUME [k \in 1..6 |-> choose(4, k - 1)] = <<1, 4, 6, 4, 1, 0>> /\ choose(30, 15) = 155117520
ASSUME Half(One) = Over(1, 2) /\ Half(Zero) = Zero /\ Half(Over(6, 1)) = Over(3, 1)
ASSUME Add(Over(1, 4), Over(3, 4)) = One /\ Add(Over(1, 2), Over(1, 8)) = Over(5, 8) /\ Add(Over(1, 8), One) = Over(9, 8)
ASSUME Add(Zero, Over(1, 2)) = Over(1, 2) /\ Add(Over(-3, 4), Over(1, 4)) = Over(-1, 2)
ASSUME {d \in 0..9 : IsDyadicRational(Over(1, d))} = {1, 2, 4, 8}
ASSUME <<PrettyPrint(Zero), PrettyPrint(One), PrettyPrint(Over(3, 8))>> = <<"0", "1", "3/8">>
====
