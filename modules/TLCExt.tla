---- MODULE TLCExt ----
LOCAL INSTANCE TLC

AssertEq(left, right) == IF left = right THEN TRUE ELSE ~PrintT(<<"AssertEq fails", left, right>>)
TLCNoOp(value) == value
TLCCache(value, key) == value
TLCModelValue(name) == BuiltIn
TLCFP(value) == BuiltIn(TRUE)
TLCGetOrDefault(register, default) == BuiltIn(TRUE)
TLCGetAndSet(register, Op(_, _), operand, default) ==
    CHOOSE old \in {TLCGetOrDefault(register, default)} : TLCSet(register, Op(old, operand))

AssertError(message, expression) == BuiltIn({message})
TLCDefer(expression) == BuiltIn(TRUE)
TLCEvalDefinition(name) == BuiltIn(TRUE)

Trace == TLCGet("_trace")
CounterExample == TLCGet("_counterexample")
ToTrace(counterexample) ==
    [at \in {numbered[1] : numbered \in counterexample.state} |->
        (CHOOSE numbered \in counterexample.state : numbered[1] = at)[2]]

\* Where the condition is false, TLC asks the person at the terminal.
PickSuccessor(condition) == condition \/ TLCSet("pause", TRUE)
====
