import Symcheck.Encode.Action
import Symcheck.Search.Fresh
/-!
# One step of the unrolling

A frame is what has been asserted so far, with the last symbolic state. It *covers* a set of states
if each is the last state in some model, and is *within* the set if every model's last state is in
it. The first makes `ok` right, and the second makes a counterexample real.
-/
namespace Symcheck

structure Frame where
  formula : Term
  state : List Cell

namespace Frame
variable {σ : Assignment} {id : Nat}

def Covers (frame : Frame) (P : State → Prop) : Prop :=
  ∀ s, P s → ∃ σ, frame.formula.holds σ ∧ Holds σ frame.state s

def IsWithin (frame : Frame) (P : State → Prop) : Prop :=
  ∀ σ, frame.formula.holds σ → ∃ s, P s ∧ Holds σ frame.state s

def assume (frame : Frame) (t : Term) : Frame := { frame with formula := frame.formula.and t }

def fresh (frame : Frame) (branches : Guarded (List Cell)) : Nat :=
  max frame.formula.bound
    ((branches.map fun b => max b.1.bound (Scale.bound.items b.2)).max?.getD 0)

/-- Asserts that the branch which a new selector names is enabled, and merges the branches'
states. -/
def advance (frame : Frame) (size : Nat) (branches : Guarded (List Cell)) : Frame :=
  let id := frame.fresh branches
  let selected : Guarded (Term × List Cell) := branches.zipIdx.map fun b => (.selector id b.2, b.1)
  { formula := frame.formula.and (selected.some (·.1))
    state := tabulate size fun x => .merge (selected.image (itemAt ·.2 x)) }

private theorem holds_tabulate (h : Holds σ cells s)
    (same : ∀ x v, Denotes σ (itemAt cells x) v → Denotes σ (cell x) v) :
    Holds σ (tabulate cells.length cell) s := by
  induction h generalizing cell with
  | nil => exact .nil
  | cons r _ ih =>
    simp only [tabulate, List.length_cons, List.range_succ_eq_map, List.map_cons, List.map_map]
    exact .cons (same 0 _ r) (ih fun x => same (x + 1))

private theorem mem_selected {branches : List α} :
    b ∈ present σ (branches.zipIdx.map fun b => (.selector id b.2, b.1)) ↔
      ∃ i : Nat, branches[i]? = some b ∧ σ id = i := by
  rw [present_map]; simp [List.mem_zipIdx_iff_getElem?]

private theorem holds_advance {frame : Frame} : (frame.advance size branches).formula.holds σ ↔
    frame.formula.holds σ ∧
      ∃ b, (∃ i : Nat, branches[i]? = some b ∧ σ (frame.fresh branches) = i) ∧ b.1.holds σ := by
  simp only [advance, Term.holds_and, holds_some, Bool.and_eq_true, List.any_eq_true, mem_selected]

private theorem state_advance {frame : Frame} {i : Nat} (branch : branches[i]? = some b)
    (selected : σ (frame.fresh branches) = i) (h : Holds σ b.2 t) :
    Holds σ (frame.advance b.2.length branches).state t := by
  refine holds_tabulate h fun x v r => merges ?_
  rw [present_image]
  refine ⟨⟨_, List.mem_map_of_mem (mem_selected.2 ⟨i, branch, selected⟩)⟩,
    List.forall_mem_map.2 fun other taken => ?_⟩
  have ⟨j, branch', selected'⟩ := mem_selected.1 taken
  obtain rfl : i = j := by omega
  exact Option.some.inj (branch.symm.trans branch') ▸ r

private theorem holds_set (h : Holds σ cells s) (le : Scale.bound.items cells ≤ id) :
    Holds (σ.set id x) cells s := by
  induction h with
  | nil => exact .nil
  | cons r _ ih => exact .cons (r.set_fresh (Nat.max_le.1 le).1) (ih (Nat.max_le.1 le).2)

variable {frame : Frame} {spec : Spec}

theorem Covers.advance (h : frame.Covers P)
    (accepted : (spec.branches action frame.state).refused = false) :
    (frame.advance spec.variables (spec.branches action frame.state).result).Covers
      fun t => ∃ s, P s ∧ ∃ ts, spec.successors action s = some ts ∧ t ∈ ts := by
  rintro t ⟨s, hs, ts, successors, ht⟩
  have ⟨σ, formula, state⟩ := h s hs
  have ⟨cells, enabled, target, size⟩ :=
    (successors ▸ state.branches spec action accepted).1.complete t ht
  generalize (spec.branches action frame.state).result = branches at *
  have ⟨guard, mem, holds⟩ := mem_present.1 enabled
  have ⟨i, branch⟩ := List.getElem?_of_mem mem
  have ⟨old, new⟩ := Nat.max_le.1 (Nat.le_refl (frame.fresh branches))
  have own := Nat.max_le.1 (Nat.le_trans (List.le_max?_getD_of_mem
    (List.mem_map_of_mem (f := fun b => max b.1.bound (Scale.bound.items b.2)) mem)) new)
  have selected : σ.set (frame.fresh branches) i (frame.fresh branches) = i := if_pos rfl
  exact ⟨_, holds_advance.2 ⟨(Term.holds_set old).trans formula, _, ⟨i, branch, selected⟩,
    (Term.holds_set own.1).trans holds⟩,
      size ▸ state_advance branch selected (holds_set target own.2)⟩

theorem IsWithin.advance (h : frame.IsWithin P)
    (accepted : (spec.branches action frame.state).refused = false)
    (defined : ∀ s, P s → spec.successors action s ≠ none) :
    (frame.advance spec.variables (spec.branches action frame.state).result).IsWithin
      fun t => ∃ s, P s ∧ ∃ ts, spec.successors action s = some ts ∧ t ∈ ts := by
  intro σ formula
  have ⟨formula, b, ⟨i, branch, selected⟩, holds⟩ := holds_advance.1 formula
  have ⟨s, hs, state⟩ := h σ formula
  have ⟨ts, successors⟩ := Option.ne_none_iff_exists'.1 (defined s hs)
  have ⟨t, ht, target, size⟩ := (successors ▸ state.branches spec action accepted).1.sound b.2
    (mem_present.2 ⟨b.1, List.mem_of_getElem? branch, holds⟩)
  exact ⟨t, ⟨s, hs, ts, successors, ht⟩, size ▸ state_advance branch selected target⟩

theorem Covers.assume {e : Expr} (h : frame.Covers P)
    (accepted : (e.termIn frame.state).refused = false) :
    (frame.assume (e.termIn frame.state).result).Covers fun s => P s ∧ e.truthIn s = some true := by
  rintro s ⟨hs, truth⟩
  have ⟨σ, formula, state⟩ := h s hs
  exact ⟨σ, by simpa [Frame.assume, formula] using (truth ▸ state.termIn e accepted).1, state⟩

theorem IsWithin.assume {e : Expr} (h : frame.IsWithin P)
    (accepted : (e.termIn frame.state).refused = false) (defined : ∀ s, P s → e.truthIn s ≠ none) :
    (frame.assume (e.termIn frame.state).result).IsWithin fun s =>
      P s ∧ e.truthIn s = some true := by
  intro σ formula
  simp only [Frame.assume, Term.holds_and, Bool.and_eq_true] at formula
  have ⟨s, hs, state⟩ := h σ formula.1
  have ⟨b, truth⟩ := Option.ne_none_iff_exists'.1 (defined s hs)
  obtain rfl : b = true := (truth ▸ state.termIn e accepted).1.symm.trans formula.2
  exact ⟨s, ⟨hs, truth⟩, state⟩

/-- The solver finds a model in which the term holds. -/
def Admits (frame : Frame) (t : Term) : Prop := Satisfiable (frame.formula.and t)

theorem admits_iff : frame.Admits t ↔ ∃ σ, frame.formula.holds σ ∧ t.holds σ := by
  simp [Admits, Satisfiable]

end Frame

/-- Where a formula is false or undefined. -/
def Encoded.fault (r : Encoded Term) : Term := r.result.not.or r.undefined

theorem Faithful.fault (h : Faithful σ (Says σ) r o) (accepted : r.refused = false) :
    (o ≠ some true → r.fault.holds σ) ∧ (r.inexact = false → r.fault.holds σ → o ≠ some true) := by
  have := h accepted
  rcases o with _ | _ | _ <;> simp_all [Encoded.fault, Says]

/-- An error in a covered state is found. -/
theorem Frame.Covers.undefined {frame : Frame} {R : Assignment → α → β → Prop}
    {outcome : State → Option β} (h : frame.Covers P)
    (faithful : ∀ {σ s}, Holds σ frame.state s → Faithful σ (R σ) r (outcome s))
    (accepted : r.refused = false) (refuted : ¬frame.Admits r.undefined) (s) (hs : P s) :
    outcome s ≠ none := fun undefined =>
  have ⟨σ, formula, state⟩ := h s hs
  refuted (admits_iff.2 ⟨σ, formula, by simpa only [undefined] using faithful state accepted⟩)

end Symcheck
