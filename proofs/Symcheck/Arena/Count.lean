import Symcheck.Arena.Equal
/-!
# The size of a set

A slot counts only where no other edge has its value. Counting is in unary.
-/
namespace Symcheck

/-- Whether at least `k` of the terms hold. -/
def atLeast : List Term → Nat → Term
  | _, 0 => .const true
  | [], _ + 1 => .const false
  | t :: ts, k + 1 => (atLeast ts (k + 1)).or (t.and (atLeast ts k))

/-- A guard for each edge, such that one holds for each element. -/
def Guarded.distinct : Guarded Cell → List Term
  | [] => []
  | e :: es => e.1.and (has es e.2).not :: distinct es

def Guarded.cardinality (es : Guarded Cell) : Cell :=
  let guards := es.distinct
  .choice <| (List.range (es.length + 1)).map fun (k : Nat) =>
    ((atLeast guards k).and (atLeast guards (k + 1)).not, .constant (.int k))

theorem holds_atLeast : (atLeast ts k).holds σ = decide (k ≤ ts.countP (·.holds σ)) := by
  fun_induction atLeast ts k with
  | case1 | case2 => simp
  | case3 t ts k ih ih' => cases h : t.holds σ <;> simp [ih, ih', h]; omega

private theorem count_distinct {es : Guarded Cell}
    (defined : ∀ c ∈ present σ es, ∃ v, Denotes σ c v) :
    ∃ vs, vs.Nodup ∧ Matches (Denotes σ) (present σ es) vs ∧
      es.distinct.countP (·.holds σ) = vs.length ∧ vs.length ≤ es.length := by
  induction es with
  | nil => exact ⟨[], .nil, .nil, rfl, Nat.le_refl _⟩
  | cons e es ih =>
    have ⟨vs, nodup, members, count, le⟩ := ih fun a ha => defined a (by simp; split <;> simp [ha])
    cases holds : e.1.holds σ
    · exact ⟨vs, nodup, by simpa [holds], by simpa [Guarded.distinct, holds], Nat.le_succ_of_le le⟩
    have ⟨v, r⟩ := defined e.2 (by simp [holds])
    have more : Matches (Denotes σ) (present σ (e :: es)) (v :: vs) := by
      simpa [holds] using (Matches.single r).append members
    by_cases known : v ∈ vs
    · exact ⟨vs, nodup, more.congr (fun _ => .rfl) (by simpa),
        by simpa [Guarded.distinct, members.has r, known], Nat.le_succ_of_le le⟩
    · exact ⟨v :: vs, by simp [*], more,
        by simpa [Guarded.distinct, members.has r, known, holds], Nat.succ_le_succ le⟩

theorem Edges.count (h : Edges σ es vs) :
    es.distinct.countP (·.holds σ) = vs.length ∧ vs.length ≤ es.length := by
  have ⟨ws, nodup, members, count⟩ :=
    count_distinct fun c hc => (h.members.sound c hc).imp fun _ => And.right
  rwa [← ((List.perm_ext_iff_of_nodup nodup h.ascending.nodup).2
    (members.same h.members Denotes.unique)).length_eq]

theorem Edges.cardinality (h : Edges σ es vs) : Denotes σ es.cardinality (.int vs.length) := by
  have ⟨count, le⟩ := h.count
  refine .choice ?_
  simp only [present_map, Term.holds_and, Term.holds_not, holds_atLeast, count]
  refine ⟨⟨_, List.mem_map_of_mem (a := vs.length) (by simp; omega)⟩,
    List.forall_mem_map.2 fun k hk => ?_⟩
  obtain rfl : k = vs.length := by simp at hk; omega
  exact ⟨.int, rfl⟩

end Symcheck
