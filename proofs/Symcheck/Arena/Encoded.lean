import Symcheck.Arena.Guarded
/-!
# What it is for an encoding to be right

Each step of the encoder gives a result with the condition under which it is undefined. `Faithful`
says how that must agree with the evaluator, and the lemmas here carry it through sequences of
steps, guards and loops.
-/
namespace Symcheck

structure Encoded (α : Type) where
  result : α
  undefined : Term := .const false
  /-- `undefined` may also hold where the evaluator finds no error. -/
  inexact : Bool := false
  /-- The encoder gave up, as it does with the outcome `unsupported`. -/
  refused : Bool := false

/-- Unless the encoder gave up: where the evaluator fails, `undefined` holds; and where it has an
outcome, the result stands for that, and `undefined` does not hold if it is exact. -/
def Faithful (σ : Assignment) (R : α → β → Prop) (r : Encoded α) (outcome : Option β) : Prop :=
  r.refused = false →
    match outcome with
    | none => r.undefined.holds σ
    | some v => R r.result v ∧ (r.inexact = false → r.undefined.holds σ = false)

/-- A term stands for its truth. -/
abbrev Says (σ : Assignment) (t : Term) (b : Bool) : Prop := t.holds σ = b

namespace Encoded

def pure (result : α) : Encoded α := { result }

def fail (arbitrary : α) : Encoded α := { result := arbitrary, undefined := .const true }

def refuse (arbitrary : α) : Encoded α := { result := arbitrary, refused := true }

def map (f : α → β) (r : Encoded α) : Encoded β := { r with result := f r.result }

def bind (r : Encoded α) (f : α → Encoded β) : Encoded β :=
  let s := f r.result
  ⟨s.result, r.undefined.or s.undefined, r.inexact || s.inexact, r.refused || s.refused⟩

/-- It is undefined too where the condition fails. -/
def require (condition : Term) (r : Encoded α) : Encoded α :=
  { r with undefined := condition.not.or r.undefined }

/-- `yes` is reached only where the test holds, and `no` only where it does not. -/
def branch (join : Term → α → α → α) (test : Term) (yes no : Encoded α) : Encoded α :=
  ⟨join test yes.result no.result, test.ite yes.undefined no.undefined,
    yes.inexact || no.inexact, yes.refused || no.refused⟩

/-- A step for each of some things, which is reached where that one is present. -/
def each (es : Guarded α) (f : α → Encoded β) : Encoded (Guarded β) :=
  let steps := es.image f
  ⟨steps.image (·.result), steps.some (·.undefined), steps.any (·.2.inexact),
    steps.any (·.2.refused)⟩

end Encoded

private theorem flag_of_present {es : Guarded α} {f : α → β} {p : β → Bool}
    (none : (es.image f).any (p ·.2) = false) (ha : a ∈ present σ es) : p (f a) = false := by
  have ⟨g, mem, _⟩ := mem_present.1 ha
  simp only [Guarded.image, List.any_map, List.any_eq_false] at none
  simpa using none _ mem

theorem each_accepted {f : α → Encoded β} (h : (Encoded.each es f).refused = false)
    (ha : a ∈ present σ es) : (f a).refused = false :=
  flag_of_present (f := f) (p := Encoded.refused) h ha

namespace Faithful
variable {R : α → β → Prop} {S : γ → δ → Prop}

theorem pure (h : R a v) : Faithful σ R (.pure a) (some v) := fun _ => ⟨h, fun _ => rfl⟩

theorem fail : Faithful σ R (.fail a) none := fun _ => rfl

theorem refuse : Faithful σ R (.refuse a) o := nofun

theorem cast (h : Faithful σ R r o) (same : o = o') : Faithful σ R r o' := same ▸ h

theorem bind (h : Faithful σ R r o)
    (next : ∀ {a v}, R a v → o = some v → Faithful σ S (f a) (g v)) :
    Faithful σ S (r.bind f) (o.bind g) := by
  intro accepted
  simp only [Encoded.bind, Bool.or_eq_false_iff] at accepted ⊢
  have h := h accepted.1
  cases o with
  | none => simp_all
  | some v =>
    have := next h.1 rfl accepted.2
    cases outcome : g v <;> simp_all

theorem map (h : Faithful σ R r o) (next : ∀ {a v}, R a v → o = some v → S (f a) (g v)) :
    Faithful σ S (r.map f) (o.map g) := by
  intro accepted
  cases o with
  | none => exact h accepted
  | some v => exact ⟨next (h accepted).1 rfl, (h accepted).2⟩

/-- `map`, where the evaluator has nothing more to do. -/
theorem map_result {S : γ → β → Prop} (h : Faithful σ R r o)
    (next : ∀ {a v}, R a v → o = some v → S (f a) v) : Faithful σ S (r.map f) o :=
  (h.map (g := id) next).cast (by simp)

theorem require {p : Prop} [Decidable p] (test : t.holds σ ↔ p) (h : p → Faithful σ R r o) :
    Faithful σ R (r.require t) (if p then o else none) := by
  intro accepted
  by_cases holds : p
  · have := h holds accepted
    cases o <;> simp_all [Encoded.require]
  · simp_all [Encoded.require]

/-- A way to join two results, of which the test says which counts. -/
def Joins (σ : Assignment) (R : α → β → Prop) (join : Term → α → α → α) : Prop :=
  ∀ t a b v, R (if t.holds σ then a else b) v → R (join t a b) v

theorem joins_terms : Joins σ (Says σ) Term.ite := by
  intro t a b v; cases h : t.holds σ <;> simp [Says, h]

theorem branch {p : Prop} [Decidable p] (joins : Joins σ R join) (test : t.holds σ ↔ p)
    (yes : p → Faithful σ R r o) (no : ¬p → Faithful σ R r' o') :
    Faithful σ R (.branch join t r r') (if p then o else o') := by
  intro accepted
  simp only [Encoded.branch, Bool.or_eq_false_iff] at accepted ⊢
  have joins := joins t r.result r'.result
  by_cases holds : p
  · have := yes holds accepted.1
    cases o <;> simp_all
  · have := no holds accepted.2
    cases o' <;> simp_all

theorem each (h : Matches R (present σ es) vs)
    (step : ∀ {a v}, R a v → v ∈ vs → Faithful σ S (f a) (g v)) :
    Faithful σ (fun rs => Matches S (present σ rs)) (.each es f) (eachOf g vs) := by
  intro accepted
  have step {a v} (ha : a ∈ present σ es) hv (r : R a v) := step r hv (each_accepted accepted ha)
  rw [eachOf_eq]
  by_cases defined : ∀ v ∈ vs, (g v).isSome
  · have step {a v} (ha : a ∈ present σ es) (hv : v ∈ vs) (r : R a v) : ∃ w, g v = some w ∧
        S (f a).result w ∧ ((f a).inexact = false → (f a).undefined.holds σ = false) := by
      have ⟨w, hw⟩ := Option.isSome_iff_exists.1 (defined v hv)
      exact ⟨w, hw, by simpa only [hw] using step ha hv r⟩
    have := h.sound; have := h.complete
    simp only [if_pos defined, Encoded.each, present_image, holds_some, List.any_eq_false,
      List.map_map, List.forall_mem_map]
    refine ⟨⟨?_, ?_⟩, fun exact a ha => ?_⟩
    · simp only [List.forall_mem_map, List.mem_filterMap, Function.comp]; grind
    · simp only [List.mem_map, List.mem_filterMap, Function.comp]; grind
    · have := flag_of_present (f := f) (p := Encoded.inexact) (List.any_eq_false.2 exact) ha; grind
  · simp only [if_neg defined, Encoded.each, present_image, holds_some]
    have ⟨v, hv, undefined⟩ : ∃ v ∈ vs, g v = none := by simpa using defined
    have ⟨a, ha, r⟩ := h.complete v hv
    simpa using ⟨a, ha, by simpa only [undefined] using step ha hv r⟩

end Faithful
end Symcheck
