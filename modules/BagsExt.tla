---- MODULE BagsExt ----
LOCAL INSTANCE Integers
LOCAL INSTANCE Reductions

BagAdd(bag, added) ==
    [element \in {added} \cup DOMAIN bag |->
        (IF element \in DOMAIN bag THEN bag[element] ELSE 0) + (IF element = added THEN 1 ELSE 0)]
BagRemove(bag, removed) ==
    [element \in {kept \in DOMAIN bag : kept # removed \/ bag[kept] # 1} |->
        IF element = removed THEN bag[element] - 1 ELSE bag[element]]
BagRemoveAll(bag, removed) == [element \in (DOMAIN bag) \ {removed} |-> bag[element]]

LOCAL Copies(bag, element) ==
    IF bag[element] > 0 THEN bag[element] ELSE Refuse("the counts of a bag must be positive")
LOCAL Repeated(Op(_, _), base, item, times) == ReduceSet(LAMBDA result, copy : Op(result, item), base, 1..times)

FoldBag(Op(_, _), base, bag) ==
    ReduceSet(LAMBDA result, element : Repeated(Op, result, element, Copies(bag, element)), base, DOMAIN bag)
SumBag(bag) == ReduceSet(LAMBDA sum, n : sum + n * Copies(bag, n), 0, DOMAIN bag)
ProductBag(bag) == ReduceSet(LAMBDA product, n : product * n ^ Copies(bag, n), 1, DOMAIN bag)

\* As in TLC, Pick is not used, and the copies of each element are folded from the base on their own.
MapThenFoldBag(Op(_, _), base, Image(_), Pick(_), bag) ==
    LET Ordered == INSTANCE Folds
        Together(element) == Repeated(Op, base, Image(element), Copies(bag, element))
    IN  Ordered!MapThenFoldSet(Op, base, Together, LAMBDA rest : CHOOSE element \in rest : TRUE, DOMAIN bag)
====
