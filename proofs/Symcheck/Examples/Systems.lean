import Symcheck.Search.Footprint
import Symcheck.Search.Induction
/-! # Systems that meet the hypotheses of ordering and of induction -/
namespace Symcheck.Examples

/-- Instance `i` increments counter `i`. Only counter 1 is constrained. -/
def counters : Instances (Nat → Nat) where
  init s := ∀ l, s l = 0
  isWithin s := s 1 < 3
  count := 2
  step i s t := t = fun l => if l = i then s l + 1 else s l

/-- So no behaviour need increment counter 0 right after counter 1. -/
theorem counters_ordered (h : counters.system.Reaches k t) :
    ∃ j ≤ k, ∃ last, counters.Ordered (fun i j => i = 0 ∧ j = 1) (· ≠ ·) j t last := by
  let only (i : Nat) : Footprint Nat := ⟨(· = i), (· = i)⟩
  have bounds i : (only i).Bounds (counters.step i) := by
    constructor <;> simp only [counters, only] <;> grind
  refine Instances.reaches_reduced ?_ h
  rintro _ _ ⟨rfl, rfl⟩
  refine ⟨by omega, Footprint.movesBefore (constraint := only 1) (bounds 0)
    (bounds 1) ?_ ?_ ?_ ?_⟩ <;>
    simp +contextual [Footprint.Decides, Footprint.Affects, only, counters]

def swap : System (Nat × Nat) := ⟨(· = (0, 0)), fun s t => t = (s.2, s.1)⟩

/-- That the first is 0 is not inductive, but it is 2-inductive. -/
theorem swap_invariant : ∀ k s, swap.Reaches k s → s.1 = 0 := by
  refine System.induction 1 ?_ fun path t simple holds step => ?_
  · rintro (_ | _ | _) le s reached <;> simp_all [System.Reaches, swap]
  · rw [step, simple.steps 0 (by omega)]; exact holds 0 (by omega)

end Symcheck.Examples
