import Symcheck.Rules.Formulas
/-! # When each set is defined, and what its members are -/
namespace Symcheck.Rules
open Meaning

theorem elements_eq {m : Meaning} : m.elements = some xs ↔ m.value = some (.set xs) := by
  rcases h : m.value with _ | v <;> simp [elements, h]
  cases v <;> simp [Value.asSet]

@[grind →] theorem ok_of_has {m : Meaning} (h : m.Has z) : m.Ok := h.imp fun _ => And.left

theorem has_iff {m : Meaning} (h : m.elements = some xs) : m.Has z ↔ z ∈ xs := by simp [Has, h]

@[simp] theorem elements_ofList : (ofList xs).elements = xs := by cases xs <;> rfl
@[simp] theorem elements_set : (plain (some (.set xs))).elements = some xs := rfl
@[simp] theorem ok_set : (plain (some (.set xs))).Ok := ⟨xs, rfl⟩
@[simp] theorem has_set : (plain (some (.set xs))).Has z ↔ z ∈ xs := has_iff rfl
@[simp] theorem setlike_ofList : (ofList xs).Setlike := by cases xs <;> simp [Setlike, Ok, ofList]

@[simp] theorem ok_undefined : ¬undefined.Ok := nofun
@[simp] theorem has_undefined : ¬undefined.Has z := nofun
@[simp] theorem setlike_undefined : undefined.Setlike := nofun
@[simp] theorem sorted_undefined : undefined.Sorted := nofun
@[simp] theorem sorted_term {t : Term} : (t env).Sorted := t.sorted env

@[simp] theorem value_empty : empty.value = some (.set []) := rfl
@[simp] theorem ok_empty : empty.Ok := ⟨[], rfl⟩
@[simp] theorem has_empty : ¬empty.Has z := by simp [has_iff (m := empty) (xs := []) rfl]
@[simp] theorem setlike_empty : empty.Setlike := fun _ _ => ok_empty

@[simp] theorem ok_single : (single a).Ok ↔ ∃ v, a.value = some v := by
  cases h : a.value <;> simp [Ok, elements_single, h]

@[simp] theorem has_single : (single a).Has z ↔ a.value = some z := by
  cases h : a.value <;> simp [Has, elements_single, h, eq_comm]

@[simp] theorem value_single : (single (plain (some v))).value = some (.set [v]) :=
  elements_eq.1 (by simp [elements_single])

theorem elements_cond : (cond' p a b).elements = some r ↔
    p.truth = some true ∧ a.elements = some r ∨ p.truth = some false ∧ b.elements = some r :=
  value_cond

@[simp] theorem ok_cond : (cond' p a b).Ok ↔ p.truth = some true ∧ a.Ok ∨ p.truth = some false ∧ b.Ok := by
  simp only [Ok, elements_cond]; grind

@[simp] theorem has_cond : (cond' p a b).Has z ↔
    p.truth = some true ∧ a.Has z ∨ p.truth = some false ∧ b.Has z := by
  simp only [Has, elements_cond]; grind

@[simp] theorem setlike_cond (ha : a.Setlike) (hb : b.Setlike) : (cond' p a b).Setlike := by
  intro v h
  have := (value_cond (p := p) (a := a) (b := b) (f := some) (r := v)).1 (by simpa using h)
  simp at this ⊢
  exact this.imp (.imp_right (ha v)) (.imp_right (hb v))

@[simp] theorem sorted_cond (ha : a.Sorted) (hb : b.Sorted) : (cond' p a b).Sorted :=
  fun xs h => (elements_cond.1 h).elim (ha xs ·.2) (hb xs ·.2)

theorem value_narrowed {s : Meaning} : (s.narrowed test).value = (s.elements.bind fun xs =>
    if ∀ x ∈ xs, test x = some true ∨ test x = some false
    then some (sortBy id (xs.filter (test · = some true))) else none).map .set := by
  have kept (xs : List Value) : (xs.filterMap fun x => (test x).map fun passes =>
      if passes then [x] else []).flatten = xs.filter (test · = some true) := by
    induction xs with
    | nil => rfl
    | cons x xs ih => rcases h : test x with _ | _ | _ <;> simp [h, ih]
  have known (x) : (test x).isSome ↔ test x = some true ∨ test x = some false := by
    rcases test x with _ | _ | _ <;> simp
  rcases h : s.value with _ | v <;> simp only [narrowed, elements, h, Option.bind_none, Option.bind_some, Option.map_none]
  cases v <;> simp only [Value.filter, Value.asSet, Option.bind_none, Option.bind_some, Option.map_none]
  simp only [eachOf_eq, Option.isSome_map, known]
  split <;> simp [kept, Value.ofElements]

theorem elements_narrowed {s : Meaning} : (s.narrowed test).elements = s.elements.bind fun xs =>
    if ∀ x ∈ xs, test x = some true ∨ test x = some false
    then some (sortBy id (xs.filter (test · = some true))) else none := by
  rw [elements, value_narrowed]; exact elements_ofList

theorem ok_narrowed {s : Meaning} :
    (s.narrowed test).Ok ↔ s.Ok ∧ ∀ z, s.Has z → test z = some true ∨ test z = some false := by
  cases h : s.elements <;> simp [Ok, Has, elements_narrowed, h]

theorem has_narrowed {s : Meaning} :
    (s.narrowed test).Has z ↔ (s.narrowed test).Ok ∧ s.Has z ∧ test z = some true := by
  cases h : s.elements <;> simp [Ok, Has, elements_narrowed, h, and_assoc]

theorem setlike_narrowed {s : Meaning} : (s.narrowed test).Setlike := by
  intro v h
  rw [value_narrowed, ← elements_narrowed] at h
  exact (Option.map_eq_some_iff.1 h).imp fun _ => And.left

theorem sorted_narrowed {s : Meaning} : (s.narrowed test).Sorted := by
  intro xs h
  simp [elements_narrowed, Option.bind_eq_some_iff] at h
  obtain ⟨_, -, -, rfl⟩ := h
  exact ascending_sortBy _

@[simp] theorem ok_filter : (filter s f).Ok ↔ s.Ok ∧ ∀ z, s.Has z → (f z).Known := ok_narrowed

@[simp] theorem has_filter : (filter s f).Has z ↔ (filter s f).Ok ∧ s.Has z ∧ (f z).truth = some true :=
  has_narrowed

@[simp] theorem setlike_filter : (filter s f).Setlike := setlike_narrowed
@[simp] theorem sorted_filter : (filter s f).Sorted := sorted_narrowed

@[simp] theorem ok_cap : (cap s t).Ok ↔
    s.Ok ∧ ∀ z, s.Has z → t.member z = some true ∨ t.member z = some false := ok_narrowed

@[simp] theorem has_cap : (cap s t).Has z ↔ (cap s t).Ok ∧ s.Has z ∧ t.member z = some true := has_narrowed

@[simp] theorem setlike_cap : (cap s t).Setlike := setlike_narrowed

@[simp] theorem ok_minus : (minus s t).Ok ↔
    s.Ok ∧ ∀ z, s.Has z → t.member z = some false ∨ t.member z = some true := by
  simp [minus, Binary.meaning, ok_narrowed]

@[simp] theorem has_minus : (minus s t).Has z ↔ (minus s t).Ok ∧ s.Has z ∧ t.member z = some false := by
  simp [minus, Binary.meaning, has_narrowed]

theorem contains_eq {m : Meaning} : m.value.bind (·.contains z) = some r ↔
    m.Ok ∧ (∀ y, m.Has y → z.clashes y = false) ∧ (m.Has z ↔ r = true) := by
  rcases h : m.value with _ | v
  · simp [Ok, elements, h]
  cases v <;> cases r <;> simp [Ok, Has, elements, h, Value.contains, Value.asSet, Value.anyClash]

@[simp] theorem member_plain : (plain v).member z = some r ↔
    (plain v).Ok ∧ (∀ y, (plain v).Has y → z.clashes y = false) ∧ ((plain v).Has z ↔ r = true) :=
  contains_eq (m := plain v)

@[simp] theorem member_single : (single a).member z = some r ↔
    ∃ v, a.value = some v ∧ z.clashes v = false ∧ (v = z ↔ r = true) := by
  refine (contains_eq (m := single a)).trans ?_
  simp; grind

@[simp] theorem ok_whole : (whole s).Ok ↔ s.Ok := by simp [Ok, whole]
@[simp] theorem has_whole : (whole s).Has z ↔ s.Has z := by simp [Has, whole]
@[simp] theorem setlike_whole : (whole s).Setlike := setlike_ofList

@[simp] theorem value_whole : (whole s).value = some v ↔ ∃ xs, s.elements = some xs ∧ .set xs = v := by
  simp [whole, ofList]

@[simp] theorem member_whole : (whole s).member z = some r ↔
    s.Ok ∧ (∀ y, s.Has y → z.clashes y = false) ∧ (s.Has z ↔ r = true) :=
  (contains_eq (m := whole s)).trans (by simp)

@[simp] theorem ok_join : (join s t).Ok ↔ s.Ok ∧ t.Ok := by
  cases hs : s.elements <;> cases ht : t.elements <;> simp [Ok, join, hs, ht]

@[simp] theorem has_join : (join s t).Has z ↔ s.Ok ∧ t.Ok ∧ (s.Has z ∨ t.Has z) := by
  cases hs : s.elements <;> cases ht : t.elements <;> simp [Ok, Has, join, hs, ht]

@[simp] theorem setlike_join : (join s t).Setlike := setlike_ofList

theorem cup_eq_join (h : ∀ a b, s.Has a → t.Has b → a.clashes b = false) :
    (cup s t).elements = (join s t).elements := by
  rw [join, elements_ofList]
  simp only [Has, cup, Binary.meaning, elements, strict] at h ⊢
  cases hs : s.value <;> cases ht : t.value <;> simp
  rename_i v w
  cases v <;> cases w <;> simp [Value.asSet, Value.union, hs, ht, Value.anyClash] at h ⊢
  rw [if_neg (by grind)]; rfl

@[simp] theorem ok_joinAll : (joinAll s f).Ok ↔ s.Ok ∧ ∀ i, s.Has i → (f i).Ok := by
  cases hs : s.elements <;> simp [Ok, Has, joinAll, hs, eachOf_eq, Option.isSome_iff_exists]

@[simp] theorem has_joinAll : (joinAll s f).Has z ↔ (joinAll s f).Ok ∧ ∃ i, s.Has i ∧ (f i).Has z := by
  cases hs : s.elements <;> simp [Ok, Has, joinAll, hs, eachOf_eq, Option.isSome_iff_exists, and_assoc]
  grind

@[simp] theorem setlike_joinAll : (joinAll s f).Setlike := setlike_ofList

theorem value_range : (range a b).value =
    (a.integer.bind fun i => b.integer.map fun j => sortBy id ((interval i j).map .int)).map .set := by
  simp only [range, Binary.meaning, strict, integer]
  cases a.value <;> cases b.value <;> simp [Value.range, Value.ofElements, Function.comp_def]

theorem elements_range : (range a b).elements =
    a.integer.bind fun i => b.integer.map fun j => sortBy id ((interval i j).map .int) := by
  rw [elements, value_range]; exact elements_ofList

@[simp] theorem ok_range : (range a b).Ok ↔ ∃ i, a.integer = some i ∧ ∃ j, b.integer = some j := by
  cases ha : a.integer <;> cases hb : b.integer <;> simp [Ok, elements_range, ha, hb]

@[simp] theorem has_range : (range a b).Has z ↔
    ∃ i, a.integer = some i ∧ ∃ j, b.integer = some j ∧ ∃ n, i ≤ n ∧ n ≤ j ∧ z = .int n := by
  cases ha : a.integer <;> cases hb : b.integer <;> simp [Has, elements_range, ha, hb, mem_interval]
  grind

@[simp] theorem setlike_range : (range a b).Setlike := by
  intro v h
  rw [value_range, ← elements_range] at h
  exact (Option.map_eq_some_iff.1 h).imp fun _ => And.left

@[simp] theorem integer_card : (card s).integer = some n ↔ ∃ xs, s.elements = some xs ∧ xs.length = n := by
  cases h : s.elements <;> simp [card, Unary.meaning, h]

@[simp high] theorem some_true : (atLeast (card s) (int 1)).truth = some true ↔ ∃ z, s.Has z := by
  rcases h : s.elements with _ | _ | _ <;> simp [Has, h]
  omega

@[simp high] theorem some_false : (atLeast (card s) (int 1)).truth = some false ↔ s.Ok ∧ ∀ z, ¬s.Has z := by
  rcases h : s.elements with _ | _ | ⟨x, xs⟩ <;> simp [Ok, Has, h]
  exact ⟨by omega, fun h => ((h x).1 rfl).elim⟩

@[simp high] theorem known_some : (atLeast (card s) (int 1)).Known ↔ s.Ok := by
  simp only [Known, some_true, some_false]; grind

/-- The test of the form `after`. -/
@[simp high] theorem after_true : (disj p (bool true)).truth = some true ↔ p.Known := by
  simp [Known, or_comm]

@[simp high] theorem after_some : (disj (atLeast (card s) (int 1)) (bool true)).truth = some true ↔ s.Ok := by
  rw [after_true, known_some]

@[simp] theorem ok_least : (least n s).Ok ↔ (∃ i, n.integer = some i) ∧ s.Ok := by
  cases hn : n.integer <;> cases hs : s.elements <;> simp [Ok, least, hn, hs]

@[simp] theorem setlike_least : (least n s).Setlike := setlike_ofList
@[simp] theorem setlike_greatest : (greatest s).Setlike := setlike_ofList
@[simp] theorem ok_greatest : (greatest s).Ok ↔ s.Ok := by cases h : s.elements <;> simp [Ok, greatest, h]

theorem least_one (z) : (least (int 1) s).Has z → s.Has z := by
  rcases h : s.elements with _ | _ | _ <;> simp +contextual [Has, least, h]

theorem least_below (sorted : s.Sorted) (h : s.Has z) :
    ∃ y, (∀ x, (least (int 1) s).Has x ↔ x = y) ∧ ∀ x, s.Has x → x = y ∨ y < x := by
  obtain ⟨_ | ⟨y, ys⟩, hs, hz⟩ := h
  · cases hz
  have := sorted _ hs
  exact ⟨y, by simp [Has, least, hs], by simp_all [Has]⟩

theorem greatest_above (sorted : s.Sorted) (h : s.Has z) :
    ∃ y, s.Has y ∧ (∀ x, (greatest s).Has x ↔ x = y) ∧ ∀ x, s.Has x → x = y ∨ x < y := by
  obtain ⟨xs, hs, hz⟩ := h
  rcases List.eq_nil_or_concat xs with rfl | ⟨ys, y, rfl⟩
  · cases hz
  have := sorted _ hs
  simp [Ascending, List.pairwise_append] at this
  exact ⟨y, by simp [Has, hs], by simp [Has, greatest, hs], by simp [Has, hs]; grind⟩

theorem image_spec (ok : (image s f).Ok) : (image s f).Sorted ∧ s.Ok ∧
    (∀ z, s.Has z → ∃ v, (f z).value = some v) ∧
    ∀ v, (image s f).Has v ↔ ∃ z, s.Has z ∧ (f z).value = some v := by
  obtain ⟨ys, h⟩ := ok
  have value := elements_eq.1 h
  simp [image, Binder.meaning, Option.bind_eq_some_iff, eachOf_eq, Value.enumeration, and_assoc,
    Value.ofElements, Option.isSome_iff_exists] at value
  obtain ⟨xs, hs, defined, -, rfl⟩ := value
  simp [Sorted, Ok, Has, h, hs, ascending_sortBy]
  exact defined

theorem int_lt_iff : Value.int i < .int j ↔ i < j := by
  refine ⟨fun h => ?_, Value.int_lt⟩
  rcases Int.lt_trichotomy i j with less | rfl | more
  · exact less
  · exact (Value.lt_irrefl _ h).elim
  · exact (Value.lt_irrefl _ (Value.lt_trans h (Value.int_lt more))).elim

end Symcheck.Rules
