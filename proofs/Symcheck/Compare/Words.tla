------------------------------- MODULE Words -------------------------------
(* The names that the generated expressions use. Strings and model values  *)
(* are ordered as they appear in Words.cfg, which is not alphabetically.   *)
CONSTANTS mu, eta, Words

V0 == 2
V1 == TRUE
V2 == "fig"
V3 == {1, 3}
=============================================================================
