---- MODULE Jobs ----
EXTENDS Integers, FiniteSets
VARIABLES done, queue
Job == {"a", "b"}
Init == done = [j \in Job |-> 0] /\ queue = {}
Post(j) == j \notin queue /\ queue' = queue \cup {j} /\ UNCHANGED done
Serve == \E job \in queue :
           /\ done[job] < 2
           /\ IF done[job] > 5 THEN done' = done
                               ELSE done' = [done EXCEPT ![job] = @ + 1]
           /\ queue' = queue \ {job}
Panic == /\ queue # {}
         /\ Cardinality(queue) > 2
         /\ UNCHANGED <<done, queue>>
Next == Serve \/ Panic \/ \E j \in Job : Post(j)
Low(j) == done[j] < 2
Inv == queue \subseteq Job /\ \A j \in {"b"} : Low(j)
Idle == [][queue' # {} /\ \A j \in Job : done'[j] = done[j]]_done
Full == queue = Job
Overfull == done["a"] = 3
====
