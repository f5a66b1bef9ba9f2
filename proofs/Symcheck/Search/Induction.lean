import Symcheck.Semantics.System
/-!
# k-induction

With `k = n + 1`, the base case is a bounded check of `n` steps, and the step starts from `n + 1`
distinct states in a row that satisfy the invariant. They need not be reachable.
-/
namespace Symcheck.System
variable {system : System S}

/-- The states `path 0`, ..., `path n` are distinct, and follow each other. -/
structure IsSimplePath (system : System S) (path : Nat → S) (n : Nat) : Prop where
  steps : ∀ i < n, system.step (path i) (path (i + 1))
  distinct : ∀ i j, i < j → j ≤ n → path i ≠ path j

private theorem exists_path (h : system.Reaches k t) : ∃ path : Nat → S, path k = t ∧
    (∀ i ≤ k, system.Reaches i (path i)) ∧ ∀ i < k, system.step (path i) (path (i + 1)) := by
  induction k generalizing t with
  | zero => exact ⟨fun _ => t, rfl, fun i le => Nat.le_zero.1 le ▸ h, nofun⟩
  | succ k ih =>
    have ⟨s, reached, step⟩ := h
    have ⟨path, last, reaches, steps⟩ := ih reached
    exact ⟨fun i => if i ≤ k then path i else t, by grind, by grind, by grind⟩

/-- A shortest behaviour repeats no state, so its last `n + 1` states are a simple path. -/
private theorem shorter_or_simple (h : system.Reaches (k + n) t) :
    (∃ j < k + n, system.Reaches j t) ∨ ∃ path : Nat → S, path n = t ∧
      system.IsSimplePath path n ∧ ∀ i ≤ n, system.Reaches (k + i) (path i) := by
  have ⟨path, last, reaches, steps⟩ := exists_path h
  by_cases repeats : ∃ i j, i < j ∧ j ≤ n ∧ path (k + i) = path (k + j)
  · have ⟨i, j, lt, le, same⟩ := repeats
    have skip d (le : j + d ≤ n) : system.Reaches (k + i + d) (path (k + j + d)) := by
      induction d with
      | zero => exact same ▸ reaches (k + i) (by omega)
      | succ d ih => exact ⟨_, ih (by omega), steps _ (by omega)⟩
    have := skip (n - j) (by omega)
    rw [show k + j + (n - j) = k + n by omega, last] at this
    exact .inl ⟨_, by omega, this⟩
  · exact .inr ⟨fun i => path (k + i), last,
      ⟨fun i _ => steps _ (by omega), fun i j lt le same => repeats ⟨i, j, lt, le, same⟩⟩,
      fun i _ => reaches _ (by omega)⟩

/-- **k-induction.** The invariant holds in every reachable state. -/
theorem induction {I : S → Prop} (n : Nat) (base : ∀ k ≤ n, ∀ s, system.Reaches k s → I s)
    (step : ∀ path t, system.IsSimplePath path n → (∀ i ≤ n, I (path i)) →
      system.step (path n) t → I t) : ∀ k s, system.Reaches k s → I s := by
  intro k
  induction k using Nat.strongRecOn with | _ k ih
  intro t reached
  by_cases early : k ≤ n
  · exact base k early t reached
  obtain ⟨k, rfl⟩ : ∃ j, k = j + n + 1 := ⟨k - n - 1, by omega⟩
  have ⟨s, before, last⟩ := reached
  obtain ⟨j, lt, shorter⟩ | ⟨path, rfl, simple, reaches⟩ := shorter_or_simple before
  · exact ih (j + 1) (by omega) t ⟨s, shorter, last⟩
  · exact step path t simple (fun i le => ih _ (by omega) _ (reaches i le)) last

/-- The next-state action is defined in every reachable state. The base case asks that of the states
that it takes a step from, and the step of the last of its path. -/
theorem induction_defined {I Defined : S → Prop} (n : Nat)
    (invariant : ∀ k s, system.Reaches k s → I s)
    (base : ∀ k < n, ∀ s, system.Reaches k s → Defined s)
    (step : ∀ path, system.IsSimplePath path n → (∀ i ≤ n, I (path i)) → Defined (path n)) :
    ∀ k s, system.Reaches k s → Defined s := by
  intro k
  induction k using Nat.strongRecOn with | _ k ih
  intro t reached
  by_cases early : k < n
  · exact base k early t reached
  obtain ⟨k, rfl⟩ : ∃ j, k = j + n := ⟨k - n, by omega⟩
  obtain ⟨j, lt, shorter⟩ | ⟨path, rfl, simple, reaches⟩ := shorter_or_simple reached
  · exact ih j lt t shorter
  · exact step path simple fun i le => invariant _ _ (reaches i le)

end Symcheck.System
