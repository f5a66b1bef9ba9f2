import Symcheck.Encode.Correct
import Symcheck.Semantics.Action
/-!
# The branches of an action

Each is a guard, with the cells that it assigns. Those whose guards hold are the successors.
-/
namespace Symcheck

def Encoded.forEach (es : Guarded α) (f : α → Encoded (Guarded β)) : Encoded (Guarded β) :=
  (each es f).map (·.expand id)

def Guarded.either (test : Term) (yes no : Guarded α) : Guarded α :=
  yes.keep (fun _ => test) ++ no.keep fun _ => test.not

def Expr.onlyIf (e : Expr) (env : Env Cell) : Encoded (Guarded (Env Cell)) :=
  (e.encode env).truth.map fun guard => [(guard, env)]

def Action.encode (env : Env Cell) : Action → Encoded (Guarded (Env Cell))
  | test formula => formula.onlyIf env
  | assign x value =>
    if (env (.next x)).isSome then Expr.onlyIf (.binary .equal (.name (.next x)) value) env
    else (value.encode env).cell.map fun c => always [env.set (.next x) (.some c)]
  | pick x set =>
    if (env (.next x)).isSome then Expr.onlyIf (.binary .member (.name (.next x)) set) env
    else (set.encode env).elements.map (·.image fun c => env.set (.next x) (.some c))
  | and a b => (a.encode env).bind (.forEach · fun env => b.encode env)
  | or a b => (a.encode env).bind fun left => (b.encode env).map (left ++ ·)
  | ite condition a b => .cond .either (condition.encode env).truth (a.encode env) (b.encode env)
  | some x domain body =>
    (domain.encode env).elements.bind <| (.forEach · fun c =>
      (body.encode (env.set x (.some c))).map (·.image (·.set x (env x))))

def Spec.branches (spec : Spec) (action : Action) (state : List Cell) :
    Encoded (Guarded (List Cell)) :=
  (action.encode (.ofState state)).bind fun branches => .each branches fun env =>
    (env.target (List.range spec.variables)).elim (.fail []) .pure

def Expr.termIn (e : Expr) (state : List Cell) : Encoded Term := (e.encode (.ofState state)).truth

/-- A symbolic state stands for a state. -/
abbrev Holds (σ : Assignment) : List Cell → State → Prop := Pointwise (Denotes σ)

private abbrev Branches (σ : Assignment) (branches : Guarded (Env Cell)) :
    List (Env Value) → Prop :=
  Matches (Binds σ) (present σ branches)

private theorem faithful_forEach (h : Matches R (present σ es) vs)
    (step : ∀ {a v}, R a v → Faithful σ (Branches σ) (f a) (g v)) :
    Faithful σ (Branches σ) (.forEach es f) (forEach vs g) :=
  (Faithful.each h fun r _ => step r).map fun parts _ => parts.flatten

private theorem Binds.onlyIf (h : Binds σ cells values) (e : Expr) :
    Faithful σ (Branches σ) (e.onlyIf cells) (e.test values) :=
  (h.agrees e).truth.map fun {_ b} says _ => by
    cases b <;> simp [Branches, says.trans rfl]
    · exact .nil
    · exact .single h

private theorem Binds.isSome (h : Binds σ cells values) (x) :
    (cells x).isSome = (values x).isSome :=
  match cells x, values x, h x with
  | _, _, .none | _, _, .some _ => rfl

private theorem Binds.run (h : Binds σ cells values) (action : Action) :
    Faithful σ (Branches σ) (action.encode cells) (action.run values) := by
  induction action generalizing cells values with
  | test formula => exact h.onlyIf formula
  | assign x value =>
    rw [Action.encode, Action.run, h.isSome]
    split
    · exact h.onlyIf _
    · exact (h.agrees value).cell.map fun r _ => Matches.single (h.set (.some r))
  | pick x set =>
    rw [Action.encode, Action.run, h.isSome]
    split
    · exact h.onlyIf _
    · refine (h.agrees set).elements.map fun es _ => ?_
      rw [Branches, present_image]
      exact es.members.map fun _ _ _ _ r => h.set (.some r)
  | and _ _ a b => exact (a h).bind fun branches _ => faithful_forEach branches b
  | or _ _ a b =>
    refine (a h).bind fun left _ => (b h).map fun right _ => ?_
    rw [Branches, present_append]
    exact left.append right
  | ite test _ _ a b =>
    refine .cond (fun t _ _ _ => ?_) (h.agrees test).truth (a h) (b h)
    cases holds : t.holds σ <;> simp [Branches, Guarded.either, holds]
  | some x domain _ body =>
    refine (h.agrees domain).elements.bind fun es _ => faithful_forEach es.members fun r =>
      (body (h.set (.some r))).map fun branches _ => ?_
    rw [Branches, present_image]
    exact Matches.map branches fun _ _ _ _ inner => inner.set (h x)

theorem Holds.binds (h : Holds σ cells state) : Binds σ (.ofState cells) (.ofState state)
  | .bound _ | .next _ => .none
  | .now i => by
    induction h generalizing i with
    | nil => exact .none
    | cons r _ ih => cases i; exact .some r; exact ih _

private theorem Binds.target (h : Binds σ cells values) (xs) :
    Option.Rel (fun cs vs => Holds σ cs vs ∧ cs.length = xs.length)
      (cells.target xs) (values.target xs) := by
  induction xs with
  | nil => exact .some ⟨.nil, rfl⟩
  | cons x xs ih =>
    simp only [Env.target]
    match cells (.next x), values (.next x), h (.next x), cells.target xs, values.target xs, ih with
    | _, _, .none, _, _, _ | _, _, .some _, _, _, .none => exact .none
    | _, _, .some r, _, _, .some rest => exact .some ⟨.cons r rest.1, congrArg (· + 1) rest.2⟩

theorem Holds.termIn (h : Holds σ cells state) (e : Expr) :
    Faithful σ (Says σ) (e.termIn cells) (e.truthIn state) := (h.binds.agrees e).truth

/-- **The encoding of actions.** The branches whose guards hold are exactly the successors. -/
theorem Holds.branches (h : Holds σ cells state) (spec : Spec) (action) :
    Faithful σ (fun branches => Matches (fun cs t => Holds σ cs t ∧ cs.length = spec.variables)
      (present σ branches)) (spec.branches action cells) (spec.successors action state) :=
  (h.binds.run action).bind fun branches _ => .each branches fun {cs vs} r _ =>
    match cs.target _, vs.target _, r.target (List.range spec.variables) with
    | _, _, .none => .fail
    | _, _, .some r => .pure (by simpa using r)

end Symcheck
