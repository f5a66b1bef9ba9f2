---- MODULE Reductions ----
\* Iteration for the other built-in modules. Op takes the accumulator, then an element.
\* A set is gone through in ascending order, and a sequence from the left.
ReduceSet(Op(_, _), base, set) == BuiltIn
ReduceSeq(Op(_, _), base, sequence) == BuiltIn

\* An evaluation error with this message, for an argument that an operator does not take.
Refuse(message) == BuiltIn

\* Defined for a value of any type, as no test that TLA+ can write is.
IsFunctionValue(value) == BuiltIn
IsIntegerValue(value) == BuiltIn
====
