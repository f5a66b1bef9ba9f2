import Generated.Statements
import Symcheck.Rules.Integers
/-! # The rules of `cardinality.rules` -/
namespace Symcheck.Proof

attribute [local simp] Expr.meaning Expr.int Binary.meaning Arithmetic.apply

theorem «count-equal» : Statement.«count-equal» := by
  intro S n isInteger env
  simp [isInteger.equals]
  congr 1
  cases (S.meaning env).elements <;> cases (n.meaning env).integer <;> simp [Meaning.branch]
  split <;> simp <;> omega

theorem «count-times-above» : Statement.«count-times-above» := by
  rintro S _ n ⟨k, positive, rfl⟩ env
  simp
  congr 1
  cases (S.meaning env).elements <;> cases (n.meaning env).integer <;>
    simp [Int.ne_of_gt positive, Int.fdiv_eq_ediv_of_nonneg _ (Int.le_of_lt positive),
      Int.le_ediv_iff_mul_le positive]

theorem «times-count-above» : Statement.«times-count-above» := by
  intro k S n positive env
  rw [← «count-times-above» S k n positive env]
  obtain ⟨k, -, rfl⟩ := positive
  simp
  cases (S.meaning env).elements <;> simp [Int.mul_comm]

end Symcheck.Proof
