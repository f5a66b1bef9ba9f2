/-! # Transition systems -/
namespace Symcheck

structure System (S : Type) where
  init : S → Prop
  step : S → S → Prop

/-- A behaviour of exactly so many steps ends in the state. -/
def System.Reaches (system : System S) : Nat → S → Prop
  | 0, t => system.init t
  | k + 1, t => ∃ s, system.Reaches k s ∧ system.step s t

end Symcheck
