/-!
# Thresholds

The facts about cardinalities that `--all-sizes` gives the solver. The atoms are any list, and a set is
a test of atoms. Each fact says that sets of certain sizes have an atom that lies in them in a certain
way. None assumes that a set is part of its sort: an atom that strays from the sort is a way out.
-/
namespace Symcheck.Sizes
variable {Atom : Type} (atoms : List Atom) (p q r whole : Atom → Bool)

def card (set : Atom → Bool) : Int := atoms.countP set

theorem card_cons (a : Atom) : card (a :: atoms) p = card atoms p + if p a then 1 else 0 := by
  unfold card
  split <;> simp [*]

theorem card_nonneg : 0 ≤ card atoms p := by
  unfold card
  omega

theorem card_pos : 0 < card atoms p ↔ ∃ a ∈ atoms, p a := by
  simp [card]

/-- Each atom adds no more to the left side than to the right, unless it is the one that is wanted. -/
local macro "by_counting" atoms:ident : tactic =>
  `(tactic| (induction $atoms:ident with
    | nil => simp [card]
    | cons a rest before => simp only [card_cons, List.mem_cons]; grind))

theorem not_subset : card atoms p > card atoms q → ∃ a ∈ atoms, p a ∧ ¬q a := by
  by_counting atoms

theorem not_covered :
    card atoms r > card atoms p + card atoms q → ∃ a ∈ atoms, r a ∧ ¬p a ∧ ¬q a := by
  by_counting atoms

/-- **Two majorities meet**, and so do any two sets that together are larger than the whole. -/
theorem overlap_or_stray :
    card atoms p + card atoms q > card atoms whole →
      ∃ a ∈ atoms, (p a ∧ q a) ∨ ((p a ∨ q a) ∧ ¬whole a) := by
  by_counting atoms

/-- **Two sets of over two thirds meet outside any third**, such as the faulty processes. -/
theorem overlap_outside :
    card atoms p + card atoms q > card atoms whole + card atoms r →
      ∃ a ∈ atoms, (p a ∧ q a ∧ ¬r a) ∨ ((p a ∨ q a) ∧ ¬whole a) := by
  by_counting atoms

/-- **Three sets of over two thirds meet.** -/
theorem three_overlap :
    card atoms p + card atoms q + card atoms r > card atoms whole + card atoms whole →
      ∃ a ∈ atoms, (p a ∧ q a ∧ r a) ∨ ((p a ∨ q a ∨ r a) ∧ ¬whole a) := by
  by_counting atoms

theorem two_more (apart : atoms.Nodup) :
    card atoms p > card atoms q + 1 →
      ∃ a ∈ atoms, ∃ b ∈ atoms, p a ∧ ¬q a ∧ p b ∧ ¬q b ∧ a ≠ b := by
  induction atoms with
  | nil => simp [card]
  | cons a rest before =>
    intro larger
    have ⟨isNew, apart⟩ := List.nodup_cons.mp apart
    simp only [card_cons] at larger
    by_cases extra : p a ∧ ¬q a
    · have ⟨b, isIn, holds⟩ := not_subset rest p q (by grind)
      exact ⟨a, by simp, b, by simp [isIn], by grind⟩
    · have ⟨b, hasB, c, hasC, holds⟩ := before apart (by grind)
      exact ⟨b, by simp [hasB], c, by simp [hasC], holds⟩
