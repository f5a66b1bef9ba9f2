---- MODULE WellFoundedInduction ----
\* A relation is a set of pairs here.
EXTENDS NaturalsInduction
LOCAL INSTANCE Reductions

OpToRel(Before(_, _), set) == {pair \in set \X set : Before(pair[1], pair[2])}
PreImage(Image(_), set, relation) == OpToRel(LAMBDA a, b : <<Image(a), Image(b)>> \in relation, set)
SetLessThan(bound, relation, set) == {element \in set : <<element, bound>> \in relation}

IsTransitivelyClosedOn(relation, set) ==
    \A via \in set : \A a \in SetLessThan(via, relation, set), b \in set :
        <<via, b>> \in relation => <<a, b>> \in relation

TransitiveClosureOn(relation, set) ==
    LET Bridge(known, via) == known \cup OpToRel(LAMBDA a, b : <<a, via>> \in known /\ <<via, b>> \in known, set)
    IN  ReduceSet(Bridge, (set \X set) \cap relation, set)

LexPairOrdering(major, minor, firsts, seconds) ==
    OpToRel(LAMBDA a, b : <<a[1], b[1]>> \in major \/ (a[1] = b[1] /\ <<a[2], b[2]>> \in minor), firsts \X seconds)

LexProductOrdering(relation, set, length) ==
    LET Before(a, b) == \E i \in 1..length : <<a[i], b[i]>> \in relation /\ \A j \in 1..(i - 1) : a[j] = b[j]
    IN  OpToRel(Before, [1..length -> set])

IsWellFoundedOn(relation, set) == \A chain \in [Nat -> set] : \E i \in Nat : <<chain[i + 1], chain[i]>> \notin relation

WFInductiveDefines(f, set, Body(_, _)) == f = [key \in set |-> Body(f, key)]
OpDefinesFcn(f, set, Body(_, _)) == f = CHOOSE g : WFInductiveDefines(g, set, Body)
WFInductiveUnique(set, Body(_, _)) ==
    \A f, g : WFInductiveDefines(f, set, Body) /\ WFInductiveDefines(g, set, Body) => f = g
WFDefOn(relation, set, Body(_, _)) ==
    \A f, g : \A key \in set :
        Body(f, key) = Body(g, key) \/ \E below \in SetLessThan(key, relation, set) : f[below] # g[below]

THEOREM EmptyIsWellFounded == BuiltIn
THEOREM IsWellFoundedOnSubset == BuiltIn
THEOREM IsWellFoundedOnSubrelation == BuiltIn
THEOREM WFMin == BuiltIn
THEOREM MinWF == BuiltIn
THEOREM WellFoundedIsIrreflexive == BuiltIn
THEOREM WellFoundedIsAsymmetric == BuiltIn
THEOREM WFSetLessThanIrreflexive == BuiltIn
THEOREM SetLessTransitive == BuiltIn
THEOREM WFInduction == BuiltIn
THEOREM WFDefOnUnique == BuiltIn
THEOREM WFInductiveDefLemma == BuiltIn
THEOREM TransitiveClosureThm == BuiltIn
THEOREM TransitiveClosureMinimal == BuiltIn
THEOREM TCTCTC == BuiltIn
THEOREM TCRTC == BuiltIn
THEOREM RTCTC == BuiltIn
THEOREM TransitiveClosureChopLast == BuiltIn
THEOREM TransitiveClosureWF == BuiltIn
THEOREM WFInductiveDef == BuiltIn
THEOREM WFInductiveDefType == BuiltIn
THEOREM NatLessThanWellFounded == BuiltIn
THEOREM PreImageWellFounded == BuiltIn
THEOREM WFLexPairOrdering == BuiltIn
THEOREM WFLexProductOrdering == BuiltIn
====
