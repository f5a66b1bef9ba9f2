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

THEOREM SeqOfSeq == BuiltIn
THEOREM ConsProperties == BuiltIn
THEOREM ConsEmpty == BuiltIn
THEOREM ConsHeadTail == BuiltIn
THEOREM ConsAppend == BuiltIn
THEOREM ConsConcat == BuiltIn
THEOREM ConsInjective == BuiltIn
THEOREM SequencesInductionCons == BuiltIn
THEOREM ContainsRange == BuiltIn
THEOREM ContainsEmpty == BuiltIn
THEOREM ContainsAppend == BuiltIn
THEOREM ContainsSingleton == BuiltIn
THEOREM ContainsConcat == BuiltIn
THEOREM ContainsCons == BuiltIn
THEOREM ContainsTail == BuiltIn
THEOREM ContainsTailExceptHead == BuiltIn
THEOREM SortedEmpty == BuiltIn
THEOREM SortedSingleton == BuiltIn
THEOREM SortedAppend == BuiltIn
THEOREM SortedConcat == BuiltIn
THEOREM SortedInjective == BuiltIn
THEOREM SortedSubSeq == BuiltIn
THEOREM InsertAtProperties == BuiltIn
THEOREM RemoveAtProperties == BuiltIn
THEOREM FrontProperties == BuiltIn
THEOREM FrontOfEmpty == BuiltIn
THEOREM LastProperties == BuiltIn
THEOREM FrontLastOfSubSeq == BuiltIn
THEOREM FrontLastAppend == BuiltIn
THEOREM FrontInjectiveSeq == BuiltIn
THEOREM SequencesInductionFront == BuiltIn
THEOREM ReverseProperties == BuiltIn
THEOREM ReverseEmpty == BuiltIn
THEOREM ReverseEqual == BuiltIn
THEOREM ReverseEmptyIffEmpty == BuiltIn
THEOREM ReverseConcat == BuiltIn
THEOREM ReverseAppend == BuiltIn
THEOREM ReverseCons == BuiltIn
THEOREM ReverseSingleton == BuiltIn
THEOREM ReverseSubSeq == BuiltIn
THEOREM ReversePalindrome == BuiltIn
THEOREM LastEqualsHeadReverse == BuiltIn
THEOREM ReverseFrontEqualsTailReverse == BuiltIn
THEOREM RangeReverse == BuiltIn
THEOREM IsPrefixProperties == BuiltIn
THEOREM IsStrictPrefixProperties == BuiltIn
THEOREM IsPrefixElts == BuiltIn
THEOREM EmptyIsPrefix == BuiltIn
THEOREM IsPrefixConcat == BuiltIn
THEOREM IsStrictPrefixAppend == BuiltIn
THEOREM FrontIsPrefix == BuiltIn
THEOREM IsPrefixPartialOrder == BuiltIn
THEOREM ConcatIsPrefix == BuiltIn
THEOREM ConcatIsPrefixCancel == BuiltIn
THEOREM ConsIsPrefixCancel == BuiltIn
THEOREM ConsIsPrefix == BuiltIn
THEOREM IsStrictPrefixStrictPartialOrder == BuiltIn
THEOREM IsStrictPrefixWellFounded == BuiltIn
THEOREM SeqStrictPrefixInduction == BuiltIn
THEOREM IsSuffixProperties == BuiltIn
THEOREM IsStrictSuffixProperties == BuiltIn
THEOREM IsSuffixElts == BuiltIn
THEOREM EmptyIsSuffix == BuiltIn
THEOREM IsSuffixConcat == BuiltIn
THEOREM IsStrictSuffixCons == BuiltIn
THEOREM TailIsSuffix == BuiltIn
THEOREM IsSuffixPartialOrder == BuiltIn
THEOREM ConcatIsSuffix == BuiltIn
THEOREM ConcatIsSuffixCancel == BuiltIn
THEOREM AppendIsSuffixCancel == BuiltIn
THEOREM AppendIsSuffix == BuiltIn
THEOREM IsStrictSuffixStrictPartialOrder == BuiltIn
THEOREM IsStrictSuffixWellFounded == BuiltIn
THEOREM SeqStrictSuffixInduction == BuiltIn
THEOREM StrictPrefixesDetermineDef_WFDefOn == BuiltIn
THEOREM PrefixRecursiveSequenceFunctionUnique == BuiltIn
THEOREM PrefixRecursiveSequenceFunctionDef == BuiltIn
THEOREM PrefixRecursiveSequenceFunctionType == BuiltIn
THEOREM StrictSuffixesDetermineDef_WFDefOn == BuiltIn
THEOREM SuffixRecursiveSequenceFunctionUnique == BuiltIn
THEOREM SuffixRecursiveSequenceFunctionDef == BuiltIn
THEOREM SuffixRecursiveSequenceFunctionType == BuiltIn
THEOREM TailInductiveDef == BuiltIn
THEOREM TailInductiveDefType == BuiltIn
THEOREM FrontInductiveDef == BuiltIn
THEOREM FrontInductiveDefType == BuiltIn
THEOREM FoldLeftRecursion == BuiltIn
THEOREM FoldLeftEmpty == BuiltIn
THEOREM FoldLeftNonempty == BuiltIn
THEOREM FoldLeftAppend == BuiltIn
THEOREM FoldLeftType == BuiltIn
THEOREM FoldLeftConcat == BuiltIn
THEOREM FoldRightRecursion == BuiltIn
THEOREM FoldRightEmpty == BuiltIn
THEOREM FoldRightNonempty == BuiltIn
THEOREM FoldRightCons == BuiltIn
THEOREM FoldRightType == BuiltIn
THEOREM FoldRightConcat == BuiltIn
THEOREM FoldLeftDomainIsMFS == BuiltIn
THEOREM FoldRightDomainIsMFS == BuiltIn
====
