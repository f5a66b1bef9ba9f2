import Symcheck.Semantics.Meaning
import Symcheck.Semantics.System
/-!
# Actions and specs

An action is walked from left to right, as in `src/eval/action.rs`. `x' = e` and `x' \in S` assign
`x'` if it has no value yet, `\/` and `\E` branch, and anything else is a test. An error in any
branch is an error of the whole.
-/
namespace Symcheck

inductive Action where
  | test (formula : Expr)
  /-- `x' = value` -/
  | assign (x : Nat) (value : Expr)
  /-- `x' \in set` -/
  | pick (x : Nat) (set : Expr)
  | and (a b : Action)
  | or (a b : Action)
  | ite (test : Expr) (a b : Action)
  | some (x : Name) (domain : Expr) (body : Action)

def forEach (xs : List α) (f : α → Option (List β)) : Option (List β) :=
  (eachOf f xs).map List.flatten

def Expr.test (e : Expr) (env : Env Value) : Option (List (Env Value)) :=
  (e.meaning env).truth.map fun holds => if holds then [env] else []

/-- The environments in which the action holds, with the primed variables that it assigns. -/
def Action.run (env : Env Value) : Action → Option (List (Env Value))
  | test formula => formula.test env
  | assign x value =>
    if (env (.next x)).isSome then Expr.test (.binary .equal (.name (.next x)) value) env
    else (value.eval env).map fun v => [env.set (.next x) (.some v)]
  | pick x set =>
    if (env (.next x)).isSome then Expr.test (.binary .member (.name (.next x)) set) env
    else (set.meaning env).elements.map (·.map fun v => env.set (.next x) (.some v))
  | and a b => (a.run env).bind (forEach · fun env => b.run env)
  | or a b => (a.run env).bind fun left => (b.run env).map (left ++ ·)
  | ite condition a b => Meaning.branch (condition.meaning env).truth (a.run env) (b.run env)
  | some x domain body =>
    (domain.meaning env).elements.bind <| (forEach · fun v =>
      (body.run (env.set x (.some v))).map (·.map (·.set x (env x))))

/-- A value for each variable. -/
abbrev State := List Value

def Env.ofState (state : List α) : Env α
  | .now index => state[index]?
  | _ => none

/-- What these primed variables hold. It is an error if one has no value. -/
def Env.target (env : Env α) : List Nat → Option (List α)
  | [] => some []
  | x :: xs => (env (.next x)).bind fun v => (env.target xs).map (v :: ·)

structure Spec where
  variables : Nat
  /-- The initial predicate, written as an action from a state without variables. -/
  init : Action
  next : Action
  invariant : Expr
  constraint : Expr := .bool true

def Expr.truthIn (e : Expr) (state : State) : Option Bool := (e.meaning (.ofState state)).truth

namespace Spec

def successors (spec : Spec) (action : Action) (state : State) : Option (List State) :=
  (action.run (.ofState state)).bind (eachOf (·.target (List.range spec.variables)))

/-- A state outside the constraint is reached, and has no successors. -/
def system (spec : Spec) : System State where
  init t := ∃ ts, spec.successors spec.init [] = some ts ∧ t ∈ ts
  step s t := spec.constraint.truthIn s = some true ∧
    ∃ ts, spec.successors spec.next s = some ts ∧ t ∈ ts

/-- Nothing is undefined on the way to any state within so many steps. -/
structure IsDefined (spec : Spec) (length : Nat) : Prop where
  init : spec.successors spec.init [] ≠ none
  constraint : ∀ k < length, ∀ s, spec.system.Reaches k s → spec.constraint.truthIn s ≠ none
  next : ∀ k < length, ∀ s, spec.system.Reaches k s → spec.constraint.truthIn s = some true →
    spec.successors spec.next s ≠ none

/-- A behaviour of `k` steps ends in a state where the invariant is false or undefined. -/
def IsViolatedAt (spec : Spec) (k : Nat) : Prop :=
  ∃ s, spec.system.Reaches k s ∧ spec.invariant.truthIn s ≠ some true

end Spec
end Symcheck
