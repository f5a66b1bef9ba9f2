--------------------------- MODULE PaxosInductive ---------------------------
(* An inductive invariant of Paxos, which implies Agreement. With the 15     *)
(* acceptors of its configuration there are 16,384 majorities, and no check  *)
(* lists them:                                                               *)
(*                                                                           *)
(*     symcheck induct --implies Agreement PaxosInductive.tla                *)
(*                                                                           *)
(* With --all-sizes --config PaxosAllSizes.cfg, it is proved for any number  *)
(* of acceptors, values and rounds.                                          *)
EXTENDS Paxos

EveryRound == Nat \ {0}

Voted(a, r, v) == [kind |-> "vote", round |-> r, from |-> a, value |-> v] \in network
Abstained(a, r) == \A v \in Values : ~Voted(a, r, v)

\* No other value has been chosen in an earlier round, or ever will be.
IsSafe(r, v) ==
    \A earlier \in 1..(r - 1) :
        \E group \in Majorities :
            \A a \in group :
                \/ Voted(a, earlier, v)
                \/ Abstained(a, earlier) /\ promised[a] > earlier

IsCast(a, vote) == vote = NoVote \/ Voted(a, vote.round, vote.value)

AcceptorsRemember ==
    \A a \in Acceptors : IsCast(a, lastVote[a]) /\ lastVote[a].round <= promised[a]

PromisesAreKept ==
    \A r \in Rounds : \A m \in Sent("promise", r) :
        /\ promised[m.from] >= r
        /\ m.vote.round < r
        /\ IsCast(m.from, m.vote)
        /\ \A between \in (m.vote.round + 1)..(r - 1) : Abstained(m.from, between)

ProposalsAreSafe ==
    \A r \in Rounds : \A m, other \in Sent("propose", r) : m = other /\ IsSafe(r, m.value)

VotesFollowProposals ==
    \A r \in Rounds : \A m \in Sent("vote", r) :
        /\ lastVote[m.from].round >= r
        /\ [kind |-> "propose", round |-> r, value |-> m.value] \in network

Inv == TypeOK /\ AcceptorsRemember /\ PromisesAreKept /\ ProposalsAreSafe /\ VotesFollowProposals
=============================================================================
