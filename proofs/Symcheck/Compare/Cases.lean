import Symcheck.Compare.Generate
import Symcheck.Compare.Print
/-!
# Prints generated expressions with their values in the model

The arguments are a seed and a count. The first line of JSON lists the model's operators, and each
further line is a case.
-/
namespace Symcheck.Compare

/-- `V0` to `V3` of `Words.tla`. -/
def known : List (Ty × Value) :=
  [(.int, .int 2), (.bool, .bool true), (.str, .str 1), (.set .int, .set [.int 1, .int 3])]

def env : Env Value
  | .now index => known[index]?.map (·.2)
  | _ => none

/-- The operators that are sure to be evaluated, if the whole is defined. -/
def reached (e : Expr) : List String :=
  symbol e :: match e with
    | .binary .member _ set => [symbol set]
    | _ => []

def strings (items : List String) : String := s!"[{commas (items.map String.quote)}]"

def describe (e : Expr) : String :=
  s!"[{(tla e).quote}, {(e.eval env).elim "null" json}, {strings (reached e)}]"

end Symcheck.Compare

open Symcheck.Compare in
def main (arguments : List String) : IO Unit := do
  let [some seed, some count] := arguments.map String.toNat?
    | throw (.userError "give a seed and a count")
  IO.println (strings symbols)
  let mut random := mkStdGen seed
  for _ in [:count] do
    let (e, next) := (generate (known.zipIdx.map fun (part, i) => (.now i, part.1))).run random
    random := next
    IO.println (describe e)
