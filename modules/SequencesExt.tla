---- MODULE SequencesExt ----
\* What is written with Len, SubSeq and \o alone works on strings too.
EXTENDS Sequences, Naturals, FiniteSets, FiniteSetsExt, Folds, Functions, Bags, TLC
LOCAL Core == INSTANCE Reductions

Cons(item, s) == <<item>> \o s
Snoc(item, s) == Append(s, item)
Front(s) == SubSeq(s, 1, Len(s) - 1)
Last(s) == s[Len(s)]
Reverse(s) == [i \in 1..Len(s) |-> s[Len(s) + 1 - i]]
Contains(s, item) == \E i \in 1..Len(s) : s[i] = item
IsSorted(s, Before(_, _)) == \A late \in 1..Len(s) : \A early \in 1..(late - 1) : Before(s[early], s[late])
SeqMod(n, modulus) == ((n - 1) % modulus) + 1

FoldSeq(Op(_, _), base, s) == FoldFunction(Op, base, s)
FoldLeft(Op(_, _), base, s) == Core!ReduceSeq(Op, base, s)
FoldRight(Op(_, _), s, base) == Core!ReduceSeq(LAMBDA result, item : Op(item, result), base, Reverse(s))
FoldLeftDomain(Op(_, _), base, s) == Core!ReduceSet(Op, base, 1..Len(s))
FoldRightDomain(Op(_, _), s, base) == FoldLeftDomain(LAMBDA result, i : Op(Len(s) + 1 - i, result), base, s)

SelectInSeq(s, Test(_)) == FoldLeftDomain(LAMBDA found, i : IF found = 0 /\ Test(s[i]) THEN i ELSE found, 0, s)
SelectLastInSeq(s, Test(_)) == FoldRightDomain(LAMBDA i, found : IF found = 0 /\ Test(s[i]) THEN i ELSE found, s, 0)

\* As in TLC, these two give an index of the whole sequence.
LOCAL Shifted(found, first) == IF found = 0 THEN 0 ELSE found + first - 1
SelectInSubSeq(s, first, last, Test(_)) == Shifted(SelectInSeq(SubSeq(s, first, last), Test), first)
SelectLastInSubSeq(s, first, last, Test(_)) == Shifted(SelectLastInSeq(SubSeq(s, first, last), Test), first)

LOCAL Splice(s, at, dropped, added) == SubSeq(s, 1, at - 1) \o added \o SubSeq(s, at + dropped, Len(s))
InsertAt(s, at, item) == Splice(s, at, 0, <<item>>)
ReplaceAt(s, at, item) == [s EXCEPT ![at] = item]
ReplaceAll(s, old, new) == [i \in 1..Len(s) |-> IF s[i] = old THEN new ELSE s[i]]
RemoveAt(s, at) == SubSeq(s, 1, at - 1) \o SubSeq(s, at + 1, Len(s))
Remove(s, unwanted) == SelectSeq(s, LAMBDA item : item # unwanted)
RemoveFirstMatch(s, Test(_)) == LET at == SelectInSeq(s, Test) IN IF at = 0 THEN s ELSE RemoveAt(s, at)
RemoveFirst(s, unwanted) == RemoveFirstMatch(s, LAMBDA item : item = unwanted)

ToSet(s) == {s[i] : i \in DOMAIN s}
ToBag(s) == [item \in ToSet(s) |-> Cardinality({i \in DOMAIN s : s[i] = item})]
SetToSeq(set) == Core!ReduceSet(Append, <<>>, set)
SetToSortSeq(set, Before(_, _)) == SortSeq(SetToSeq(set), Before)

LOCAL Insertions(seqs, item) == UNION {{InsertAt(s, at, item) : at \in 1..(Len(s) + 1)} : s \in seqs}
SetToSeqs(set) == Core!ReduceSet(Insertions, {<<>>}, set)
SetToAllKPermutations(set) == Core!ReduceSet(LAMBDA seqs, item : seqs \cup Insertions(seqs, item), {<<>>}, set)
TupleOf(set, length) == [1..length -> set]
SeqOf(set, longest) == UNION {[1..length -> set] : length \in 0..longest}
BoundedSeq(set, longest) == SeqOf(set, longest)

IsPrefix(part, s) == Len(part) <= Len(s) /\ part = SubSeq(s, 1, Len(part))
IsSuffix(part, s) == Len(part) <= Len(s) /\ part = SubSeq(s, Len(s) + 1 - Len(part), Len(s))
IsStrictPrefix(part, s) == Len(part) < Len(s) /\ IsPrefix(part, s)
IsStrictSuffix(part, s) == Len(part) < Len(s) /\ IsSuffix(part, s)
Prefixes(s) == {SubSeq(s, 1, last) : last \in 0..Len(s)}
Suffixes(s) == {SubSeq(s, dropped + 1, Len(s)) : dropped \in 0..Len(s)}
SubSeqs(s) == UNION {Suffixes(SubSeq(s, 1, last)) : last \in 0..Len(s)}
AllSubSeqs(s) == FoldLeft(LAMBDA parts, item : parts \cup {Append(part, item) : part \in parts}, {<<>>}, s)

LongestCommonPrefix(seqs) ==
    LET one == CHOOSE s \in seqs : TRUE
        Shared(length) == \A s \in seqs : IsPrefix(SubSeq(one, 1, length), s)
    IN  SubSeq(one, 1, Cardinality({length \in 1..Len(one) : Shared(length)}))
CommonPrefixes(seqs) == IF seqs = {} THEN {} ELSE Prefixes(LongestCommonPrefix(seqs))

FlattenSeq(seqs) == IF Len(seqs) = 0 THEN seqs ELSE FoldLeft(\o, Head(seqs), Tail(seqs))
Zip(s, t) == [i \in 1..(IF Len(s) < Len(t) THEN Len(s) ELSE Len(t)) |-> <<s[i], t[i]>>]
Interleave(s, t) ==
    IF Len(s) # Len(t) THEN Core!Refuse("`Interleave` takes sequences of one length")
    ELSE IF Len(s) = 0 THEN << <<>>, <<>> >>
    ELSE FoldLeftDomain(LAMBDA mixed, i : mixed \o << <<s[i]>>, <<t[i]>> >>, <<>>, s)

LOCAL StandsAt(part, s, at) == at + Len(part) - 1 <= Len(s) /\ part = SubSeq(s, at, at + Len(part) - 1)
LOCAL Places(part, s) == {at \in 1..(Len(s) + 1) : StandsAt(part, s, at)}
IndexFirstSubSeq(part, s) == Min(Places(part, s))
ReplaceSubSeqAt(at, new, old, s) == Splice(s, at, Len(old), new)
ReplaceFirstSubSeq(new, old, s) ==
    LET places == Places(old, s) IN IF places = {} THEN s ELSE Splice(s, Min(places), Len(old), new)

\* Matches do not overlap, and the empty sequence matches before each item.
ReplaceAllSubSeqs(new, old, s) ==
    LET Scan(so_far, at) ==
            IF at < so_far.next THEN so_far
            ELSE IF Len(old) = 0 THEN [so_far EXCEPT !.done = @ \o new \o SubSeq(s, at, at)]
            ELSE IF StandsAt(old, s, at) THEN [done |-> so_far.done \o new, next |-> at + Len(old)]
            ELSE [so_far EXCEPT !.done = @ \o SubSeq(s, at, at)]
    IN  IF old = s THEN new ELSE FoldLeftDomain(Scan, [done |-> SubSeq(s, 1, 0), next |-> 1], s).done
====
