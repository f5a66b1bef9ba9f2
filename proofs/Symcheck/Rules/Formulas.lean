import Symcheck.Rules.Claims
/-! # When each formula is true or false, and what each integer is -/
namespace Symcheck.Rules
open Meaning

@[simp] theorem put_same : put env x v x = some v := by simp [put, Env.set]

theorem put_other (h : y ≠ x) : put env x v y = env y := by simp [put, Env.set, h]

@[simp] theorem put_put : put (put env x v) x w = put env x w := by
  funext y; simp only [put, Env.set]; grind

theorem put_comm (h : x ≠ y) : put (put env x v) y w = put (put env y w) x v := by
  funext z; simp only [put, Env.set]; grind

theorem Independent.outer (h : Independent t x) (env v) : t (put env x v) = t env := h env v

theorem Independent.inner (h : Independent t x) (env v y w) :
    t (put (put env x v) y w) = t (put env y w) := by
  by_cases same : x = y
  · simp [same]
  · rw [put_comm same, h]

@[simp] theorem value_plain : (plain v).value = v := rfl
@[simp] theorem truth_formula : (formula b).truth = b := by cases b <;> rfl
@[simp] theorem truth_bool : (bool b).truth = some b := rfl
@[simp] theorem truth_undefined : undefined.truth = none := rfl

theorem known_iff {m : Meaning} : m.truth.isSome ↔ m.Known := by
  rcases h : m.truth with _ | _ | _ <;> simp [Known, h]

@[simp] theorem truth_neg : (neg a).truth = some b ↔ a.truth = some (!b) := by
  rcases h : a.truth with _ | _ | _ <;> simp [neg, Unary.meaning, h]

@[simp] theorem truth_conj : (conj p q).truth = some b ↔
    p.truth = some true ∧ q.truth = some b ∨ p.truth = some false ∧ b = false := by
  rcases h : p.truth with _ | _ | _ <;> simp [conj, Binary.meaning, branch, h]

@[simp] theorem truth_disj : (disj p q).truth = some b ↔
    p.truth = some false ∧ q.truth = some b ∨ p.truth = some true ∧ b = true := by
  rcases h : p.truth with _ | _ | _ <;> simp [disj, Binary.meaning, branch, h]

theorem value_cond : (cond' p a b).value.bind f = some r ↔
    p.truth = some true ∧ a.value.bind f = some r ∨
    p.truth = some false ∧ b.value.bind f = some r := by
  rcases h : p.truth with _ | _ | _ <;> simp [cond', Ternary.meaning, branch, h]

@[simp] theorem truth_cond : (cond' p a b).truth = some r ↔
    p.truth = some true ∧ a.truth = some r ∨ p.truth = some false ∧ b.truth = some r := value_cond

@[simp] theorem integer_cond : (cond' p a b).integer = some r ↔
    p.truth = some true ∧ a.integer = some r ∨ p.truth = some false ∧ b.integer = some r :=
  value_cond

theorem refines_formula (h : ∀ b, (formula p).truth = some b → (formula q).truth = some b) :
    Refines (formula p) (formula q) := by
  rcases p with _ | p
  · nofun
  obtain rfl : q = some p := by simpa using h p (by simp)
  exact fun _ => id

def ofInteger (n : Option Int) : Meaning := plain (n.map .int)

@[simp] theorem integer_ofInteger : (ofInteger n).integer = n := by cases n <;> rfl
@[simp] theorem integer_int : (int n).integer = some n := rfl
@[simp] theorem integer_undefined : undefined.integer = none := rfl

theorem integer_eq {m : Meaning} : m.integer = some n ↔ m.value = some (.int n) := by
  rcases h : m.value with _ | v <;> simp [integer, h]
  cases v <;> simp [Value.asInt]

@[simp] theorem integer_plain : (plain v).integer = some n ↔ v = some (.int n) := integer_eq

theorem arith_eq : arith op a b = ofInteger (a.integer.bind fun a => b.integer.bind (op.apply a)) := by
  unfold arith Binary.meaning strict integer ofInteger Value.arithmetic
  cases a.value <;> cases b.value <;> simp [Function.comp_def]

theorem atMost_eq : strict Value.atMost a b =
    a.integer.bind fun a => b.integer.map fun b => decide (a ≤ b) := by
  unfold strict integer Value.atMost
  cases a.value <;> cases b.value <;> simp

@[simp] theorem integer_arith : (arith op a b).integer = some r ↔
    ∃ i, a.integer = some i ∧ ∃ j, b.integer = some j ∧ op.apply i j = some r := by
  simp [arith_eq, Option.bind_eq_some_iff]

@[simp] theorem value_arith : (arith op a b).value = some v ↔
    ∃ r, (arith op a b).integer = some r ∧ v = .int r := by
  rw [arith_eq, integer_ofInteger]; simp only [ofInteger, value_plain, Option.map_eq_some_iff]; grind

@[simp] theorem atLeast_true : (atLeast a b).truth = some true ↔
    ∃ i, a.integer = some i ∧ ∃ j, b.integer = some j ∧ j ≤ i := by
  cases ha : a.integer <;> cases hb : b.integer <;> simp [atLeast, Binary.meaning, atMost_eq, ha, hb]

@[simp] theorem atLeast_false : (atLeast a b).truth = some false ↔
    ∃ i, a.integer = some i ∧ ∃ j, b.integer = some j ∧ i < j := by
  cases ha : a.integer <;> cases hb : b.integer <;> simp [atLeast, Binary.meaning, atMost_eq, ha, hb]

theorem clashes_self (a : Value) : a.clashes a = false := by
  have elements (xs : List Value) : Value.elementsClash xs xs = false := by
    induction xs <;> simp [Value.elementsClash, *]
  have values (ps : List (Value × Value)) : Value.valuesClash ps ps = false := by
    induction ps <;> simp [Value.valuesClash, *]
  cases a <;> simp [Value.clashes, Kind.clashes, elements, values]

theorem clashes_comm (a b : Value) : a.clashes b = b.clashes a := by
  induction a using Value.induction generalizing b with
  | set xs ih =>
    cases b <;> try rfl
    rename_i ys
    have : Value.elementsClash xs ys = Value.elementsClash ys xs := by
      induction xs generalizing ys <;> cases ys <;> grind [Value.elementsClash]
    grind [Value.clashes]
  | fn ps ih =>
    cases b <;> try rfl
    rename_i qs
    have keys : Value.keysClash ps qs = Value.keysClash qs ps := by
      induction ps generalizing qs with
      | nil => cases qs <;> rfl
      | cons p ps rest =>
        have := rest fun p hp => ih p (.tail _ hp)
        have := ih p (.head _)
        cases qs <;> simp [Value.keysClash, eq_comm, *]
    have values : Value.valuesClash ps qs = Value.valuesClash qs ps := by
      clear keys
      induction ps generalizing qs with
      | nil => cases qs <;> rfl
      | cons p ps rest =>
        have := rest fun p hp => ih p (.tail _ hp)
        have := ih p (.head _)
        cases qs <;> simp [Value.valuesClash, eq_comm, *]
    grind [Value.clashes]
  | _ => cases b <;> rfl

@[simp] theorem clashes_int : (Value.int i).clashes (.int j) = false := rfl

@[simp] theorem truth_equal : (equal a b).truth = some r ↔
    ∃ v, a.value = some v ∧ ∃ w, b.value = some w ∧ v.clashes w = false ∧ (v = w ↔ r = true) := by
  cases ha : a.value <;> cases hb : b.value <;> cases r <;>
    simp [equal, Binary.meaning, strict, Value.equals, ha, hb]

@[simp] theorem truth_isIn : (isIn a b).truth = some r ↔ ∃ v, a.value = some v ∧ b.member v = some r := by
  simp [isIn, Binary.meaning, Option.bind_eq_some_iff]

theorem allOf_true : allOf f xs = some true ↔ ∀ x ∈ xs, f x = some true := by
  induction xs with
  | nil => simp [allOf]
  | cons x xs ih => rcases h : f x with _ | _ | _ <;> simp [allOf, h, ih]

theorem allOf_false (h : allOf f xs = some false) : ∃ x ∈ xs, f x = some false := by
  induction xs with
  | nil => simp [allOf] at h
  | cons x xs ih => rcases hx : f x with _ | _ | _ <;> simp_all [allOf]

theorem allOf_known (h : ∀ x ∈ xs, f x = some true ∨ f x = some false) :
    allOf f xs = some true ∨ allOf f xs = some false := by
  induction xs with
  | nil => simp [allOf]
  | cons x xs ih => rcases h x (.head _) with hx | hx <;> simp_all [allOf]

theorem any_eq : any s f = neg (every s fun x => neg (f x)) := by
  simp only [any, every, neg, Binder.meaning, Unary.meaning, truth_formula]
  cases s.elements <;> rfl

@[simp] theorem every_true : (every s f).truth = some true ↔
    s.Ok ∧ ∀ z, s.Has z → (f z).truth = some true := by
  cases h : s.elements <;> simp [every, Binder.meaning, Ok, Has, h, allOf_true]

@[simp] theorem any_false : (any s f).truth = some false ↔
    s.Ok ∧ ∀ z, s.Has z → (f z).truth = some false := by
  simp [any_eq]

theorem every_false (h : (every s f).truth = some false) : ∃ z, s.Has z ∧ (f z).truth = some false := by
  cases hs : s.elements <;> simp [every, Binder.meaning, Has, hs] at h ⊢
  exact allOf_false h

theorem every_known (ok : s.Ok) (h : ∀ z, s.Has z → (f z).Known) : (every s f).Known := by
  obtain ⟨xs, hs⟩ := ok
  simpa [every, Binder.meaning, Known, hs] using allOf_known fun x hx => h x ⟨xs, hs, hx⟩

/-- Where no instance is undefined, the order of the instances does not matter. -/
theorem every_total (ok : s.Ok) (h : ∀ z, s.Has z → (f z).Known) :
    (every s f).truth = some false ↔ ∃ z, s.Has z ∧ (f z).truth = some false := by
  have := every_known ok h
  exact ⟨every_false, by grind [every_true]⟩

theorem any_total (ok : s.Ok) (h : ∀ z, s.Has z → (f z).Known) :
    (any s f).truth = some true ↔ ∃ z, s.Has z ∧ (f z).truth = some true := by
  simpa [any_eq] using every_total (f := fun x => neg (f x)) ok (by simpa [Known, or_comm] using h)

theorem elements_single : (single a).elements = a.value.map ([·]) := by
  cases h : a.value <;> simp [single, Variadic.meaning, elements, values, h, Value.enumeration,
    Value.anyClash, clashes_self, Value.ofElements, sortBy, insertBy, Value.asSet]

@[simp] theorem truth_holds : (holds a f).truth = some r ↔ ∃ v, a.value = some v ∧ (f v).truth = some r := by
  cases h : a.value <;> simp [holds, any, Binder.meaning, elements_single, h, anyOf, allOf]
  rename_i v
  rcases (f v).truth with _ | _ | _ <;> cases r <;> simp

end Symcheck.Rules
