------------------------------ MODULE RefCount ------------------------------
(* Threads share a reference-counted object, which they find in a registry.  *)
(* The thread that drops the last reference frees the object in a later      *)
(* step. Until then the dying object is still in the registry, so a look-up  *)
(* must refuse an object whose count has reached zero.                       *)
(*                                                                           *)
(* Assert states a condition at the place where it matters, as in a program. *)
EXTENDS Naturals, FiniteSets, TLC

CONSTANT Threads

VARIABLES
    allocated,  \* whether the object exists
    count,      \* its reference count
    pc          \* what each thread is doing

vars == <<allocated, count, pc>>

Goto(t, from, to) == pc[t] = from /\ pc' = [pc EXCEPT ![t] = to]

Retain(t) == Goto(t, "idle", "holding") /\ count' = count + 1

Create(t) == ~allocated /\ allocated' = TRUE /\ Retain(t)

LookUp(t) == allocated /\ count > 0 /\ Retain(t) /\ UNCHANGED allocated

Release(t) ==
    /\ Goto(t, "holding", IF count = 1 THEN "freeing" ELSE "idle")
    /\ Assert(allocated, "use after free")
    /\ count' = count - 1
    /\ UNCHANGED allocated

Free(t) ==
    /\ Goto(t, "freeing", "idle")
    /\ allocated' = FALSE
    /\ UNCHANGED count

Init == allocated = FALSE /\ count = 0 /\ pc = [t \in Threads |-> "idle"]

Next == \E t \in Threads : Create(t) \/ LookUp(t) \/ Release(t) \/ Free(t)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
TypeOK ==
    /\ allocated \in BOOLEAN
    /\ count \in Nat
    /\ pc \in [Threads -> {"idle", "holding", "freeing"}]

CountIsExact == count = Cardinality({t \in Threads : pc[t] = "holding"})
=============================================================================
