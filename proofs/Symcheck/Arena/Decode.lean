import Symcheck.Arena.Equal
/-!
# Reading a value off a cell

This is what turns the solver's model into a trace.
-/
namespace Symcheck

mutual
/-- `none` where the cell stands for nothing. -/
def Cell.decode (σ : Assignment) : Cell → Option Value
  | .never => none
  | .constant v => some v
  | .boolean t => some (.bool (t.holds σ))
  | .integer n => some (.int (n.value σ))
  | .choice cases => (decodeEdges σ cases).head?.join
  | .set edges => (eachOf id (decodeEdges σ edges)).map .ofElements
  | .function entries => (eachOf id (decodeEntries σ entries)).map .ofPairs
  | .sequence length items =>
    (eachOf id ((decodeItems σ items).take (length.value σ).toNat)).map .tuple
def decodeEdges (σ : Assignment) : List (Term × Cell) → List (Option Value)
  | [] => []
  | (g, c) :: es => if g.holds σ then c.decode σ :: decodeEdges σ es else decodeEdges σ es
def decodeEntries (σ : Assignment) : List (Term × Cell × Cell) → List (Option (Value × Value))
  | [] => []
  | (g, k, v) :: es =>
    if g.holds σ then ((k.decode σ).bind fun k => (v.decode σ).map (k, ·)) :: decodeEntries σ es
    else decodeEntries σ es
def decodeItems (σ : Assignment) : List Cell → List (Option Value)
  | [] => []
  | c :: cs => c.decode σ :: decodeItems σ cs
end

private theorem decodeEdges_eq : decodeEdges σ es = (present σ es).map (·.decode σ) := by
  induction es <;> simp [decodeEdges, apply_ite (List.map _), *]

private theorem decodeEntries_eq : decodeEntries σ es =
    (present σ es).map fun e => (e.1.decode σ).bind fun k => (e.2.decode σ).map (k, ·) := by
  induction es <;> simp [decodeEntries, apply_ite (List.map _), *]

private theorem decodeItems_eq : decodeItems σ cs = cs.map (·.decode σ) := by
  induction cs <;> simp [decodeItems, *]

private theorem sorted_results {key : β → Value} (ascending : Ascending key vs)
    (h : Matches (fun a v => f a = some v) as vs) :
    ∃ ws, eachOf id (as.map f) = some ws ∧ sortBy key ws = vs := by
  have := h.sound; have := h.complete
  refine ⟨_, eachOf_eq.trans (if_pos ?_), ascending.sortBy_eq fun v => ?_⟩ <;> simp <;> grind

/-- A cell decodes to the value that it denotes. -/
theorem Denotes.decode (h : Denotes σ c v) : c.decode σ = some v := by
  induction h with
  | constant | boolean | integer => simp [Cell.decode, *]
  | @choiceBy _ cases _ _ h ih =>
    have ⟨c, hc⟩ := h.some
    obtain ⟨first, rest, same⟩ := List.exists_cons_of_ne_nil (List.ne_nil_of_mem hc)
    simpa [Cell.decode, decodeEdges_eq, same] using ih _ _ (h.all first (same ▸ .head _)).1
  | setBy _ ascending h ih =>
    have ⟨ws, each, sorted⟩ := sorted_results ascending (h.imp fun _ _ _ _ => ih _ _)
    simp [Cell.decode, decodeEdges_eq, each, Value.ofElements, sorted]
  | functionBy _ ascending h ih =>
    have ⟨ws, each, sorted⟩ := sorted_results ascending
      (f := fun e : Cell × Cell => (e.1.decode σ).bind fun k => (e.2.decode σ).map (k, ·))
      (h.imp fun _ _ _ _ r => by simp [ih _ _ r.1, ih _ _ r.2])
    simp [Cell.decode, decodeEntries_eq, each, Value.ofPairs, sorted]
  | @sequence _ items vs length item ih =>
    have : (decodeItems σ items).take vs.length = vs.map some := by
      refine List.ext_getElem? fun i => ?_
      by_cases lt : i < vs.length
      · have there := List.getElem?_eq_getElem lt
        simpa [decodeItems_eq, lt, itemAt, (item i _ there).itemAt_lt] using ih i _ there
      · simp [List.getElem?_take, lt]
    simp [Cell.decode, length, this, eachOf_eq, List.filterMap_map]

end Symcheck
