---- MODULE Option ----
EXTENDS Apalache, Variants

Some(value) == Variant("Some", value)
None == Variant("None", UNIT)
IsSome(option) == "Some" \in DOMAIN option
IsNone(option) == "None" \in DOMAIN option

OptionCase(option, IfSome(_), IfNone(_)) == IF IsSome(option) THEN IfSome(option.Some) ELSE IfNone(UNIT)
OptionFlatMap(Op(_), option) == IF IsSome(option) THEN Op(option.Some) ELSE None
OptionMap(Op(_), option) == IF IsSome(option) THEN Some(Op(option.Some)) ELSE None
OptionFunApp(function, option) == IF IsSome(option) THEN Some(function[option.Some]) ELSE None
OptionGetOrElse(option, default) == IF IsSome(option) THEN option.Some ELSE default
OptionToSeq(option) == IF IsSome(option) THEN <<option.Some>> ELSE <<>>
OptionToSet(option) == IF IsSome(option) THEN {option.Some} ELSE {}
OptionGuess(set) == IF set = {} THEN None ELSE Some(Guess(set))

OptionPartialFun(function, gaps) ==
    [key \in gaps \cup DOMAIN function |-> IF key \in gaps THEN None ELSE Some(function[key])]
====
