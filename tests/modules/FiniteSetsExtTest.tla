---- MODULE FiniteSetsExtTest ----
EXTENDS FiniteSetsExt
Digits(digit, number) == 10 * number + digit
ASSUME FoldSet(Digits, 9, {3, 1, 2}) = 9123 /\ ReduceSet(Digits, {3, 1, 2}, 9) = 9123
ASSUME SumSet(2..4) = 9 /\ SumSet({}) = 0 /\ ProductSet(2..4) = 24 /\ ProductSet({}) = 1
ASSUME MapThenSumSet(LAMBDA n : n * n, {-2, 2}) = 8
ASSUME Quantify(1..9, LAMBDA n : n % 4 = 1) = 3
ASSUME Max({-4, -2, -9}) = -2 /\ Min({4, 2, 9}) = 2
ASSUME FlattenSet({{1}, {1, 2}}) = 1..2 /\ SymDiff(1..3, 3..4) = {1, 2, 4}
ASSUME ChooseUnique(1..5, LAMBDA n : n * n = 9) = 3
ASSUME Choices({{1, 2}, {2, 3}}) = {{1, 2}, {1, 3}, {2}, {2, 3}} /\ Choices({}) = {{}} /\ Choices({{}, {1}}) = {}
\* Listed afresh, because TLC's own kSubset can compare unequal to a set of the same elements.
ASSUME \A n \in 0..5, k \in -1..6 : {part : part \in kSubset(k, 1..n)} = {part \in SUBSET (1..n) : Cardinality(part) = k}
ASSUME Cardinality(kSubset(2, 1..40)) = 780 /\ Cardinality(kSubset(39, 1..40)) = 40
====
