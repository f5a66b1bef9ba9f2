-------------------------------- MODULE Store -------------------------------
(* What clients expect of a key-value store: a read gives the value that was *)
(* last written. Cache.tla claims to behave like this.                       *)
CONSTANTS Clients, Keys, Values

VARIABLES
    contents,   \* the value of each key
    reply       \* the latest operation, as its client saw it

NoReply == [op |-> "none"]
Reply(op, c, k, v) == [op |-> op, client |-> c, key |-> k, value |-> v]

Get(c, k) == reply' = Reply("get", c, k, contents[k]) /\ UNCHANGED contents

Put(c, k, v) ==
    reply' = Reply("put", c, k, v) /\ contents' = [contents EXCEPT ![k] = v]

Init == contents \in [Keys -> Values] /\ reply = NoReply

Next == \E c \in Clients, k \in Keys : Get(c, k) \/ \E v \in Values : Put(c, k, v)

Spec == Init /\ [][Next]_<<contents, reply>>
=============================================================================
