---- MODULE BagsTheorems ----
\* The proof system's own Bags module extends the last three, so its users see them.
EXTENDS Bags, TLAPS, FiniteSetTheorems, SequenceTheorems
Scaling(factor, bag) == IF factor <= 0 THEN EmptyBag ELSE [element \in DOMAIN bag |-> factor * bag[element]]
SeqToBag(items) == [item \in Range(items) |-> Cardinality({i \in DOMAIN items : items[i] = item})]

THEOREM Bags_SqsubsetPO_Reflexivity == BuiltIn
THEOREM Bags_SqsubseteqPO_AntiSymmetry == BuiltIn
THEOREM Bags_SqsubseteqPO_Transitivity == BuiltIn
THEOREM Bags_EmptyBag == BuiltIn
THEOREM Bags_Scaling == BuiltIn
THEOREM Bags_Inverse == BuiltIn
THEOREM Bags_Inverse1 == BuiltIn
THEOREM Bags_SetToBagEquality == BuiltIn
THEOREM Bags_Union == BuiltIn
THEOREM Bags_Difference == BuiltIn
THEOREM Bags_UnionCommutative == BuiltIn
THEOREM Bags_UnionAssociative == BuiltIn
THEOREM Bags_UnionSqSubset == BuiltIn
THEOREM Bags_ScalingMonotonic == BuiltIn
THEOREM Bags_DifferenceSqsubset == BuiltIn
THEOREM Bags_EmptyBagOperations == BuiltIn
THEOREM Bags_SetToBagIsABag == BuiltIn
THEOREM Bags_CopiesInBagsInMonotone == BuiltIn
THEOREM Bags_CopiesInScaling == BuiltIn
THEOREM Bags_CopiesInSetToBag == BuiltIn
THEOREM Bags_IsABagSeqToBag == BuiltIn
====
