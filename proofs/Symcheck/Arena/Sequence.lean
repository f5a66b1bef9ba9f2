import Symcheck.Arena.Function
/-! # Operations on sequences -/
namespace Symcheck

/-- Whether a function has the domain `1..n`. -/
def Guarded.isSequence (es : Guarded (Cell × Cell)) : Term :=
  let keys := es.image (·.1)
  (Cell.set keys).equal <| .set <| (List.range es.length).map fun (i : Nat) =>
    (Number.atMost (.const (i + 1)) keys.cardinality.number, .constant (.index i))

/-- The length and the items of any cell, which is undefined where it is no sequence. -/
def Cell.asSeq (c : Cell) : Encoded (Number × List Cell) :=
  match c.parts? with
  | some parts => .pure parts
  | none => c.asFn.bind fun es => .require es.isSequence <| .pure
    ((es.image (·.1)).cardinality.number,
      tabulate es.length fun i => .merge (es.found (.constant (.index i))))

def Cell.ofParts (s : Number × List Cell) : Cell := .sequence s.1 s.2

namespace Sequence

def ofItems (items : List Cell) : Number × List Cell := (.const items.length, items)

/-- The item at a symbolic position. -/
def item (items : List Cell) (position : Number) : Cell :=
  .merge <| (List.range items.length).map fun (i : Nat) =>
    (position.equal (.const i), itemAt items i)

def concat (s t : Number × List Cell) : Number × List Cell :=
  (.arithmetic .add s.1 t.1, tabulate (s.2.length + t.2.length) fun i =>
    .ite (s.1.atMost (.const i)) (item t.2 (.arithmetic .subtract (.const i) s.1)) (itemAt s.2 i))

def head (s : Number × List Cell) : Encoded Cell :=
  .require (s.1.atMost (.const 0)).not (.pure (itemAt s.2 0))

def tail (s : Number × List Cell) : Encoded Cell :=
  .require (s.1.atMost (.const 0)).not <|
    .pure (.ofParts (.arithmetic .subtract s.1 (.const 1), s.2.tail))

def slice (s : Number × List Cell) (first last : Number) : Encoded Cell :=
  let skipped := Number.arithmetic .subtract first (.const 1)
  .branch .ite (first.atMost last) (no := .pure (.ofParts (ofItems []))) <|
    .require ((Number.atMost (.const 1) first).and (last.atMost s.1)) <| .pure <| .ofParts
      (.arithmetic .subtract last skipped,
        tabulate s.2.length fun i => item s.2 (.arithmetic .add skipped (.const i)))

end Sequence

def Cell.subSeq (s first last : Cell) : Encoded Cell :=
  s.asSeq.bind fun s => first.asInt.bind fun first => last.asInt.bind (Sequence.slice s first)

theorem Entries.size (h : Entries σ es ps) :
    (es.image (·.1)).cardinality.number.value σ = ps.length ∧ ps.length ≤ es.length :=
  ⟨by simpa using h.keys.cardinality.number, by simpa [Guarded.image] using h.keys.count.2⟩

theorem Entries.isSequence (h : Entries σ es ps) : es.isSequence.holds σ = Value.isSequence ps := by
  have ⟨size, le⟩ := h.size
  rw [Guarded.isSequence, h.keys.denotes.equal (w := .set (Value.indices ps.length))]
  · simp [Value.isSequence]
  refine Edges.denotes ⟨Value.ascending_indices, ?_⟩
  rw [present_map]
  refine Matches.map (R := Eq) ?_ fun _ _ _ _ same => same ▸ .int
  exact (Matches.self (f := id) (vs := List.range ps.length) fun _ _ => rfl).congr
    (fun i => by simp [size]; omega) fun _ => .rfl

theorem Denotes.asSeq (h : Denotes σ c v) : Faithful σ (Parts σ) c.asSeq v.asSeq := by
  unfold Cell.asSeq
  cases direct : c.parts? with
  | some _ => obtain ⟨vs, rfl, parts⟩ := h.parts direct; exact Value.asSeq_tuple ▸ .pure parts
  | none =>
    refine h.asFn.bind fun {_ ps} es _ => .require (by rw [es.isSequence]) fun is => .pure ?_
    have ⟨size, le⟩ := es.size
    refine ⟨by simpa, fun i w item => ?_⟩
    have := (List.getElem?_eq_some_iff.1 item).1
    rw [itemAt_tabulate (by simp at this; omega)]
    refine merges (es.found .int ?_)
    rw [Value.eq_tuple is, ← List.length_map (·.2)]
    exact Value.mem_tuple.2 ⟨i, rfl, item⟩

namespace Parts

theorem nil : Parts σ (Sequence.ofItems []) [] := ⟨rfl, nofun⟩

theorem cons (h : Denotes σ c v) (rest : Parts σ (Sequence.ofItems cs) vs) :
    Parts σ (Sequence.ofItems (c :: cs)) (v :: vs) :=
  ⟨by simpa [Sequence.ofItems] using rest.length, fun
    | 0, _, item => Option.some.inj item ▸ h
    | i + 1, _, item => rest.item i _ item⟩

theorem symbolic_item {n : Number} {i : Nat} (h : Parts σ s vs) (item : vs[i]? = some v)
    (position : n.value σ = i) : Denotes σ (Sequence.item s.2 n) v := by
  have found := h.item i v item
  refine merges ?_
  rw [present_map]
  refine ⟨⟨_, List.mem_map_of_mem (a := i) (by simp [position, found.itemAt_lt])⟩,
    List.forall_mem_map.2 fun j hj => ?_⟩
  obtain rfl : i = j := by simp at hj; omega
  exact found

theorem concat (hs : Parts σ s vs) (ht : Parts σ t ws) :
    Parts σ (Sequence.concat s t) (vs ++ ws) := by
  refine ⟨by simp [Sequence.concat, Arithmetic.total, hs.length, ht.length], fun i v item => ?_⟩
  have lt := (List.getElem?_eq_some_iff.1 item).1
  have := hs.length_le
  have := ht.length_le
  rw [Sequence.concat, itemAt_tabulate (by simp at lt; omega)]
  refine joins_cells _ _ _ _ ?_
  simp only [Number.holds_atMost, Number.value_const, hs.length, decide_eq_true_eq, Int.ofNat_le]
  split
  · exact ht.symbolic_item (List.getElem?_append_right ‹_› ▸ item)
      (by simp [Arithmetic.total, hs.length]; omega)
  · exact hs.item i v (List.getElem?_append_left (Nat.not_le.1 ‹_›) ▸ item)

private theorem holds_filled (h : Parts σ s vs) : (s.1.atMost (.const 0)).not.holds σ ↔
    vs ≠ [] := by
  cases vs <;> simp [h.length]

theorem head (h : Parts σ s vs) : Faithful σ (Denotes σ) (Sequence.head s) vs.head? := by
  cases vs
  · exact Faithful.require (o := none) h.holds_filled (absurd rfl)
  · exact (Faithful.require h.holds_filled fun _ => .pure (h.item 0 _ rfl)).cast (by simp)

theorem tail (h : Parts σ s vs) :
    Faithful σ (Denotes σ) (Sequence.tail s) (vs.tail?.map Value.tuple) := by
  obtain _ | ⟨v, vs⟩ := vs
  · exact Faithful.require (o := none) h.holds_filled (absurd rfl)
  refine (Faithful.require h.holds_filled fun _ => .pure (Parts.denotes (vs := vs) ⟨?_, ?_⟩)).cast
    (by simp)
  · simp [Arithmetic.total, h.length]
  · exact fun i w item => by simpa [itemAt] using h.item (i + 1) w item

end Parts

theorem Denotes.subSeq (hs : Denotes σ s u) (ha : Denotes σ a v) (hb : Denotes σ b w) :
    Faithful σ (Denotes σ) (s.subSeq a b) (u.subSeq v w) := by
  refine hs.asSeq.bind fun s _ => ha.asInt.bind fun first _ => hb.asInt.bind fun last _ => ?_
  refine .branch joins_cells (by simp [first, last]) (fun _ => ?_) fun _ => .pure Parts.nil.denotes
  refine .require (by simp [first, last, s.length]) fun _ => .pure (Parts.denotes ⟨?_, ?_⟩)
  · simp [Arithmetic.total, first, last]; omega
  intro i x item
  simp only [List.getElem?_take, List.getElem?_drop, Option.ite_none_right_eq_some] at item
  have := s.length_le
  rw [itemAt_tabulate (by omega)]
  exact s.symbolic_item item.2 (by simp [Arithmetic.total, first]; omega)

end Symcheck
