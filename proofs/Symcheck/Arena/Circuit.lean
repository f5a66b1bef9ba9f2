import Symcheck.Semantics.Primitive
/-!
# What the solver sees

Boolean terms and integers over the solver's variables. Constants fold as terms are built. Terms are
trees here: that equal ones are shared does not change their value.
-/
namespace Symcheck

/-- A value for each of the solver's variables. -/
abbrev Assignment := Nat → Int

mutual
inductive Term where
  | const (truth : Bool)
  | input (id : Nat)
  /-- One of a group, of which at most one holds. -/
  | selector (id : Nat) (index : Nat)
  | notGate (a : Term)
  | andGate (a b : Term)
  | atMostGate (a b : Number)
inductive Number where
  | const (value : Int)
  | unknown (id : Nat)
  /-- An unknown in `low..low + width`. -/
  | bounded (id : Nat) (low : Int) (width : Nat)
  | gate (op : Arithmetic) (a b : Number)
  | pickGate (test : Term) (yes no : Number)
end

/-- In the circuit, division and remainder are zero for a divisor that is not positive. -/
def Arithmetic.total : Arithmetic → Int → Int → Int
  | add, a, b => a + b
  | subtract, a, b => a - b
  | multiply, a, b => a * b
  | divide, a, b => if 0 < b then a / b else 0
  | modulo, a, b => if 0 < b then a % b else 0

mutual
@[simp] def Term.holds (σ : Assignment) : Term → Bool
  | .const truth => truth
  | .input id => σ id != 0
  | .selector id index => σ id == index
  | .notGate a => !a.holds σ
  | .andGate a b => a.holds σ && b.holds σ
  | .atMostGate a b => a.value σ ≤ b.value σ
def Number.value (σ : Assignment) : Number → Int
  | .const value => value
  | .unknown id => σ id
  | .bounded id low width => low + σ id % (width + 1)
  | .gate op a b => op.total (a.value σ) (b.value σ)
  | .pickGate test yes no => if test.holds σ then yes.value σ else no.value σ
end

-- The brackets keep `simp` from using these by `rfl`, which leaves a stale instance in `decide`.
@[simp] theorem Number.value_const : (const n).value σ = n := (rfl)

@[simp] theorem Number.value_gate : (gate op a b).value σ = op.total (a.value σ) (b.value σ) :=
  (rfl)

def Satisfiable (formula : Term) : Prop := ∃ σ, formula.holds σ

namespace Term

def isFalse : Term → Bool
  | const truth => !truth
  | _ => false

def not : Term → Term
  | const truth => const !truth
  | notGate a => a
  | a => notGate a

def and : Term → Term → Term
  | const truth, a | a, const truth => if truth then a else const false
  | a, b => andGate a b

def or (a b : Term) : Term := (a.not.and b.not).not

def ite (test yes no : Term) : Term := (test.and yes).or (test.not.and no)

def iff (a b : Term) : Term := a.ite b b.not

variable {a b : Term}

theorem holds_of_isFalse (h : a.isFalse) : a.holds σ = false := by
  cases a <;> simp_all [isFalse]

@[simp] theorem holds_not : a.not.holds σ = !a.holds σ := by cases a <;> simp [not]

@[simp] theorem holds_and : (a.and b).holds σ = (a.holds σ && b.holds σ) := by
  unfold and; split <;> (try split) <;> simp_all

@[simp] theorem holds_or : (a.or b).holds σ = (a.holds σ || b.holds σ) := by simp [or]

@[simp] theorem holds_ite : (ite t a b).holds σ = if t.holds σ then a.holds σ else b.holds σ := by
  cases h : t.holds σ <;> simp [ite, h]

@[simp] theorem holds_iff : (a.iff b).holds σ = (a.holds σ == b.holds σ) := by
  cases h : a.holds σ <;> simp [iff, h]

end Term

namespace Number

def pick : Term → Number → Number → Number
  | .const truth, yes, no => if truth then yes else no
  | test, yes, no => pickGate test yes no

def arithmetic (op : Arithmetic) : Number → Number → Number
  | const a, const b => const (op.total a b)
  | a, b => gate op a b

@[simp] theorem value_pick :
    (pick t a b).value σ = if t.holds σ then a.value σ else b.value σ := by
  unfold pick; split
  · exact apply_ite (value σ) ..
  · rfl

@[simp] theorem value_arithmetic :
    (arithmetic op a b).value σ = op.total (a.value σ) (b.value σ) := by
  unfold arithmetic; split <;> simp

end Number
end Symcheck
