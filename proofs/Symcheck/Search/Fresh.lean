import Symcheck.Arena.Equal
/-!
# Fresh solver variables

A variable above the `bound` of a term or a cell does not occur in it, so giving it a value changes
neither.
-/
namespace Symcheck

mutual
def Term.bound : Term → Nat
  | .const _ => 0
  | .input id | .selector id _ => id + 1
  | .notGate a => a.bound
  | .andGate a b => max a.bound b.bound
  | .atMostGate a b => max a.bound b.bound
def Number.bound : Number → Nat
  | .const _ => 0
  | .unknown id | .bounded id .. => id + 1
  | .gate _ a b => max a.bound b.bound
  | .pickGate t a b => max t.bound (max a.bound b.bound)
end

def Scale.bound : Scale := ⟨Term.bound, Number.bound, fun _ => 0, 0⟩

def Assignment.set (σ : Assignment) (fresh : Nat) (value : Int) : Assignment :=
  fun id => if id = fresh then value else σ id

variable {σ : Assignment}

mutual
theorem Term.holds_set : ∀ {t : Term}, t.bound ≤ fresh → t.holds (σ.set fresh x) = t.holds σ
  | .const _, _ => rfl
  | .input _, h | .selector .., h => by simp [Assignment.set, Nat.ne_of_lt h]
  | .notGate a, h => by simp [a.holds_set h]
  | .andGate a b, h => by simp [a.holds_set (Nat.max_le.1 h).1, b.holds_set (Nat.max_le.1 h).2]
  | .atMostGate a b, h => by simp [a.value_set (Nat.max_le.1 h).1, b.value_set (Nat.max_le.1 h).2]
theorem Number.value_set : ∀ {n : Number}, n.bound ≤ fresh → n.value (σ.set fresh x) = n.value σ
  | .const _, _ => rfl
  | .unknown _, h | .bounded .., h => by simp [Number.value, Assignment.set, Nat.ne_of_lt h]
  | .gate _ a b, h => by simp [a.value_set (Nat.max_le.1 h).1, b.value_set (Nat.max_le.1 h).2]
  | .pickGate t a b, h => by
    simp only [Number.bound, Nat.max_le] at h
    simp [Number.value, t.holds_set h.1, a.value_set h.2.1, b.value_set h.2.2]
end

private theorem present_set {es : Guarded α} {P : α → Prop}
    (h : ∀ e ∈ es, e.1.bound ≤ fresh ∧ P e.2) :
    present (σ.set fresh x) es = present σ es ∧ ∀ a ∈ present σ es, P a :=
  ⟨congrArg _ (List.filter_congr fun e he => Term.holds_set (h e he).1),
    fun _ ha => (mem_present.1 ha).elim fun _ mem => (h _ mem.1).2⟩

theorem Denotes.set_fresh (h : Denotes σ c v) (le : Scale.bound.cell c ≤ fresh) :
    Denotes (σ.set fresh x) c v := by
  induction h with
  | constant h => exact .constant h
  | boolean h => exact .boolean ((Term.holds_set le).trans h)
  | integer h => exact .integer ((Number.value_set le).trans h)
  | choiceBy _ h ih =>
    have ⟨same, inner⟩ := present_set (σ := σ) (x := x) (P := (Scale.bound.cell · ≤ fresh))
      (Scale.edges_le.1 le)
    exact .choice (same ▸ ⟨h.some, fun c hc => (h.all c hc).imp_left (ih c _ · (inner c hc))⟩)
  | setBy _ ascending h ih =>
    have ⟨same, inner⟩ := present_set (σ := σ) (x := x) (P := (Scale.bound.cell · ≤ fresh))
      ((Scale.edges_le (s := .bound)).1 le)
    exact Edges.denotes ⟨ascending, same ▸ h.imp fun c hc _ _ r => ih _ _ r (inner c hc)⟩
  | functionBy _ ascending h ih =>
    have ⟨same, inner⟩ := present_set (σ := σ) (x := x)
      (P := fun e : Cell × Cell => Scale.bound.cell e.1 ≤ fresh ∧ Scale.bound.cell e.2 ≤ fresh)
      ((Scale.entries_le (s := .bound)).1 le)
    exact Entries.denotes ⟨ascending, same ▸ h.imp fun e he _ _ r =>
      ⟨ih _ _ r.1 (inner e he).1, ih _ _ r.2 (inner e he).2⟩⟩
  | sequence length _ ih =>
    have ⟨number, items⟩ := Nat.max_le.1 le
    exact .sequence ((Number.value_set number).trans length)
      fun i v item => ih i v item (Nat.le_trans Scale.itemAt_le items)

end Symcheck
