------------------------ MODULE ReplicatedLogBroken -------------------------
(* Voters do not compare logs. A server that missed a committed entry can    *)
(* win, and commits something else in its place.                             *)
EXTENDS ReplicatedLog

ElectAnyone(s, voters) == TakeOffice(s, voters)
=============================================================================
