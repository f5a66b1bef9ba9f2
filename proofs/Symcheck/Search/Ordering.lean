import Symcheck.Semantics.System
/-!
# Dropping stuttering steps, and ordering independent actions

Every state is still reached, and no later than before.
-/
namespace Symcheck

/-- Without the steps that change nothing. The search drops only some, which leaves more
behaviours. -/
def System.moving (system : System S) : System S :=
  { system with step s t := system.step s t ∧ s ≠ t }

theorem System.reaches_moving {system : System S} (h : system.Reaches k t) :
    ∃ j ≤ k, system.moving.Reaches j t := by
  induction k generalizing t with
  | zero => exact ⟨0, Nat.le_refl _, h⟩
  | succ k ih =>
    have ⟨s, reached, step⟩ := h
    have ⟨j, le, reached⟩ := ih reached
    by_cases same : s = t
    · exact ⟨j, by omega, same ▸ reached⟩
    · exact ⟨j + 1, by omega, s, reached, step, same⟩

/-- A next-state action as its ground instances, with a constraint on states. -/
structure Instances (S : Type) where
  init : S → Prop
  isWithin : S → Prop
  count : Nat
  step : Nat → S → S → Prop

namespace Instances
variable (spec : Instances S)

def system : System S := ⟨spec.init, fun s t => spec.isWithin s ∧ ∃ i < spec.count, spec.step i s t⟩

/-- Instance `i` can be moved in front of `j`, and the state between them stays within the
constraint. -/
def MovesBefore (i j : Nat) : Prop :=
  ∀ s t u, spec.isWithin s → spec.step j s t → spec.step i t u →
    ∃ t', spec.step i s t' ∧ spec.isWithin t' ∧ spec.step j t' u

/-- A behaviour whose steps all pass `keep`, and in which no `i` directly follows a `j` with
`notAfter i j`. It has so many steps, ends in this state, and took this instance last. -/
inductive Ordered (notAfter : Nat → Nat → Prop) (keep : S → S → Prop) : Nat → S → Option Nat → Prop
  | init {s} : spec.init s → Ordered notAfter keep 0 s none
  | step {k s last i t} : Ordered notAfter keep k s last → spec.isWithin s → i < spec.count →
    spec.step i s t → keep s t → (∀ j, last = some j → ¬notAfter i j) →
    Ordered notAfter keep (k + 1) t (some i)

variable {spec} {notAfter : Nat → Nat → Prop}

theorem Ordered.reaches (h : spec.Ordered notAfter keep k s last) : spec.system.Reaches k s := by
  induction h with
  | init h => exact h
  | step _ within known step _ _ ih => exact ⟨_, ih, within, _, known, step⟩

/-- One pass of an insertion sort. -/
private theorem Ordered.insert (independent : ∀ i j, notAfter i j → i < j ∧ spec.MovesBefore i j)
    (h : spec.Ordered notAfter (fun _ _ => True) k s last) (within : spec.isWithin s)
    (known : i < spec.count) (step : spec.step i s t) :
    ∃ new, spec.Ordered notAfter (fun _ _ => True) (k + 1) t new ∧ (new = some i ∨ new = last) := by
  induction h generalizing t with
  | init h => exact ⟨_, .step (.init h) within known step trivial nofun, .inl rfl⟩
  | @step _ _ _ j _ before within' known' step' _ inOrder ih =>
    by_cases swap : notAfter i j
    · have ⟨lt, moves⟩ := independent i j swap
      have ⟨_, first, between, second⟩ := moves _ _ _ within' step' step
      have ⟨new, sorted, which⟩ := ih within' first
      refine ⟨_, .step sorted between known' second trivial fun l same => ?_, .inr rfl⟩
      obtain rfl | rfl := which
      · cases same; exact fun h => Nat.lt_asymm lt (independent _ _ h).1
      · exact inOrder l same
    · exact ⟨_, .step (.step before within' known' step' trivial inOrder) within known step trivial
        (by simpa), .inl rfl⟩

/-- **Ordering** keeps each state at each depth. -/
theorem reaches_ordered (independent : ∀ i j, notAfter i j → i < j ∧ spec.MovesBefore i j)
    (h : spec.system.Reaches k t) : ∃ last, spec.Ordered notAfter (fun _ _ => True) k t last := by
  induction k generalizing t with
  | zero => exact ⟨_, .init h⟩
  | succ k ih =>
    have ⟨s, reached, within, i, known, step⟩ := h
    have ⟨_, ordered⟩ := ih reached
    exact (ordered.insert independent within known step).imp fun _ => And.left

private theorem Ordered.moves_or_shorter (h : spec.Ordered notAfter keep k s last) :
    spec.Ordered notAfter (· ≠ ·) k s last ∨ ∃ j < k, spec.system.Reaches j s := by
  induction h with
  | init h => exact .inl (.init h)
  | @step k s _ _ t before within known step _ inOrder ih =>
    obtain moving | ⟨j, lt, shorter⟩ := ih
    · by_cases same : s = t
      · exact .inr ⟨k, Nat.lt_succ_self _, same ▸ before.reaches⟩
      · exact .inl (.step moving within known step same inOrder)
    · exact .inr ⟨j + 1, by omega, s, shorter, within, _, known, step⟩

/-- **Both reductions at once** keep each state at its least depth. -/
theorem reaches_reduced (independent : ∀ i j, notAfter i j → i < j ∧ spec.MovesBefore i j)
    (h : spec.system.Reaches k t) : ∃ j ≤ k, ∃ last, spec.Ordered notAfter (· ≠ ·) j t last := by
  induction k using Nat.strongRecOn with | _ k ih
  have ⟨last, ordered⟩ := reaches_ordered independent h
  obtain moving | ⟨j, lt, shorter⟩ := ordered.moves_or_shorter
  · exact ⟨k, Nat.le_refl _, last, moving⟩
  · exact (ih j lt shorter).imp fun _ => .imp_left (by omega)

end Instances
end Symcheck
