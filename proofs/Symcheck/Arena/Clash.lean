import Symcheck.Arena.Count
import Symcheck.Arena.Keyed
/-!
# Finding where a comparison meets values of unlike kinds

Compound values clash only at the first place where they differ. The encoder tries every place, so
its condition is inexact unless it folds to false, as it does where the kinds agree throughout.
-/
namespace Symcheck

/-- A step that does nothing but be undefined where something is wrong. -/
abbrev Check := Encoded Unit

namespace Check

def failIf (wrong : Term) : Check := .require wrong.not (.pure ())

def onlyIf (test : Term) (check : Check) : Check := .branch (fun _ _ _ => ()) test check (.pure ())

def before (check : Check) (r : Encoded α) : Encoded α := check.bind fun _ => r

def pairs (check : α → β → Check) (left : Guarded α) (right : Guarded β) : Check :=
  (Encoded.each left fun a => (Encoded.each right (check a)).map fun _ => ()).map fun _ => ()

/-- It may fail where nothing is wrong. -/
def suspect (check : Check) : Check := { check with inexact := !check.undefined.isFalse }

def sets (check : Cell → Cell → Check) (left right : Guarded Cell) : Check :=
  onlyIf (left.cardinality.equal right.cardinality) (pairs check left right)

def leaves (check : Cell → Cell → Check) : Cell → Cell → Check
  | .constant v, .constant w => failIf (.const (v.clashes w))
  | a, b =>
    if a.kind = .set ∧ b.kind = .set then suspect (sets check a.edges b.edges)
    else if a.kind = .fn ∧ b.kind = .fn then
      let left := a.entries.image (·.1)
      let right := b.entries.image (·.1)
      suspect <| before (sets check left right) <| onlyIf ((Cell.set left).equal (.set right)) <|
        pairs (fun p q => onlyIf (p.1.equal q.1) (check p.2 q.2)) a.entries b.entries
    else failIf (.const (a.kind.clashes b.kind))

def within : Nat → Cell → Cell → Check
  | 0, _, _ => .refuse ()
  | depth + 1, a, b => pairs (leaves (within depth)) a.cases b.cases

def comparable (a b : Cell) : Check := within (a.depth + 1) a b

end Check

/-- TLA+'s `=`. -/
def Cell.checkedEqual (a b : Cell) : Encoded Term :=
  (Check.comparable a b).before (.pure (a.equal b))

def Detects (σ : Assignment) (check : Check) (wrong : Bool) : Prop :=
  Faithful σ (fun _ _ => True) check (if wrong then none else some ())

namespace Detects

theorem cast (h : Detects σ check b) (same : b = b') : Detects σ check b' := same ▸ h

theorem before (h : Detects σ check wrong) (next : Faithful σ R r o) :
    Faithful σ R (check.before r) (if wrong then none else o) :=
  (Faithful.bind h fun _ _ => next).cast (by cases wrong <;> rfl)

theorem failIf : Detects σ (.failIf (.const b)) b := by cases b <;> intro <;> simp [Check.failIf,
  Encoded.require, Encoded.pure]

theorem onlyIf (test : t.holds σ = b) (h : Detects σ check wrong) :
    Detects σ (.onlyIf t check) (b && wrong) :=
  (Faithful.branch (p := b) (o' := some ()) (fun _ _ _ _ _ => trivial) (by rw [test]) (fun _ => h)
    fun _ => .pure trivial).cast (by cases b <;> rfl)

theorem each (h : Matches R (present σ es) vs)
    (step : ∀ {a v}, R a v → v ∈ vs → Detects σ (check a) (wrong v)) :
    Detects σ ((Encoded.each es check).map fun _ => ()) (vs.any wrong) := by
  refine ((Faithful.each h step).map (g := fun _ => ()) fun _ _ => trivial).cast ?_
  rw [eachOf_eq]
  cases any : vs.any wrong <;> simp at any ⊢ <;> simpa using any

theorem pairs {wrong : β → δ → Bool} (left : Matches R (present σ as) vs)
    (right : Matches S (present σ bs) ws)
    (step : ∀ {a v b w}, R a v → S b w → Detects σ (check a b) (wrong v w)) :
    Detects σ (.pairs check as bs) (vs.any fun v => ws.any (wrong v)) :=
  each left fun r _ => each right fun s _ => step r s

theorem suspect {wrong : Bool} (h : Detects σ check suspected) (covers : wrong → suspected) :
    Detects σ check.suspect wrong := by
  intro accepted
  cases wrong
  · exact ⟨trivial, fun exact => Term.holds_of_isFalse (by simpa [Check.suspect] using exact)⟩
  · cases covers rfl; exact h accepted

private abbrev Compares (σ : Assignment) (check : Cell → Cell → Check) : Prop :=
  ∀ {a v b w}, Denotes σ a v → Denotes σ b w → Detects σ (check a b) (v.clashes w)

private theorem sets (ih : Compares σ check) (left : Edges σ as vs) (right : Edges σ bs ws) :
    Detects σ (.sets check as bs) (decide (vs.length = ws.length) && Value.anyClash vs ws) :=
  onlyIf (by simp [left.cardinality.equal right.cardinality, Int.natCast_inj])
    (pairs left.members right.members ih)

private theorem leaves (ih : Compares σ check) (ha : Leaf σ a v) (hb : Leaf σ b w) :
    Detects σ (.leaves check a b) (v.clashes w) := by
  unfold Check.leaves
  split
  · rw [ha.1.eq_of_constant, hb.1.eq_of_constant]; exact failIf
  rw [ha.kind, hb.kind]
  split
  next both =>
    cases v <;> cases both.1; cases w <;> cases both.2
    exact (sets ih ha.1.edges hb.1.edges).suspect fun h => by simpa using Value.clashes_set h
  split
  next both =>
    cases v <;> cases both.1; cases w <;> cases both.2
    have left := ha.1.entries
    have right := hb.1.entries
    have values := onlyIf (left.keys.denotes.equal right.keys.denotes)
      (pairs left.members right.members fun r s => onlyIf (r.1.equal s.1) (ih r.2 s.2))
    have either {c c' x y} (h : Detects σ c x) (h' : Detects σ c' y) :
        Detects σ (c.before c') (x || y) := (h.before h').cast (by cases x <;> rfl)
    refine suspect (either (sets ih left.keys right.keys) values) fun h => ?_
    rw [Bool.or_eq_true]
    refine (Value.clashes_fn h).imp (fun h => by simpa using Value.clashes_set h) ?_
    simp [-Prod.exists]
  next => exact failIf.cast (Value.clashes_by_kind (by grind)).symm

private theorem within (depth) : Compares σ (Check.within depth) := by
  induction depth with
  | zero => exact fun _ _ => Faithful.refuse
  | succ _ ih =>
    intro a v b w ha hb
    exact (pairs ha.cases.toMatches hb.cases.toMatches (leaves ih)).cast (by simp)

theorem comparable (ha : Denotes σ a v) (hb : Denotes σ b w) :
    Detects σ (.comparable a b) (v.clashes w) := within _ ha hb

theorem anyClash (left : Matches (Denotes σ) (present σ as) vs)
    (right : Matches (Denotes σ) (present σ bs) ws) :
    Detects σ (.pairs .comparable as bs) (Value.anyClash vs ws) := pairs left right comparable

end Detects

theorem Denotes.checkedEqual (ha : Denotes σ a v) (hb : Denotes σ b w) :
    Faithful σ (Says σ) (a.checkedEqual b) (v.equals w) :=
  (Detects.comparable ha hb).before (.pure (ha.equal hb))

end Symcheck
