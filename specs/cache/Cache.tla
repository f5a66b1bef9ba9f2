-------------------------------- MODULE Cache -------------------------------
(* Each client keeps a write-back cache in front of one disk. A write stays  *)
(* in the writer's cache, marked dirty, and removes all other copies.        *)
(*                                                                           *)
(* The claim is a refinement: seen through Latest, each step here is a step  *)
(* of Store.tla or changes nothing. So no client can tell that the caches    *)
(* are there.                                                                *)
CONSTANTS
    Clients, Keys, Values,
    Absent      \* marks a key that a cache does not hold

VARIABLES
    disk,       \* the value of each key on the disk
    copy,       \* copy[k][c] is client c's cached value of key k, or Absent
    dirty,      \* dirty[k] is the set of clients whose copy is not on disk yet
    reply       \* as in Store.tla

vars == <<disk, copy, dirty, reply>>

\* The true value of each key: the dirty copy if there is one, else the disk's.
Latest ==
    [k \in Keys |->
        IF dirty[k] = {} THEN disk[k] ELSE copy[k][CHOOSE c \in dirty[k] : TRUE]]

\* The other parameters of Store are taken from here by their names.
Ideal == INSTANCE Store WITH contents <- Latest

Read(c, k) ==
    /\ copy[k][c] # Absent
    /\ reply' = Ideal!Reply("get", c, k, copy[k][c])
    /\ UNCHANGED <<disk, copy, dirty>>

Write(c, k, v) ==
    /\ copy' = [copy EXCEPT ![k] = [d \in Clients |-> IF d = c THEN v ELSE Absent]]
    /\ dirty' = [dirty EXCEPT ![k] = {c}]
    /\ reply' = Ideal!Reply("put", c, k, v)
    /\ UNCHANGED disk

CopyFromDisk(c, k) ==
    /\ copy[k][c] = Absent
    /\ copy' = [copy EXCEPT ![k][c] = disk[k]]
    /\ UNCHANGED <<disk, dirty, reply>>

\* A miss waits until the disk is up to date.
Fill(c, k) == dirty[k] = {} /\ CopyFromDisk(c, k)

Flush(c, k) ==
    /\ c \in dirty[k]
    /\ disk' = [disk EXCEPT ![k] = copy[k][c]]
    /\ dirty' = [dirty EXCEPT ![k] = {}]
    /\ UNCHANGED <<copy, reply>>

Evict(c, k) ==
    /\ copy[k][c] # Absent
    /\ c \notin dirty[k]
    /\ copy' = [copy EXCEPT ![k][c] = Absent]
    /\ UNCHANGED <<disk, dirty, reply>>

Init ==
    /\ disk \in [Keys -> Values]
    /\ copy = [k \in Keys |-> [c \in Clients |-> Absent]]
    /\ dirty = [k \in Keys |-> {}]
    /\ reply = Ideal!NoReply

Next ==
    \E c \in Clients, k \in Keys :
        \/ Read(c, k)
        \/ \E v \in Values : Write(c, k, v)
        \/ Fill(c, k) \/ Flush(c, k) \/ Evict(c, k)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
TypeOK ==
    /\ disk \in [Keys -> Values]
    /\ copy \in [Keys -> [Clients -> Values \cup {Absent}]]
    /\ dirty \in [Keys -> SUBSET Clients]

BehavesLikeStore == Ideal!Spec
=============================================================================
