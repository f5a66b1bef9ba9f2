------------------------------- MODULE Bridge -------------------------------
(* A puzzle. Some walkers must cross a bridge at night. The bridge carries   *)
(* only a few at a time, every party needs the one torch, and a party moves  *)
(* at the pace of its slowest member. Can all get over before the battery    *)
(* runs out?                                                                 *)
(*                                                                           *)
(* To solve a puzzle with a model checker, claim that it has no solution.    *)
(* With the walkers of Bridge.cfg the claim is true for a battery of 16      *)
(* minutes. With 17 it is false, and the counterexample is the solution.     *)
EXTENDS Naturals, FiniteSets

CONSTANTS
    Walkers,    \* each walker is named by the minutes they need to cross
    Capacity,   \* how many the bridge carries
    Battery     \* how many minutes the torch lasts

ASSUME Walkers \subseteq Nat /\ Capacity > 0

VARIABLES
    across,     \* the walkers on the far side
    torch,      \* the side that the torch is on
    clock       \* the minutes used so far

vars == <<across, torch, clock>>

WithTorch == IF torch = "far" THEN across ELSE Walkers \ across

Slowest(party) == CHOOSE w \in party : \A other \in party : other <= w

\* A primed variable is its value after the step.
Walk(party, minutes) ==
    /\ clock + minutes <= Battery
    /\ clock' = clock + minutes
    /\ IF torch = "near"
       THEN across' = across \cup party /\ torch' = "far"
       ELSE across' = across \ party /\ torch' = "near"

Cross(party) == Walk(party, Slowest(party))

Init == across = {} /\ torch = "near" /\ clock = 0

Next ==
    \E party \in SUBSET WithTorch :
        Cardinality(party) \in 1..Capacity /\ Cross(party)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
TypeOK ==
    /\ across \subseteq Walkers
    /\ torch \in {"near", "far"}
    /\ clock \in 0..Battery

Unsolved == across # Walkers
=============================================================================
