---- MODULE FoldsTheorems ----
EXTENDS Folds, FiniteSets

THEOREM MapThenFoldSetDef == BuiltIn
THEOREM MapThenFoldSetEmpty == BuiltIn
THEOREM MapThenFoldSetNonempty == BuiltIn
THEOREM MapThenFoldSetBijection == BuiltIn
THEOREM MapThenFoldSetEqual == BuiltIn
THEOREM MapThenFoldSetType == BuiltIn
THEOREM MapThenFoldSetAC == BuiltIn
THEOREM MapThenFoldSetACAddElement == BuiltIn
THEOREM MapThenFoldSetDisjointUnion == BuiltIn
====
