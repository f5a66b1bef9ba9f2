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

kSubset(size, set) == BuiltIn
====
