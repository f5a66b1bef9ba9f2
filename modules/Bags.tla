---- MODULE Bags ----
\* A bag is a function from its elements to their positive counts.
EXTENDS TLC
LOCAL INSTANCE Naturals
LOCAL INSTANCE Reductions

IsABag(bag) ==
    /\ IsFunctionValue(bag)
    /\ \A element \in DOMAIN bag : IsIntegerValue(bag[element]) /\ bag[element] > 0
BagToSet(bag) == DOMAIN bag
SetToBag(set) == [element \in set |-> 1]
BagIn(element, bag) == element \in DOMAIN bag
EmptyBag == <<>>
CopiesIn(element, bag) == IF element \in DOMAIN bag THEN bag[element] ELSE 0
BagCardinality(bag) == ReduceSet(LAMBDA sum, element : sum + bag[element], 0, DOMAIN bag)

left (+) right ==
    [element \in (DOMAIN left) \cup (DOMAIN right) |-> CopiesIn(element, left) + CopiesIn(element, right)]

left (-) right ==
    LET Rest(element) == left[element] - CopiesIn(element, right)
    IN  [element \in {candidate \in DOMAIN left : Rest(candidate) > 0} |-> Rest(element)]

BagUnion(bags) == ReduceSet(LAMBDA sum, bag : sum (+) bag, EmptyBag, bags)

left \sqsubseteq right == \A element \in DOMAIN left : left[element] <= CopiesIn(element, right)

SubBag(bag) ==
    LET Extend(parts, element) ==
            parts \cup {part @@ (element :> copies) : part \in parts, copies \in 1..bag[element]}
    IN  ReduceSet(Extend, {EmptyBag}, DOMAIN bag)

BagOfAll(Image(_), bag) ==
    ReduceSet(LAMBDA sum, element : sum (+) (Image(element) :> bag[element]), EmptyBag, DOMAIN bag)
====
