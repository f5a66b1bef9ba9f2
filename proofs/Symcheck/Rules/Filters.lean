import Generated.Statements
import Symcheck.Rules.Sets
/-! # The rules of `filters.rules` -/
namespace Symcheck.Proof
open Meaning Rules

theorem «filter-and» : Statement.«filter-and» := by
  intro x S P R env
  simp [Narrows, Known]
  grind

theorem «filter-or» : Statement.«filter-or» := by
  intro x S P R env
  simp [Narrows, Known]
  grind

theorem «filter-not-not» : Statement.«filter-not-not» := by
  intro x S P env
  simp [Narrows, Known]

theorem «filter-not-or» : Statement.«filter-not-or» := by
  intro x S P R env
  simp [Narrows, Known]
  grind

theorem «filter-not-and» : Statement.«filter-not-and» := by
  intro x S P R env
  simp [Narrows, Known]

theorem «filter-constant» : Statement.«filter-constant» := by
  intro x S P sample fixed set samples env
  have := samples env
  simp [Narrows, Known, Samples, fixed.outer, set env] at this ⊢
  grind

theorem «filter-unless» : Statement.«filter-unless» := by
  intro x S P R fixed set env
  simp [Narrows, Known, fixed.outer, set env]
  grind

theorem «filter-if» : Statement.«filter-if» := by
  intro x S P R U fixed env
  simp [Narrows, Known, fixed.outer]
  grind

private theorem any_iff (ok : s.Ok) (known : ∀ y, s.Has y → (f y).Known) :
    (any s f).Known ∧ ((any s f).truth = some true ↔ ∃ y, s.Has y ∧ (f y).truth = some true) := by
  have := any_total ok known
  grind [any_false]

theorem «filter-exists» : Statement.«filter-exists» := by
  intro x y S T P sample hT hS apart samples env
  refine ⟨by simp, fun ok => ?_⟩
  have := samples env
  simp [Samples, Known, hS.outer, ← put_comm apart] at ok this
  have inner z (h : (S env).Has z) := any_iff (f := fun w => P (put (put env x z) y w)) ok.2.1 (by grind)
  simp only [ok_filter, has_filter, has_cond, has_joinAll, ok_joinAll, after_some, hS.outer, hT.outer,
    ← put_comm apart, has_undefined]
  grind

private theorem any_conj (ok : s.Ok) (known : p.Known) :
    (any s fun y => conj p (f y)).truth = some r ↔ (conj p (any s f)).truth = some r := by
  obtain ⟨xs, hs⟩ := ok
  rcases known with h | h <;> simp [any, conj, Binder.meaning, Binary.meaning, branch, h, hs]
  simp [anyOf, allOf_true.2]

theorem «outer-test» : Statement.«outer-test» := by
  intro x y S T P R sample hP hT samples env
  have := samples env
  simp only [hP.outer, hT.outer]
  refine ⟨by simp, fun ok => ?_⟩
  have inner z r (ok : (T env).Ok) known := @any_conj (T env) (fun w => R (put (put env x z) y w)) r (p := P (put env x z)) ok known
  simp [Samples, Known, -any_false] at this ok inner ⊢
  grind

private theorem any_filter (sorted : s.Sorted) (h : (any (filter s p) f).truth = some r) :
    (any s fun y => conj (p y) (f y)).truth = some r := by
  rcases hs : s.elements with _ | xs <;> simp [any, filter, Binder.meaning, elements_narrowed, hs] at h ⊢
  split at h <;> simp at h
  rename_i known
  rw [Ascending.sortBy_eq ((sorted xs hs).filter _) fun _ => .rfl] at h
  rw [← h]
  simp only [anyOf]
  congr 1
  clear h hs
  induction xs with
  | nil => rfl
  | cons x xs ih =>
    have := ih fun y hy => known y (.tail _ hy)
    rcases known x (.head _) with hx | hx <;> simp_all [allOf, conj, Binary.meaning, branch]

theorem «inner-test» : Statement.«inner-test» := by
  intro x y S T P R _ env
  have inner z r := @any_filter r (s := T (put env x z)) (p := fun w => P (put (put env x z) y w))
    (f := fun w => R (put (put env x z) y w)) sorted_term
  simp [Narrows, -any_false]
  grind

theorem «within-if» : Statement.«within-if» := by
  intro x P S T R env
  simp [Narrows, Known]
  grind

theorem «within-union» : Statement.«within-union» := by
  intro x S T P alike env
  have same := cup_eq_join (alike env)
  have ok : (cup (S env) (T env)).Ok ↔ (join (S env) (T env)).Ok := by simp only [Ok, same]
  have has z : (cup (S env) (T env)).Has z ↔ (join (S env) (T env)).Has z := by simp only [Has, same]
  simp [Narrows, Known, ok, has]
  grind

theorem «within-join» : Statement.«within-join» := by
  intro x S T P env
  simp [Narrows, Known]
  grind

theorem «within-join-all» : Statement.«within-join-all» := by
  intro x y T S P hP apart env
  simp [Narrows, Known, hP.inner]
  grind

theorem «sample-any» : Statement.«sample-any» := by
  intro S env ok
  refine ⟨by simpa using ok, least_one, fun z h => ?_⟩
  obtain ⟨y, only, -⟩ := least_below sorted_term h
  exact ⟨y, (only y).2 rfl⟩

theorem «sample-if» : Statement.«sample-if» := by
  intro P S T _ _ first second env
  have := first env
  have := second env
  simp [Samples] at *
  grind

theorem «sample-join» : Statement.«sample-join» := by
  intro S T _ _ first second env
  have := first env
  have := second env
  simp [Samples] at *
  grind

theorem «sample-join-all» : Statement.«sample-join-all» := by
  intro y T S _ samples env
  have each v := samples (put env y v)
  clear samples
  simp [Samples] at *
  grind

theorem «inner-exists» : Statement.«inner-exists» := by
  intro x S P sample samples env
  have := samples env
  have total := any_total (s := S env) (f := fun v => P (put env x v))
  refine refines_formula fun r => (?_ : (atLeast _ _).truth = _ → (any _ _).truth = _)
  cases r <;> simp [Samples] at this ⊢ <;> grind

theorem «inner-forall» : Statement.«inner-forall» := by
  intro x S P sample samples env
  have := samples env
  have total := every_total (s := S env) (f := fun v => P (put env x v))
  refine refines_formula fun r => (?_ : (neg _).truth = _ → (every _ _).truth = _)
  cases r <;> simp [Samples, Known] at this ⊢ <;> grind

end Symcheck.Proof
