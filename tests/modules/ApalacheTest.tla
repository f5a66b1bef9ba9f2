---- MODULE ApalacheTest ----
EXTENDS Integers, Sequences, Apalache
Digits(number, digit) == 10 * number + digit
ASSUME (1 := 1) /\ ~(1 := 2)
ASSUME Guess({7, 4, 9}) \in {4, 7, 9} /\ Guess({4}) = 4
ASSUME SetAsFun({<<2, "b">>, <<1, "a">>}) = <<"a", "b">> /\ SetAsFun({}) = <<>>
ASSUME SetAsFun({<<1, 6>>, <<1, 5>>}) = <<5>>
ASSUME MkSeq(3, LAMBDA i : i * i) = <<1, 4, 9>> /\ MkSeq(0, LAMBDA i : i) = <<>>
ASSUME FunAsSeq([i \in 0..5 |-> -i], 2, 4) = <<-1, -2>>
ASSUME ApaFoldSet(Digits, 9, {3, 1, 2}) = 9123
ASSUME ApaFoldSeqLeft(Digits, 9, <<3, 1, 2>>) = 9312
ASSUME Repeat(Digits, 3, 9) = 9123 /\ Repeat(Digits, -1, 9) = 9
ASSUME Skolem(\E n \in 1..3 : n > 2) /\ Expand(SUBSET {1}) = {{}, {1}} /\ ~ConstCardinality(1 > 2)
====
