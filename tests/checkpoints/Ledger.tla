---- MODULE Ledger ----
\* Its states hold every kind of value that a checkpoint can store.
EXTENDS Integers, Sequences, FiniteSets, TLC
CONSTANTS Clerk, Depth
VARIABLES log, marks, odd

Alike == Permutations(Clerk)
Odd == << 2^40, -2^70, "page " \o ToString(Depth), Nat, Int, STRING, 1..2^40, SUBSET Nat, Seq({TRUE}),
          [a : Nat, b : {-1}], [Nat -> {0}] >>

Init == log = <<>> /\ marks = [c \in Clerk |-> {}] /\ odd = <<1, Odd[1]>>
Write(c) == /\ log' = Append(log, [by |-> c, isLate |-> Len(log) > 1])
            /\ UNCHANGED <<marks, odd>>
Mark(c) == /\ \E i \in DOMAIN log : log[i].by # c /\ marks' = [marks EXCEPT ![c] = @ \cup {i}]
           /\ UNCHANGED <<log, odd>>
Turn == LET i == (odd[1] % Len(Odd)) + 1 IN odd' = <<i, Odd[i]>> /\ UNCHANGED <<log, marks>>
Next == Turn \/ \E c \in Clerk : Write(c) \/ Mark(c)

Short == Len(log) <= Depth
NotAllMarked == odd[1] < Len(Odd) \/ \E i \in 1..Depth : Cardinality({c \in Clerk : i \in marks[c]}) < 2
====
