import Symcheck.Arena.Set
import Symcheck.Semantics.Meaning
/-!
# Short circuits, quantifiers and `CHOOSE`

The evaluator goes through a set in ascending order and stops early. Keyed edges have that order, so
the encoder can say exactly which errors are reached. Slots have none, so it reports them all.
-/
namespace Symcheck

/-- Lists of one length, related position by position. -/
inductive Pointwise {α β : Type} (R : α → β → Prop) : List α → List β → Prop
  | nil : Pointwise R [] []
  | cons {a v as vs} : R a v → Pointwise R as vs → Pointwise R (a :: as) (v :: vs)

namespace Encoded

def verdict (truth : Bool) : Encoded Term := pure (.const truth)

def cond (join : Term → α → α → α) (test : Encoded Term) (yes no : Encoded α) : Encoded α :=
  test.bind fun test => branch join test yes no

/-- Each test is reached only where those before it hold. -/
def conjunction (test : α → Encoded Term) : List α → Encoded Term
  | [] => verdict true
  | x :: xs => cond .ite (test x) (conjunction test xs) (verdict false)

def forAll (es : Guarded Cell) (test : Cell → Encoded Term) : Encoded Term :=
  if es.hasSlots then
    let tests := each es test
    { tests with result := tests.result.every id, inexact := !tests.undefined.isFalse }
  else conjunction (fun e => branch .ite e.1 (test (.constant e.2)) (verdict true)) es.keyed

def forSome (es : Guarded Cell) (test : Cell → Encoded Term) : Encoded Term :=
  (forAll es fun c => (test c).map .not).map .not

def first (test : Cell → Encoded Term) : Guarded Value → Encoded Cell
  | [] => fail .never
  | e :: es => cond .ite (branch .ite e.1 (test (.constant e.2)) (verdict false))
    (pure (.constant e.2)) (first test es)

/-- Slots are split into constants, and refused if they have too many. -/
def choose (es : Guarded Cell) (test : Cell → Encoded Term) : Encoded Cell :=
  let es := es.expand Cell.asKey
  if es.hasSlots then refuse .never else first test es.keyed

end Encoded

private theorem allOf_cases (f : α → Option Bool) (xs : List α) :
    match allOf f xs with
    | some true => ∀ x ∈ xs, f x = some true
    | outcome => ∃ x ∈ xs, f x = outcome := by
  induction xs with
  | nil => exact nofun
  | cons x xs ih =>
    rcases h : f x with _ | _ | _ <;> simp only [allOf, h, Option.bind]
    · exact ⟨x, .head _, h⟩
    · exact ⟨x, .head _, h⟩
    · rcases h' : allOf f xs with _ | _ | _ <;> simp_all

namespace Faithful

theorem verdict : Faithful σ (Says σ) (.verdict b) (some b) := pure rfl

theorem not (h : Faithful σ (Says σ) r o) : Faithful σ (Says σ) (r.map .not) (o.map (!·)) :=
  h.map fun says _ => says ▸ Term.holds_not

theorem cond (joins : Joins σ R join) (test : Faithful σ (Says σ) t p) (yes : Faithful σ R a x)
    (no : Faithful σ R b y) : Faithful σ R (.cond join t a b) (Meaning.branch p x y) :=
  test.bind fun says _ => branch joins (by rw [says]) (fun _ => yes) fun _ => no

theorem conjunction (h : Pointwise (fun a v => Faithful σ (Says σ) (test a) (passes v)) as vs) :
    Faithful σ (Says σ) (.conjunction test as) (allOf passes vs) := by
  induction h with
  | nil => exact verdict
  | cons h _ ih => exact cond joins_terms h ih verdict

private theorem keyed_step {e : Term × Value} (tests : Tests σ test passes)
    (constants : ∀ v ∈ present σ (e :: es), Denotes σ (.constant v) v) :
    Faithful σ (Says σ) (.branch .ite e.1 (test (.constant e.2)) (.verdict b))
      (if e.1.holds σ then passes e.2 else some b) ∧
    ∀ v ∈ present σ es, Denotes σ (.constant v) v :=
  ⟨branch joins_terms .rfl (fun holds => tests (constants _ (by simp [holds]))) fun _ => verdict,
    fun v hv => constants v (by simp; split <;> simp [hv])⟩

theorem forAll (h : Edges σ es vs) (tests : Tests σ test passes) :
    Faithful σ (Says σ) (.forAll es test) (allOf passes vs) := by
  unfold Encoded.forAll
  split
  · intro accepted
    have each {c v} (hc : c ∈ present σ es) (r : Denotes σ c v) :=
      tests r (each_accepted accepted hc)
    have cases := allOf_cases passes vs
    rcases outcome : allOf passes vs with _ | _ | _ <;> simp only [outcome] at cases ⊢
    · have ⟨v, hv, undefined⟩ := cases
      have ⟨c, hc, r⟩ := h.members.complete v hv
      simpa [Encoded.each] using ⟨c, hc, by simpa only [undefined] using each hc r⟩
    all_goals refine ⟨?_, fun exact => Term.holds_of_isFalse (by simpa using exact)⟩
    · have ⟨v, hv, fails⟩ := cases
      have ⟨c, hc, r⟩ := h.members.complete v hv
      simpa [Encoded.each, Says] using ⟨c, hc, (fails ▸ each hc r).1⟩
    · simp [Encoded.each, Says]
      intro c hc
      have ⟨v, hv, r⟩ := h.members.sound c hc
      exact (cases v hv ▸ each hc r).1
  have constants := fun v => h.constant (v := v)
  rw [← h.present_keyed (by simp_all)] at constants ⊢
  generalize es.keyed = ks at constants
  induction ks with
  | nil => exact verdict
  | cons e ks ih =>
    have ⟨step, rest⟩ := keyed_step (b := true) tests constants
    exact (cond joins_terms step (ih rest) verdict).cast
      (by cases holds : e.1.holds σ <;> simp [holds, allOf, Meaning.branch])

theorem forSome (h : Edges σ es vs) (tests : Tests σ test passes) :
    Faithful σ (Says σ) (.forSome es test) (anyOf passes vs) :=
  (forAll h fun r => (tests r).not).not

theorem choose (h : Edges σ es vs) (tests : Tests σ test passes) :
    Faithful σ (Denotes σ) (.choose es test) (firstOf passes vs) := by
  replace h : Edges σ (es.expand Cell.asKey) vs :=
    ⟨h.ascending, by simpa using h.members.flatMap fun _ _ _ _ r => r.asKey.toMatches⟩
  simp only [Encoded.choose]
  split
  · exact refuse
  have constants := fun v => h.constant (v := v)
  rw [← h.present_keyed (by simp_all)] at constants ⊢
  generalize Guarded.keyed _ = ks at constants
  induction ks with
  | nil => exact fail
  | cons e ks ih =>
    have ⟨step, rest⟩ := keyed_step (b := false) tests constants
    refine cast (step.bind (g := fun b => if b then some e.2 else firstOf passes (present σ ks))
      fun says outcome => branch joins_cells (by rw [says]) (fun _ => pure (constants _ ?_))
        fun _ => ih rest) ?_ <;>
      cases holds : e.1.holds σ <;> simp_all [firstOf]

end Faithful
end Symcheck
