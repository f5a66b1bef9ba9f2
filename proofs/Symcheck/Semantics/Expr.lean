import Symcheck.Semantics.Primitive
/-!
# The syntax of the core language

This is `src/ir/` with definitions inlined. As there, `=>` and `CASE` are written with `IF`.
-/
namespace Symcheck

inductive Name where
  | bound (id : Nat)
  /-- A variable of the spec. -/
  | now (index : Nat)
  /-- A primed variable. -/
  | next (index : Nat)
  deriving DecidableEq

inductive Nullary where
  /-- The end of a `CASE` without `OTHER`. -/
  | noArm
  | naturals | integers | strings

inductive Unary where
  | not | negate | cardinality | subsets | bigUnion | sequences | domain | len | head | tail

inductive Binary where
  | and | or | equivalent | equal | less | atMost | greater | atLeast
  | arithmetic (op : Arithmetic) | power
  | member | subseteq | union | intersection | difference | range | functionSet
  | apply | maplet | overlay | concat | append

inductive Ternary where
  | ite | subSeq

/-- Field names are the ranks of strings, ascending. -/
inductive Variadic where
  | set | tuple | product | record (fields : List Nat) | recordSet (fields : List Nat)

inductive Binder where
  | all | some | choose | filter | map | function

inductive Expr where
  | literal (value : Value)
  | name (name : Name)
  | nullary (op : Nullary)
  | unary (op : Unary) (a : Expr)
  | binary (op : Binary) (a b : Expr)
  | ternary (op : Ternary) (a b c : Expr)
  | variadic (op : Variadic) (operands : List Expr)
  | bind (binder : Binder) (x : Name) (domain body : Expr)
  /-- `[f EXCEPT ![key] = value]`, in which `old` stands for `@`. -/
  | update (f key : Expr) (old : Name) (value : Expr)

namespace Expr

def int (number : Int) : Expr := literal (.int number)

def bool (truth : Bool) : Expr := literal (.bool truth)

/-- The conjunction checks that the conclusion is a Boolean. -/
def implies (p q : Expr) : Expr := ternary .ite p (binary .and q (bool true)) (bool true)

def case (arms : List (Expr × Expr)) (other : Expr := nullary .noArm) : Expr :=
  arms.foldr (fun arm => ternary .ite arm.1 arm.2) other

end Expr
end Symcheck
