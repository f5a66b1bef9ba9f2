import Symcheck.Search.Ordering
/-!
# Footprints that do not meet

This is the test by which the search finds the pairs that it may order. A state gives a value to
each location, which is a variable or a part of one.
-/
namespace Symcheck

structure Footprint (L : Type) where
  reads : L → Bool
  writes : L → Bool

namespace Footprint
variable {L V : Type}

def Affects (a b : Footprint L) : Prop := ∃ l, a.writes l ∧ (b.reads l ∨ b.writes l)

/-- The action changes only what it writes, and does the same in any state that agrees on what it
reads and writes. -/
structure Bounds (footprint : Footprint L) (step : (L → V) → (L → V) → Prop) : Prop where
  frame : ∀ s t, step s t → ∀ l, footprint.writes l = false → t l = s l
  locality : ∀ s t s', step s t → (∀ l, footprint.reads l ∨ footprint.writes l → s' l = s l) →
    step s' fun l => if footprint.writes l then t l else s' l

/-- The predicate depends only on what it reads. -/
def Decides (footprint : Footprint L) (P : (L → V) → Prop) : Prop :=
  ∀ s t, (∀ l, footprint.reads l → t l = s l) → P s → P t

theorem movesBefore {spec : Instances (L → V)} {a b constraint : Footprint L}
    (first : a.Bounds (spec.step i)) (second : b.Bounds (spec.step j))
    (decides : constraint.Decides spec.isWithin) (apart : ¬a.Affects b) (apart' : ¬b.Affects a)
    (harmless : ¬a.Affects constraint) : spec.MovesBefore i j := by
  intro s t u within before after
  simp only [Affects, not_exists] at apart apart' harmless
  have kept := second.frame s t before
  have kept' := first.frame t u after
  refine ⟨_, first.locality t u s after (by grind), decides s _ (by grind) within, ?_⟩
  have := second.locality s t (fun l => if a.writes l then u l else s l) before (by grind)
  refine cast (congrArg _ (funext fun l => ?_)) this
  grind

end Footprint
end Symcheck
