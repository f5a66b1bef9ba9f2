import Symcheck.Rules.Basic
/-!
# Comparisons and sums in terms of their operands as integers

These reduce a rule about integers to one case for each operand that is undefined or no integer,
and a fact of arithmetic.
-/
namespace Symcheck.Meaning

def integer (m : Meaning) : Option Int := m.value.bind Value.asInt

@[simp] theorem value_plain : (plain v).value = v := rfl

@[simp] theorem truth_formula : (formula b).truth = b := by cases b <;> rfl

@[simp] theorem truth_bool : (plain (some (.bool b))).truth = some b := rfl

@[simp] theorem integer_int : (plain (some (.int n))).integer = some n := rfl

def ofInteger (n : Option Int) : Meaning := plain (n.map .int)

@[simp] theorem integer_ofInteger : (ofInteger n).integer = n := by cases n <;> rfl

@[simp] theorem arithmetic_eq : plain (strict (Value.arithmetic op) a b) =
    ofInteger (a.integer.bind fun a => b.integer.bind (op.apply a)) := by
  unfold strict integer ofInteger Value.arithmetic
  cases a.value <;> cases b.value <;> simp [Function.comp_def]

@[simp] theorem cardinality_eq : Unary.meaning a .cardinality =
    ofInteger (a.elements.map (·.length)) := by
  simp [Unary.meaning, ofInteger, Function.comp_def]

@[simp] theorem atMost_eq : strict Value.atMost a b =
    a.integer.bind fun a => b.integer.map fun b => decide (a ≤ b) := by
  unfold strict integer Value.atMost
  cases a.value <;> cases b.value <;> simp

@[simp] theorem equals_eq : strict Value.equals (ofInteger a) (ofInteger b) =
    a.bind fun a => b.map fun b => decide (a = b) := by
  cases a <;> cases b <;>
    simp [strict, ofInteger, Value.equals, Value.clashes, Kind.clashes, Value.kind]

theorem _root_.Symcheck.IsInteger.equals (h : IsInteger e) (a : Meaning) (env) :
    strict Value.equals a (e.meaning env) =
      strict Value.equals a (ofInteger (e.meaning env).integer) := by
  have := h env
  unfold Expr.eval at this
  unfold strict integer ofInteger
  cases value : (e.meaning env).value with
  | none => rfl
  | some v => obtain ⟨n, rfl⟩ := this v value; rfl

end Symcheck.Meaning
