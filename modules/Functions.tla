---- MODULE Functions ----
EXTENDS Integers, Folds
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE Reductions

Range(f) == {f[key] : key \in DOMAIN f}
Restrict(f, keys) == [key \in keys |-> f[key]]
RestrictDomain(f, Test(_)) == Restrict(f, {key \in DOMAIN f : Test(key)})
RestrictValues(f, Test(_)) == Restrict(f, {key \in DOMAIN f : Test(f[key])})
IsRestriction(part, whole) == \A key \in DOMAIN part : key \in DOMAIN whole /\ part[key] = whole[key]
Pointwise(f, g, Op(_, _)) == [key \in DOMAIN f |-> Op(f[key], g[key])]

Inverse(f, keys, images) ==
    LET reached == Range(f)
    IN  [image \in images |-> CHOOSE key \in keys : image \notin reached \/ f[key] = image]
AntiFunction(f) == [image \in Range(f) |-> CHOOSE key \in DOMAIN f : f[key] = image]

IsInjective(f) == \A one, other \in DOMAIN f : one = other \/ f[one] # f[other]
Injection(from, to) == {f \in [from -> to] : IsInjective(f)}
Surjection(from, to) == {f \in [from -> to] : to \subseteq Range(f)}
Bijection(from, to) == {f \in [from -> to] : IsInjective(f) /\ to \subseteq Range(f)}
ExistsInjection(from, to) == Cardinality(from) <= Cardinality(to)
ExistsSurjection(from, to) == IF to = {} THEN from = {} ELSE Cardinality(from) >= Cardinality(to)
ExistsBijection(from, to) == Cardinality(from) = Cardinality(to)

FoldFunctionOnSet(Op(_, _), base, f, keys) == ReduceSet(LAMBDA result, key : Op(f[key], result), base, keys)
FoldFunction(Op(_, _), base, f) == FoldFunctionOnSet(Op, base, f, DOMAIN f)
SumFunctionOnSet(f, keys) == ReduceSet(LAMBDA sum, key : sum + f[key], 0, keys)
SumFunction(f) == SumFunctionOnSet(f, DOMAIN f)
====
