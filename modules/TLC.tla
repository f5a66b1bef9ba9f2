---- MODULE TLC ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE Reductions

Print(message, result) == BuiltIn(result)
PrintT(message) == BuiltIn(TRUE)
Assert(condition, message) == BuiltIn({condition})
JavaTime == BuiltIn
TLCGet(register) == BuiltIn(TRUE)
TLCSet(register, value) == BuiltIn(TRUE)
key :> value == BuiltIn
left @@ right == BuiltIn
RandomElement(set) == BuiltIn
Any == BuiltIn
ToString(value) == BuiltIn
TLCEval(value) == BuiltIn(value)

\* Each element in turn is given every image that is still free.
Permutations(set) ==
    LET Extend(partial, key) ==
            UNION {{map @@ (key :> image) : image \in set \ {map[used] : used \in DOMAIN map}} : map \in partial}
    IN  ReduceSet(Extend, {<<>>}, set)

\* An insertion sort: an item goes behind the last one that it is not Before.
SortSeq(sequence, Before(_, _)) ==
    LET Insert(sorted, item) ==
            LET place == ReduceSet(LAMBDA last, i : IF Before(item, sorted[i]) THEN last ELSE i, 0, DOMAIN sorted)
            IN  Append(SubSeq(sorted, 1, place), item) \o SubSeq(sorted, place + 1, Len(sorted))
    IN  ReduceSeq(Insert, <<>>, sequence)
====
