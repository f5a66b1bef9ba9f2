import Symcheck.Semantics.Value
/-!
# Values that cannot be compared

Two values *clash* when the first place where they differ holds values of unlike kinds. To compare
them is an error. A model value can be compared with anything.
-/
namespace Symcheck

def Kind.clashes (a b : Kind) : Bool := a != b && a != .model && b != .model

namespace Value

mutual
def clashes : Value → Value → Bool
  | set xs, set ys => xs.length == ys.length && elementsClash xs ys
  | fn ps, fn qs =>
    ps.length == qs.length &&
      if ps.map (·.1) = qs.map (·.1) then valuesClash ps qs else keysClash ps qs
  | a, b => a.kind.clashes b.kind
termination_by structural a => a
def elementsClash : List Value → List Value → Bool
  | x :: xs, y :: ys => if x = y then elementsClash xs ys else clashes x y
  | _, _ => false
termination_by structural xs => xs
def keysClash : List (Value × Value) → List (Value × Value) → Bool
  | (x, _) :: ps, q :: qs => if x = q.1 then keysClash ps qs else clashes x q.1
  | _, _ => false
termination_by structural ps => ps
def valuesClash : List (Value × Value) → List (Value × Value) → Bool
  | (_, x) :: ps, q :: qs => if x = q.2 then valuesClash ps qs else clashes x q.2
  | _, _ => false
termination_by structural ps => ps
end

def anyClash (xs ys : List Value) : Bool := xs.any fun x => ys.any x.clashes

theorem clashes_by_kind {a b : Value} (h : a.kind ≠ b.kind ∨ a.kind ≠ .set ∧ a.kind ≠ .fn) :
    a.clashes b = a.kind.clashes b.kind := by
  cases a <;> cases b <;> first | rfl | simp [kind] at h

theorem clashes_set (h : (set xs).clashes (set ys)) : xs.length = ys.length ∧ anyClash xs ys := by
  simp only [clashes, Bool.and_eq_true, beq_iff_eq] at h
  refine ⟨h.1, ?_⟩
  replace h := h.2
  simp only [anyClash, List.any_eq_true]
  induction xs generalizing ys <;> cases ys <;> grind [elementsClash]

/-- Functions clash in their domains, or on one domain in their values at some key. -/
theorem clashes_fn (h : (fn ps).clashes (fn qs)) :
    (set (ps.map (·.1))).clashes (set (qs.map (·.1))) ∨
    ps.map (·.1) = qs.map (·.1) ∧ ∃ p ∈ ps, ∃ q ∈ qs, p.1 = q.1 ∧ p.2.clashes q.2 := by
  simp only [clashes, Bool.and_eq_true, List.length_map] at h ⊢
  obtain ⟨size, h⟩ := h
  split at h
  next same =>
    refine .inr ⟨same, ?_⟩
    clear size
    induction ps generalizing qs with
    | nil => simp [valuesClash] at h
    | cons p ps ih =>
      obtain _ | ⟨q, qs⟩ := qs
      · cases same
      have ⟨first, rest⟩ := List.cons.inj same
      rw [valuesClash] at h
      split at h
      · have ⟨p, hp, q, hq, h⟩ := ih rest h
        exact ⟨p, .tail _ hp, q, .tail _ hq, h⟩
      · exact ⟨p, .head _, q, .head _, first, h⟩
  next different =>
    refine .inl ⟨size, h ▸ ?_⟩
    clear size different h
    induction ps generalizing qs <;> cases qs <;> simp_all [keysClash, elementsClash]

end Value
end Symcheck
