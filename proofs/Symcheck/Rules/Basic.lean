import Symcheck.Semantics.Meaning
/-!
# What a rewriting rule must keep, and what its side conditions mean

`statements.py` writes each rule's statement in these terms.
-/
namespace Symcheck

/-- In every state both have the same value or are both undefined, and so is every test of
membership in them and every application of them. -/
def Equivalent (a b : Expr) : Prop := ∀ env, a.meaning env = b.meaning env

/-- The condition `integer`. -/
def IsInteger (e : Expr) : Prop := ∀ env v, e.eval env = some v → ∃ n, v = .int n

/-- The condition `positive`. -/
def IsPositive (e : Expr) : Prop := ∃ n, 0 < n ∧ e = .int n

mutual
/-- Whether a name is free in an expression. -/
def Expr.mentions (x : Name) : Expr → Bool
  | .literal _ | .nullary _ => false
  | .name y => y = x
  | .unary _ a => a.mentions x
  | .binary _ a b => a.mentions x || b.mentions x
  | .ternary _ a b c => a.mentions x || b.mentions x || c.mentions x
  | .variadic _ operands => Expr.anyMentions x operands
  | .bind _ y domain body => domain.mentions x || y != x && body.mentions x
  | .update f key y value => f.mentions x || key.mentions x || y != x && value.mentions x
def Expr.anyMentions (x : Name) : List Expr → Bool
  | [] => false
  | e :: es => e.mentions x || Expr.anyMentions x es
end

/-- The condition `independent`. -/
def IsIndependent (e : Expr) (x : Name) : Prop := e.mentions x = false

private theorem under_binder {body : Expr} (h : (y != x && body.mentions x) = false)
    (ih : body.mentions x = false → ∀ env, body.meaning (Env.set env x v) = body.meaning env)
    (env : Env Value) (w) : body.meaning ((env.set x v).set y w) = body.meaning (env.set y w) := by
  by_cases same : y = x
  · congr 1; funext z; simp only [Env.set]; grind
  · rw [← ih (by simpa [same] using h) (env.set y w)]
    congr 1; funext z; simp only [Env.set]; grind

theorem IsIndependent.meaning {e : Expr} (h : IsIndependent e x) (v) (env : Env Value) :
    e.meaning (env.set x v) = e.meaning env := by
  unfold IsIndependent at h
  induction e using Expr.rec (motive_2 := fun es => Expr.anyMentions x es = false →
    ∀ env, Expr.meanings (Env.set env x v) es = Expr.meanings env es) generalizing env with
  | name y => simp_all [Expr.mentions, Expr.meaning, Env.set]
  | bind _ _ _ _ domain body =>
    simp only [Expr.mentions, Bool.or_eq_false_iff] at h
    simp only [Expr.meaning, domain h.1, under_binder h.2 body]
  | update _ _ _ _ f key value =>
    simp only [Expr.mentions, Bool.or_eq_false_iff] at h
    simp only [Expr.meaning, f h.1.1, key h.1.2, under_binder h.2 value]
  | _ => simp_all [Expr.mentions, Expr.anyMentions, Expr.meaning, Expr.meanings]

/-- How `src/rewrite/summary.rs` sees that an expression is an integer. -/
def Expr.givesInteger : Expr → Bool
  | .literal (.int _) | .binary (.arithmetic _) .. | .binary .power .. => true
  | .unary .negate _ | .unary .cardinality _ | .unary .len _ => true
  | _ => false

theorem isInteger_of_givesInteger {e : Expr} (h : e.givesInteger) : IsInteger e := by
  intro env v value
  unfold Expr.givesInteger at h
  split at h <;>
    simp [Expr.eval, Expr.meaning, Unary.meaning, Binary.meaning, Meaning.plain, Meaning.strict,
      Value.arithmetic, Value.power, Option.bind_eq_some_iff] at value h <;> grind

mutual
/-- Puts `e` wherever `hole` stands. Binders around the hole may capture names in `e`. -/
def Expr.fill (hole : Name) (e : Expr) : Expr → Expr
  | .literal v => .literal v
  | .nullary op => .nullary op
  | .name y => if y = hole then e else .name y
  | .unary op a => .unary op (fill hole e a)
  | .binary op a b => .binary op (fill hole e a) (fill hole e b)
  | .ternary op a b c => .ternary op (fill hole e a) (fill hole e b) (fill hole e c)
  | .variadic op operands => .variadic op (Expr.fillAll hole e operands)
  | .bind binder y domain body => .bind binder y (fill hole e domain) (fill hole e body)
  | .update f key y value => .update (fill hole e f) (fill hole e key) y (fill hole e value)
def Expr.fillAll (hole : Name) (e : Expr) : List Expr → List Expr
  | [] => []
  | a :: rest => Expr.fill hole e a :: Expr.fillAll hole e rest
end

/-- A rule may be applied anywhere inside an expression. -/
theorem Equivalent.anywhere (h : Equivalent a b) (hole : Name) (around : Expr) :
    Equivalent (.fill hole a around) (.fill hole b around) := by
  induction around using Expr.rec (motive_2 := fun es => ∀ env,
    Expr.meanings env (Expr.fillAll hole a es) = Expr.meanings env (Expr.fillAll hole b es)) with
  | name y => simp only [Expr.fill]; split <;> first | exact h | exact fun _ => rfl
  | _ => simp_all [Equivalent, Expr.fill, Expr.fillAll, Expr.meaning, Expr.meanings]

end Symcheck
