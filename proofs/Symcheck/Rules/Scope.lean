import Generated.Statements
import Symcheck.Rules.Integers
/-! # The rules of `scope.rules` -/
namespace Symcheck.Proof
open Meaning

private theorem truth_ite :
    (Ternary.meaning a b c .ite).truth = branch a.truth b.truth c.truth := by
  rw [truth]
  rcases h : a.truth with _ | _ | _ <;> simp [Ternary.meaning, branch, h] <;> rfl

private theorem ite_formula : Ternary.meaning a (formula p) (formula q) .ite =
    formula (branch a.truth p q) := by
  rcases h : a.truth with _ | _ | _ <;> simp only [Ternary.meaning, h] <;> rfl

private theorem allOf_true (xs : List α) : allOf (fun _ => some true) xs = some true := by
  induction xs <;> simp_all [allOf]

theorem «forall-premise» : Statement.«forall-premise» := by
  intro x S P R Q independent env
  have : plain (some (.bool true)) = formula (some true) := rfl
  simp only [Expr.meaning, Expr.bool, Binder.meaning, Binary.meaning, independent.meaning, this,
    ite_formula, truth_ite, truth_formula]
  congr 1
  rcases (S.meaning env).elements with _ | _ | ⟨first, rest⟩
  · rfl
  · rfl
  rcases (P.meaning env).truth with _ | _ | _ <;> simp [branch, anyOf, allOf, allOf_true]

end Symcheck.Proof
