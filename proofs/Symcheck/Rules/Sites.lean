import Symcheck.Rules.Sets
/-!
# A binder over a shortcut

`src/rewrite/site.rs` asks the rules for the domain filtered by the body's first tests, or for a sample
of that. Over what they give, the binder has the meaning that it has over its own domain.
-/
namespace Symcheck.Rules
open Meaning

private theorem narrowed_list (sorted : s.Sorted) (sorted' : n.Sorted) (h : Narrows n (filter s p))
    (ok : n.Ok) : ∃ xs, s.elements = some xs ∧ (∀ x ∈ xs, (p x).Known) ∧
      n.elements = some (xs.filter fun x => (p x).truth = some true) := by
  obtain ⟨old, same⟩ := h.2 ok
  obtain ⟨⟨xs, hs⟩, known⟩ := ok_filter.1 old
  obtain ⟨ys, hn⟩ := ok
  refine ⟨xs, hs, fun x hx => known x ⟨xs, hs, hx⟩, hn.trans (congrArg _ ?_)⟩
  refine (sorted' ys hn).ext ((sorted xs hs).filter _) fun z => ?_
  rw [← has_iff hn, same, has_filter]
  simp only [old, has_iff hs, true_and, List.mem_filter, decide_eq_true_eq]

private theorem allOf_filter (h : ∀ x ∈ xs, keep x = false → f x = some true) :
    allOf f (xs.filter keep) = allOf f xs := by
  induction xs with
  | nil => rfl
  | cons x xs ih => cases hx : keep x <;> simp_all [allOf]

private theorem firstOf_filter (h : ∀ x ∈ xs, keep x = false → f x = some false) :
    firstOf f (xs.filter keep) = firstOf f xs := by
  induction xs with
  | nil => rfl
  | cons x xs ih => cases hx : keep x <;> simp_all [firstOf]

section
variable {s n : Meaning} {p body : Value → Meaning} (sorted : s.Sorted) (sorted' : n.Sorted)
  (h : Narrows n (filter s p)) (ok : n.Ok)
include sorted sorted' h ok

theorem every_narrowed (vacuous : ∀ x, (p x).truth = some false → (body x).truth = some true) :
    every n body = every s body := by
  obtain ⟨xs, hs, known, hn⟩ := narrowed_list sorted sorted' h ok
  simp only [every, Binder.meaning, hs, hn, Option.bind_some]
  rw [allOf_filter (by grind)]

theorem any_narrowed (fails : ∀ x, (p x).truth = some false → (body x).truth = some false) :
    any n body = any s body := by
  rw [any_eq, any_eq, every_narrowed sorted sorted' h ok (by simpa using fails)]

theorem choose_narrowed (fails : ∀ x, (p x).truth = some false → (body x).truth = some false) :
    Binder.choose.meaning n body = Binder.choose.meaning s body := by
  obtain ⟨xs, hs, known, hn⟩ := narrowed_list sorted sorted' h ok
  simp only [Binder.meaning, hs, hn, Option.bind_some]
  rw [firstOf_filter (by grind)]

end

theorem any_sampled (h : Samples n (filter s body)) (ok : n.Ok) :
    (any n body).truth = some r ↔ (any s body).truth = some r := by
  have := h ok
  have := any_total (s := s) (f := body)
  have := any_total (s := n) (f := body)
  cases r <;> simp [Known] at * <;> grind

/-- A rule may be applied to the set or to the test of a filter. -/
theorem Narrows.filter (h : Narrows n s) (test : ∀ x, Refines (q x) (p x)) :
    Narrows (filter n q) (filter s p) := by
  have same x r (known : (q x).truth = some r) : (p x).truth = some r := by
    obtain ⟨v, value, is⟩ := Option.bind_eq_some_iff.1 known
    simp [truth, test x v value, is]
  have := h.2
  simp [Narrows, Known]
  grind

end Symcheck.Rules
