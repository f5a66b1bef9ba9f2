---- MODULE Kinds ----
\* A behaviour with every kind of value, for the programs that read ITF.
EXTENDS Integers, Sequences, TLC, Variants
CONSTANT Node
VARIABLES
    \* @type: Idle(UNIT) | Busy({ job: Int, since: <<Int, Bool>> });
    mode,
    \* @type: Int -> Str;
    names,
    load, pair, queue, owners, big

TypeOK == load \in [{"a", "b"} -> Nat] /\ pair \in Nat \X BOOLEAN

Init ==
    /\ mode = Variant("Idle", UNIT) /\ names = <<>> /\ load = [a |-> 0, b |-> 0] /\ pair = <<0, FALSE>>
    /\ queue = <<>> /\ owners = <<>> /\ big = {}
Start(node) ==
    /\ queue = <<>>
    /\ mode' = Variant("Busy", [job |-> 1, since |-> pair]) /\ names' = <<"one">>
    /\ load' = [load EXCEPT !.a = 1] /\ pair' = <<1, TRUE>>
    /\ queue' = <<[to |-> node, paths |-> "a/b" :> -1]>> /\ owners' = node :> {"x"} /\ big' = {2^70}
Next == \E node \in Node : Start(node)
====
