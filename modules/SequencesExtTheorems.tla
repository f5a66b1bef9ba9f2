---- MODULE SequencesExtTheorems ----
EXTENDS Sequences, SequencesExt, Functions, Integers, WellFoundedInduction

LOCAL Determines(Inside(_, _), set, Body(_, _)) ==
    \A f, g : \A whole \in Seq(set) :
        Body(f, whole) = Body(g, whole) \/ \E part \in Seq(set) : Inside(part, whole) /\ f[part] # g[part]
StrictPrefixesDetermineDef(set, Body(_, _)) == Determines(IsStrictPrefix, set, Body)
StrictSuffixesDetermineDef(set, Body(_, _)) == Determines(IsStrictSuffix, set, Body)

LOCAL Recurs(Shorter(_), f, set, start, Step(_, _)) ==
    f = [items \in Seq(set) |-> IF items = <<>> THEN start ELSE Step(f[Shorter(items)], items)]
TailInductiveDefConclusion(f, set, start, Step(_, _)) == Recurs(Tail, f, set, start, Step)
TailInductiveDefHypothesis(f, set, start, Step(_, _)) == f = CHOOSE g : Recurs(Tail, g, set, start, Step)
FrontInductiveDefConclusion(f, set, start, Step(_, _)) == Recurs(Front, f, set, start, Step)
FrontInductiveDefHypothesis(f, set, start, Step(_, _)) == f = CHOOSE g : Recurs(Front, g, set, start, Step)
====
