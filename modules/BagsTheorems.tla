---- MODULE BagsTheorems ----
\* The proof system's own Bags module extends the last three, so its users see them.
EXTENDS Bags, TLAPS, FiniteSetTheorems, SequenceTheorems
Scaling(factor, bag) == IF factor <= 0 THEN EmptyBag ELSE [element \in DOMAIN bag |-> factor * bag[element]]
SeqToBag(items) == [item \in Range(items) |-> Cardinality({i \in DOMAIN items : items[i] = item})]
====
