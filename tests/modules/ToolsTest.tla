---- MODULE ToolsTest ----
EXTENDS Integers, TLC, TLCExt, IOUtils, VectorClocks, CSV, SVG
ASSUME AssertEq(1..2, {2, 1}) /\ ~AssertEq(1, 2)
ASSUME TLCNoOp(3) = 3 /\ TLCCache(1 + 2, {}) = 3
ASSUME ToString(TLCModelValue("fresh")) = "fresh" /\ TLCModelValue("fresh") # 1
ASSUME TLCFP(1..2) = TLCFP({2, 1}) /\ TLCFP(1..2) # TLCFP(1..3)
ASSUME atoi("-12") = -12 /\ zeroPadN(42, 4) = "0042" /\ zeroPadN(42, 1) = "42"
ASSUME "PATH" \in DOMAIN IOEnv
ASSUME IsCausalOrder(<<[p |-> 1], [q |-> 1], [p |-> 1, q |-> 2]>>, LAMBDA clock : clock)
ASSUME ~IsCausalOrder(<<[p |-> 1, q |-> 1], [p |-> 1]>>, LAMBDA clock : clock)
====
