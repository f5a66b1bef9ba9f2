import Lean
import Generated.Obligations
/-!
# No `sorry`, and no axioms but Lean's own

This goes through every declaration of every module here, private ones too. `sorry` and
`native_decide` show up as axioms.
-/
open Lean

run_cmd do
  let env ← getEnv
  let mut count := 0
  for module in env.header.moduleNames, data in env.header.moduleData do
    if [`Symcheck, `Generated].contains module.getRoot then
      for name in data.constNames do
        count := count + 1
        for used in ← collectAxioms name do
          unless [``propext, ``Classical.choice, ``Quot.sound].contains used do
            logError s!"{name} in {module} depends on the axiom {used}"
  IO.println s!"{count} declarations audited"
