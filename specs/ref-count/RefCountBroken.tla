--------------------------- MODULE RefCountBroken ---------------------------
(* A look-up takes whatever is in the registry. It can revive an object that *)
(* another thread is about to free.                                          *)
EXTENDS RefCount

LookUpDying(t) == allocated /\ Retain(t) /\ UNCHANGED allocated
=============================================================================
