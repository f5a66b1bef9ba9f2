import Symcheck.Arena.Bounds
/-!
# Lists of guarded things

The alternatives of a choice, the edges of a set, the entries of a function and the branches of an
action are all such lists. Under an assignment, what counts is the things that are *present*.
-/
namespace Symcheck

/-- Each of `as` stands for one of `vs`, and each of `vs` has one that stands for it. -/
structure Matches {α β : Type} (R : α → β → Prop) (as : List α) (vs : List β) : Prop where
  sound : ∀ a ∈ as, ∃ v ∈ vs, R a v
  complete : ∀ v ∈ vs, ∃ a ∈ as, R a v

/-- There is at least one of `as`, and all stand for `v`. -/
structure Selects {α β : Type} (R : α → β → Prop) (as : List α) (v : β) : Prop where
  some : ∃ a, a ∈ as
  all : ∀ a ∈ as, R a v

namespace Matches
variable {R : α → β → Prop} {S : γ → δ → Prop}

theorem nil : Matches R [] [] := ⟨nofun, nofun⟩

theorem congr (h : Matches R as vs) (left : ∀ a, a ∈ bs ↔ a ∈ as) (right : ∀ v, v ∈ ws ↔ v ∈ vs) :
    Matches R bs ws :=
  ⟨by simpa only [left, right] using h.sound, by simpa only [left, right] using h.complete⟩

theorem flatMap {f : α → List γ} {g : β → List δ} (h : Matches R as vs)
    (each : ∀ a ∈ as, ∀ v ∈ vs, R a v → Matches S (f a) (g v)) :
    Matches S (as.flatMap f) (vs.flatMap g) := by
  constructor <;> simp only [List.mem_flatMap] <;> rintro x ⟨y, hy, hx⟩
  · have ⟨v, hv, r⟩ := h.sound y hy
    have ⟨w, hw, s⟩ := (each y hy v hv r).sound x hx
    exact ⟨w, ⟨v, hv, hw⟩, s⟩
  · have ⟨a, ha, r⟩ := h.complete y hy
    have ⟨b, hb, s⟩ := (each a ha y hy r).complete x hx
    exact ⟨b, ⟨a, ha, hb⟩, s⟩

theorem single (h : R a v) : Matches R [a] [v] := ⟨by simpa, by simpa⟩

theorem map {f : α → γ} {g : β → δ} (h : Matches R as vs)
    (each : ∀ a ∈ as, ∀ v ∈ vs, R a v → S (f a) (g v)) : Matches S (as.map f) (vs.map g) := by
  simpa only [List.map_eq_flatMap] using h.flatMap fun a ha v hv r => single (each a ha v hv r)

theorem imp {S : α → β → Prop} (h : Matches R as vs) (each : ∀ a ∈ as, ∀ v ∈ vs, R a v → S a v) :
    Matches S as vs := by
  simpa using h.map (f := id) (g := id) each

theorem append (h : Matches R as vs) (h' : Matches R bs ws) : Matches R (as ++ bs) (vs ++ ws) := by
  have := h.sound; have := h.complete; have := h'.sound; have := h'.complete
  constructor <;> grind

theorem filter (h : Matches R as vs) (each : ∀ a, ∀ v ∈ vs, R a v → p a = q v) :
    Matches R (as.filter p) (vs.filter q) := by
  have := h.sound; have := h.complete
  constructor <;> grind

theorem any (h : Matches R as vs) (each : ∀ a, ∀ v ∈ vs, R a v → p a = q v) :
    as.any p = vs.any q := by
  have := h.sound; have := h.complete
  rw [Bool.eq_iff_iff, List.any_eq_true, List.any_eq_true]; grind

theorem all (h : Matches R as vs) (each : ∀ a, ∀ v ∈ vs, R a v → p a = q v) :
    as.all p = vs.all q := by
  simp only [List.all_eq_not_any_not]
  rw [h.any fun a v hv r => congrArg (!·) (each a v hv r)]

theorem same (h : Matches R as vs) (h' : Matches R as ws)
    (unique : ∀ {a v w}, R a v → R a w → v = w) (v) : v ∈ vs ↔ v ∈ ws := by
  have := h.sound; have := h.complete; have := h'.sound; have := h'.complete
  grind

theorem selects (h : Matches R as vs) (some : v ∈ vs) (only : ∀ w ∈ vs, w = v) : Selects R as v :=
  ⟨(h.complete v some).imp fun _ => And.left, fun a ha =>
    have ⟨w, hw, r⟩ := h.sound a ha; only w hw ▸ r⟩

end Matches

namespace Selects
variable {R : α → β → Prop} {S : γ → δ → Prop}

theorem single (h : R a v) : Selects R [a] v := ⟨by simp, by simpa⟩

theorem toMatches (h : Selects R as v) : Matches R as [v] :=
  ⟨by simpa using h.all, by simpa using h.some.imp fun a ha => ⟨ha, h.all a ha⟩⟩

theorem flatMap {f : α → List γ} (h : Selects R as v)
    (each : ∀ a ∈ as, R a v → Selects S (f a) w) : Selects S (as.flatMap f) w :=
  (h.toMatches.flatMap (g := fun _ => [w]) fun a ha _ _ _ =>
    (each a ha (h.all a ha)).toMatches).selects (v := w) (by simp) (by simp)

theorem map {f : α → γ} (h : Selects R as v) (each : ∀ a ∈ as, R a v → S (f a) w) :
    Selects S (as.map f) w := by
  simpa only [List.map_eq_flatMap] using h.flatMap fun a ha r => single (each a ha r)

theorem flatMap_matches {f : α → List γ} (h : Selects R as v)
    (each : ∀ a, R a v → Matches S (f a) ws) : Matches S (as.flatMap f) ws := by
  simpa using h.toMatches.flatMap (g := fun _ => ws) fun a ha _ _ _ => each a (h.all a ha)

theorem any (h : Selects R as v) (each : ∀ a, R a v → p a = b) : as.any p = b := by
  simpa using h.toMatches.any (q := fun _ => b) (by simpa using each)

end Selects

@[simp] theorem filter_true {xs : List α} : xs.filter (fun _ => true) = xs := by simp

@[simp] theorem filter_false {xs : List α} : xs.filter (fun _ => false) = [] := by simp

abbrev Guarded (α : Type) := List (Term × α)

def present (σ : Assignment) (es : Guarded α) : List α := (es.filter (·.1.holds σ)).map (·.2)

namespace Guarded

def image (f : α → β) (es : Guarded α) : Guarded β := List.map (fun e => (e.1, f e.2)) es

/-- Those that pass a test. One whose guard folds to false is dropped. -/
def keep (test : α → Term) (es : Guarded α) : Guarded α :=
  (List.map (fun e => (e.1.and (test e.2), e.2)) es).filter (!·.1.isFalse)

def expand (f : α → Guarded β) (es : Guarded α) : Guarded β :=
  es.flatMap fun e => keep (fun _ => e.1) (f e.2)

/-- Whether one is present that passes a test. -/
def some (test : α → Term) (es : Guarded α) : Term :=
  es.foldr (fun e rest => (e.1.and (test e.2)).or rest) (.const false)

def every (test : α → Term) (es : Guarded α) : Term := (some (fun a => (test a).not) es).not

def inhabited (es : Guarded α) : Term := some (fun _ => .const true) es

/-- The number that is present. The last needs no guard. -/
def picked : Guarded Number → Number
  | [] => .const 0
  | [e] => e.2
  | e :: es => .pick e.1 e.2 (picked es)

end Guarded

variable {es fs : Guarded α}

theorem mem_present : a ∈ present σ es ↔ ∃ g, (g, a) ∈ es ∧ g.holds σ := by simp [present]

@[simp] theorem present_nil : present σ ([] : Guarded α) = [] := rfl

@[simp] theorem present_cons :
    present σ (e :: es) = if e.1.holds σ then e.2 :: present σ es else present σ es := by
  simp only [present, List.filter_cons]; split <;> rfl

@[simp] theorem present_append : present σ (es ++ fs) = present σ es ++ present σ fs := by
  simp [present]

@[simp] theorem present_map {guard : β → Term} {f : β → α} {xs : List β} :
    present σ (xs.map fun x => (guard x, f x)) = (xs.filter fun x => (guard x).holds σ).map f := by
  simp [present, List.filter_map, Function.comp_def]

@[simp] theorem present_filter (p : α → Bool) :
    present σ (es.filter (p ·.2)) = (present σ es).filter p := by
  simp [present, List.filter_map, Function.comp_def, Bool.and_comm]

@[simp] theorem present_image : present σ (es.image f) = (present σ es).map f := by
  rw [Guarded.image, present_map]; simp [present]

@[simp] theorem present_keep :
    present σ (es.keep test) = (present σ es).filter fun a => (test a).holds σ := by
  have dropped (fs : Guarded α) : present σ (fs.filter (!·.1.isFalse)) = present σ fs := by
    simp only [present, List.filter_filter]
    congr 2; funext e
    cases h : e.1.isFalse <;> simp [Term.holds_of_isFalse, h]
  rw [Guarded.keep, dropped, present_map]
  simp [present, List.filter_map, Function.comp_def, Bool.and_comm]

@[simp] theorem present_expand :
    present σ (es.expand f) = (present σ es).flatMap fun a => present σ (f a) := by
  unfold Guarded.expand
  induction es with
  | nil => rfl
  | cons e es ih => cases h : e.1.holds σ <;> simp [h, ih]

@[simp] theorem holds_some :
    (es.some test).holds σ = (present σ es).any fun a => (test a).holds σ := by
  unfold Guarded.some
  induction es with
  | nil => rfl
  | cons e es ih => cases h : e.1.holds σ <;> simp [h, ih]

@[simp] theorem holds_every :
    (es.every test).holds σ = (present σ es).all fun a => (test a).holds σ := by
  simp [Guarded.every, List.all_eq_not_any_not]

@[simp] theorem holds_inhabited : es.inhabited.holds σ ↔ ∃ a, a ∈ present σ es := by
  simp [Guarded.inhabited]

theorem value_picked {ns : Guarded Number} (h : Selects (·.value σ = ·) (present σ ns) n) :
    ns.picked.value σ = n := by
  obtain ⟨some, all⟩ := h
  fun_induction Guarded.picked ns with
  | case1 => simp at some
  | case2 e => cases h : e.1.holds σ <;> simp_all
  | case3 e es _ ih => cases h : e.1.holds σ <;> simp_all [-forall_exists_index]

end Symcheck
