---- MODULE Sequences ----
LOCAL INSTANCE Reductions
Seq(set) == BuiltIn
Len(sequence) == BuiltIn
left \o right == BuiltIn
Append(sequence, item) == BuiltIn
Head(sequence) == BuiltIn
Tail(sequence) == BuiltIn
SubSeq(sequence, first, last) == BuiltIn
SelectSeq(sequence, Test(_)) ==
    ReduceSeq(LAMBDA kept, item : IF Test(item) THEN Append(kept, item) ELSE kept, <<>>, sequence)
====
