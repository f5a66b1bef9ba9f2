import Symcheck.Semantics.Primitive
/-! # Facts about tuples, look-ups and the depth of values -/
namespace Symcheck.Value

theorem index_injective (h : index i = index j) : i = j := by simp [index] at h; omega

theorem mem_indices : k ∈ indices n ↔ ∃ i < n, index i = k := by simp [indices]

@[simp] theorem length_indices : (indices n).length = n := by simp [indices]

theorem ascending_indices : Ascending id (indices n) :=
  List.pairwise_map.2 (List.pairwise_lt_range.imp fun _ => int_lt (by omega))

theorem mem_tuple {vs : List Value} :
    p ∈ (indices vs.length).zip vs ↔ ∃ i, p.1 = index i ∧ vs[i]? = some p.2 := by
  simp only [List.mem_iff_getElem?, List.getElem?_zip_eq_some, indices]
  refine exists_congr fun i => and_congr_left fun h => ?_
  simp [(List.getElem?_eq_some_iff.1 h).1, eq_comm]

theorem ascending_tuple {vs : List Value} : Ascending (·.1) ((indices vs.length).zip vs) := by
  have := @ascending_indices vs.length
  rw [← List.map_fst_zip (l₁ := indices _) (l₂ := vs) (by simp)] at this
  exact List.pairwise_map.1 this

@[simp] theorem asSeq_tuple : (tuple vs).asSeq = some vs := by
  simp [asSeq, tuple, asFn, isSequence, List.map_fst_zip, List.map_snd_zip]

theorem eq_tuple (h : isSequence ps) : ps = (indices ps.length).zip (ps.map (·.2)) :=
  List.zip_of_prod (by simpa [isSequence] using h) rfl

theorem eq_of_asSeq (h : asSeq v = some vs) : v = tuple vs := by
  cases v <;> simp [asSeq, asFn] at h
  simpa [tuple, ← h.2] using eq_tuple h.1

theorem lookup_eq_none : lookup ps k = none ↔ ∀ p ∈ ps, p.1 ≠ k := by simp [lookup]

theorem mem_of_lookup (h : lookup ps k = some v) : (k, v) ∈ ps := by
  simp only [lookup, Option.map_eq_some_iff] at h
  obtain ⟨p, found, rfl⟩ := h
  obtain rfl : p.1 = k := by simpa using List.find?_some found
  exact List.mem_of_find?_eq_some found

mutual
def depth : Value → Nat
  | set xs => elementsDepth xs + 1
  | fn ps => pairsDepth ps + 1
  | _ => 0
def elementsDepth : List Value → Nat
  | [] => 0
  | x :: xs => max (depth x) (elementsDepth xs)
def pairsDepth : List (Value × Value) → Nat
  | [] => 0
  | (k, v) :: ps => max (max (depth k) (depth v)) (pairsDepth ps)
end

theorem elementsDepth_le : elementsDepth xs ≤ n ↔ ∀ x ∈ xs, x.depth ≤ n := by
  induction xs <;> simp [elementsDepth, Nat.max_le, *]

theorem pairsDepth_le : pairsDepth ps ≤ n ↔ ∀ p ∈ ps, p.1.depth ≤ n ∧ p.2.depth ≤ n := by
  induction ps <;> simp [pairsDepth, Nat.max_le, -Prod.forall, and_assoc, *]

end Symcheck.Value
