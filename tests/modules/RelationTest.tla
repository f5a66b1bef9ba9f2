---- MODULE RelationTest ----
EXTENDS Relation
S == 1..3
\* Each count is the known number of such relations on three elements.
Count(Test(_, _)) == Cardinality({r \in [S \X S -> BOOLEAN] : Test(r, S)})
ASSUME Count(IsReflexive) = 64 /\ Count(IsIrreflexive) = 64 /\ Count(IsSymmetric) = 64
ASSUME Count(IsAsymmetric) = 27 /\ Count(IsAntiSymmetric) = 216 /\ Count(IsTransitive) = 171
ASSUME Count(IsPartiallyOrdered) = 19 /\ Count(IsStrictlyPartiallyOrdered) = 19
ASSUME Count(IsTotallyOrdered) = 6 /\ Count(IsStrictlyTotallyOrdered) = 6 /\ Count(IsConnected) = 18 * 8
ASSUME IsReflexiveUnder(<=, S) /\ ~IsReflexiveUnder(<, S) /\ IsIrreflexiveUnder(<, S) /\ ~IsIrreflexiveUnder(<=, S)
ASSUME ~IsSymmetricUnder(<, S) /\ IsAsymmetricUnder(<, S) /\ IsAntiSymmetricUnder(<=, S) /\ IsTransitiveUnder(<, S)
ASSUME IsPartiallyOrderedUnder(<=, S) /\ ~IsPartiallyOrderedUnder(<, S) /\ IsStrictlyPartiallyOrderedUnder(<, S)
ASSUME IsTotallyOrderedUnder(<=, S) /\ ~IsTotallyOrderedUnder(<, S) /\ IsStrictlyTotallyOrderedUnder(<, S)
Next == [a, b \in 1..4 |-> b = a + 1]
ASSUME TransitiveClosure(Next, 1..4) = [a, b \in 1..4 |-> a < b]
ASSUME ReflexiveTransitiveClosure(Next, 1..4) = [a, b \in 1..4 |-> a <= b]
====
