---- MODULE TheoremsTest ----
EXTENDS FiniteSetTheorems, FunctionTheorems, SequenceTheorems, SequencesExtTheorems, FoldsTheorems,
    FiniteSetsExtTheorems, GraphTheorems, BagsTheorems
Less == OpToRel(<, 1..2)
ASSUME OpToRel(<, 1..3) = {<<1, 2>>, <<1, 3>>, <<2, 3>>}
ASSUME PreImage(LAMBDA n : 3 - n, 1..2, Less) = {<<2, 1>>}
ASSUME SetLessThan(3, OpToRel(<, 1..3), 2..3) = {2}
ASSUME IsTransitivelyClosedOn(OpToRel(<, 1..3), 1..3) /\ ~IsTransitivelyClosedOn({<<1, 2>>, <<2, 3>>}, 1..3)
ASSUME TransitiveClosureOn({<<1, 2>>, <<2, 3>>, <<3, 4>>}, 1..3) = OpToRel(<, 1..3)
ASSUME LexPairOrdering(Less, Less, 1..2, 1..2) = OpToRel(LAMBDA a, b : 2 * a[1] + a[2] < 2 * b[1] + b[2], [1..2 -> 1..2])
ASSUME LexProductOrdering(Less, 1..2, 2) = LexPairOrdering(Less, Less, 1..2, 1..2)
ASSUME WFInductiveDefines(<<1, 2>>, 1..2, LAMBDA f, i : IF i = 1 THEN 1 ELSE 2 * f[1])
ASSUME FiniteNatInductiveDefConclusion(<<1, 2, 6>>, 1, LAMBDA last, i : last * i, 1, 3)
ASSUME FiniteSubsetsOf({1}) = {{}, {1}} /\ StrictSubsetOrdering({1}) = {<<{}, {1}>>}
ASSUME Scaling(2, <<1, 3>>) = <<2, 6>> /\ Scaling(0, <<1>>) = <<>> /\ SeqToBag(<<2, 1, 2>>) = <<1, 2>>
====
