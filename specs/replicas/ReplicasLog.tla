---- MODULE ReplicasLog ----
\* Follows a client's log, which says what was read, but not from which replica.
EXTENDS Replicas, IOUtils, Json, TLC
VARIABLE line

Log == ndJsonDeserialize(IOEnv.LOG)

LogInit == Init /\ line = 1

Wrote == Log[line].op = "write" /\ Write(Log[line].value) /\ line' = line + 1
Saw(r) == Log[line].op = "read" /\ Read(r, Log[line].value) /\ line' = line + 1
LogNext == line <= Len(Log) /\ (Wrote \/ \E r \in Replica : Saw(r))

Unfinished == line <= Len(Log)

\* One behaviour that matches is enough.
StopAtTheEnd == Unfinished \/ TLCSet("exit", TRUE)
Accepted == TLCGet("stats").diameter > Len(Log)
====
