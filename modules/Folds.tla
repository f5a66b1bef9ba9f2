---- MODULE Folds ----
LOCAL INSTANCE Sequences
LOCAL INSTANCE Reductions

\* The element that Pick takes first is combined last, so the order is worked out beforehand.
MapThenFoldSet(Op(_, _), base, Image(_), Pick(_), set) ==
    LET Take(so_far, round) ==
            LET picked == Pick(so_far.rest)
            IN  [rest |-> so_far.rest \ {picked}, order |-> <<picked>> \o so_far.order]
        order == ReduceSet(Take, [rest |-> set, order |-> <<>>], set).order
    IN  ReduceSeq(LAMBDA result, element : Op(Image(element), result), base, order)
====
