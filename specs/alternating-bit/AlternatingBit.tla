--------------------------- MODULE AlternatingBit ---------------------------
(* Reliable delivery over two wires that keep order but may lose anything.   *)
(* The sender tags each item with one bit, flipped from item to item, and    *)
(* repeats the item until that bit is acknowledged. The receiver tells a new *)
(* item from a repeat by its bit.                                            *)
EXTENDS Naturals, Sequences

CONSTANTS
    Data,       \* the items that can be sent
    MaxItems,   \* how many items the sender sends
    MaxInFlight \* how far the search lets each wire fill up

VARIABLES
    sent,       \* the items that the sender has taken on, in order
    waiting,    \* whether the last of them is still unacknowledged
    delivered,  \* the items that the receiver has passed on, in order
    frames,     \* the wire to the receiver
    acks        \* the wire back

vars == <<sent, waiting, delivered, frames, acks>>

\* Each end's bit is the parity of the items that it has handled.
Bit(items) == Len(items) % 2

Without(wire, i) == SubSeq(wire, 1, i - 1) \o SubSeq(wire, i + 1, Len(wire))

Submit(item) ==
    /\ ~waiting
    /\ Len(sent) < MaxItems
    /\ sent' = Append(sent, item)
    /\ waiting' = TRUE
    /\ UNCHANGED <<delivered, frames, acks>>

\* The first transmission, and each repeat after a time-out.
Transmit ==
    /\ waiting
    /\ frames' = Append(frames, [bit |-> Bit(sent), item |-> sent[Len(sent)]])
    /\ UNCHANGED <<sent, waiting, delivered, acks>>

ReceiveFrame ==
    /\ frames # <<>>
    /\ frames' = Tail(frames)
    /\ delivered' = IF Head(frames).bit = Bit(delivered)
                    THEN delivered
                    ELSE Append(delivered, Head(frames).item)
    /\ UNCHANGED <<sent, waiting, acks>>

\* The receiver may repeat its bit at any time, since acks get lost too.
Acknowledge ==
    /\ acks' = Append(acks, Bit(delivered))
    /\ UNCHANGED <<sent, waiting, delivered, frames>>

TakeAck ==
    /\ acks # <<>>
    /\ acks' = Tail(acks)
    /\ UNCHANGED <<sent, delivered, frames>>

ReceiveAck == TakeAck /\ waiting' = (waiting /\ Head(acks) # Bit(sent))

LoseFrame ==
    /\ \E i \in DOMAIN frames : frames' = Without(frames, i)
    /\ UNCHANGED <<sent, waiting, delivered, acks>>

LoseAck ==
    /\ \E i \in DOMAIN acks : acks' = Without(acks, i)
    /\ UNCHANGED <<sent, waiting, delivered, frames>>

Init ==
    /\ sent = <<>> /\ waiting = FALSE /\ delivered = <<>>
    /\ frames = <<>> /\ acks = <<>>

Next ==
    \/ \E item \in Data : Submit(item)
    \/ Transmit \/ ReceiveFrame \/ LoseFrame
    \/ Acknowledge \/ ReceiveAck \/ LoseAck

Spec == Init /\ [][Next]_vars

\* The wires are unbounded. As a CONSTRAINT, this keeps the search finite.
ShortWires == Len(frames) <= MaxInFlight /\ Len(acks) <= MaxInFlight

-----------------------------------------------------------------------------
TypeOK ==
    /\ sent \in Seq(Data)
    /\ waiting \in BOOLEAN
    /\ delivered \in Seq(Data)
    /\ frames \in Seq([bit : {0, 1}, item : Data])
    /\ acks \in Seq({0, 1})

\* What is delivered is a prefix of what was sent: no gap, repeat or swap.
InOrder ==
    /\ Len(delivered) <= Len(sent)
    /\ delivered = SubSeq(sent, 1, Len(delivered))
=============================================================================
