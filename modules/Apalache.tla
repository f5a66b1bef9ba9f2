---- MODULE Apalache ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE Reductions

target := value == target = value
Gen(size) == BuiltIn(TRUE)
Guess(set) == BuiltIn

SetAsFun(pairs) == [key \in {pair[1] : pair \in pairs} |-> (CHOOSE pair \in pairs : pair[1] = key)[2]]
MkSeq(length, Item(_)) == [i \in 1..length |-> Item(i)]

\* The function is not applied beyond the length, where it need not be defined.
FunAsSeq(function, length, capacity) ==
    ReduceSet(LAMBDA items, i : IF i <= length THEN Append(items, function[i]) ELSE items, <<>>, 1..capacity)

ApaFoldSet(Op(_, _), base, set) == ReduceSet(Op, base, set)
ApaFoldSeqLeft(Op(_, _), base, sequence) == ReduceSeq(Op, base, sequence)
Repeat(Op(_, _), times, base) == ReduceSet(Op, base, 1..times)

\* Hints to Apalache's encoding, which do not change the meaning.
Skolem(formula) == formula
Expand(set) == set
ConstCardinality(comparison) == comparison
====
