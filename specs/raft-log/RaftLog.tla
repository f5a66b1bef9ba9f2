------------------------------- MODULE RaftLog ------------------------------
(* The log of Raft, with no messages: a server reads its peers' state. An    *)
(* entry is just the term in which a leader wrote it. Followers copy entries *)
(* one at a time, and drop those that a fresher log contradicts.             *)
(*                                                                           *)
(* Terms and logs have no bounds. Inv holds for any number of servers:       *)
(*                                                                           *)
(*     symcheck induct --all-sizes --inv Inv --implies Agreement RaftLog.tla *)
EXTENDS Naturals, Sequences, FiniteSets

CONSTANT Servers

Majorities == {S \in SUBSET Servers : 2 * Cardinality(S) > Cardinality(Servers)}

VARIABLES
    term,       \* the latest term that each server knows of
    leaders,    \* the servers that believe they lead; some may be out of date
    log,        \* each server's sequence of entries
    committed   \* the entries that clients were told are permanent

vars == <<term, leaders, log, committed>>

LastTerm(s) == IF Len(log[s]) = 0 THEN 0 ELSE log[s][Len(log[s])]
Holds(s, i, t) == i \in DOMAIN log[s] /\ log[s][i] = t

\* Whether s's log ends in an entry that peer has too, or is empty.
Follows(s, peer) == Len(log[s]) > 0 => Holds(peer, Len(log[s]), LastTerm(s))

IsFresher(s, other) ==
    \/ LastTerm(s) > LastTerm(other)
    \/ LastTerm(s) = LastTerm(other) /\ Len(log[s]) > Len(log[other])

Elect(s, voters) ==
    /\ s \in voters
    /\ \A v \in voters : term[v] <= term[s]
    /\ \A v \in voters : ~IsFresher(v, s)
    /\ term' = [v \in Servers |-> IF v \in voters THEN term[s] + 1 ELSE term[v]]
    /\ leaders' = (leaders \ voters) \cup {s}
    /\ UNCHANGED <<log, committed>>

Learn(s, peer) ==
    /\ term[peer] > term[s]
    /\ term' = [term EXCEPT ![s] = term[peer]]
    /\ leaders' = leaders \ {s}
    /\ UNCHANGED <<log, committed>>

Write(s) ==
    /\ s \in leaders
    /\ log' = [log EXCEPT ![s] = Append(@, term[s])]
    /\ UNCHANGED <<term, leaders, committed>>

Copy(s, peer) ==
    /\ s \notin leaders
    /\ Len(log[peer]) > Len(log[s])
    /\ Follows(s, peer)
    /\ log' = [log EXCEPT ![s] = Append(@, log[peer][Len(@) + 1])]
    /\ UNCHANGED <<term, leaders, committed>>

Drop(s, peer) ==
    /\ s \notin leaders
    /\ LastTerm(peer) > LastTerm(s)
    /\ ~Follows(s, peer)
    /\ log' = [log EXCEPT ![s] = SubSeq(@, 1, Len(@) - 1)]
    /\ UNCHANGED <<term, leaders, committed>>

\* An entry of an earlier term can be dropped even when a majority holds it,
\* so a leader commits only entries of its own.
Commit(s, group) ==
    /\ s \in leaders
    /\ \A v \in group : term[v] = term[s]
    /\ \A v \in group : Holds(v, Len(log[s]), term[s])
    /\ committed' = committed \cup {[index |-> Len(log[s]), term |-> term[s]]}
    /\ UNCHANGED <<term, leaders, log>>

Init ==
    /\ term = [s \in Servers |-> 0]
    /\ leaders = {}
    /\ log = [s \in Servers |-> <<>>]
    /\ committed = {}

Next ==
    \E s \in Servers :
        \/ \E voters \in Majorities : Elect(s, voters)
        \/ \E peer \in Servers : Learn(s, peer) \/ Copy(s, peer) \/ Drop(s, peer)
        \/ Write(s)
        \/ \E group \in Majorities : Commit(s, group)

Spec == Init /\ [][Next]_vars

\* For a search, which needs an end.
IsSmall == \A s \in Servers : term[s] <= 3 /\ Len(log[s]) <= 2

-----------------------------------------------------------------------------
Agreement == \A c, d \in committed : c.index = d.index => c.term = d.term

TypeOK ==
    /\ term \in [Servers -> Nat]
    /\ leaders \subseteq Servers
    /\ log \in [Servers -> Seq(Nat)]
    /\ committed \subseteq [index : Nat, term : Nat]

\* No later election can be for this term or an earlier one.
HasBegun(t) == \E group \in Majorities : \A v \in group : term[v] >= t
Has(s, c) == Holds(s, c.index, c.term)

OneLeaderPerTerm == \A s, t \in leaders : term[s] = term[t] => s = t
LeadersWereElected == \A s \in leaders : HasBegun(term[s])
EntriesHadLeaders == \A s \in Servers : \A i \in DOMAIN log[s] : HasBegun(log[s][i])
LeadersAreCurrent == \A s \in leaders : \A i \in DOMAIN log[s] : log[s][i] <= term[s]

LeadersKeepTheirEntries ==
    \A s \in leaders, t \in Servers : \A i \in DOMAIN log[t] :
        log[t][i] = term[s] => Holds(s, i, term[s])

LogsAscend ==
    \A s \in Servers : \A i, j \in DOMAIN log[s] : i < j => log[s][i] <= log[s][j]

LogsMatch ==
    \A s, t \in Servers : \A i, j \in DOMAIN log[s] :
        j < i /\ Holds(t, i, log[s][i]) => Holds(t, j, log[s][j])

\* A log that has an entry of some term has that term's earlier entries too.
TermsHaveNoGaps ==
    \A s, t \in Servers : \A i \in DOMAIN log[s], j \in DOMAIN log[t] :
        j < i /\ log[s][i] = log[t][j] => log[s][j] = log[t][j]

CommitsAreWidespread ==
    \A c \in committed : \E group \in Majorities : \A v \in group : Has(v, c)

LaterLogsHaveCommits ==
    \A c \in committed, s \in Servers : \A i \in DOMAIN log[s] :
        log[s][i] > c.term => Has(s, c)

LaterLeadersHaveCommits ==
    \A c \in committed, s \in leaders : term[s] >= c.term => Has(s, c)

Inv ==
    /\ TypeOK
    /\ OneLeaderPerTerm
    /\ LeadersWereElected
    /\ EntriesHadLeaders
    /\ LeadersAreCurrent
    /\ LeadersKeepTheirEntries
    /\ LogsAscend
    /\ LogsMatch
    /\ TermsHaveNoGaps
    /\ CommitsAreWidespread
    /\ LaterLogsHaveCommits
    /\ LaterLeadersHaveCommits
=============================================================================
