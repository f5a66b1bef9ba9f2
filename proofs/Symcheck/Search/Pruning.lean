import Symcheck.Arena.Retain
import Symcheck.Search.Frame
/-!
# Using what the solver has refuted

None of these changes the states that a frame stands for, so they may come between any two steps of
the unrolling.
-/
namespace Symcheck.Frame
variable {frame : Frame} {isAbsent : Term → Bool}

/-- The second has the models of the first, and the same state in each. -/
def Simplifies (frame simpler : Frame) : Prop :=
  ∀ σ, simpler.formula.holds σ = frame.formula.holds σ ∧
    ∀ s, frame.formula.holds σ → Holds σ frame.state s → Holds σ simpler.state s

theorem Simplifies.covers (h : Simplifies frame simpler) (covers : frame.Covers P) :
    simpler.Covers P := fun s hs =>
  have ⟨σ, formula, state⟩ := covers s hs
  ⟨σ, (h σ).1.trans formula, (h σ).2 s formula state⟩

theorem Simplifies.isWithin (h : Simplifies frame simpler) (within : frame.IsWithin P) :
    simpler.IsWithin P := fun σ formula =>
  have formula := (h σ).1.symm.trans formula
  (within σ formula).imp fun s => .imp_right ((h σ).2 s formula)

private theorem holds_of_refuted (refuted : ¬frame.Admits t) (formula : frame.formula.holds σ) :
    t.holds σ = false :=
  Bool.eq_false_iff.2 fun holds => refuted (admits_iff.2 ⟨σ, formula, holds⟩)

/-- Asserting what a query has refuted. -/
theorem assert_refuted (refuted : ¬frame.Admits fault) :
    Simplifies frame (frame.assume fault.not) := fun _ =>
  ⟨by simpa [assume] using holds_of_refuted refuted, fun _ _ => id⟩

/-- Asserting, without a query, an exact fault of a depth that another strategy has cleared. -/
theorem assert_cleared {e : Expr} (within : frame.IsWithin P)
    (cleared : ∀ s, P s → e.truthIn s = some true)
    (accepted : (e.termIn frame.state).refused = false)
    (exact : (e.termIn frame.state).inexact = false) :
    Simplifies frame (frame.assume (e.termIn frame.state).fault.not) :=
  assert_refuted fun admits =>
    have ⟨σ, formula, fault⟩ := admits_iff.1 admits
    have ⟨s, hs, state⟩ := within σ formula
    ((state.termIn e).fault accepted).2 exact fault (cleared s hs)

/-- Dropping from the state the parts that the solver has ruled out. -/
theorem prune (refuted : ∀ t, isAbsent t = true → ¬frame.Admits t) :
    Simplifies frame { frame with state := frame.state.map (·.retain isAbsent) } := by
  refine fun σ => ⟨rfl, fun s formula state => ?_⟩
  generalize frame.state = cells at state
  induction state with
  | nil => exact .nil
  | cons r _ ih => exact .cons (r.retain fun t absent =>
    holds_of_refuted (refuted t absent) formula) ih

/-- Dropping the branches whose guards the solver has ruled out leaves the same ones enabled. -/
theorem prune_branches {branches : Guarded α} (refuted : ∀ t, isAbsent t = true → ¬frame.Admits t)
    (formula : frame.formula.holds σ) :
    present σ (branches.filter (!isAbsent ·.1)) = present σ branches := by
  simp only [present, List.filter_filter]
  congr 2; funext b
  cases absent : isAbsent b.1
  · simp
  · simp [holds_of_refuted (refuted _ absent) formula]

end Symcheck.Frame
