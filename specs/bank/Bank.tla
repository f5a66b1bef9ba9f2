-------------------------------- MODULE Bank --------------------------------
(* Tellers move money between accounts, all at the same time. A transfer is  *)
(* three steps: approve it, debit one account, credit the other. Approval    *)
(* sets the amount aside, so that two tellers cannot promise the same money. *)
EXTENDS Integers

CONSTANTS
    Accounts,
    Tellers,
    Opening,    \* the opening balance of each account
    MaxAmount   \* the largest transfer

ASSUME Opening \in Nat /\ MaxAmount \in Nat

VARIABLES
    balance,    \* the money in each account
    job         \* the transfer that each teller is working on

vars == <<balance, job>>

Idle == [stage |-> "idle"]

\* The sum of f[x] over all x in S.
RECURSIVE Sum(_, _)
Sum(f, S) ==
    IF S = {} THEN 0
    ELSE LET x == CHOOSE y \in S : TRUE IN f[x] + Sum(f, S \ {x})

\* The money that has left this account, or is about to, in jobs at this stage.
Outgoing(account, stage) ==
    LET share == [t \in Tellers |->
                    IF job[t].stage = stage /\ job[t].from = account
                    THEN job[t].amount ELSE 0]
    IN Sum(share, Tellers)

Begin(t, from, to, amount) ==
    /\ job[t] = Idle
    /\ from # to
    /\ job' = [job EXCEPT ![t] =
                [stage |-> "approved", from |-> from, to |-> to, amount |-> amount]]
    /\ UNCHANGED balance

Approve(t, from, to, amount) ==
    /\ amount <= balance[from] - Outgoing(from, "approved")
    /\ Begin(t, from, to, amount)

\* In an EXCEPT, @ is the old value of the part that changes.
Debit(t) ==
    /\ job[t].stage = "approved"
    /\ balance' = [balance EXCEPT ![job[t].from] = @ - job[t].amount]
    /\ job' = [job EXCEPT ![t].stage = "debited"]

Credit(t) ==
    /\ job[t].stage = "debited"
    /\ balance' = [balance EXCEPT ![job[t].to] = @ + job[t].amount]
    /\ job' = [job EXCEPT ![t] = Idle]

Init ==
    /\ balance = [a \in Accounts |-> Opening]
    /\ job = [t \in Tellers |-> Idle]

Next ==
    \E t \in Tellers :
        \/ \E from, to \in Accounts, amount \in 1..MaxAmount :
               Approve(t, from, to, amount)
        \/ Debit(t)
        \/ Credit(t)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
Transfers ==
    [stage : {"approved", "debited"}, from : Accounts, to : Accounts, amount : 1..MaxAmount]

TypeOK ==
    /\ balance \in [Accounts -> Int]
    /\ job \in [Tellers -> Transfers \cup {Idle}]

NoOverdraft == \A a \in Accounts : balance[a] >= 0

\* All money is in an account or on its way from one.
MoneyConserved ==
    LET change == [a \in Accounts |-> balance[a] + Outgoing(a, "debited") - Opening]
    IN Sum(change, Accounts) = 0
=============================================================================
