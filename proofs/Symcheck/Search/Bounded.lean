import Symcheck.Search.Frame
/-!
# Bounded model checking

The unrolled formula has a model exactly when a behaviour within the bound violates the invariant.
-/
namespace Symcheck
namespace Spec
variable (spec : Spec)

def start : Frame := ⟨.const true, []⟩

def take (frame : Frame) (action : Action) : Frame :=
  frame.advance spec.variables (spec.branches action frame.state).result

def constrained (frame : Frame) : Frame := frame.assume (spec.constraint.termIn frame.state).result

/-- The behaviours of `k` steps. -/
def unroll : Nat → Frame
  | 0 => spec.take start spec.init
  | k + 1 => spec.take (spec.constrained (unroll k)) spec.next

def constraintAt (k : Nat) : Encoded Term := spec.constraint.termIn (spec.unroll k).state

def invariantAt (k : Nat) : Encoded Term := spec.invariant.termIn (spec.unroll k).state

def branchesAt (k : Nat) : Encoded (Guarded (List Cell)) :=
  spec.branches spec.next (spec.unroll k).state

/-- The query for a violation after `k` steps. -/
def violation (k : Nat) : Term := (spec.unroll k).formula.and (spec.invariantAt k).fault

/-- The encoder refuses nothing up to this length. -/
abbrev IsAccepted (length : Nat) : Prop :=
  (spec.branches spec.init []).refused = false ∧
  (∀ k < length, (spec.constraintAt k).refused = false ∧ (spec.branchesAt k).refused = false) ∧
  ∀ k ≤ length, (spec.invariantAt k).refused = false

/-- The condition for the invariant to be undefined is exact up to this length. -/
abbrev IsExact (length : Nat) : Prop := ∀ k ≤ length, (spec.invariantAt k).inexact = false

/-- The solver refutes every query of a search of this length. -/
structure IsCleared (length : Nat) : Prop where
  init : ¬start.Admits (spec.branches spec.init []).undefined
  constraint : ∀ k < length, ¬(spec.unroll k).Admits (spec.constraintAt k).undefined
  next : ∀ k < length, ¬(spec.constrained (spec.unroll k)).Admits (spec.branchesAt k).undefined
  invariant : ∀ k ≤ length, ¬Satisfiable (spec.violation k)

variable {spec}

private theorem start_covers : start.Covers (· = []) := fun _ same => ⟨fun _ => 0, rfl, same ▸ .nil⟩

/-- Every behaviour is a model. -/
theorem unroll_covers (accepted : spec.IsAccepted length) (le : k ≤ length) :
    (spec.unroll k).Covers (spec.system.Reaches k) := by
  induction k with
  | zero => exact fun t init => start_covers.advance accepted.1 t ⟨[], rfl, init⟩
  | succ k ih =>
    have ⟨constraint, next⟩ := accepted.2.1 k le
    exact fun t ⟨s, reached, within, step⟩ =>
      ((ih (by omega)).assume constraint).advance next t ⟨s, ⟨reached, within⟩, step⟩

/-- Every model is a behaviour, if nothing is undefined on the way. -/
theorem unroll_isWithin (accepted : spec.IsAccepted length) (defined : spec.IsDefined length)
    (le : k ≤ length) : (spec.unroll k).IsWithin (spec.system.Reaches k) := by
  induction k with intro σ formula
  | zero =>
    have within : start.IsWithin (· = []) := fun _ _ => ⟨[], rfl, .nil⟩
    obtain ⟨t, ⟨_, rfl, init⟩, state⟩ :=
      within.advance accepted.1 (fun _ same => same ▸ defined.init) σ formula
    exact ⟨t, init, state⟩
  | succ k ih =>
    have ⟨constraint, next⟩ := accepted.2.1 k le
    have ⟨t, ⟨s, ⟨reached, within⟩, step⟩, state⟩ :=
      ((ih (by omega)).assume constraint (defined.constraint k le)).advance next
        (fun s hs => defined.next k le s hs.1 hs.2) σ formula
    exact ⟨t, ⟨s, reached, within, step⟩, state⟩

/-- No violation is missed, whether or not the encoding is exact. -/
theorem satisfiable_of_violated (accepted : spec.IsAccepted length) (le : k ≤ length)
    (violated : spec.IsViolatedAt k) : Satisfiable (spec.violation k) :=
  have ⟨s, reached, fails⟩ := violated
  have ⟨σ, formula, state⟩ := unroll_covers accepted le s reached
  Frame.admits_iff.2 ⟨σ, formula, ((state.termIn _).fault (accepted.2.2 k le)).1 fails⟩

/-- The last state of a model decodes to a reachable state that violates the invariant. -/
theorem counterexample (accepted : spec.IsAccepted length) (defined : spec.IsDefined length)
    (exact : spec.IsExact length) (le : k ≤ length) (model : (spec.violation k).holds σ) :
    ∃ s, spec.system.Reaches k s ∧ spec.invariant.truthIn s ≠ some true ∧
      Pointwise (fun c v => c.decode σ = some v) (spec.unroll k).state s := by
  simp only [violation, Term.holds_and, Bool.and_eq_true] at model
  have ⟨s, reached, state⟩ := unroll_isWithin accepted defined le σ model.1
  exact ⟨s, reached, ((state.termIn _).fault (accepted.2.2 k le)).2 (exact k le) model.2,
    Pointwise.imp state Denotes.decode⟩

/-- **Equisatisfiability**, depth by depth, so the first model found is a shortest
counterexample. -/
theorem equisatisfiable (accepted : spec.IsAccepted length) (defined : spec.IsDefined length)
    (exact : spec.IsExact length) (le : k ≤ length) :
    Satisfiable (spec.violation k) ↔ spec.IsViolatedAt k :=
  ⟨fun ⟨_, model⟩ => (counterexample accepted defined exact le model).imp fun _ h => ⟨h.1, h.2.1⟩,
    satisfiable_of_violated accepted le⟩

/-- **`ok` is right.** If the solver refutes every query, no behaviour within the bound meets an
undefined expression or violates the invariant. This needs no exactness. -/
theorem ok_sound (accepted : spec.IsAccepted length) (cleared : spec.IsCleared length) :
    spec.IsDefined length ∧ ∀ k ≤ length, ¬spec.IsViolatedAt k := by
  refine ⟨⟨?_, fun k lt => ?_, fun k lt s reached within => ?_⟩,
    fun k le => mt (satisfiable_of_violated accepted le) (cleared.invariant k le)⟩
  · exact start_covers.undefined (fun state => state.branches spec _) accepted.1 cleared.init _ rfl
  · exact (unroll_covers accepted (Nat.le_of_lt lt)).undefined (fun state => state.termIn _)
      (accepted.2.1 k lt).1 (cleared.constraint k lt)
  · exact ((unroll_covers accepted (Nat.le_of_lt lt)).assume (accepted.2.1 k lt).1).undefined
      (fun state => state.branches spec _)
        (accepted.2.1 k lt).2 (cleared.next k lt) s ⟨reached, within⟩

/-- The query for a deadlock after `k` steps has a model exactly when there is one. -/
theorem deadlock (accepted : spec.IsAccepted length) (defined : spec.IsDefined length)
    (lt : k < length) :
    (spec.constrained (spec.unroll k)).Admits (spec.branchesAt k).result.inhabited.not ↔
      ∃ s, (spec.system.Reaches k s ∧ spec.constraint.truthIn s = some true) ∧
        spec.successors spec.next s = some [] := by
  have ⟨constraint, next⟩ := accepted.2.1 k lt
  simp only [Frame.admits_iff, Term.holds_not, Bool.not_eq_true', ← Bool.not_eq_true,
    holds_inhabited]
  constructor
  · rintro ⟨σ, formula, stuck⟩
    have ⟨s, hs, state⟩ := (unroll_isWithin accepted defined (Nat.le_of_lt lt)).assume constraint
      (defined.constraint k lt) σ formula
    have ⟨ts, successors⟩ := Option.ne_none_iff_exists'.1 (defined.next k lt s hs.1 hs.2)
    obtain _ | ⟨t, _⟩ := ts
    · exact ⟨s, hs, successors⟩
    exact (stuck (((successors ▸ state.branches spec _ next).1.complete t (.head _)).imp
      fun _ => And.left)).elim
  · rintro ⟨s, hs, successors⟩
    have ⟨σ, formula, state⟩ := (unroll_covers accepted (Nat.le_of_lt lt)).assume constraint s hs
    exact ⟨σ, formula, fun ⟨b, enabled⟩ =>
      nomatch (successors ▸ state.branches spec _ next).1.sound b enabled⟩

end Spec
end Symcheck
