---- MODULE VectorClocks ----
EXTENDS Naturals, Sequences, Functions

\* A process that a clock leaves out is at time 0.
LOCAL IsAhead(clock, other) ==
    \E process \in DOMAIN clock : clock[process] > IF process \in DOMAIN other THEN other[process] ELSE 0

IsCausalOrder(log, Clock(_)) ==
    \A late \in 1..Len(log) : \A early \in 1..(late - 1) : IsAhead(Clock(log[late]), Clock(log[early]))
CausalOrder(log, Clock(_), Process(_), Processes(_)) == BuiltIn
====
