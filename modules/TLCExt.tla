---- MODULE TLCExt ----
LOCAL INSTANCE TLC

AssertEq(left, right) == IF left = right THEN TRUE ELSE Print(<<"AssertEq fails", left, right>>, FALSE)
TLCNoOp(value) == value
TLCCache(value, key) == value
TLCModelValue(name) == BuiltIn
TLCFP(value) == BuiltIn(TRUE)
TLCGetOrDefault(register, default) == BuiltIn(TRUE)
TLCGetAndSet(register, Op(_, _), operand, default) ==
    CHOOSE old \in {TLCGetOrDefault(register, default)} : TLCSet(register, Op(old, operand))

\* Unsupported: these reach into TLC's own search.
AssertError(message, expression) == BuiltIn({message})
Trace == BuiltIn
CounterExample == BuiltIn
ToTrace(counterexample) == BuiltIn(TRUE)
TLCDefer(expression) == BuiltIn(TRUE)
PickSuccessor(condition) == BuiltIn
TLCEvalDefinition(name) == BuiltIn(TRUE)
====
