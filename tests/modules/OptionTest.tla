---- MODULE OptionTest ----
EXTENDS Integers, Option
Halve(n) == IF n % 2 = 0 THEN Some(n \div 2) ELSE None
ASSUME VariantTag(Variant("Leaf", 3)) = "Leaf" /\ VariantGetUnsafe("Leaf", Variant("Leaf", 3)) = 3
ASSUME VariantGetOrElse("Leaf", Variant("Leaf", 3), 0) = 3 /\ VariantGetOrElse("Leaf", Variant("Nil", UNIT), 0) = 0
ASSUME VariantFilter("Leaf", {Variant("Leaf", 3), Variant("Name", "x"), Variant("Leaf", 4)}) = {3, 4}
ASSUME Some(1) = Variant("Some", 1) /\ None = Variant("None", UNIT)
ASSUME IsSome(Some(1)) /\ ~IsSome(None) /\ IsNone(None) /\ ~IsNone(Some(1))
ASSUME OptionCase(Some(1), LAMBDA n : n + 1, LAMBDA u : 0) = 2 /\ OptionCase(None, LAMBDA n : n, LAMBDA u : u) = UNIT
ASSUME OptionMap(LAMBDA n : -n, Some(1)) = Some(-1) /\ OptionMap(LAMBDA n : -n, None) = None
ASSUME <<OptionFlatMap(Halve, Some(6)), OptionFlatMap(Halve, Some(3)), OptionFlatMap(Halve, None)>> = <<Some(3), None, None>>
ASSUME OptionGetOrElse(Some(1), 2) = 1 /\ OptionGetOrElse(None, 2) = 2
ASSUME OptionToSeq(Some(1)) = <<1>> /\ OptionToSeq(None) = <<>>
ASSUME OptionToSet(Some(1)) = {1} /\ OptionToSet(None) = {}
ASSUME OptionGuess({5, 3}) \in {Some(3), Some(5)} /\ OptionGuess({}) = None
ASSUME OptionFunApp(<<7, 8>>, Some(2)) = Some(8) /\ OptionFunApp(<<7, 8>>, None) = None
ASSUME OptionPartialFun(<<7, 8>>, {2, 3}) = <<Some(7), None, None>>
====
