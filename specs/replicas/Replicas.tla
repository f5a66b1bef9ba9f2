---- MODULE Replicas ----
\* A register with replicas that lag behind. Each replica only ever catches up.
EXTENDS Naturals, Sequences
CONSTANT Replica
VARIABLES written, applied

Init == written = <<0>> /\ applied = [r \in Replica |-> 1]

Write(value) == written' = Append(written, value) /\ UNCHANGED applied

Read(r, value) ==
    \E n \in applied[r]..Len(written) :
        /\ written[n] = value
        /\ applied' = [applied EXCEPT ![r] = n]
        /\ UNCHANGED written
====
