import Generated.Statements
import Symcheck.Rules.Integers
/-! # The rules of `arithmetic.rules` -/
namespace Symcheck.Proof

attribute [local simp] Expr.meaning Expr.int Binary.meaning Arithmetic.apply

theorem «sum-equal» : Statement.«sum-equal» := by
  intro a b n isInteger env
  simp [isInteger.equals]
  congr 1
  cases (a.meaning env).integer <;> cases (b.meaning env).integer <;>
    cases (n.meaning env).integer <;> simp
  omega

theorem «sum-at-least» : Statement.«sum-at-least» := by
  intro a b n env
  simp
  congr 1
  cases (a.meaning env).integer <;> cases (b.meaning env).integer <;>
    cases (n.meaning env).integer <;> simp
  omega

theorem «at-least-sum» : Statement.«at-least-sum» := by
  intro n a b env
  simp
  congr 1
  cases (a.meaning env).integer <;> cases (b.meaning env).integer <;>
    cases (n.meaning env).integer <;> simp
  omega

theorem «below-sum» : Statement.«below-sum» := by
  intro n a b env
  simp
  congr 1
  cases (a.meaning env).integer <;> cases (b.meaning env).integer <;>
    cases (n.meaning env).integer <;> simp
  omega

end Symcheck.Proof
