import Symcheck.Search.Bounded
/-!
# A spec that meets every hypothesis of the bounded check

```tla
Init == queue = <<>> /\ seen = {}
Put  == \E m \in {1, 2} : queue' = Append(queue, m) /\ seen' = seen
Get  == Len(queue) > 0 /\ queue' = Tail(queue) /\ seen' = seen \cup {Head(queue)}
Inv  == \A m \in seen : m < 2
```

The invariant holds for one step, and fails after two.
-/
namespace Symcheck.Examples.Queue

def queue : Expr := .name (.now 0)
def seen : Expr := .name (.now 1)
def m : Expr := .name (.bound 0)

def put : Action := .some (.bound 0) (.variadic .set [.int 1, .int 2]) <|
  .and (.assign 0 (.binary .append queue m)) (.assign 1 seen)

def get : Action := .and (.test (.binary .greater (.unary .len queue) (.int 0))) <|
  .and (.assign 0 (.unary .tail queue))
    (.assign 1 (.binary .union seen (.variadic .set [.unary .head queue])))

def spec : Spec where
  variables := 2
  init := .and (.assign 0 (.variadic .tuple [])) (.assign 1 (.variadic .set []))
  next := .or put get
  invariant := .bind .all (.bound 0) seen (.binary .less m (.int 2))

/-- An explicit search. -/
def states : Nat → List State
  | 0 => (spec.successors spec.init []).getD []
  | k + 1 => (states k).flatMap fun s => (spec.successors spec.next s).getD []

theorem mem_states (h : spec.system.Reaches k t) : t ∈ states k := by
  induction k generalizing t with
  | zero => have ⟨_, init, mem⟩ := h; rwa [states, init]
  | succ k ih =>
    have ⟨s, reached, _, _, step, mem⟩ := h
    exact List.mem_flatMap.2 ⟨s, ih reached, step ▸ mem⟩

theorem accepted : spec.IsAccepted 2 := by decide +kernel

theorem exact : spec.IsExact 2 := by decide +kernel

theorem defined : spec.IsDefined 2 :=
  have next : ∀ k < 2, ∀ s ∈ states k, spec.successors spec.next s ≠ none := by decide +kernel
  ⟨by decide +kernel, fun _ _ _ _ => nofun,
    fun k lt s reached _ => next k lt s (mem_states reached)⟩

/-- From a model of the formula, which takes `Put(2)` and then `Get`, to a behaviour. -/
theorem violated : spec.IsViolatedAt 2 :=
  (Spec.equisatisfiable accepted defined exact (Nat.le_refl 2)).1 ⟨fun id => id, by decide +kernel⟩

/-- From the behaviours, to the formula having no model. -/
theorem unsatisfiable (le : k ≤ 1) : ¬Satisfiable (spec.violation k) := fun model =>
  have safe : ∀ k ≤ 1, ∀ s ∈ states k, spec.invariant.truthIn s = some true := by decide +kernel
  have ⟨s, reached, fails⟩ := (Spec.equisatisfiable accepted defined exact (by omega)).1 model
  fails (safe k le s (mem_states reached))

/-- The hypothesis of `ok_sound`, for one step. -/
theorem cleared : spec.IsCleared 1 :=
  have folds {frame : Frame} {t} (h : (frame.formula.and t).isFalse) : ¬frame.Admits t :=
    fun ⟨_, holds⟩ => by simp [Term.holds_of_isFalse h] at holds
  ⟨folds (by decide +kernel), fun | 0, _ => folds (by decide +kernel),
    fun | 0, _ => folds (by decide +kernel), fun _ => unsatisfiable⟩

end Symcheck.Examples.Queue
