---- MODULE SequencesExtTest ----
EXTENDS SequencesExt
Digits(number, digit) == 10 * number + digit
Flipped(digit, number) == 10 * number + digit
Even(n) == n % 2 = 0
s == <<3, 4, 5, 4, 7>>
ASSUME Cons(1, <<2>>) = <<1, 2>> /\ Snoc(1, <<2>>) = <<2, 1>>
ASSUME Front(s) = <<3, 4, 5, 4>> /\ Front(<<>>) = <<>> /\ Last(s) = 7 /\ Reverse(s) = <<7, 4, 5, 4, 3>>
ASSUME Contains(s, 7) /\ ~Contains(s, 1)
ASSUME IsSorted(<<1, 1, 2>>, <=) /\ ~IsSorted(<<1, 1, 2>>, <) /\ ~IsSorted(<<1, 2, 3>>, LAMBDA a, b : b = a + 1)
ASSUME [n \in 1..5 |-> SeqMod(n - 2, 3)] = <<2, 3, 1, 2, 3>>
ASSUME FoldLeft(Digits, 9, s) = 934547 /\ FoldSeq(Flipped, 9, s) = 934547 /\ FoldRight(Flipped, s, 9) = 974543
ASSUME FoldLeftDomain(Digits, 9, s) = 912345 /\ FoldRightDomain(Flipped, s, 9) = 954321
ASSUME SelectInSeq(s, Even) = 2 /\ SelectLastInSeq(s, Even) = 4 /\ SelectInSeq(<<1>>, Even) = 0
ASSUME SelectInSeq(<<2, "not reached">>, Even) = 1 /\ SelectLastInSeq(<<"not reached", 2>>, Even) = 2
ASSUME SelectInSubSeq(s, 3, 5, Even) = 4 /\ SelectLastInSubSeq(s, 2, 3, Even) = 2 /\ SelectInSubSeq(s, 5, 5, Even) = 0
ASSUME InsertAt(<<1, 2>>, 1, 0) = <<0, 1, 2>> /\ InsertAt(<<1, 2>>, 3, 0) = <<1, 2, 0>>
ASSUME ReplaceAt(s, 2, 0) = <<3, 0, 5, 4, 7>> /\ ReplaceAll(s, 4, 0) = <<3, 0, 5, 0, 7>>
ASSUME RemoveAt(s, 3) = <<3, 4, 4, 7>> /\ Remove(s, 4) = <<3, 5, 7>>
ASSUME RemoveFirst(s, 4) = <<3, 5, 4, 7>> /\ RemoveFirst(s, 0) = s /\ RemoveFirstMatch(s, Even) = <<3, 5, 4, 7>>
ASSUME ToSet(s) = {3, 4, 5, 7} /\ ToBag(<<2, 1, 2>>) = <<1, 2>>
ASSUME SetToSeq({5, 3, 4}) = <<3, 4, 5>> /\ SetToSortSeq({5, 3, 4}, >) = <<5, 4, 3>>
ASSUME SetToSeq({"zebra", "ant"}) = <<"zebra", "ant">>
ASSUME SetToSeqs(1..4) = Permutations(1..4) /\ SetToSeqs({}) = {<<>>}
ASSUME SetToAllKPermutations(1..2) = {<<>>, <<1>>, <<2>>, <<1, 2>>, <<2, 1>>}
ASSUME TupleOf({0}, 2) = {<<0, 0>>} /\ SeqOf({0}, 2) = {<<>>, <<0>>, <<0, 0>>} /\ BoundedSeq({0}, 1) = {<<>>, <<0>>}
ASSUME Prefixes(<<1, 2>>) = {<<>>, <<1>>, <<1, 2>>} /\ Suffixes(<<1, 2>>) = {<<>>, <<2>>, <<1, 2>>}
ASSUME \A a, b \in SeqOf(1..2, 3) :
    /\ IsPrefix(a, b) = (a \in Prefixes(b)) /\ IsStrictPrefix(a, b) = (a \in Prefixes(b) \ {b})
    /\ IsSuffix(a, b) = (a \in Suffixes(b)) /\ IsStrictSuffix(a, b) = (a \in Suffixes(b) \ {b})
    /\ CommonPrefixes({a, b}) = Prefixes(a) \cap Prefixes(b)
ASSUME CommonPrefixes({}) = {}
ASSUME LongestCommonPrefix({s, <<3, 4, 6>>}) = <<3, 4>> /\ LongestCommonPrefix({"plan", "plus"}) = "pl"
ASSUME SubSeqs(<<1, 2, 1>>) = {<<>>, <<1>>, <<2>>, <<1, 2>>, <<2, 1>>, <<1, 2, 1>>}
ASSUME AllSubSeqs(<<1, 2, 1>>) = SubSeqs(<<1, 2, 1>>) \cup {<<1, 1>>}
ASSUME FlattenSeq(<< <<1>>, <<>>, <<2, 3>> >>) = <<1, 2, 3>> /\ FlattenSeq(<<"x", "yz">>) = "xyz" /\ FlattenSeq(<<>>) = <<>>
ASSUME Zip(s, <<0, 1>>) = << <<3, 0>>, <<4, 1>> >>
ASSUME Interleave(<<5, 6>>, <<7, 8>>) = << <<5>>, <<7>>, <<6>>, <<8>> >> /\ Interleave(<<>>, <<>>) = << <<>>, <<>> >>
ASSUME IndexFirstSubSeq(<<4, 7>>, s) = 4 /\ IndexFirstSubSeq(<<>>, s) = 1
ASSUME ReplaceSubSeqAt(2, <<0>>, <<9, 9>>, s) = <<3, 0, 4, 7>>
ASSUME ReplaceFirstSubSeq(<<>>, <<4>>, s) = <<3, 5, 4, 7>> /\ ReplaceFirstSubSeq("o", "an", "banana") = "boana"
ASSUME ReplaceAllSubSeqs(<<0>>, <<5, 5>>, <<5, 5, 5>>) = <<0, 5>> /\ ReplaceAllSubSeqs("o", "an", "banana") = "booa"
ASSUME ReplaceAllSubSeqs("-", "", "xy") = "-x-y"
====
