---- MODULE FiniteSetsExt ----
EXTENDS Integers, FiniteSets, Folds, Functions
\* Named, because this module has a ReduceSet of its own.
LOCAL Core == INSTANCE Reductions

FoldSet(Op(_, _), base, set) == Core!ReduceSet(LAMBDA result, element : Op(element, result), base, set)
ReduceSet(Op(_, _), set, base) == FoldSet(Op, base, set)
SumSet(set) == Core!ReduceSet(+, 0, set)
ProductSet(set) == Core!ReduceSet(LAMBDA product, factor : product * factor, 1, set)
MapThenSumSet(Image(_), set) == Core!ReduceSet(LAMBDA sum, element : sum + Image(element), 0, set)
Quantify(set, Test(_)) == Cardinality({element \in set : Test(element)})

Max(set) == Core!ReduceSet(LAMBDA most, n : IF n > most THEN n ELSE most, CHOOSE n \in set : TRUE, set)
Min(set) == Core!ReduceSet(LAMBDA least, n : IF n < least THEN n ELSE least, CHOOSE n \in set : TRUE, set)

FlattenSet(sets) == UNION sets
SymDiff(left, right) == (left \cup right) \ (left \cap right)
ChooseUnique(set, Test(_)) ==
    LET fitting == {element \in set : Test(element)} IN CHOOSE element \in fitting : fitting = {element}

Choices(sets) ==
    Core!ReduceSet(LAMBDA made, set : {choice \cup {element} : choice \in made, element \in set}, {{}}, sets)

\* A part is kept only while the elements to come can fill it, so no step outgrows the result.
kSubset(size, set) ==
    LET Offer(so_far, element) ==
            [left |-> so_far.left - 1,
             parts |-> {part \in so_far.parts : Cardinality(part) + so_far.left > size}
                 \cup {part \cup {element} : part \in {short \in so_far.parts : Cardinality(short) < size}}]
    IN  IF size < 0 \/ size > Cardinality(set) THEN {}
        ELSE Core!ReduceSet(Offer, [left |-> Cardinality(set), parts |-> {{}}], set).parts
====
