import Symcheck.Arena.Cell
/-!
# Any cell as a Boolean, an integer, a set or a function

An operation takes the alternatives of the kind that it needs, and is undefined at the others.
-/
namespace Symcheck
namespace Cell

/-- The alternatives of a choice. Any other cell is its own only one. -/
def cases : Cell → Guarded Cell
  | choice cases => cases
  | never => []
  | c => [(.const true, c)]

/-- Of a cell that is no choice. -/
def kind : Cell → Kind
  | constant v => v.kind
  | boolean _ => .bool
  | integer _ => .int
  | set _ => .set
  | _ => .fn

def hasKind (c : Cell) (kind : Kind) : Term := c.cases.some fun leaf => .const (leaf.kind = kind)

def truth (c : Cell) : Term :=
  c.cases.some fun
    | constant (.bool b) => .const b
    | boolean t => t
    | _ => .const false

def number (c : Cell) : Number :=
  Guarded.picked <| c.cases.image fun
    | constant (.int n) => .const n
    | integer n => n
    | _ => .const 0

def edges (c : Cell) : Guarded Cell :=
  c.cases.expand fun
    | constant (.set vs) => vs.map fun v => (.const true, constant v)
    | set edges => edges
    | _ => []

def entries (c : Cell) : Guarded (Cell × Cell) :=
  c.cases.expand fun
    | constant (.fn ps) => ps.map fun p => (.const true, constant p.1, constant p.2)
    | function entries => entries
    | sequence length items => (List.range items.length).map fun (i : Nat) =>
      (Number.atMost (.const (i + 1)) length, constant (.index i), itemAt items i)
    | _ => []

/-- Of a sequence cell or a constant tuple. -/
def parts? : Cell → Option (Number × List Cell)
  | sequence length items => some (length, items)
  | constant v => v.asSeq.map fun vs => (.const vs.length, vs.map constant)
  | _ => none

def asBool (c : Cell) : Encoded Term := .require (c.hasKind .bool) (.pure c.truth)

def asInt (c : Cell) : Encoded Number := .require (c.hasKind .int) (.pure c.number)

def asSet (c : Cell) : Encoded (Guarded Cell) := .require (c.hasKind .set) (.pure c.edges)

def asFn (c : Cell) : Encoded (Guarded (Cell × Cell)) := .require (c.hasKind .fn) (.pure c.entries)

end Cell

theorem Leaf.kind (h : Leaf σ c v) : c.kind = v.kind := by
  obtain ⟨h, leaf⟩ := h
  cases h <;> first | rfl | cases leaf

theorem Matches.self {f : β → α} (h : ∀ v ∈ vs, R (f v) v) : Matches R (vs.map f) vs :=
  ⟨List.forall_mem_map.2 fun v hv => ⟨v, hv, h v hv⟩,
    fun v hv => ⟨_, List.mem_map_of_mem hv, h v hv⟩⟩

namespace Denotes

theorem cases (h : Denotes σ c v) : Selects (Leaf σ) (present σ c.cases) v := by
  have whole := h
  cases h with
  | choiceBy sub h => exact ⟨h.some, fun c hc => (h.all c hc).imp_left (sub c _)⟩
  | _ => exact .single ⟨whole, rfl⟩

theorem hasKind (h : Denotes σ c v) : (c.hasKind kind).holds σ ↔ v.kind = kind := by
  rw [Cell.hasKind, holds_some, h.cases.any (b := v.kind = kind) fun _ leaf => by simp [leaf.kind]]
  simp

/-- What a cell that is no choice may be, by its value. -/
private def Shape (σ : Assignment) (c : Cell) : Value → Prop
  | .bool b => ∃ t, c = .boolean t ∧ t.holds σ = b
  | .int i => ∃ n, c = .integer n ∧ n.value σ = i
  | .set vs => ∃ es, c = .set es ∧ Matches (Denotes σ) (present σ es) vs
  | .fn ps => (∃ es, c = .function es ∧ Matches (Both (Denotes σ)) (present σ es) ps) ∨
    ∃ n items vs, c = .sequence n items ∧ ps = (Value.indices vs.length).zip vs ∧
      Parts σ (n, items) vs
  | _ => False

private theorem shape (h : Leaf σ c v) : c = .constant v ∨ Shape σ c v := by
  obtain ⟨h, leaf⟩ := h
  cases h with
  | constant => exact .inl rfl
  | boolean h | integer h => exact .inr ⟨_, rfl, h⟩
  | choiceBy => cases leaf
  | setBy sub _ h => exact .inr ⟨_, rfl, h.imp fun _ _ _ _ => sub _ _⟩
  | functionBy sub _ h =>
    exact .inr (.inl ⟨_, rfl, h.imp fun _ _ _ _ => And.imp (sub _ _) (sub _ _)⟩)
  | sequence length item => exact .inr (.inr ⟨_, _, _, rfl, rfl, length, item⟩)

theorem truth (h : Denotes σ c (.bool b)) : c.truth.holds σ = b := by
  rw [Cell.truth, holds_some]
  refine h.cases.any fun _ leaf => ?_
  obtain rfl | ⟨t, rfl, h⟩ := shape leaf
  · rfl
  · exact h

theorem number (h : Denotes σ c (.int n)) : c.number.value σ = n := by
  refine value_picked ?_
  rw [present_image]
  refine h.cases.map fun _ _ leaf => ?_
  obtain rfl | ⟨t, rfl, h⟩ := shape leaf
  · rfl
  · exact h

theorem edges (h : Denotes σ c (.set vs)) : Edges σ c.edges vs := by
  have ⟨ascending, canonical⟩ := Value.isCanonical_set.1 h.isCanonical
  refine ⟨ascending, ?_⟩
  rw [Cell.edges, present_expand]
  refine h.cases.flatMap_matches fun _ leaf => ?_
  obtain rfl | ⟨t, rfl, h⟩ := shape leaf
  · simpa using Matches.self fun v hv => constant (canonical v hv)
  · exact h

theorem entries (h : Denotes σ c (.fn ps)) : Entries σ c.entries ps := by
  have ⟨ascending, canonical⟩ := Value.isCanonical_fn.1 h.isCanonical
  refine ⟨ascending, ?_⟩
  rw [Cell.entries, present_expand]
  refine h.cases.flatMap_matches fun _ leaf => ?_
  obtain rfl | ⟨t, rfl, h⟩ | ⟨n, items, vs, rfl, rfl, parts⟩ := shape leaf
  · simp only [present_map, Term.holds, filter_true]
    exact .self fun p hp => (canonical p hp).imp constant constant
  · exact h
  have length : n.value σ = _ := parts.length
  simp only [present_map, Number.holds_atMost, Number.value_const, length]
  refine ⟨List.forall_mem_map.2 fun i hi => ?_, fun p hp => ?_⟩
  · have item := List.getElem?_eq_getElem (l := vs) (i := i) (by simp at hi; omega)
    exact ⟨(_, _), Value.mem_tuple.2 ⟨i, rfl, item⟩, int, parts.item _ _ item⟩
  · have ⟨i, key, item⟩ := Value.mem_tuple.1 hp
    have := (List.getElem?_eq_some_iff.1 item).1
    have := parts.length_le
    exact ⟨_, List.mem_map_of_mem (a := i) (by simp at *; omega), by rw [key]; exact int,
      parts.item _ _ item⟩

theorem parts (h : Denotes σ c v) (some : c.parts? = some s) :
    ∃ vs, v = .tuple vs ∧ Parts σ s vs := by
  cases h with
  | sequence length item => cases some; exact ⟨_, rfl, length, item⟩
  | constant canonical =>
    obtain ⟨vs, isTuple, rfl⟩ := Option.map_eq_some_iff.1 some
    obtain rfl := Value.eq_of_asSeq isTuple
    refine ⟨vs, rfl, rfl, fun i v item => ?_⟩
    simpa [itemAt, item] using constant (σ := σ)
      ((Value.isCanonical_fn.1 canonical).2 (_, v) (Value.mem_tuple.2 ⟨i, rfl, item⟩)).2
  | _ => cases some

private theorem view {o : Option β} (h : Denotes σ c v) (wrong : v.kind ≠ kind → o = none)
    (right : v.kind = kind → ∃ x, o = some x ∧ R a x) :
    Faithful σ R (.require (c.hasKind kind) (.pure a)) o :=
  (Faithful.require (o := o) h.hasKind fun same =>
    have ⟨_, eq, r⟩ := right same; eq ▸ .pure r).cast (by split <;> simp_all)

theorem asBool (h : Denotes σ c v) : Faithful σ (Says σ) c.asBool v.asBool := by
  refine view h ?_ ?_ <;> cases v <;> simp [Value.kind, Value.asBool, -Bool.exists_bool]
  exact h.truth

theorem asInt (h : Denotes σ c v) : Faithful σ (·.value σ = ·) c.asInt v.asInt := by
  refine view h ?_ ?_ <;> cases v <;> simp [Value.kind, Value.asInt]
  exact h.number

theorem asSet (h : Denotes σ c v) : Faithful σ (Edges σ) c.asSet v.asSet := by
  refine view h ?_ ?_ <;> cases v <;> simp [Value.kind, Value.asSet]
  exact h.edges

theorem asFn (h : Denotes σ c v) : Faithful σ (Entries σ) c.asFn v.asFn := by
  refine view h ?_ ?_ <;> cases v <;> simp [Value.kind, Value.asFn]
  exact h.entries

end Denotes

theorem Entries.keys (h : Entries σ es ps) : Edges σ (es.image (·.1)) (ps.map (·.1)) :=
  ⟨h.ascending.keys, present_image ▸ h.members.map fun _ _ _ _ => And.left⟩

end Symcheck
