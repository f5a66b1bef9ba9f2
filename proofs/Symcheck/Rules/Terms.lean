import Symcheck.Semantics.Meaning
/-!
# The operators of the rule files

Those of the core language have the meaning that `Semantics/` gives them. The rest are defined here,
and `src/rewrite/write.rs` writes each as an expression that has no other value.
-/
namespace Symcheck.Rules
open Meaning

def put (env : Env Value) (x : Name) (v : Value) : Env Value := env.set x (some v)

def bool (truth : Bool) : Meaning := plain (some (.bool truth))
def int (number : Int) : Meaning := plain (some (.int number))
def naturals : Meaning := Nullary.naturals.meaning
def undefined : Meaning := Nullary.noArm.meaning
def empty : Meaning := Variadic.set.meaning []
def single (a : Meaning) : Meaning := Variadic.set.meaning [a]
def conj (a b : Meaning) := Binary.and.meaning a b
def disj (a b : Meaning) := Binary.or.meaning a b
def neg (a : Meaning) := Unary.not.meaning a
def cond' (a b c : Meaning) := Ternary.ite.meaning a b c
def equal (a b : Meaning) := Binary.equal.meaning a b
def isLess (a b : Meaning) := Binary.less.meaning a b
def atMost (a b : Meaning) := Binary.atMost.meaning a b
def isGreater (a b : Meaning) := Binary.greater.meaning a b
def atLeast (a b : Meaning) := Binary.atLeast.meaning a b
def arith (op : Arithmetic) (a b : Meaning) := (Binary.arithmetic op).meaning a b
def isIn (a b : Meaning) := Binary.member.meaning a b
def subseteq (a b : Meaning) := Binary.subseteq.meaning a b
def cup (a b : Meaning) := Binary.union.meaning a b
def cap (a b : Meaning) := Binary.intersection.meaning a b
def minus (a b : Meaning) := Binary.difference.meaning a b
def range (a b : Meaning) := Binary.range.meaning a b
def subsets (a : Meaning) := Unary.subsets.meaning a
def card (a : Meaning) := Unary.cardinality.meaning a
def applied (f key : Meaning) := Binary.apply.meaning f key
def domain (f : Meaning) := Unary.domain.meaning f
def every (set : Meaning) (body : Value → Meaning) := Binder.all.meaning set body
def any (set : Meaning) (body : Value → Meaning) := Binder.some.meaning set body
def filter (set : Meaning) (body : Value → Meaning) := Binder.filter.meaning set body
def image (set : Meaning) (body : Value → Meaning) := Binder.map.meaning set body

def _root_.Symcheck.Meaning.integer (m : Meaning) : Option Int := m.value.bind Value.asInt

def ofList (xs : Option (List Value)) : Meaning := plain (xs.map .set)

def holds (value : Meaning) (body : Value → Meaning) := any (single value) body

def whole (set : Meaning) : Meaning := ofList set.elements

def least (count set : Meaning) : Meaning :=
  ofList (count.integer.bind fun count => set.elements.map (·.take count.toNat))

def greatest (set : Meaning) : Meaning := ofList (set.elements.map (·.getLast?.toList))

/-- Unlike `\cup` and `UNION`, these two let members clash. -/
def join (a b : Meaning) : Meaning :=
  ofList (a.elements.bind fun xs => b.elements.map fun ys => sortBy id (xs ++ ys))

def joinAll (indices : Meaning) (part : Value → Meaning) : Meaning :=
  ofList (indices.elements.bind fun is =>
    (eachOf (fun i => (part i).elements) is).map fun parts => sortBy id parts.flatten)

/-- The subsets that pass a test and have one of the sizes, which may be `Nat`. -/
def family (set sizes : Meaning) (test : Value → Meaning) : Meaning :=
  if (sizes.member (.int 0)).isNone then undefined else
  filter (subsets set) fun q => formula ((test q).truth.map fun passes =>
    passes && q.asSet.any fun xs => sizes.member (.int xs.length) == some true)

def sized (sizes set : Meaning) : Meaning :=
  if sizes.elements.any (·.all (·.asInt.isSome)) then family set (whole sizes) fun _ => bool true
  else undefined

/-- The functions that give each key a member of the set beside it. -/
def product (parts : List (Value × Meaning)) : Meaning := fields (parts.map (·.1)) (parts.map (·.2))

def functions (keys : Meaning) (range : Value → Meaning) : Meaning :=
  plain (keys.elements.bind fun keys => (product (keys.map fun key => (key, range key))).value)

end Symcheck.Rules
