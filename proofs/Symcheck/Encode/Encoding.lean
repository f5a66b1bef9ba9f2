import Symcheck.Arena.Integer
import Symcheck.Arena.Sequence
import Symcheck.Encode.Loops
/-!
# The encoding of an expression

It answers the same questions as a `Meaning`, about cells. Each definition here is the twin of the
one with its name there.
-/
namespace Symcheck
open Encoded (verdict)

structure Encoding where
  cell : Encoded Cell
  member (x : Cell) : Encoded Term := cell.bind (·.contains x)
  inSome (x : Cell) : Encoded Term :=
    cell.bind fun c => c.asSet.bind (.forSome · (·.contains x))
  apply (key : Cell) : Encoded Cell := cell.bind (·.apply key)

/-- Every answer of the encoding is faithful to that of the meaning. -/
structure Agrees (σ : Assignment) (e : Encoding) (m : Meaning) : Prop where
  cell : Faithful σ (Denotes σ) e.cell m.value
  member : Tests σ e.member m.member
  inSome : Tests σ e.inSome m.inSome
  apply : Computes σ e.apply m.apply

namespace Encoding

def plain (cell : Encoded Cell) : Encoding := { cell }

def formula (truth : Encoded Term) : Encoding := plain (truth.map .boolean)

def truth (e : Encoding) : Encoded Term := e.cell.bind Cell.asBool

def elements (e : Encoding) : Encoded (Guarded Cell) := e.cell.bind Cell.asSet

def strict (f : Cell → Cell → Encoded α) (a b : Encoding) : Encoded α :=
  a.cell.bind fun a => b.cell.bind (f a)

def cells : List Encoding → Encoded (List Cell)
  | [] => .pure []
  | e :: es => e.cell.bind fun c => (cells es).map (c :: ·)

def ofKind (kind : Kind) (x : Cell) (test : Encoded Term) : Encoded Term :=
  .branch .ite (x.hasKind kind) test (.require (x.hasKind .model) (verdict false))

def includes (set : Encoding) (x : Cell) : Encoded Term := x.asSet.bind (.forAll · set.member)

def mapsInto (hasDomain : Guarded (Cell × Cell) → Encoded Term) (range : Encoding) (f : Cell) :
    Encoded Term :=
  ofKind .fn f <| f.asFn.bind fun es => .cond .ite (hasDomain es)
    (.forAll (es.image (·.1)) fun k => (f.apply k).bind range.member) (verdict false)

/-- An operation on every combination of the constants that some cells may be. -/
def byCases (op : List Value → Option Value) : List Cell → Encoded Cell
  | [] => folded (op [])
  | c :: cs => c.byCases fun v => byCases (fun vs => op (v :: vs)) cs

def fields (keys : List Value) (sets : List Encoding) : Encoding where
  cell := (cells sets).bind (byCases (Value.functions keys))
  member f := ofKind .fn f <| f.asFn.bind fun es =>
    .branch .ite ((Cell.set (es.image (·.1))).equal (.constant (.set keys)))
      (.conjunction (fun p => (f.apply (.constant p.1)).bind p.2.member) (keys.zip sets))
      (verdict false)

def narrowed (set : Encoding) (test : Cell → Encoded Term) : Encoding where
  cell := set.cell.bind (·.filter test)
  member x := .cond .ite (set.member x) (test x) (verdict false)

end Encoding

theorem Pointwise.toMatches (h : Pointwise R as vs) : Matches R as vs := by
  induction h with
  | nil => exact .nil
  | cons h _ ih => exact (Matches.single h).append ih

theorem Pointwise.parts (h : Pointwise (Denotes σ) cs vs) : Parts σ (Sequence.ofItems cs) vs := by
  induction h with
  | nil => exact .nil
  | cons h _ ih => exact .cons h ih

theorem Pointwise.length_eq (h : Pointwise R as vs) : as.length = vs.length := by
  induction h <;> simp [*]

theorem Pointwise.imp (h : Pointwise R as vs) (each : ∀ {a v}, R a v → S a v) :
    Pointwise S as vs := by
  induction h with
  | nil => exact .nil
  | cons h _ ih => exact .cons (each h) ih

theorem Pointwise.zip {R : α → β → Prop} (h : Pointwise R as vs) (keys : List κ) :
    Pointwise (fun p q => p.1 = q.1 ∧ p.1 ∈ keys ∧ R p.2 q.2) (keys.zip as) (keys.zip vs) := by
  induction h generalizing keys with
  | nil => simpa using .nil
  | cons h _ ih =>
    cases keys
    · exact .nil
    · exact .cons ⟨rfl, .head _, h⟩ ((ih _).imp fun ⟨same, mem, r⟩ => ⟨same, .tail _ mem, r⟩)

theorem Pointwise.byCases (h : Pointwise (Denotes σ) cs vs) :
    Faithful σ (Denotes σ) (Encoding.byCases op cs) (op vs) := by
  induction h generalizing op with
  | nil => exact .folded
  | cons h _ ih => exact h.byCases ih

theorem Denotes.ofKind (h : Denotes σ x v) (step : v.kind = kind → Faithful σ (Says σ) test o) :
    Faithful σ (Says σ) (Encoding.ofKind kind x test) (Meaning.ofKind kind v o) :=
  .branch Faithful.joins_terms h.hasKind step fun _ => .require h.hasKind fun _ => .verdict

namespace Agrees
open Faithful (joins_terms)

theorem plain (h : Faithful σ (Denotes σ) c v) : Agrees σ (.plain c) (.plain v) where
  cell := h
  member hx := h.bind fun r _ => r.contains hx
  inSome hx := h.bind fun r _ => r.asSet.bind fun es _ => .forSome es fun r => r.contains hx
  apply hx := h.bind fun r _ => r.apply hx

/-- A set whose members are tested in a way of its own. -/
theorem former (h : Faithful σ (Denotes σ) c v) (tests : Tests σ test passes) :
    Agrees σ { cell := c, member := test } { value := v, member := passes } :=
  ⟨h, tests, (plain h).inSome, (plain h).apply⟩

theorem formula (h : Faithful σ (Says σ) t b) : Agrees σ (.formula t) (.formula b) :=
  plain (h.map fun says _ => .boolean says)

theorem truth (h : Agrees σ e m) : Faithful σ (Says σ) e.truth m.truth :=
  h.cell.bind fun r _ => r.asBool

theorem elements (h : Agrees σ e m) : Faithful σ (Edges σ) e.elements m.elements :=
  h.cell.bind fun r _ => r.asSet

theorem strict (ha : Agrees σ a m) (hb : Agrees σ b n)
    (step : ∀ {a v b w}, Denotes σ a v → Denotes σ b w → Faithful σ R (f a b) (g v w)) :
    Faithful σ R (Encoding.strict f a b) (Meaning.strict g m n) :=
  ha.cell.bind fun r _ => hb.cell.bind fun s _ => step r s

theorem cells (h : Pointwise (Agrees σ) es ms) :
    Faithful σ (Pointwise (Denotes σ)) (Encoding.cells es) (Meaning.values ms) := by
  induction h with
  | nil => exact .pure .nil
  | cons h _ ih => exact h.cell.bind fun r _ => ih.map fun rest _ => .cons r rest

theorem includes (h : Agrees σ e m) : Tests σ e.includes m.includes := fun hx =>
  hx.asSet.bind fun es _ => .forAll es h.member

theorem mapsInto (h : Agrees σ e m)
    (domain : ∀ {es ps}, Entries σ es ps → Faithful σ (Says σ) (test es) (passes ps)) :
    Tests σ (e.mapsInto test) (m.mapsInto passes) := fun hf =>
  hf.ofKind fun _ => hf.asFn.bind fun es _ => .cond joins_terms (domain es)
    (.forAll es.keys fun hk => (hf.apply hk).bind fun r _ => h.member r) .verdict

theorem fields (h : Pointwise (Agrees σ) es ms) (canonical : (Value.set keys).isCanonical) :
    Agrees σ (.fields keys es) (.fields keys ms) :=
  former ((cells h).bind fun r _ => r.byCases) fun hf =>
    hf.ofKind fun _ => hf.asFn.bind fun es _ =>
      .branch joins_terms (by simp [es.keys.denotes.equal (.constant canonical)])
        (fun _ => .conjunction <| (h.zip keys).imp fun ⟨same, mem, set⟩ =>
          (hf.apply (same ▸ .constant ((Value.isCanonical_set.1 canonical).2 _ mem))).bind
            fun r _ => set.member r)
        fun _ => .verdict

theorem narrowed (h : Agrees σ e m) (tests : Tests σ test passes) :
    Agrees σ (e.narrowed test) (m.narrowed passes) :=
  former (h.cell.bind fun r _ => r.filter tests) fun hx =>
    .cond joins_terms (h.member hx) (tests hx) .verdict

end Agrees
end Symcheck
