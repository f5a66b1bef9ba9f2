---- MODULE NaturalsInduction ----
\* The theorem libraries only name their theorems, because no proof is checked.
EXTENDS Integers

LOCAL Unrolled(f, indices, first, start, Step(_, _)) ==
    [i \in indices |-> IF i = first THEN start ELSE Step(f[i - 1], i)]

NatInductiveDefHypothesis(f, start, Step(_, _)) == f = CHOOSE g : g = Unrolled(g, Nat, 0, start, Step)
NatInductiveDefConclusion(f, start, Step(_, _)) == f = Unrolled(f, Nat, 0, start, Step)
FiniteNatInductiveDefHypothesis(f, start, Step(_, _), low, high) ==
    f = CHOOSE g : g = Unrolled(g, low..high, low, start, Step)
FiniteNatInductiveDefConclusion(f, start, Step(_, _), low, high) == f = Unrolled(f, low..high, low, start, Step)

THEOREM NatInduction == BuiltIn
THEOREM DownwardNatInduction == BuiltIn
THEOREM GeneralNatInduction == BuiltIn
THEOREM SmallestNatural == BuiltIn
THEOREM RecursiveFcnOfNat == BuiltIn
THEOREM NatInductiveDef == BuiltIn
THEOREM RecursiveFcnOfNatType == BuiltIn
THEOREM NatInductiveDefType == BuiltIn
THEOREM RecursiveFcnOfNatUnique == BuiltIn
THEOREM NatInductiveUnique == BuiltIn
THEOREM FiniteNatInductiveDef == BuiltIn
THEOREM FiniteNatInductiveDefType == BuiltIn
THEOREM FiniteNatInductiveUnique == BuiltIn
====
