import Symcheck.Rules.Sets
/-! # The members of `SUBSET S`, and of a family -/
namespace Symcheck.Rules
open Meaning

/-- The list is a subset. -/
def Within (s : Meaning) (xs : List Value) : Prop := Ascending id xs ∧ ∀ a ∈ xs, s.Has a

theorem sublist_iff (h : Ascending id ys) : xs.Sublist ys ↔ Ascending id xs ∧ xs ⊆ ys := by
  refine ⟨fun sub => ⟨h.sublist sub, sub.subset⟩, fun ⟨sorted, sub⟩ => ?_⟩
  rw [sorted.ext (h.filter (· ∈ xs)) fun z => by simpa using @sub z]
  exact List.filter_sublist

private theorem mem_sublists {ys : List Value} :
    xs ∈ ys.foldr (fun x rest => rest ++ rest.map (x :: ·)) [[]] ↔ xs.Sublist ys := by
  induction ys generalizing xs with
  | nil => simp
  | cons y ys ih => simp only [List.foldr_cons, List.mem_append, List.mem_map, ih, List.sublist_cons_iff]; grind

private theorem elements_subsets : (subsets s).elements = s.elements.map fun xs =>
    sortBy id ((xs.foldr (fun x rest => rest ++ rest.map (x :: ·)) [[]]).map .set) := by
  simp only [subsets, Unary.meaning, elements]
  rcases s.value with _ | v
  · rfl
  cases v <;> rfl

@[simp] theorem ok_subsets : (subsets s).Ok ↔ s.Ok := by
  cases h : s.elements <;> simp [Ok, elements_subsets, h]

theorem has_subsets (sorted : s.Sorted) : (subsets s).Has z ↔ s.Ok ∧ ∃ xs, Within s xs ∧ z = .set xs := by
  rcases h : s.elements with _ | ys
  · simp [Ok, Has, elements_subsets, h]
  rw [has_iff (by rw [elements_subsets, h]; rfl)]
  simp only [mem_sort, List.mem_map, mem_sublists, sublist_iff (sorted ys h), Within, has_iff h]
  exact ⟨fun ⟨xs, a, b⟩ => ⟨⟨_, h⟩, xs, a, b.symm⟩, fun ⟨_, xs, a, b⟩ => ⟨xs, a, b.symm⟩⟩

@[simp] theorem within_nil : Within s [] := ⟨.nil, nofun⟩

theorem within_self (sorted : s.Sorted) (h : s.elements = some xs) : Within s xs :=
  ⟨sorted xs h, fun _ ha => ⟨xs, h, ha⟩⟩

theorem Within.subset (w : Within s xs) (h : s.elements = some ys) : xs ⊆ ys :=
  fun a ha => (has_iff h).1 (w.2 a ha)

theorem Within.length_le (w : Within s xs) (sorted : s.Sorted) (h : s.elements = some ys) :
    xs.length ≤ ys.length := ((sublist_iff (sorted ys h)).2 ⟨w.1, w.subset h⟩).length_le

theorem within_take (sorted : s.Sorted) (h : s.elements = some ys) (n) : Within s (ys.take n) :=
  ⟨(sorted ys h).sublist (List.take_sublist ..), fun _ ha => ⟨ys, h, List.mem_of_mem_take ha⟩⟩

theorem ok_family (sorted : s.Sorted) : (family s k p).Ok ↔
    (∃ b, k.member (.int 0) = some b) ∧ s.Ok ∧ ∀ xs, Within s xs → (p (.set xs)).Known := by
  have known (m : Meaning) (f : Bool → Bool) : (formula (m.truth.map f)).Known ↔ m.Known := by
    rcases h : m.truth with _ | b <;> simp [Known, h]
  rcases h : k.member (.int 0) with _ | b
  · simp [family, h]
  simp only [family, h, Option.isNone_some, Bool.false_eq_true, if_false, ok_filter, known, ok_subsets,
    has_subsets sorted]
  grind

theorem has_family (sorted : s.Sorted) : (family s k p).Has z ↔ (family s k p).Ok ∧
    ∃ xs, Within s xs ∧ z = .set xs ∧ (p (.set xs)).truth = some true ∧ k.member (.int xs.length) = some true := by
  unfold family
  split
  · simp
  rw [has_filter, has_subsets sorted]
  refine and_congr_right fun ok => ⟨?_, ?_⟩
  · rintro ⟨⟨-, xs, w, rfl⟩, h⟩
    exact ⟨xs, w, rfl, by simpa [Value.asSet] using h⟩
  · rintro ⟨xs, w, rfl, h⟩
    exact ⟨⟨ok_subsets.1 (ok_filter.1 ok).1, xs, w, rfl⟩, by simpa [Value.asSet] using h⟩

@[simp] theorem setlike_family : (family s k p).Setlike := by unfold family; split <;> simp

@[simp] theorem member_naturals (n : Nat) : naturals.member (.int n) = some true := by
  simp [naturals, Nullary.meaning, ofKind, Value.kind, Value.asInt]

@[simp] theorem member_naturals_zero : naturals.member (.int 0) = some true := member_naturals 0

theorem sized_eq (ok : k.Ok) (all : ∀ z, k.Has z → ∃ n, z = .int n) :
    sized k s = family s (whole k) fun _ => bool true := by
  obtain ⟨ks, h⟩ := ok
  refine if_pos ?_
  simp only [h, Option.any_some, List.all_eq_true]
  intro z hz
  obtain ⟨n, rfl⟩ := all z ⟨ks, h, hz⟩
  rfl

theorem sized_of_ok (ok : (sized k s).Ok) : sized k s = family s (whole k) fun _ => bool true := by
  unfold sized at ok ⊢
  split <;> simp_all

theorem card_eq : card s = ofInteger (s.elements.map (·.length)) := by
  cases h : s.elements <;> simp [card, Unary.meaning, ofInteger, h]

theorem length_apart (hx : Ascending id xs) (hy : Ascending id ys) (sub : xs ⊆ ys) :
    (ys.filter (· ∉ xs)).length + xs.length = ys.length := by
  have := List.length_eq_countP_add_countP (· ∈ xs) (l := ys)
  have same := hx.ext (hy.filter (· ∈ xs)) fun z => by simpa using @sub z
  simp only [List.countP_eq_length_filter, ← same] at this
  simp at this ⊢; omega

end Symcheck.Rules
