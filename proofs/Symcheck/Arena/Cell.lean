import Symcheck.Arena.Encoded
import Symcheck.Semantics.Lemmas
/-!
# Cells, and the values that they stand for

`Denotes σ cell value` says that the cell is well formed under the assignment `σ` and has that
value. Nothing is asked of a part whose guard is false.
-/
namespace Symcheck

inductive Cell where
  /-- The result of what is always undefined. -/
  | never
  | constant (value : Value)
  | boolean (term : Term)
  | integer (number : Number)
  | choice (cases : List (Term × Cell))
  /-- An element that is no constant is a *slot*, and may be equal to other elements. -/
  | set (edges : List (Term × Cell))
  | function (entries : List (Term × Cell × Cell))
  /-- The length, and the items up to the greatest length. -/
  | sequence (length : Number) (items : List Cell)

def Cell.isChoice : Cell → Bool
  | .choice _ => true
  | _ => false

def Both (R : α → β → Prop) (a : α × α) (b : β × β) : Prop := R a.1 b.1 ∧ R a.2 b.2

def itemAt (items : List Cell) (position : Nat) : Cell := items[position]?.getD .never

/-- Lean lets no inductive definition recur inside `Matches`, so the compound cases go through any
relation `R` that implies `Denotes`. The lemmas below have `Denotes` itself in its place. -/
inductive Denotes (σ : Assignment) : Cell → Value → Prop
  | constant {v} : v.isCanonical → Denotes σ (.constant v) v
  | boolean {t b} : t.holds σ = b → Denotes σ (.boolean t) (.bool b)
  | integer {n i} : n.value σ = i → Denotes σ (.integer n) (.int i)
  | choiceBy {R : Cell → Value → Prop} {cases v} : (∀ c v, R c v → Denotes σ c v) →
    Selects (fun c v => R c v ∧ c.isChoice = false)
      (present σ cases) v → Denotes σ (.choice cases) v
  | setBy {R : Cell → Value → Prop} {edges vs} : (∀ c v, R c v → Denotes σ c v) →
    Ascending id vs → Matches R (present σ edges) vs → Denotes σ (.set edges) (.set vs)
  | functionBy {R : Cell → Value → Prop} {entries ps} : (∀ c v, R c v → Denotes σ c v) →
    Ascending (·.1) ps → Matches (Both R) (present σ entries) ps →
    Denotes σ (.function entries) (.fn ps)
  | sequence {length : Number} {items} {vs : List Value} : length.value σ = vs.length →
    (∀ i v, vs[i]? = some v → Denotes σ (itemAt items i) v) →
    Denotes σ (.sequence length items) (.tuple vs)

/-- A cell that is no choice stands for the value. -/
def Leaf (σ : Assignment) (c : Cell) (v : Value) : Prop := Denotes σ c v ∧ c.isChoice = false

/-- The edges stand for the elements of a set. -/
structure Edges (σ : Assignment) (edges : Guarded Cell) (vs : List Value) : Prop where
  ascending : Ascending id vs
  members : Matches (Denotes σ) (present σ edges) vs

/-- The entries stand for the pairs of a function. -/
structure Entries (σ : Assignment) (entries : Guarded (Cell × Cell)) (ps : List (Value × Value)) :
    Prop where
  ascending : Ascending (·.1) ps
  members : Matches (Both (Denotes σ)) (present σ entries) ps

/-- A length and items stand for the items of a sequence. -/
structure Parts (σ : Assignment) (parts : Number × List Cell) (vs : List Value) : Prop where
  length : parts.1.value σ = vs.length
  item : ∀ i v, vs[i]? = some v → Denotes σ (itemAt parts.2 i) v

theorem Denotes.choice (h : Selects (Leaf σ) (present σ cases) v) : Denotes σ (.choice cases) v :=
  .choiceBy (fun _ _ => id) h

theorem Edges.denotes (h : Edges σ edges vs) : Denotes σ (.set edges) (.set vs) :=
  .setBy (fun _ _ => id) h.ascending h.members

theorem Entries.denotes (h : Entries σ entries ps) : Denotes σ (.function entries) (.fn ps) :=
  .functionBy (fun _ _ => id) h.ascending h.members

theorem Parts.denotes (h : Parts σ parts vs) : Denotes σ (.sequence parts.1 parts.2) (.tuple vs) :=
  .sequence h.length h.item

theorem Denotes.int : Denotes σ (.constant (.int n)) (.int n) := .constant rfl

theorem Denotes.eq_of_constant (h : Denotes σ (.constant v) w) : v = w := by cases h; rfl

theorem Denotes.itemAt_lt (h : Denotes σ (itemAt items i) v) : i < items.length := by
  refine Decidable.byContradiction fun outside => ?_
  rw [itemAt, List.getElem?_eq_none (by omega)] at h
  cases h

theorem Parts.length_le (h : Parts σ parts vs) : vs.length ≤ parts.2.length := by
  refine Decidable.byContradiction fun longer => ?_
  exact Nat.lt_irrefl _ (h.item parts.2.length _ (List.getElem?_eq_getElem (by omega))).itemAt_lt

theorem Denotes.isCanonical (h : Denotes σ c v) : v.isCanonical := by
  induction h with
  | constant h => exact h
  | boolean | integer => rfl
  | choiceBy _ h ih => exact h.some.elim fun c hc => ih c _ (h.all c hc).1
  | setBy _ ascending h ih =>
    exact Value.isCanonical_set.2 ⟨ascending, fun v hv => (h.complete v hv).elim (ih · v ·.2)⟩
  | functionBy _ ascending h ih =>
    exact Value.isCanonical_fn.2 ⟨ascending, fun p hp =>
      (h.complete p hp).elim fun _ r => ⟨ih _ _ r.2.1, ih _ _ r.2.2⟩⟩
  | sequence _ _ ih =>
    exact Value.isCanonical_fn.2 ⟨Value.ascending_tuple, fun p hp =>
      have ⟨i, key, item⟩ := Value.mem_tuple.1 hp; ⟨key ▸ rfl, ih i _ item⟩⟩

/-- What the parts of a cell weigh, and what each level of nesting adds. -/
structure Scale where
  term : Term → Nat
  number : Number → Nat
  value : Value → Nat
  level : Nat

namespace Scale
variable (s : Scale)

mutual
/-- The weight of the heaviest part. -/
def cell : Cell → Nat
  | .never => 0
  | .constant v => s.value v
  | .boolean t => s.term t
  | .integer n => s.number n
  | .choice cases => edges cases
  | .set es => edges es + s.level
  | .function es => entries es + s.level
  | .sequence length cs => max (s.number length) (items cs) + s.level
def edges : List (Term × Cell) → Nat
  | [] => 0
  | (g, c) :: es => max (max (s.term g) (cell c)) (edges es)
def entries : List (Term × Cell × Cell) → Nat
  | [] => 0
  | (g, k, v) :: es => max (max (s.term g) (max (cell k) (cell v))) (entries es)
def items : List Cell → Nat
  | [] => 0
  | c :: cs => max (cell c) (items cs)
end

variable {s}

theorem edges_le : s.edges es ≤ n ↔ ∀ e ∈ es, s.term e.1 ≤ n ∧ s.cell e.2 ≤ n := by
  induction es <;> simp [edges, Nat.max_le, -Prod.forall, and_assoc, *]

theorem entries_le :
    s.entries es ≤ n ↔ ∀ e ∈ es, s.term e.1 ≤ n ∧ s.cell e.2.1 ≤ n ∧ s.cell e.2.2 ≤ n := by
  induction es <;> simp [entries, Nat.max_le, -Prod.forall, and_assoc, *]

theorem itemAt_le : s.cell (itemAt cs i) ≤ s.items cs := by
  induction cs generalizing i with
  | nil => simp [itemAt, cell]
  | cons c cs ih =>
    cases i
    · exact Nat.le_max_left ..
    · exact Nat.le_trans ih (Nat.le_max_right ..)

def depth : Scale := ⟨fun _ => 0, fun _ => 0, Value.depth, 1⟩

end Scale

/-- The operations that recur into cells take this as their fuel. -/
def Cell.depth (c : Cell) : Nat := Scale.depth.cell c

theorem Denotes.depth_le (h : Denotes σ c v) : v.depth ≤ c.depth := by
  induction h with
  | constant => exact Nat.le_refl _
  | boolean | integer => exact Nat.zero_le _
  | choiceBy _ h ih =>
    have ⟨c, hc⟩ := h.some
    have ⟨_, mem, _⟩ := mem_present.1 hc
    exact Nat.le_trans (ih c _ (h.all c hc).1) (Scale.edges_le.1 (Nat.le_refl _) _ mem).2
  | setBy _ _ h ih =>
    refine Nat.succ_le_succ (Value.elementsDepth_le.2 fun v hv => ?_)
    have ⟨c, hc, r⟩ := h.complete v hv
    have ⟨_, mem, _⟩ := mem_present.1 hc
    exact Nat.le_trans (ih c v r) (Scale.edges_le.1 (Nat.le_refl _) _ mem).2
  | functionBy _ _ h ih =>
    refine Nat.succ_le_succ (Value.pairsDepth_le.2 fun p hp => ?_)
    have ⟨e, he, r⟩ := h.complete p hp
    have ⟨_, mem, _⟩ := mem_present.1 he
    have le := ((Scale.entries_le (s := .depth)).1 (Nat.le_refl _) _ mem).2
    exact ⟨Nat.le_trans (ih _ _ r.1) le.1, Nat.le_trans (ih _ _ r.2) le.2⟩
  | sequence _ _ ih =>
    refine Nat.succ_le_succ (Value.pairsDepth_le.2 fun p hp => ?_)
    have ⟨i, key, item⟩ := Value.mem_tuple.1 hp
    exact ⟨key ▸ Nat.zero_le _,
      Nat.le_trans (ih i _ item) (Nat.le_trans Scale.itemAt_le (Nat.le_max_right ..))⟩

end Symcheck
