import Symcheck.Semantics.Value
/-!
# Canonical form

A finite set has exactly one ascending list, so sets and functions are equal when they have the same
members.
-/
namespace Symcheck

abbrev Ascending (key : α → Value) (xs : List α) : Prop := xs.Pairwise fun a b => key a < key b

/-- No two members have one key. -/
def Functional (key : α → Value) (xs : List α) : Prop := ∀ a ∈ xs, ∀ b ∈ xs, key a = key b → a = b

def insertBy (key : α → Value) (x : α) : List α → List α
  | [] => [x]
  | y :: ys =>
    if key x < key y then x :: y :: ys
    else if key y < key x then y :: insertBy key x ys
    else x :: ys

def sortBy (key : α → Value) (xs : List α) : List α := xs.foldr (insertBy key) []

variable {key : α → Value}

theorem mem_of_mem_insertBy (h : z ∈ insertBy key x ys) : z = x ∨ z ∈ ys := by
  induction ys <;> grind [insertBy]

theorem mem_insertBy (fresh : ∀ y ∈ ys, key x = key y → x = y) :
    z ∈ insertBy key x ys ↔ z = x ∨ z ∈ ys := by
  induction ys with
  | nil => simp [insertBy]
  | cons y ys ih => have := @Value.eq_of_not_lt (key x) (key y); grind [insertBy]

theorem ascending_insertBy (h : Ascending key ys) : Ascending key (insertBy key x ys) := by
  induction ys with
  | nil => simp [insertBy]
  | cons y ys ih =>
    have ⟨least, rest⟩ := List.pairwise_cons.1 h
    unfold insertBy
    split
    · exact .cons (List.forall_mem_cons.2 ⟨‹_›, fun z hz => Value.lt_trans ‹_› (least z hz)⟩) h
    split
    · exact .cons (fun z hz => (mem_of_mem_insertBy hz).elim (· ▸ ‹_›) (least z)) (ih rest)
    · exact .cons (by rwa [@Value.eq_of_not_lt (key x) (key y) ‹_› ‹_›]) rest

theorem ascending_sortBy (xs : List α) : Ascending key (sortBy key xs) := by
  induction xs with
  | nil => exact .nil
  | cons _ _ ih => exact ascending_insertBy ih

theorem mem_sortBy (h : Functional key xs) : z ∈ sortBy key xs ↔ z ∈ xs := by
  induction xs generalizing z with
  | nil => rfl
  | cons x xs ih =>
    have ih := fun z => @ih z fun a ha b hb => h a (.tail _ ha) b (.tail _ hb)
    show z ∈ insertBy key x (sortBy key xs) ↔ _
    rw [mem_insertBy fun y hy => h x (.head _) y (.tail _ ((ih y).1 hy)), ih, List.mem_cons]

@[simp] theorem mem_sort {xs : List Value} : z ∈ sortBy id xs ↔ z ∈ xs :=
  mem_sortBy fun _ _ _ _ h => h

theorem Ascending.functional (h : Ascending key xs) : Functional key xs := by
  have := Value.lt_irrefl
  induction h <;> grind [Functional]

theorem Ascending.nodup (h : Ascending key xs) : xs.Nodup :=
  List.Pairwise.imp (S := (· ≠ ·)) (by rintro a _ lt rfl; exact Value.lt_irrefl _ lt) h

theorem Ascending.ext (hx : Ascending key xs) (hy : Ascending key ys)
    (same : ∀ z, z ∈ xs ↔ z ∈ ys) : xs = ys :=
  List.Perm.eq_of_pairwise (fun _ _ _ _ h h' => (Value.lt_irrefl _ (Value.lt_trans h h')).elim)
    hx hy ((List.perm_ext_iff_of_nodup hx.nodup hy.nodup).2 same)

theorem Ascending.sortBy_eq (h : Ascending key xs) (same : ∀ z, z ∈ ys ↔ z ∈ xs) :
    sortBy key ys = xs :=
  (ascending_sortBy ys).ext h fun z =>
    (mem_sortBy fun a ha b hb => h.functional a ((same a).1 ha) b ((same b).1 hb)).trans (same z)

theorem Ascending.keys {ps : List (Value × β)} (h : Ascending (·.1) ps) :
    Ascending id (ps.map (·.1)) := List.pairwise_map.2 h

namespace Value

mutual
/-- Whether every set and function in the value is ascending. -/
def isCanonical : Value → Bool
  | set xs => decide (Ascending id xs) && areCanonical xs
  | fn ps => decide (Ascending (·.1) ps) && pairsAreCanonical ps
  | _ => true
def areCanonical : List Value → Bool
  | [] => true
  | x :: xs => isCanonical x && areCanonical xs
def pairsAreCanonical : List (Value × Value) → Bool
  | [] => true
  | (k, v) :: ps => isCanonical k && isCanonical v && pairsAreCanonical ps
end

theorem isCanonical_set : (set xs).isCanonical ↔ Ascending id xs ∧ ∀ x ∈ xs, x.isCanonical := by
  have : areCanonical xs ↔ ∀ x ∈ xs, x.isCanonical := by induction xs <;> simp_all [areCanonical]
  simp only [isCanonical, Bool.and_eq_true, decide_eq_true_eq, this]

theorem isCanonical_fn :
    (fn ps).isCanonical ↔ Ascending (·.1) ps ∧ ∀ p ∈ ps, p.1.isCanonical ∧ p.2.isCanonical := by
  have : pairsAreCanonical ps ↔ ∀ p ∈ ps, p.1.isCanonical ∧ p.2.isCanonical := by
    induction ps <;> simp [pairsAreCanonical, -Prod.forall, *]
  simp only [isCanonical, Bool.and_eq_true, decide_eq_true_eq, this]

end Value
end Symcheck
