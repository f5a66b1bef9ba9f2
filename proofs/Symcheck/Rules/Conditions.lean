import Symcheck.Rules.Families
/-!
# The cases of `rising`, `any` and `each`

Each lemma is one case of `src/rewrite/conditions.rs`. A term is a function of the list of members
that the bound variable has.
-/
namespace Symcheck.Rules
open Meaning

abbrev own (xs : List Value) : Meaning := plain (some (.set xs))

/-- A set that grows with the variable, and is defined for a subset wherever it is for a set. -/
def Grows (f : List Value → Meaning) : Prop :=
  ∀ xs ys, Ascending id xs → Ascending id ys → xs ⊆ ys → (f ys).Ok →
    (f xs).Ok ∧ (f xs).Sorted ∧ (f ys).Sorted ∧ ∀ z, (f xs).Has z → (f ys).Has z

theorem grows_own : Grows own := fun _ _ hx hy sub _ => by simpa [Sorted, hx, hy] using fun z => @sub z

/-- A filter, an intersection or a difference. -/
theorem Grows.narrowed (h : Grows f) : Grows fun xs => (f xs).narrowed test := by
  intro xs ys hx hy sub
  have := h xs ys hx hy sub
  simp only [ok_narrowed, has_narrowed, sorted_narrowed]
  grind

theorem rises_fixed : Rises fun _ => p := fun _ _ _ _ _ known => ⟨known, id⟩

theorem Rises.conj (hp : Rises p) (hq : Rises q) : Rises fun xs => conj (p xs) (q xs) := by
  intro xs ys hx hy sub
  have := hp xs ys hx hy sub
  have := hq xs ys hx hy sub
  simp only [Known, truth_conj] at *
  grind

theorem Grows.count (h : Grows f) : Rises fun xs => atLeast (card (f xs)) least' := by
  intro xs ys hx hy sub known
  obtain ⟨large, hl⟩ : (f ys).Ok := by simp [Known] at known; grind [Ok]
  obtain ⟨⟨small, hs⟩, sorted, sorted', inside⟩ := h xs ys hx hy sub ⟨large, hl⟩
  have := Within.length_le (s := f ys) ⟨sorted _ hs, fun z hz => inside z ⟨small, hs, hz⟩⟩ sorted' hl
  simp [Known, hl, hs] at known ⊢
  grind

theorem rises_superset : Rises fun xs => subseteq part (own xs) := by
  intro xs ys _ _ sub
  simp only [Known, subseteq, Binary.meaning, truth_formula]
  rcases part.value with _ | v
  · simp
  simp only [Option.bind_some, includes]
  rcases v.asSet with _ | ts
  · simp
  simp only [Option.bind_some]
  induction ts with
  | nil => simp [allOf]
  | cons t ts ih =>
    have step r : (own ys).member t = some r →
        (own xs).member t = some false ∨ r = true ∧ (own xs).member t = some true := by
      simp; grind
    rcases hy : (own ys).member t with _ | r
    · simp [allOf, hy]
    rcases step r hy with hx | ⟨rfl, hx⟩ <;> simp only [allOf, hx, hy] <;> simp_all

/-- A set that is the union of what it is for the empty set and for each singleton. -/
def Spreads (f : List Value → Meaning) : Prop :=
  ∀ xs, Ascending id xs → (f []).Ok → (∀ a ∈ xs, (f [a]).Ok) →
    (f xs).Ok ∧ ∀ z, (f xs).Has z ↔ (f []).Has z ∨ ∃ a ∈ xs, (f [a]).Has z

theorem spreads_own : Spreads own := by simp [Spreads]

theorem Spreads.narrowed (h : Spreads f) : Spreads fun xs => (f xs).narrowed test := by
  intro xs sorted
  have := h xs sorted
  simp only [ok_narrowed, has_narrowed]
  grind

theorem Decides.filter {p : List Value → Value → Meaning} (h : ∀ z, Decides true (p · z)) :
    Spreads fun xs => filter s (p xs) := by
  intro xs sorted none singles
  have each z (has : s.Has z) :=
    h z xs sorted ((ok_filter.1 none).2 z has) fun a ha => (ok_filter.1 (singles a ha)).2 z has
  have ok := ok_filter.2 ⟨(ok_filter.1 none).1, fun z has => (each z has).1⟩
  simp only [has_filter]
  grind

theorem decides_fixed : Decides d fun _ => p := by simp +contextual [Decides]

theorem Decides.neg (h : Decides d p) : Decides (!d) fun xs => neg (p xs) := by
  simpa [Decides, Known, or_comm] using h

theorem Decides.disj (hp : Decides true p) (hq : Decides true q) :
    Decides true fun xs => disj (p xs) (q xs) := by
  intro xs sorted
  have := hp xs sorted
  have := hq xs sorted
  simp only [Known, truth_disj] at *
  grind

theorem Decides.cond (hp : Decides d p) (hq : Decides d q) :
    Decides d fun xs => cond' test (p xs) (q xs) := by
  intro xs sorted
  rcases h : test.truth with _ | _ | _
  · simp [Known, h]
  · simpa [Known, h] using hq xs sorted
  · simpa [Known, h] using hp xs sorted

theorem Decides.after_fixed (hq : Decides true q) : Decides true fun xs => conj p (q xs) := by
  intro xs sorted
  rcases h : p.truth with _ | _ | _
  · simp [Known, h]
  · simp [Known, h]
  · simpa [Known, h] using hq xs sorted

theorem Decides.before_fixed (hp : Decides true p) : Decides true fun xs => conj (p xs) q := by
  intro xs sorted
  have := hp xs sorted
  simp only [Known, truth_conj] at *
  grind

/-- With `Decides.neg`, these give the cases of `each` from those of `any`. -/
theorem conj_dual : conj p q = neg (disj (neg p) (neg q)) := by
  simp only [conj, disj, neg, Binary.meaning, Unary.meaning, truth_formula]
  rcases p.truth with _ | _ | _ <;> rcases q.truth with _ | _ | _ <;> rfl

theorem disj_dual : disj p q = neg (conj (neg p) (neg q)) := by
  simp only [conj, disj, neg, Binary.meaning, Unary.meaning, truth_formula]
  rcases p.truth with _ | _ | _ <;> rcases q.truth with _ | _ | _ <;> rfl

theorem decides_member : Decides true fun xs => isIn e (own xs) := by
  intro xs _
  cases h : e.value <;> simp [Known, h]
  grind

theorem spreads_cap : Spreads fun xs => cap s (own xs) := by
  simpa [Spreads, isIn, cap, filter, Binary.meaning, Binder.meaning] using
    Decides.filter (s := s) fun z => decides_member (e := plain (some z))

theorem Spreads.some (h : Spreads f) : Decides true fun xs => atLeast (card (f xs)) (int 1) := by
  intro xs sorted
  have := h xs sorted
  simp only [known_some, some_true]
  intro none singles
  obtain ⟨ok, has⟩ := this none singles
  simp only [ok, has, true_and]
  exact ⟨fun ⟨z, h⟩ => h.imp (⟨z, ·⟩) fun ⟨a, ha, hz⟩ => ⟨a, ha, z, hz⟩,
    fun h => h.elim (·.imp fun _ => .inl) fun ⟨a, ha, z, hz⟩ => ⟨z, .inr ⟨a, ha, hz⟩⟩⟩

end Symcheck.Rules
