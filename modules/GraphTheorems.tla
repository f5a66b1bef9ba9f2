---- MODULE GraphTheorems ----
EXTENDS Graphs, Sequences

THEOREM TransposeIsDirectedGraph == BuiltIn
THEOREM TransposeTranspose == BuiltIn
THEOREM PathTranspose == BuiltIn
THEOREM TransposePath == BuiltIn
THEOREM SimplePathTranspose == BuiltIn
THEOREM TransposeSimplePath == BuiltIn
THEOREM AreConnectedInTranspose == BuiltIn
THEOREM TransposeAreConnectedIn == BuiltIn
THEOREM IsStronglyConnectedTranspose == BuiltIn
THEOREM TransposeIsStronglyConnected == BuiltIn
THEOREM PathConcatenation == BuiltIn
THEOREM SubPath == BuiltIn
THEOREM ExistsPathIffExistsSimplePath == BuiltIn
THEOREM ConnectedReflexive == BuiltIn
THEOREM ConnectedTransitive == BuiltIn
THEOREM TreeAcyclic == BuiltIn
THEOREM TreeIrreflexive == BuiltIn
THEOREM TreeSimplePath == BuiltIn
THEOREM TreeConnectedAntisymmetric == BuiltIn
THEOREM SingletonIsTreeWithRoot == BuiltIn
THEOREM AttachTree == BuiltIn
THEOREM AddLeafToTree == BuiltIn
THEOREM RemoveSubtree == BuiltIn
THEOREM RemoveLeafFromTree == BuiltIn
THEOREM SingletonIsTransposedTreeWithRoot == BuiltIn
THEOREM AttachTransposedTree == BuiltIn
THEOREM AddLeafToTransposedTree == BuiltIn
THEOREM RemoveTransposedSubtree == BuiltIn
THEOREM RemoveLeafFromTransposedTree == BuiltIn
====
