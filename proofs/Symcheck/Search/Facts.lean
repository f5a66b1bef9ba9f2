import Symcheck.Semantics.System
/-!
# Facts

A fact says that two literals hold together in no state at some depth. Each literal of the next state
has a source in this one, which may be any predicate.
-/
namespace Symcheck.System
variable (system : System S)

def Exclusive (k : Nat) (a b : S → Prop) : Prop := ∀ s, system.Reaches k s → ¬(a s ∧ b s)

/-- Wherever a step makes `a` hold although its source did not, `b` fails after it. -/
def TurnsOnWithout (k : Nat) (source a b : S → Prop) : Prop :=
  ∀ s t, system.Reaches k s → system.step s t → ¬source s → a t → ¬b t

variable {system}

/-- **A fact is carried over** from the sources, unless a step turns one on and lets the other hold. -/
theorem exclusive_after {k : Nat} {a b a' b' : S → Prop} (before : system.Exclusive k a b)
    (first : system.TurnsOnWithout k a a' b') (second : system.TurnsOnWithout k b b' a') :
    system.Exclusive (k + 1) a' b' := by
  intro t ⟨s, reached, step⟩ ⟨holdsA, holdsB⟩
  refine first s t reached step (fun wasA => ?_) holdsA holdsB
  exact second s t reached step (fun wasB => before s reached ⟨wasA, wasB⟩) holdsB holdsA

end Symcheck.System
