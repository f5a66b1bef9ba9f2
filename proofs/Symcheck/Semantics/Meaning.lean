import Symcheck.Semantics.Expr
/-!
# The meaning of an expression

This follows `src/eval/`. A set or function that is only tested or applied is never built, so
`1 \in {1} \cup {1 \div 0}` is true although the union is undefined. A meaning therefore answers
each question that the evaluator can put to an expression, and is made from those of the operands.
-/
namespace Symcheck

structure Meaning where
  /-- `none` where it is undefined, or an infinite set. -/
  value : Option Value
  /-- `x \in e` -/
  member (x : Value) : Option Bool := value.bind (·.contains x)
  /-- `x \in UNION e` -/
  inSome (x : Value) : Option Bool := value.bind fun v => v.asSet.bind (anyOf (·.contains x))
  /-- `e[key]` -/
  apply (key : Value) : Option Value := value.bind (·.apply key)

namespace Meaning

/-- What answers every question from its value. -/
def plain (value : Option Value) : Meaning := { value }

def formula (truth : Option Bool) : Meaning := plain (truth.map .bool)

def truth (m : Meaning) : Option Bool := m.value.bind Value.asBool

def elements (m : Meaning) : Option (List Value) := m.value.bind Value.asSet

def strict (f : Value → Value → Option α) (a b : Meaning) : Option α :=
  a.value.bind fun a => b.value.bind (f a)

def values : List Meaning → Option (List Value)
  | [] => some []
  | m :: ms => m.value.bind fun v => (values ms).map (v :: ·)

/-- `yes` or `no`, as the test says. -/
def branch (test : Option Bool) (yes no : Option α) : Option α :=
  test.bind fun test => if test then yes else no

/-- Membership in a set of one kind of value. Of the other kinds, only a model value may ask. -/
def ofKind (kind : Kind) (x : Value) (test : Option Bool) : Option Bool :=
  if x.kind = kind then test else if x.kind = .model then some false else none

/-- `x \subseteq set` -/
def includes (set : Meaning) (x : Value) : Option Bool := x.asSet.bind (allOf set.member)

/-- Whether a function's domain passes a test, and its values are in a set. -/
def mapsInto (hasDomain : List (Value × Value) → Option Bool) (range : Meaning) (f : Value) :
    Option Bool :=
  ofKind .fn f <| f.asFn.bind fun ps =>
    branch (hasDomain ps) (allOf (fun k => (f.apply k).bind range.member) (ps.map (·.1)))
      (some false)

/-- A set of records or tuples. -/
def fields (keys : List Value) (sets : List Meaning) : Meaning where
  value := (values sets).bind (Value.functions keys)
  member f := ofKind .fn f <| f.asFn.bind fun ps =>
    if ps.map (·.1) = keys then allOf (fun p => (f.apply p.1).bind p.2.member) (keys.zip sets)
    else some false

/-- The elements of `set` that pass a test. -/
def narrowed (set : Meaning) (test : Value → Option Bool) : Meaning where
  value := set.value.bind (·.filter test)
  member x := branch (set.member x) (test x) (some false)

end Meaning

open Meaning

def Nullary.meaning : Nullary → Meaning
  | noArm => plain none
  | naturals => { value := none, member x := ofKind .int x (x.asInt.map (0 ≤ ·)) }
  | integers => { value := none, member x := ofKind .int x (some true) }
  | strings => { value := none, member x := ofKind .str x (some true) }

def Unary.meaning (a : Meaning) : Unary → Meaning
  | not => formula (a.truth.map (!·))
  | negate => plain (a.value.bind (Value.arithmetic .subtract (.int 0)))
  | cardinality => plain (a.elements.map fun xs => .int xs.length)
  | subsets => { value := a.value.bind Value.subsets, member x := ofKind .set x (a.includes x) }
  | bigUnion => { value := a.value.bind Value.flatten, member := a.inSome }
  | sequences => { value := none, member := mapsInto (fun ps => some (Value.isSequence ps)) a }
  | domain => plain (a.value.bind fun f => f.asFn.map fun ps => .set (ps.map (·.1)))
  | len => plain (a.value.bind fun s => s.asSeq.map fun xs => .int xs.length)
  | head => plain (a.value.bind fun s => s.asSeq.bind List.head?)
  | tail => plain (a.value.bind fun s => s.asSeq.bind fun xs => xs.tail?.map Value.tuple)

def Binary.meaning (a b : Meaning) : Binary → Meaning
  | and => formula (branch a.truth b.truth (some false))
  | or => formula (branch a.truth (some true) b.truth)
  | equivalent => formula (a.truth.bind fun p => b.truth.map (p == ·))
  | equal => formula (strict Value.equals a b)
  | less => formula ((strict Value.atMost b a).map not)
  | atMost => formula (strict Value.atMost a b)
  | greater => formula ((strict Value.atMost a b).map not)
  | atLeast => formula (strict Value.atMost b a)
  | arithmetic op => plain (strict (Value.arithmetic op) a b)
  | power => plain (strict Value.power a b)
  | member => formula (a.value.bind b.member)
  | subseteq => formula (a.value.bind b.includes)
  | union =>
    { value := strict Value.union a b, member x := branch (a.member x) (some true) (b.member x) }
  | intersection => a.narrowed b.member
  | difference => a.narrowed fun x => (b.member x).map not
  | range =>
    { value := strict Value.range a b
      member x := strict (a := a) (b := b) fun low high => branch (low.atMost high)
        (ofKind .int x (branch (low.atMost x) (x.atMost high) (some false))) (some false) }
  | functionSet =>
    { value := strict Value.functionsTo a b
      member := mapsInto (fun ps => a.elements.map (ps.map (·.1) = ·)) b }
  | apply => plain (b.value.bind a.apply)
  | maplet => plain (strict (fun k v => some (.fn [(k, v)])) a b)
  | overlay => plain (strict Value.overlay a b)
  | concat =>
    plain (strict (fun s t => s.asSeq.bind fun xs => t.asSeq.map fun ys => .tuple (xs ++ ys)) a b)
  | append => plain (strict (fun s x => s.asSeq.map fun xs => .tuple (xs ++ [x])) a b)

def Ternary.meaning (a b c : Meaning) : Ternary → Meaning
  | ite =>
    { value := branch a.truth b.value c.value
      member x := branch a.truth (b.member x) (c.member x)
      apply key := branch a.truth (b.apply key) (c.apply key) }
  | subSeq => plain (a.value.bind fun s => strict s.subSeq b c)

def Variadic.meaning (operands : List Meaning) : Variadic → Meaning
  | set =>
    { value := (values operands).bind Value.enumeration, inSome x := anyOf (·.member x) operands }
  | tuple => plain ((values operands).map Value.tuple)
  | product => fields (Value.indices operands.length) operands
  | record names => plain ((values operands).map fun vs => .ofPairs ((names.map .str).zip vs))
  | recordSet names => fields (names.map .str) operands

def Binder.meaning (domain : Meaning) (body : Value → Meaning) : Binder → Meaning
  | all => formula (domain.elements.bind (allOf fun x => (body x).truth))
  | some => formula (domain.elements.bind (anyOf fun x => (body x).truth))
  | choose => plain (domain.elements.bind (firstOf fun x => (body x).truth))
  | filter => domain.narrowed fun x => (body x).truth
  | map =>
    { value := domain.elements.bind fun xs =>
        (eachOf (fun x => (body x).value) xs).bind Value.enumeration
      inSome y := domain.elements.bind (anyOf fun x => (body x).member y) }
  | function =>
    { value := domain.elements.bind fun xs =>
        (eachOf (fun x => (body x).value.map (x, ·)) xs).map .ofPairs
      apply key := branch (domain.member key) (body key).value none }

/-- What each name stands for. To read one that has nothing is undefined. -/
abbrev Env (α : Type) := Name → Option α

def Env.set (env : Env α) (x : Name) (value : Option α) : Env α :=
  fun y => if y = x then value else env y

mutual
def Expr.meaning (env : Env Value) : Expr → Meaning
  | .literal value => plain (some value)
  | .name x => plain (env x)
  | .nullary op => op.meaning
  | .unary op a => op.meaning (a.meaning env)
  | .binary op a b => op.meaning (a.meaning env) (b.meaning env)
  | .ternary op a b c => op.meaning (a.meaning env) (b.meaning env) (c.meaning env)
  | .variadic op operands => op.meaning (Expr.meanings env operands)
  | .bind binder x domain body =>
    binder.meaning (domain.meaning env) fun v => body.meaning (env.set x (some v))
  | .update f key old value =>
    plain (strict (a := f.meaning env) (b := key.meaning env) fun f key =>
      f.update key fun v => (value.meaning (env.set old (some v))).value)
def Expr.meanings (env : Env Value) : List Expr → List Meaning
  | [] => []
  | e :: es => e.meaning env :: Expr.meanings env es
end

/-- The value of an expression, or `none` where it is undefined. -/
def Expr.eval (env : Env Value) (e : Expr) : Option Value := (e.meaning env).value

end Symcheck
