------------------------- MODULE RingElectionBroken -------------------------
(* A node that has not stood yet relays every id, as though it had no say.   *)
(* A low id can then go all the way round.                                   *)
EXTENDS RingElection

ReceiveOrRelay(n, i) ==
    IF role[n] = "asleep" \/ i > id[n]
    THEN Forward(n, i)
    ELSE /\ Discard(n, i)
         /\ role' = [role EXCEPT ![n] = IF i = id[n] THEN "leader" ELSE @]
=============================================================================
