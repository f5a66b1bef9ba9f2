import Generated.Statements
import Symcheck.Rules.Sets
/-! # The rules of `comparisons.rules` -/
namespace Symcheck.Proof
open Meaning Rules

/-- Takes each operand as an integer or as something else. -/
local macro "integers" a:term:max b:term:max c:term:max : tactic => `(tactic| (
  simp only [isGreater, isLess, atMost, atLeast, neg, Binary.meaning, Unary.meaning, truth_formula,
    atMost_eq, arith_eq, integer_ofInteger, integer_int]
  congr 1 <;> cases Meaning.integer $a <;> cases Meaning.integer $b <;> cases Meaning.integer $c <;>
    simp [Arithmetic.apply] <;> grind))

theorem «greater» : Statement.«greater» := by
  intro a b env
  integers (a env) (b env) (int 0)

theorem «less» : Statement.«less» := by
  intro a b env
  integers (a env) (b env) (int 0)

theorem «at-most» : Statement.«at-most» := fun _ _ _ => rfl

theorem «not-at-least» : Statement.«not-at-least» := by
  intro a b env
  integers (a env) (b env) (int 0)

theorem «sum-commutes» : Statement.«sum-commutes» := by
  intro a b env
  integers (a env) (b env) (int 0)

theorem «product-commutes» : Statement.«product-commutes» := by
  intro a b env
  integers (a env) (b env) (int 0)

theorem «equal-commutes» : Statement.«equal-commutes» := by
  intro a b env
  simp only [equal, Binary.meaning, strict]
  congr 1
  cases (a env).value <;> cases (b env).value <;> simp only [Option.bind_some, Option.bind_none]
  grind [Value.equals, clashes_comm]

theorem «sum-at-least» : Statement.«sum-at-least» := by
  intro a b c env
  integers (a env) (b env) (c env)

theorem «at-least-sum» : Statement.«at-least-sum» := by
  intro a b c env
  integers (a env) (b env) (c env)

theorem «minuend-at-least» : Statement.«minuend-at-least» := by
  intro a b c env
  integers (a env) (b env) (c env)

theorem «at-least-minuend» : Statement.«at-least-minuend» := by
  intro a b c env
  integers (a env) (b env) (c env)

theorem «subtrahend-at-least» : Statement.«subtrahend-at-least» := by
  intro a b c env
  integers (a env) (b env) (c env)

theorem «at-least-subtrahend» : Statement.«at-least-subtrahend» := by
  intro a b c env
  integers (a env) (b env) (c env)

theorem «product-at-least» : Statement.«product-at-least» := by
  rintro a _ c ⟨k, positive, is⟩ env
  simp only [is, atLeast, Binary.meaning, atMost_eq, arith_eq, integer_ofInteger, integer_int]
  congr 1
  cases (a env).integer <;> cases (c env).integer <;>
    simp [Arithmetic.apply, Int.ne_of_gt positive, Int.fdiv_eq_ediv_of_nonneg _ (Int.le_of_lt positive),
      Int.add_one_le_iff, Int.ediv_lt_iff_lt_mul positive]
  omega

theorem «at-least-product» : Statement.«at-least-product» := by
  rintro c a _ ⟨k, positive, is⟩ env
  simp only [is, atLeast, Binary.meaning, atMost_eq, arith_eq, integer_ofInteger, integer_int]
  congr 1
  cases (a env).integer <;> cases (c env).integer <;>
    simp [Arithmetic.apply, Int.ne_of_gt positive, Int.fdiv_eq_ediv_of_nonneg _ (Int.le_of_lt positive),
      Int.le_ediv_iff_mul_le positive]

theorem «equal-between» : Statement.«equal-between» := by
  intro a b env
  refine refines_formula fun r => (?_ : (conj _ _).truth = _ → (equal _ _).truth = _)
  cases r <;> simp [integer_eq] <;> grind [clashes_int]

end Symcheck.Proof
