import Symcheck.Search.Ordering
/-!
# Steps that take many actions

A relaxed step goes through the instances in order, and takes each or leaves it out. It reaches more
states than there are, so only its "safe" counts.
-/
namespace Symcheck.Instances
variable (spec : Instances S)

/-- A way through the first so many instances. The constraint is not applied on the way. -/
def Chain : Nat → S → S → Prop
  | 0, s, t => s = t
  | i + 1, s, u => ∃ t, Chain i s t ∧ (t = u ∨ spec.step i t u)

def relaxed : System S := ⟨spec.init, fun s t => spec.isWithin s ∧ spec.Chain spec.count s t⟩

variable {spec}

/-- Each instance is tried in the state that the step starts from, so its errors there are seen. -/
theorem chain_refl (s : S) : ∀ i, spec.Chain i s s
  | 0 => rfl
  | i + 1 => ⟨s, chain_refl s i, .inl rfl⟩

private theorem chain_single (step : spec.step i s t) (lt : i < n) : spec.Chain n s t := by
  induction lt with
  | refl => exact ⟨s, chain_refl s i, .inr step⟩
  | step _ ih => exact ⟨t, ih, .inl rfl⟩

/-- **Relaxed steps** reach every state at its depth, so a depth that is safe for them is safe. -/
theorem reaches_relaxed (h : spec.system.Reaches k t) : spec.relaxed.Reaches k t := by
  induction k generalizing t with
  | zero => exact h
  | succ k ih =>
    have ⟨s, reached, within, _, known, step⟩ := h
    exact ⟨s, ih reached, within, chain_single step known⟩

end Symcheck.Instances
