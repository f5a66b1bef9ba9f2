--------------------------- MODULE ReplicatedLog ----------------------------
(* A small relative of Raft. The leader of a term appends commands to its    *)
(* log and broadcasts the whole log. An entry is committed once a majority   *)
(* holds it in that term. A server can win an election only among servers    *)
(* whose logs are no fresher than its own, so every later leader has all     *)
(* that was committed.                                                       *)
(*                                                                           *)
(* Elections and the counting of copies are single steps here, which leaves  *)
(* the logs as the only messages.                                            *)
EXTENDS Naturals, Sequences, FiniteSets

CONSTANTS Servers, Commands, MaxTerm, MaxLength

Majorities == {S \in SUBSET Servers : 2 * Cardinality(S) > Cardinality(Servers)}

VARIABLES
    term,       \* the latest term that each server knows of
    leaders,    \* the servers that believe they lead; some may be out of date
    log,        \* each server's sequence of entries
    network,    \* every broadcast so far; any of them may arrive at any time
    committed   \* the log that clients were last told is permanent

vars == <<term, leaders, log, network, committed>>

IsPrefix(short, long) ==
    Len(short) <= Len(long) /\ SubSeq(long, 1, Len(short)) = short

LastTerm(entries) == IF entries = <<>> THEN 0 ELSE entries[Len(entries)].term

Fresher(a, b) ==
    \/ LastTerm(a) > LastTerm(b)
    \/ LastTerm(a) = LastTerm(b) /\ Len(a) > Len(b)

TakeOffice(s, voters) ==
    LET new == term[s] + 1 IN
    /\ s \in voters
    /\ new <= MaxTerm
    /\ \A v \in voters : term[v] < new
    /\ term' = [v \in Servers |-> IF v \in voters THEN new ELSE term[v]]
    /\ leaders' = (leaders \ voters) \cup {s}
    /\ UNCHANGED <<log, network, committed>>

Elect(s, voters) ==
    /\ \A v \in voters : ~Fresher(log[v], log[s])
    /\ TakeOffice(s, voters)

Accept(s, command) ==
    LET longer == Append(log[s], [term |-> term[s], command |-> command]) IN
    /\ s \in leaders
    /\ Len(log[s]) < MaxLength
    /\ log' = [log EXCEPT ![s] = longer]
    /\ network' = network \cup {[term |-> term[s], entries |-> longer]}
    /\ UNCHANGED <<term, leaders, committed>>

\* Messages may overtake each other, so an older log must not undo a newer one.
Follow(s, m) ==
    /\ m.term >= term[s]
    /\ Fresher(m.entries, log[s])
    /\ term' = [term EXCEPT ![s] = m.term]
    /\ leaders' = leaders \ {s}
    /\ log' = [log EXCEPT ![s] = m.entries]
    /\ UNCHANGED <<network, committed>>

\* A log that ends in an earlier term's entry can still be overwritten, even
\* when a majority holds it, so a leader commits only logs that it has added to.
Commit(s) ==
    /\ s \in leaders
    /\ LastTerm(log[s]) = term[s]
    /\ \E group \in Majorities : \A v \in group : term[v] = term[s] /\ log[v] = log[s]
    /\ committed' = log[s]
    /\ UNCHANGED <<term, leaders, log, network>>

Init ==
    /\ term = [s \in Servers |-> 0]
    /\ leaders = {}
    /\ log = [s \in Servers |-> <<>>]
    /\ network = {}
    /\ committed = <<>>

Next ==
    \E s \in Servers :
        \/ \E voters \in Majorities : Elect(s, voters)
        \/ \E command \in Commands : Accept(s, command)
        \/ \E m \in network : Follow(s, m)
        \/ Commit(s)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
Logs == Seq([term : 1..MaxTerm, command : Commands])

TypeOK ==
    /\ term \in [Servers -> 0..MaxTerm]
    /\ leaders \subseteq Servers
    /\ log \in [Servers -> Logs]
    /\ network \subseteq [term : 1..MaxTerm, entries : Logs]
    /\ committed \in Logs

OneLeaderPerTerm == \A s, t \in leaders : term[s] = term[t] => s = t

\* A claim about steps, not states: what is committed is only ever added to.
CommitsAreFinal == [][IsPrefix(committed, committed')]_committed
=============================================================================
