import Symcheck.Encode.Correct
/-!
# The encoder on symbolic inputs

The theorems assume that the encoder does not refuse, and some that it is exact. Here Lean's kernel
runs it to see that, with slots, mixed shapes and undefined expressions.
-/
namespace Symcheck.Examples

/-- Two unbounded integers, and a variable that is a model value or a record. -/
def cells : Env Cell
  | .now 0 => some (.integer (.unknown 0))
  | .now 1 => some (.integer (.unknown 1))
  | .now 2 => some <| .ite (.input 2) (.constant (.model 0))
    (.function [(.const true, .constant (.str 0), .integer (.unknown 0))])
  | _ => none

def x : Expr := .name (.now 0)
def y : Expr := .name (.now 1)
def z : Expr := .name (.now 2)

/-- What the encoding says under an assignment, if it is accepted and exact. -/
def outcome (e : Expr) (σ : List Int) : Option (Option Value) :=
  let encoded := (e.encode cells).cell
  let σ := (σ.getD · 0)
  if encoded.refused || encoded.inexact then none
  else some (if encoded.undefined.holds σ then none else encoded.result.decode σ)

/-- `Cardinality({x, y, 1})` has one keyed edge and two slots, which may coincide. -/
theorem slots :
    [[5, 7], [5, 5], [1, 1]].map (outcome (.unary .cardinality (.variadic .set [x, y, .int 1]))) =
      [3, 2, 1].map fun n => some (some (.int n)) := by decide +kernel

/-- `y # 0 => x \div y = -2` is never undefined, and `x \div y` is where `y = 0`. -/
theorem short_circuit :
    let quotient := Expr.binary (.arithmetic .divide) x y
    let guarded := Expr.implies (.unary .not (.binary .equal y (.int 0)))
      (.binary .equal quotient (.int (-2)))
    [outcome guarded [3, 0], outcome guarded [3, -2], outcome quotient [3, 0]] =
      [some (some (.bool true)), some (some (.bool true)), some none] := by decide +kernel

/-- `z.a` is undefined where `z` is the model value. -/
theorem shapes :
    [[4, 0, 0], [4, 0, 1]].map (outcome (.binary .apply z (.literal (.str 0)))) =
      [some (some (.int 4)), some none] := by decide +kernel

/-- `\A n \in {x, y} : 1 \div n = 1` over slots is inexact, as it must be: with `x = -1` and `y = 0`
the evaluator stops before the division by zero, and the encoder has no order to go by. -/
theorem inexact :
    let e := Expr.bind .all (.bound 0) (.variadic .set [x, y])
      (.binary .equal (.binary (.arithmetic .divide) (.int 1) (.name (.bound 0))) (.int 1))
    let values : Env Value := fun name => some (.int (if name = .now 0 then -1 else 0))
    (e.encode cells).cell.inexact ∧ e.eval values = some (.bool false) ∧
      (e.encode cells).cell.undefined.holds (if · = 0 then -1 else 0) := by decide +kernel

end Symcheck.Examples
