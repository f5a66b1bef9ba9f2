---------------------------- MODULE BridgeBroken ----------------------------
(* The comparison is the wrong way round, so a party moves at the pace of    *)
(* its fastest member, and the puzzle has a solution that it should not.     *)
EXTENDS Bridge

CrossAtFastestPace(party) ==
    Walk(party, CHOOSE w \in party : \A other \in party : w <= other)
=============================================================================
