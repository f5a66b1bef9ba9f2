---- MODULE FunctionsTest ----
EXTENDS Functions, Sequences, FiniteSets
Push(item, items) == Append(items, item)
Greatest(set) == CHOOSE n \in set : \A other \in set : n >= other
ASSUME MapThenFoldSet(Push, <<0>>, LAMBDA n : -n, Greatest, 1..3) = <<0, -1, -2, -3>>
ASSUME MapThenFoldSet(Push, <<0>>, LAMBDA n : n, LAMBDA set : CHOOSE n \in set : TRUE, 1..3) = <<0, 3, 2, 1>>
ASSUME MapThenFoldSet(Push, <<0>>, LAMBDA n : n, Greatest, {}) = <<0>>
ASSUME Range(<<5, 6, 5>>) = {5, 6} /\ Restrict(<<5, 6, 7>>, 1..2) = <<5, 6>>
ASSUME RestrictDomain(<<5, 6, 7>>, LAMBDA i : i < 3) = <<5, 6>> /\ RestrictValues(<<5, 6, 7>>, LAMBDA n : n < 6) = <<5>>
ASSUME IsRestriction(<<5>>, <<5, 6>>) /\ ~IsRestriction(<<6>>, <<5, 6>>) /\ ~IsRestriction(<<5, 6>>, <<5>>)
ASSUME Pointwise(<<5, 6>>, <<1, 3, 9>>, -) = <<4, 3>>
ASSUME Inverse(<<3, 1, 1>>, 1..3, 1..3) = <<2, 1, 1>> /\ AntiFunction(<<2, 3, 1>>) = <<3, 1, 2>>
ASSUME IsInjective(<<2, 1>>) /\ ~IsInjective(<<2, 1, 2>>)
ASSUME Injection(1..2, 1..2) = {<<1, 2>>, <<2, 1>>} /\ Cardinality(Surjection(1..3, 1..2)) = 6
ASSUME \A m, n \in 0..3 :
    /\ Bijection(1..m, 1..n) = Injection(1..m, 1..n) \cap Surjection(1..m, 1..n)
    /\ ExistsInjection(1..m, 1..n) = (Injection(1..m, 1..n) # {})
    /\ ExistsSurjection(1..m, 1..n) = (Surjection(1..m, 1..n) # {})
    /\ ExistsBijection(1..m, 1..n) = (m = n)
ASSUME FoldFunction(Push, <<0>>, <<7, 5, 6>>) = <<0, 7, 5, 6>>
ASSUME FoldFunctionOnSet(Push, <<>>, <<7, 5, 6>>, {3, 1}) = <<7, 6>>
ASSUME SumFunction(<<2, 2, 5>>) = 9 /\ SumFunctionOnSet(<<2, 2, 5>>, 1..2) = 4
====
