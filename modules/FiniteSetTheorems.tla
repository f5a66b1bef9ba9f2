---- MODULE FiniteSetTheorems ----
EXTENDS FiniteSets, Integers, Functions, WellFoundedInduction
FiniteSubsetsOf(set) == {part \in SUBSET set : IsFiniteSet(part)}
StrictSubsetOrdering(set) == OpToRel(LAMBDA a, b : a # b /\ a \subseteq b, SUBSET set)

THEOREM FS_NatSurjection == BuiltIn
THEOREM FS_NatBijection == BuiltIn
THEOREM FS_CountingElements == BuiltIn
THEOREM FS_SurjCardinalityBound == BuiltIn
THEOREM FS_CardinalityType == BuiltIn
THEOREM FS_Bijection == BuiltIn
THEOREM FS_SameCardinalityBij == BuiltIn
THEOREM FS_SurjSameCardinalityImpliesInj == BuiltIn
THEOREM FS_Surjection == BuiltIn
THEOREM FS_Image == BuiltIn
THEOREM FS_Injection == BuiltIn
THEOREM FS_PigeonHole == BuiltIn
THEOREM FS_EmptySet == BuiltIn
THEOREM FS_AddElement == BuiltIn
THEOREM FS_RemoveElement == BuiltIn
THEOREM FS_Singleton == BuiltIn
THEOREM FS_Subset == BuiltIn
THEOREM FS_Interval == BuiltIn
THEOREM FS_BoundedSetOfNaturals == BuiltIn
THEOREM FS_Induction == BuiltIn
THEOREM FS_FiniteSubsetsOfFinite == BuiltIn
THEOREM FS_StrictSubsetOrderingWellFounded == BuiltIn
THEOREM FS_WFInduction == BuiltIn
THEOREM FS_Union == BuiltIn
THEOREM FS_MajoritiesIntersect == BuiltIn
THEOREM FS_Intersection == BuiltIn
THEOREM FS_Difference == BuiltIn
THEOREM FS_UNION == BuiltIn
THEOREM FS_Product == BuiltIn
THEOREM FS_SUBSET == BuiltIn
====
