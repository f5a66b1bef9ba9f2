---- MODULE TLCExt ----
LOCAL INSTANCE TLC

AssertEq(left, right) == IF left = right THEN TRUE ELSE Print(<<"AssertEq fails", left, right>>, FALSE)
TLCNoOp(value) == value
TLCCache(value, key) == value
TLCModelValue(name) == BuiltIn
TLCFP(value) == BuiltIn
TLCGetOrDefault(register, default) == BuiltIn
TLCGetAndSet(register, Op(_, _), operand, default) ==
    CHOOSE old \in {TLCGetOrDefault(register, default)} : TLCSet(register, Op(old, operand))

\* Unsupported: these reach into TLC's own search.
AssertError(message, expression) == BuiltIn
Trace == BuiltIn
CounterExample == BuiltIn
ToTrace(counterexample) == BuiltIn
TLCDefer(expression) == BuiltIn
PickSuccessor(condition) == BuiltIn
TLCEvalDefinition(name) == BuiltIn
====
