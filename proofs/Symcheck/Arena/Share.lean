import Symcheck.Arena.Merge
/-!
# Sharing slots between the branches of a merge

Only one branch counts in any assignment, so the slots of different branches can take one place.
`Cell.merge` leaves this out, because it does not ask for guards that exclude each other.
-/
namespace Symcheck

/-- A slot for each position, which holds the slot there of whichever table is selected. -/
def shareSlots (places : Nat) (tables : Guarded (Guarded Cell)) : Guarded Cell :=
  (List.range places).map fun place =>
    let slots := tables.image fun table => table[place]?.getD (.const false, .never)
    (slots.some (·.1), .merge (slots.image (·.2)))

theorem matches_shareSlots {table : Guarded Cell} (only : present σ tables = [table])
    (room : table.length ≤ places) (h : Matches (Denotes σ) (present σ table) vs) :
    Matches (Denotes σ) (present σ (shareSlots places tables)) vs := by
  have merged {place : Nat} {e v} (there : table[place]? = some e) (r : Denotes σ e.2 v) :
      Denotes σ (.merge ((tables.image fun table =>
        table[place]?.getD (.const false, .never)).image (·.2))) v :=
    merges (by simpa [only, there] using Selects.single r)
  rw [shareSlots, present_map]
  refine ⟨List.forall_mem_map.2 fun place taken => ?_, fun v hv => ?_⟩
  · cases there : table[place]? <;> simp [only, there] at taken
    exact (h.sound _ (mem_present.2 ⟨_, List.mem_of_getElem? there, taken.2⟩)).imp
      fun _ => .imp_right (merged there)
  · have ⟨c, hc, r⟩ := h.complete v hv
    have ⟨guard, mem, holds⟩ := mem_present.1 hc
    have ⟨place, there⟩ := List.getElem?_of_mem mem
    have := (List.getElem?_eq_some_iff.1 there).1
    exact ⟨_, List.mem_map_of_mem (a := place) (by simp [only, there, holds]; omega),
      merged there r⟩

end Symcheck
