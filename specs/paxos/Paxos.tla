-------------------------------- MODULE Paxos -------------------------------
(* Lamport's single-decree Paxos: acceptors agree on one value, though       *)
(* proposers compete and messages are delayed or lost.                       *)
(*                                                                           *)
(* Each numbered round has one proposer. It asks a majority to promise to    *)
(* ignore lower rounds, and to report their last votes. It must propose the  *)
(* value of the latest vote reported, and may pick its own only if there is  *)
(* none. A value is chosen once a majority votes for it in one round. Any    *)
(* two majorities overlap, so every later proposer hears of a chosen value.  *)
EXTENDS Naturals, FiniteSets

CONSTANTS
    Acceptors,
    Values,
    MaxRound,
    NoValue     \* stands for the value in a vote that was never cast

Rounds == 1..MaxRound
Majorities == {S \in SUBSET Acceptors : 2 * Cardinality(S) > Cardinality(Acceptors)}
NoVote == [round |-> 0, value |-> NoValue]

VARIABLES
    promised,   \* each acceptor ignores rounds below this one
    lastVote,   \* each acceptor's latest vote
    network     \* every message sent so far; any of them may arrive at any time

vars == <<promised, lastVote, network>>

Send(message) == network' = network \cup {message}
Sent(kind, r) == {m \in network : m.kind = kind /\ m.round = r}

\* The proposers' steps. Round 1 has no lower round to ask about, so its
\* proposer skips the promises.

Prepare(r) ==
    /\ r > 1
    /\ Send([kind |-> "prepare", round |-> r])
    /\ UNCHANGED <<promised, lastVote>>

HasPromised(r, group) == \A a \in group : \E m \in Sent("promise", r) : m.from = a

\* Whether the votes that this group reported leave v open to round r.
Allows(r, group, v) ==
    LET reports == {m.vote : m \in {p \in Sent("promise", r) : p.from \in group}}
    IN \E latest \in reports :
           /\ \A other \in reports : other.round <= latest.round
           /\ latest.value \in {v, NoValue}

Offer(r, v) ==
    /\ Sent("propose", r) = {}
    /\ Send([kind |-> "propose", round |-> r, value |-> v])
    /\ UNCHANGED <<promised, lastVote>>

Propose(r, v) ==
    /\ r > 1 => \E group \in Majorities : HasPromised(r, group) /\ Allows(r, group, v)
    /\ Offer(r, v)

\* The acceptors' steps.

Promise(a, r) ==
    /\ r > promised[a]
    /\ Sent("prepare", r) # {}
    /\ promised' = [promised EXCEPT ![a] = r]
    /\ Send([kind |-> "promise", round |-> r, from |-> a, vote |-> lastVote[a]])
    /\ UNCHANGED lastVote

Vote(a, r) ==
    /\ r >= promised[a]
    /\ \E m \in Sent("propose", r) :
           /\ promised' = [promised EXCEPT ![a] = r]
           /\ lastVote' = [lastVote EXCEPT ![a] = [round |-> r, value |-> m.value]]
           /\ Send([kind |-> "vote", round |-> r, from |-> a, value |-> m.value])

Init ==
    /\ promised = [a \in Acceptors |-> 0]
    /\ lastVote = [a \in Acceptors |-> NoVote]
    /\ network = {}

Next ==
    \E r \in Rounds :
        \/ Prepare(r)
        \/ \E v \in Values : Propose(r, v)
        \/ \E a \in Acceptors : Promise(a, r) \/ Vote(a, r)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
Votes == [round : Rounds, value : Values] \cup {NoVote}

Messages ==
    [kind : {"prepare"}, round : Rounds]
    \cup [kind : {"promise"}, round : Rounds, from : Acceptors, vote : Votes]
    \cup [kind : {"propose"}, round : Rounds, value : Values]
    \cup [kind : {"vote"}, round : Rounds, from : Acceptors, value : Values]

TypeOK ==
    /\ promised \in [Acceptors -> Rounds \cup {0}]
    /\ lastVote \in [Acceptors -> Votes]
    /\ network \subseteq Messages

Chosen(v) ==
    \E r \in Rounds, group \in Majorities :
        \A a \in group : \E m \in Sent("vote", r) : m.from = a /\ m.value = v

Agreement == \A v, w \in Values : Chosen(v) /\ Chosen(w) => v = w
=============================================================================
