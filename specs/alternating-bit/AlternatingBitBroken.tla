------------------------ MODULE AlternatingBitBroken ------------------------
(* The sender does not look at the bit of an acknowledgement. An old one     *)
(* makes it move on from an item that never arrived.                         *)
EXTENDS AlternatingBit

ReceiveAnyAck == TakeAck /\ waiting' = FALSE
=============================================================================
