----------------------------- MODULE PaxosBroken ----------------------------
(* The proposer treats the promises as a lock: once it has a majority it     *)
(* proposes its own value, whatever votes they report.                       *)
EXTENDS Paxos

ProposeOwnValue(r, v) ==
    /\ r > 1 => \E group \in Majorities : HasPromised(r, group)
    /\ Offer(r, v)
=============================================================================
