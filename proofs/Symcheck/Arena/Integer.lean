import Symcheck.Arena.Split
/-!
# Integers

They are choices of constants while their values are few, and solver integers beyond that.
-/
namespace Symcheck

/-- An operation on every pair of the constants that two cells may be. -/
def onConstants (op : Value → Value → Option Value) (a b : Cell) : Encoded Cell :=
  a.byCases fun v => b.byCases fun w => folded (op v w)

/-- The circuit divides by positive numbers only. -/
def Number.checked (a b : Number) : Arithmetic → Encoded Number
  | .divide =>
    let flip (n : Number) := pick (atMost (const 0) b) n (arithmetic .subtract (const 0) n)
    .require (b.equal (const 0)).not (.pure (arithmetic .divide (flip a) (flip b)))
  | .modulo => .require (b.atMost (const 0)).not (.pure (arithmetic .modulo a b))
  | op => .pure (arithmetic op a b)

namespace Cell

def arithmetic (op : Arithmetic) (a b : Cell) : Encoded Cell :=
  if !a.cases.hasSlots && !b.cases.hasSlots && a.cases.length * b.cases.length ≤ 2048 then
    onConstants (Value.arithmetic op) a b
  else a.asInt.bind fun a => b.asInt.bind fun b => (a.checked b op).map integer

def atMost (a b : Cell) : Encoded Term := a.asInt.bind fun a => b.asInt.map a.atMost

/-- `low..high`, with an edge for each integer that the bounds allow. -/
def range (low high : Cell) : Encoded Cell :=
  low.asInt.bind fun low => high.asInt.bind fun high =>
    (Bounds.range (2 ^ 17) ⟨low.bounds.low, high.bounds.high⟩).elim (.refuse never) fun ns =>
      .pure <| ofEdges <| ns.map fun n =>
        ((low.atMost (.const n)).and (Number.atMost (.const n) high), constant (.int n))

end Cell

theorem Denotes.onConstants (ha : Denotes σ a v) (hb : Denotes σ b w) :
    Faithful σ (Denotes σ) (onConstants op a b) (op v w) := ha.byCases (hb.byCases .folded)

private theorem faithful_checked {a b : Number} :
    Faithful σ (·.value σ = ·) (a.checked b op) (op.apply (a.value σ) (b.value σ)) := by
  cases op
  case divide =>
    refine .require (by simp) fun nonzero => .pure ?_
    by_cases natural : 0 ≤ b.value σ
    · simp [natural, Arithmetic.total, Int.fdiv_eq_ediv_of_nonneg _ natural]; omega
    · rw [← Int.neg_fdiv_neg, Int.fdiv_eq_ediv_of_nonneg _ (by omega)]
      simp [natural, Arithmetic.total]
  case modulo =>
    exact .require (by simp) fun positive => .pure (by simp [Arithmetic.total, positive])
  all_goals exact .pure Number.value_arithmetic

theorem Denotes.arithmetic (ha : Denotes σ a v) (hb : Denotes σ b w) :
    Faithful σ (Denotes σ) (Cell.arithmetic op a b) (Value.arithmetic op v w) := by
  unfold Cell.arithmetic
  split
  · exact ha.onConstants hb
  · exact ha.asInt.bind fun x _ => hb.asInt.bind fun y _ =>
      x ▸ y ▸ faithful_checked.map fun r _ => .integer r

theorem Denotes.atMost (ha : Denotes σ a v) (hb : Denotes σ b w) :
    Faithful σ (Says σ) (a.atMost b) (v.atMost w) :=
  ha.asInt.bind fun x _ => hb.asInt.map fun y _ => x ▸ y ▸ Number.holds_atMost

theorem Denotes.range (ha : Denotes σ a v) (hb : Denotes σ b w) :
    Faithful σ (Denotes σ) (a.range b) (v.range w) := by
  refine ha.asInt.bind fun {low _} x _ => ?_
  rw [Option.map_eq_bind]
  refine hb.asInt.bind fun {high _} y _ => ?_
  subst x y
  cases few : Bounds.range (2 ^ 17) ⟨low.bounds.low, high.bounds.high⟩ with
  | none => exact .refuse
  | some ns =>
    refine .pure (Matches.ofEdges ?_)
    rw [present_map]
    refine Matches.map (R := Eq) ?_ fun _ _ _ _ same => same ▸ .int
    refine (Matches.self (f := id) (vs := interval (low.value σ) (high.value σ)) fun _ _ =>
      rfl).congr
      (fun n => ?_) fun _ => .rfl
    simp [mem_interval]
    exact fun above below => Bounds.mem_range few
      ⟨fun _ h => Int.le_trans ((low.within_bounds σ).1 _ h) above,
        fun _ h => Int.le_trans below ((high.within_bounds σ).2 _ h)⟩

end Symcheck
