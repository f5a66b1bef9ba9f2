import Generated.Statements
import Symcheck.Rules.Sets
/-! # The rules of `points.rules` -/
namespace Symcheck.Proof
open Meaning Rules

theorem «one-point» : Statement.«one-point» := by
  intro x S e fixed env
  simp only [fixed.outer]
  refine ⟨by simp, ?_⟩
  simp only [ok_cond, has_cond, after_some]
  simp [Known]
  grind [clashes_comm]

theorem «few-points» : Statement.«few-points» := by
  intro x S T fixed plain env
  have member z r := (congrArg (· = some r) (plain env z)).to_iff.trans contains_eq
  simp only [fixed.outer]
  refine ⟨by simp, ?_⟩
  simp only [ok_cond, has_cond, after_some]
  simp [Known, member]
  grind [clashes_comm]

private theorem integer_max : (cond' (atLeast a b) a b).integer = a.integer.bind fun i => b.integer.map (max i) := by
  ext r; cases ha : a.integer <;> cases hb : b.integer <;> simp [ha, hb]; omega

private theorem integer_min : (cond' (atLeast b a) a b).integer = a.integer.bind fun i => b.integer.map (min i) := by
  ext r; cases ha : a.integer <;> cases hb : b.integer <;> simp [ha, hb]; omega

theorem «lower-bound» : Statement.«lower-bound» := by
  intro x a b c fixed env
  simp only [Narrows, setlike_range, ok_filter, has_filter, ok_range, has_range, integer_max, fixed.outer]
  cases ha : (a env).integer <;> cases hb : (b env).integer <;> cases hc : (c env).integer <;>
    simp [Known, hc]
  grind

theorem «upper-bound» : Statement.«upper-bound» := by
  intro x a b c fixed env
  simp only [Narrows, setlike_range, ok_filter, has_filter, ok_range, has_range, integer_min, fixed.outer]
  cases ha : (a env).integer <;> cases hb : (b env).integer <;> cases hc : (c env).integer <;>
    simp [Known, hc]
  grind

private theorem member_range (ha : a.integer = some i) (hb : b.integer = some j) (n) :
    (range a b).member (.int n) = some (decide (i ≤ n ∧ n ≤ j)) := by
  rw [integer_eq] at ha hb
  by_cases i ≤ j <;> by_cases i ≤ n <;>
    simp [range, Binary.meaning, strict, branch, Value.atMost, Value.asInt, ofKind, Value.kind, *]
  omega

theorem «both-bounds» : Statement.«both-bounds» := by
  intro x S a c d low high env
  simp only [low.outer, high.outer]
  have same (a : Meaning) r
      (h : (conj (atLeast a (cond' (disj (atLeast (c env) (d env)) (bool true)) (c env) undefined))
        (atLeast (d env) a)).truth = some r) : (isIn a (range (c env) (d env))).truth = some r := by
    cases ha : a.integer <;> cases hc : (c env).integer <;> cases hd : (d env).integer <;> cases r <;>
      simp [Known, ha, hc, hd] at h <;> simp [integer_eq.1 ha, member_range hc hd] <;> omega
  simp only [truth_conj] at same
  simp only [Narrows, setlike_filter, ok_filter, has_filter, Known]
  grind

theorem «later-lower-bound» : Statement.«later-lower-bound» := by
  intro x a b P c fixed uniform env
  have known (n : Int) := uniform env 0 n
  have zero : (int 0).value = some (.int 0) := rfl
  simp only [Narrows, setlike_filter, ok_filter, has_filter, ok_range, has_range, integer_max, fixed.outer]
  by_cases probe : (P (put env x (.int 0))).Known
  · have : (cond' (disj (holds (int 0) fun v => P (put env x v)) (bool true)) (a env) undefined).integer =
        (a env).integer := by ext; simp [zero, Known]; grind
    cases ha : (a env).integer <;> cases hb : (b env).integer <;> cases hc : (c env).integer <;>
      simp [Known, this, ha, hc]
    grind
  · simp [zero, Known, Option.bind_eq_some_iff]; grind

theorem «later-upper-bound» : Statement.«later-upper-bound» := by
  intro x a b P c fixed uniform env
  have known (n : Int) := uniform env 0 n
  have zero : (int 0).value = some (.int 0) := rfl
  simp only [Narrows, setlike_filter, ok_filter, has_filter, ok_range, has_range, integer_min, fixed.outer]
  by_cases probe : (P (put env x (.int 0))).Known
  · have : (cond' (disj (holds (int 0) fun v => P (put env x v)) (bool true)) (a env) undefined).integer =
        (a env).integer := by ext; simp [zero, Known]; grind
    cases ha : (a env).integer <;> cases hb : (b env).integer <;> cases hc : (c env).integer <;>
      simp [Known, this, ha, hc]
    grind
  · simp [zero, Known, Option.bind_eq_some_iff]; grind

theorem «sample-range» : Statement.«sample-range» := by
  intro a b env
  simp only [Samples, ok_range, has_range, integer_min]
  cases (a env).integer <;> cases (b env).integer <;> simp
  rename_i i j
  exact ⟨by grind, fun _ _ _ _ _ => ⟨_, i, by omega, by omega, rfl⟩⟩

end Symcheck.Proof
