---- MODULE BagsExtTest ----
EXTENDS Integers, Sequences, BagsExt
bag == <<1, 3>>
ASSUME BagAdd(bag, 2) = <<1, 4>> /\ BagAdd(bag, 3) = <<1, 3, 1>>
ASSUME BagRemove(bag, 2) = <<1, 2>> /\ BagRemove(<<2, 1>>, 2) = <<2>> /\ BagRemove(bag, 5) = bag
ASSUME BagRemoveAll(bag, 2) = <<1>>
ASSUME FoldBag(Append, <<0>>, bag) = <<0, 1, 2, 2, 2>>
ASSUME SumBag(bag) = 7 /\ ProductBag(bag) = 8 /\ SumBag(<<>>) = 0
ASSUME MapThenFoldBag(\o, <<0>>, LAMBDA n : <<-n>>, LAMBDA set : 1, bag) = <<0, -1, 0, -2, -2, -2, 0>>
====
