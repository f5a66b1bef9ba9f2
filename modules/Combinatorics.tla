---- MODULE Combinatorics ----
EXTENDS Naturals
LOCAL INSTANCE Reductions

factorial[n \in Nat] == ReduceSet(LAMBDA product, i : product * i, 1, 1..n)

\* Each partial result is a binomial coefficient, so the division is exact.
choose(n, k) ==
    IF n < 0 \/ k < 0 THEN Refuse("`choose` takes natural numbers")
    ELSE IF k > n THEN 0
    ELSE ReduceSet(LAMBDA ways, i : (ways * (n + 1 - i)) \div i, 1, 1..k)
====
