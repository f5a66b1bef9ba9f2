----------------------------- MODULE BankBroken -----------------------------
(* Approval looks at the balance alone, and misses what other tellers have   *)
(* approved but not yet debited.                                             *)
EXTENDS Bank

ApproveOnBalance(t, from, to, amount) ==
    amount <= balance[from] /\ Begin(t, from, to, amount)
=============================================================================
