import Symcheck.Arena.Clash
import Symcheck.Arena.Split
/-! # Operations on sets -/
namespace Symcheck

/-- The set of these elements, each of which is split into constants if it can be. -/
def Guarded.enumeration (es : Guarded Cell) : Encoded Cell :=
  (Check.pairs .comparable es es).before (.pure (.ofEdges (es.expand Cell.asKey)))

def always (xs : List α) : Guarded α := xs.map fun x => (.const true, x)

@[simp] theorem present_always : present σ (always xs) = xs := by
  rw [always, present_map]; simp

namespace Cell

/-- `x \in set` -/
def contains (set x : Cell) : Encoded Term :=
  set.asSet.bind fun es => (Check.pairs .comparable (always [x]) es).before (.pure (es.has x))

def union (a b : Cell) : Encoded Cell :=
  a.asSet.bind fun left => b.asSet.bind fun right =>
    (Check.pairs .comparable left right).before (.pure (ofEdges (left ++ right)))

def flatten (sets : Cell) : Encoded Cell :=
  sets.asSet.bind fun sets => (Encoded.each sets asSet).bind fun parts =>
    (parts.expand id).enumeration

def filter (set : Cell) (test : Cell → Encoded Term) : Encoded Cell :=
  set.asSet.bind fun es =>
    (Encoded.each es fun c => (test c).map fun passes => [(passes, c)]).map
      fun kept => ofEdges (Guarded.expand id kept)

end Cell

/-- A test of cells that is faithful to a test of values. -/
def Tests (σ : Assignment) (test : Cell → Encoded Term) (passes : Value → Option Bool) : Prop :=
  ∀ {c v}, Denotes σ c v → Faithful σ (Says σ) (test c) (passes v)

/-- Likewise for an operation. -/
def Computes (σ : Assignment) (f : Cell → Encoded Cell) (g : Value → Option Value) : Prop :=
  ∀ {c v}, Denotes σ c v → Faithful σ (Denotes σ) (f c) (g v)

theorem Matches.enumeration (h : Matches (Denotes σ) (present σ es) vs) :
    Faithful σ (Denotes σ) (Guarded.enumeration es) (Value.enumeration vs) :=
  (Detects.anyClash h h).before <| .pure <| Matches.ofEdges <| by
    simpa using h.flatMap fun _ _ _ _ r => r.asKey.toMatches

theorem Matches.flatten {parts : Guarded (Guarded α)}
    (h : Matches (fun part => Matches R (present σ part)) (present σ parts) vss) :
    Matches R (present σ (parts.expand id)) vss.flatten := by
  simpa using h.flatMap (g := id) fun _ _ _ _ => id

namespace Denotes

theorem contains (h : Denotes σ c v) : Tests σ c.contains v.contains := fun hx =>
  h.asSet.bind fun es _ =>
    (Detects.anyClash (as := always [_]) (.single hx) es.members).before (.pure (es.members.has hx))

theorem union (ha : Denotes σ a v) (hb : Denotes σ b w) :
    Faithful σ (Denotes σ) (a.union b) (v.union w) :=
  ha.asSet.bind fun left _ => hb.asSet.bind fun right _ =>
    (Detects.anyClash left.members right.members).before <| .pure <|
      Matches.ofEdges (present_append ▸ left.members.append right.members)

theorem flatten : Computes σ Cell.flatten Value.flatten := fun h =>
  h.asSet.bind fun sets _ => (Faithful.each sets.members fun r _ => r.asSet).bind fun parts _ =>
    (parts.imp fun _ _ _ _ => Edges.members).flatten.enumeration

theorem filter (h : Denotes σ c v) (tests : Tests σ test passes) :
    Faithful σ (Denotes σ) (c.filter test) (v.filter passes) := by
  refine h.asSet.bind fun es _ => Faithful.map
    (.each (S := fun part => Matches (Denotes σ) (present σ part)) es.members fun r _ =>
      (tests r).map fun {_ b} says _ => ?_) fun kept _ => kept.flatten.ofEdges
  cases b <;> simp [says.trans rfl]
  · exact .nil
  · exact .single r

end Denotes
end Symcheck
