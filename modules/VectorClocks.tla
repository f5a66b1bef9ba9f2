---- MODULE VectorClocks ----
EXTENDS Naturals, Sequences, Functions
LOCAL Core == INSTANCE Reductions

\* A process that a clock leaves out is at time 0.
LOCAL IsAhead(clock, other) ==
    \E process \in DOMAIN clock : clock[process] > IF process \in DOMAIN other THEN other[process] ELSE 0

IsCausalOrder(log, Clock(_)) ==
    \A late \in 1..Len(log) : \A early \in 1..(late - 1) : IsAhead(Clock(log[late]), Clock(log[early]))

\* An entry's clock has a greater sum than that of any entry which happened before it.
CausalOrder(log, Clock(_), Process(_), Processes(_)) ==
    LET Sum(clock) == Core!ReduceSet(LAMBDA sum, process : sum + clock[process], 0, Processes(clock))
        places == {<<Sum(Clock(log[at])), at>> : at \in DOMAIN log}
    IN  Core!ReduceSet(LAMBDA sorted, place : Append(sorted, log[place[2]]), <<>>, places)
====
