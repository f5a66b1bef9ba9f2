import Symcheck.Arena.View
/-!
# Equality and membership

Both are total: values of unlike kinds differ. Two constants are compared at once, so on keyed edges
all but the edge with the same key fold away.
-/
namespace Symcheck

/-- Each that is present on either side is the same as one on the other. -/
def sameMembers (same : α → α → Term) (left right : Guarded α) : Term :=
  (left.every fun a => right.some (same a)).and (right.every fun b => left.some (same · b))

def equalLeaves (equal : Cell → Cell → Term) : Cell → Cell → Term
  | .constant v, .constant w => .const (v = w)
  | a, b =>
    match a.kind, b.kind with
    | .bool, .bool => a.truth.iff b.truth
    | .int, .int => a.number.equal b.number
    | .set, .set => sameMembers equal a.edges b.edges
    | .fn, .fn => sameMembers (fun p q => (equal p.1 q.1).and (equal p.2 q.2)) a.entries b.entries
    | _, _ => .const false

def equalWithin : Nat → Cell → Cell → Term
  | 0, _, _ => .const false
  | depth + 1, a, b => a.cases.some fun a => b.cases.some (equalLeaves (equalWithin depth) a)

def Cell.equal (a b : Cell) : Term := equalWithin (a.depth + 1) a b

def Guarded.has (edges : Guarded Cell) (element : Cell) : Term := edges.some (·.equal element)

private theorem holds_sameMembers [DecidableEq β] {key : β → Value} {R : α → β → Prop}
    (ascending : Ascending key vs) (ascending' : Ascending key ws)
    (left : Matches R (present σ as) vs) (right : Matches R (present σ bs) ws)
    (each : ∀ {a b v w}, v ∈ vs → R a v → R b w → (same a b).holds σ = decide (v = w)) :
    (sameMembers same as bs).holds σ = decide (vs = ws) := by
  simp only [sameMembers, Term.holds_and, holds_every, holds_some]
  rw [left.all (q := fun v => ws.any (v = ·)) fun _ _ hv r => right.any fun _ _ _ => each hv r,
    right.all (q := fun w => vs.any (· = w)) fun _ _ _ s => left.any fun _ _ hv r => each hv r s,
    Bool.eq_iff_iff]
  simp
  exact ⟨fun h => ascending.ext ascending' fun z => ⟨h.1 z, h.2 z⟩, by simp +contextual⟩

private theorem constant_of_atom (h : Leaf σ c v) (atom : v.kind = .str ∨ v.kind = .model) :
    c = .constant v := by
  obtain ⟨h, leaf⟩ := h
  cases h <;> first | rfl | contradiction | simp [Value.kind, Value.tuple] at atom

private theorem holds_equalWithin (shallow : v.depth < depth) (ha : Denotes σ a v)
    (hb : Denotes σ b w) : (equalWithin depth a b).holds σ = decide (v = w) := by
  induction depth generalizing a b v w with
  | zero => omega
  | succ depth ih =>
    simp only [equalWithin, holds_some]
    refine ha.cases.any fun a la => hb.cases.any fun b lb => ?_
    clear ha hb
    unfold equalLeaves
    split
    · rw [la.1.eq_of_constant, lb.1.eq_of_constant]; rfl
    rename_i symbolic
    rw [la.kind, lb.kind]
    cases v <;> cases w <;> simp only [Value.kind, Term.holds, reduceCtorEq, decide_false]
    case model.model | str.str =>
      exact (symbolic _ _ (constant_of_atom la (by simp [Value.kind]))
        (constant_of_atom lb (by simp [Value.kind]))).elim
    case bool.bool => simp [la.1.truth, lb.1.truth, Bool.beq_eq_decide_eq]
    case int.int => simp [la.1.number, lb.1.number]
    case set.set xs _ =>
      have ⟨p, left⟩ := la.1.edges
      have ⟨q, right⟩ := lb.1.edges
      have deepest := Value.elementsDepth_le.1 (Nat.le_refl (Value.elementsDepth xs))
      rw [holds_sameMembers p q left right fun hv =>
        ih (Nat.lt_of_le_of_lt (deepest _ hv) (Nat.lt_of_succ_lt_succ shallow))]
      simp
    case fn.fn ps _ =>
      have ⟨p, left⟩ := la.1.entries
      have ⟨q, right⟩ := lb.1.entries
      have deepest := Value.pairsDepth_le.1 (Nat.le_refl (Value.pairsDepth ps))
      have shallow := Nat.lt_of_succ_lt_succ shallow
      rw [holds_sameMembers p q left right fun hv r s => by
        rw [Term.holds_and, ih (Nat.lt_of_le_of_lt (deepest _ hv).1 shallow) r.1 s.1,
          ih (Nat.lt_of_le_of_lt (deepest _ hv).2 shallow) r.2 s.2]
        simp [Prod.ext_iff]]
      simp

/-- Two cells are `equal` exactly where their values are. -/
theorem Denotes.equal (ha : Denotes σ a v) (hb : Denotes σ b w) :
    (a.equal b).holds σ = decide (v = w) :=
  holds_equalWithin (Nat.lt_succ_of_le ha.depth_le) ha hb

/-- A cell has at most one value. -/
theorem Denotes.unique (h : Denotes σ c v) (h' : Denotes σ c w) : v = w := by
  simpa [h.equal h] using h.equal h'

theorem Matches.has (h : Matches (Denotes σ) (present σ edges) vs) (hc : Denotes σ c v) :
    (Guarded.has edges c).holds σ = decide (v ∈ vs) := by
  rw [Guarded.has, holds_some, h.any (q := (· = v)) fun _ _ _ r => r.equal hc, Bool.eq_iff_iff]
  simp

end Symcheck
