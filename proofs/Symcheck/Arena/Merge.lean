import Symcheck.Arena.Keyed
/-!
# Joining the cells of branches

Cells of one class become one cell, and those of different classes stay alternatives. Sets and
functions are joined by key, and sequences by position.
-/
namespace Symcheck

inductive Class where
  | atom | boolean | integer | set | sequence | record (fields : List Value) | function
  deriving DecidableEq

def Cell.fields? (c : Cell) : Option (List Value) :=
  eachOf (xs := c.entries) fun
    | (.const true, .constant (.str field), _) => some (.str field)
    | _ => none

/-- With `unite`, records and sequences count as any other function. -/
def Cell.class (unite : Bool) (c : Cell) : Class :=
  match c.kind with
  | .model | .str => .atom
  | .bool => .boolean
  | .int => .integer
  | .set => .set
  | .fn =>
    if unite then .function
    else if c.parts?.isSome then .sequence
    else c.fields?.elim .function .record

/-- How many constants of a class stay alternatives. -/
def Class.kept : Class → Nat
  | integer => 128
  | record _ => 32
  | _ => 1

def Cell.ofCases : Guarded Cell → Cell
  | [] => .never
  | [only] => only.2
  | cases => .choice cases

def tabulate (count : Nat) (item : Nat → Cell) : List Cell := (List.range count).map item

section
variable (merge : Guarded Cell → Cell)

/-- One entry for each constant key, and the slots. -/
def uniteEntries (es : Guarded (Cell × Cell)) : Guarded (Cell × Cell) :=
  (es.image (·.1)).keyed.image (fun k =>
    (.constant k, merge ((es.keep fun e => .const (e.1.value? = some k)).image (·.2)))) ++
  es.filter (·.2.1.value?.isNone)

def mergeSequences (cases : Guarded (Number × List Cell)) : Cell :=
  .sequence (cases.image (·.1)).picked <|
    tabulate ((cases.map (·.2.2.length)).max?.getD 0) fun i => merge (cases.image (itemAt ·.2 i))

def mergeClass (cases : Guarded Cell) : Class → Guarded Cell
  | .atom => cases.united
  | .boolean => [(cases.inhabited, .boolean (cases.some Cell.truth))]
  | .integer => [(cases.inhabited, .integer (cases.image Cell.number).picked)]
  | .set => [(cases.inhabited, .ofEdges (cases.expand Cell.edges))]
  | .sequence =>
    [(cases.inhabited, mergeSequences merge (cases.image (·.parts?.getD (.const 0, []))))]
  | .record _ | .function =>
    [(cases.inhabited, .function (uniteEntries merge (cases.expand Cell.entries)))]

def mergeLeaves (leaves : Guarded Cell) : Guarded Cell :=
  let unite := leaves.any (·.2.class false = .function)
  (leaves.map (·.2.class unite)).eraseDups.flatMap fun k =>
    let cases := leaves.keep fun c => .const (c.class unite = k)
    if !cases.hasSlots && cases.keyed.length ≤ k.kept then cases.united
    else mergeClass merge cases k

end

def mergeWithin : Nat → Guarded Cell → Cell
  | 0, cases => .ofCases (cases.expand Cell.cases)
  | depth + 1, cases => .ofCases (mergeLeaves (mergeWithin depth) (cases.expand Cell.cases))

/-- The cell that is equal to that of the case whose guard holds. -/
def Cell.merge (cases : Guarded Cell) : Cell :=
  match cases.keep fun _ => .const true with
  | [only] => only.2
  | cases => mergeWithin (Scale.depth.edges cases + 1) cases

def Cell.ite (test : Term) (yes no : Cell) : Cell := .merge [(test, yes), (test.not, no)]

/-- What `merge` must do. -/
def Merges (σ : Assignment) (merge : Guarded Cell → Cell) : Prop :=
  ∀ {cases v}, Selects (Denotes σ) (present σ cases) v → Denotes σ (merge cases) v

theorem itemAt_tabulate (h : i < count) : itemAt (tabulate count item) i = item i := by
  simp [itemAt, tabulate, h]

private theorem eq_of_only {only : Term × Cell} (h : Selects R (present σ [only]) v) : R only.2 v :=
  h.some.elim fun c hc => by have := h.all c hc; simp at hc; exact hc.2 ▸ this

private theorem denotes_ofCases (h : Selects (Leaf σ) (present σ cases) v) :
    Denotes σ (.ofCases cases) v := by
  unfold Cell.ofCases
  split
  · simpa using h.some
  · exact (eq_of_only h).1
  · exact .choice h

theorem Entries.unite (merges : Merges σ merge) (h : Entries σ es ps) :
    Entries σ (uniteEntries merge es) ps := by
  have keyed {k e p} (he : e ∈ present σ es) (key : e.1 = .constant k) (hp : p ∈ ps)
      (r : Both (Denotes σ) e p) : Both (Denotes σ)
      (.constant k, merge ((es.keep fun e => .const (e.1.value? = some k)).image (·.2))) p := by
    refine ⟨key ▸ r.1, merges ?_⟩
    simp only [present_image, present_keep]
    refine ⟨⟨_, List.mem_map_of_mem (List.mem_filter.2 ⟨he, by simpa⟩)⟩,
      List.forall_mem_map.2 fun e' he' => ?_⟩
    simp at he'
    have ⟨q, hq, s⟩ := h.members.sound e' he'.1
    exact h.ascending.functional q hq p hp (s.1.unique (he'.2 ▸ key ▸ r.1)) ▸ s.2
  refine ⟨h.ascending, ?_⟩
  rw [uniteEntries, present_append, present_filter (fun e : Cell × Cell => e.1.value?.isNone),
    present_image]
  refine ⟨List.forall_mem_append.2 ⟨List.forall_mem_map.2 fun k hk => ?_, fun e he => ?_⟩,
    fun p hp => ?_⟩
  · have ⟨e, he, key⟩ := List.mem_map.1 (present_image ▸ mem_keyed.1 hk)
    have ⟨p, hp, r⟩ := h.members.sound e he
    exact ⟨p, hp, keyed he key hp r⟩
  · exact h.members.sound e (List.mem_filter.1 he).1
  · have ⟨e, he, r⟩ := h.members.complete p hp
    cases key : e.1.value? with
    | none => exact ⟨e, by simp [he, key], r⟩
    | some k =>
      rw [Cell.value?_eq_some] at key
      exact ⟨_, List.mem_append_left _ (List.mem_map_of_mem
        (mem_keyed.2 (present_image ▸ List.mem_map.2 ⟨e, he, key⟩))), keyed he key hp r⟩

private theorem denotes_mergeSequences (merges : Merges σ merge)
    (h : Selects (Parts σ) (present σ cases) vs) :
    Denotes σ (mergeSequences merge cases) (.tuple vs) := by
  refine .sequence (value_picked (present_image ▸ h.map fun _ _ r => r.length)) fun i v item => ?_
  have ⟨parts, taken⟩ := h.some
  have ⟨_, mem, _⟩ := mem_present.1 taken
  rw [itemAt_tabulate (Nat.lt_of_lt_of_le ((h.all _ taken).item i v item).itemAt_lt
    (List.le_max?_getD_of_mem (List.mem_map_of_mem (f := (·.2.2.length)) mem)))]
  exact merges (present_image ▸ h.map fun _ _ r => r.item i v item)

private def Class.Admits (kind : Kind) (hasParts : Bool) : Class → Prop
  | atom => True
  | boolean => kind = .bool
  | integer => kind = .int
  | set => kind = .set
  | sequence => hasParts
  | record _ | function => kind = .fn

private theorem class_cases (h : Cell.class unite c = k) : k.Admits c.kind c.parts?.isSome := by
  subst h
  unfold Cell.class
  cases c.kind <;> cases unite <;> cases c.parts?.isSome <;> cases c.fields? <;>
    simp [Class.Admits]

private theorem leaf_mergeClass (merges : Merges σ merge) (h : Selects (Leaf σ) (present σ cases) v)
    (alike : ∀ c ∈ present σ cases, c.class unite = k) :
    Selects (Leaf σ) (present σ (mergeClass merge cases k)) v := by
  have ⟨c, hc⟩ := h.some
  have kind := class_cases (alike c hc)
  have one {c} (leaf : Leaf σ c v) : Selects (Leaf σ) (present σ [(cases.inhabited, c)]) v := by
    simpa only [present_cons, holds_inhabited.2 h.some, if_true, present_nil] using .single leaf
  rw [(h.all c hc).kind] at kind
  cases k with
  | atom => exact ⟨⟨c, mem_united.2 hc⟩, fun c hc => h.all c (mem_united.1 hc)⟩
  | boolean =>
    cases v <;> cases kind
    exact one ⟨.boolean (holds_some.trans (h.any fun _ r => r.1.truth)), rfl⟩
  | integer =>
    cases v <;> cases kind
    exact one ⟨.integer (value_picked (present_image ▸ h.map fun _ _ r => r.1.number)), rfl⟩
  | set =>
    cases v <;> cases kind
    exact one ⟨Edges.ofEdges ⟨(h.all c hc).1.edges.ascending,
      present_expand ▸ h.flatMap_matches fun _ r => r.1.edges.members⟩, rfl⟩
  | record | function =>
    cases v <;> cases kind
    exact one ⟨Entries.denotes <| .unite merges ⟨(h.all c hc).1.entries.ascending,
      present_expand ▸ h.flatMap_matches fun _ r => r.1.entries.members⟩, rfl⟩
  | sequence =>
    obtain ⟨vs, rfl, _⟩ := (h.all c hc).1.parts (Option.some_get kind).symm
    refine one ⟨denotes_mergeSequences merges (present_image ▸ h.map fun c hc r => ?_), rfl⟩
    have ⟨parts, direct⟩ := Option.isSome_iff_exists.1 (class_cases (alike c hc))
    have ⟨ws, same, r⟩ := r.1.parts direct
    obtain rfl : vs = ws := by simpa using congrArg Value.asSeq same
    simpa [direct]

private theorem absent_mergeClass (h : c ∈ present σ (mergeClass merge cases k)) :
    ∃ c, c ∈ present σ cases := by
  cases k
  case atom => exact ⟨c, mem_united.1 h⟩
  all_goals
    have ⟨_, mem, holds⟩ := mem_present.1 h
    cases List.mem_singleton.1 mem
    exact holds_inhabited.1 holds

private theorem leaf_mergeLeaves (merges : Merges σ merge)
    (h : Selects (Leaf σ) (present σ leaves) v) :
    Selects (Leaf σ) (present σ (mergeLeaves merge leaves)) v := by
  unfold mergeLeaves
  generalize leaves.any _ = unite
  have flat {ks : List Class} {f : Class → Guarded Cell} {c} :
      c ∈ present σ (ks.flatMap f) ↔ ∃ k ∈ ks, c ∈ present σ (f k) := by
    simp only [mem_present, List.mem_flatMap]; grind
  have merged k (some) := leaf_mergeClass (k := k) (unite := unite) (v := v) merges
    (cases := leaves.keep fun c => .const (c.class unite = k))
    ⟨some, fun c hc => h.all c (by simp at hc; exact hc.1)⟩ (by simp)
  constructor <;> simp only [flat]
  · have ⟨c, hc⟩ := h.some
    have ⟨_, mem, _⟩ := mem_present.1 hc
    have known := List.mem_eraseDups.2 (List.mem_map_of_mem (f := (·.2.class unite)) mem)
    have own : c ∈ present σ (leaves.keep fun d => .const (d.class unite = c.class unite)) :=
      by simpa
    have ⟨d, hd⟩ := (merged _ ⟨c, own⟩).some
    refine exists_comm.1 ⟨_, exists_and_left.2 ⟨known, ?_⟩⟩
    split
    · exact ⟨c, mem_united.2 own⟩
    · exact ⟨d, hd⟩
  · rintro c ⟨k, -, hc⟩
    split at hc
    · exact h.all c (by simp [mem_united] at hc; exact hc.1)
    · exact (merged k (absent_mergeClass hc)).all c hc

private theorem merges_within (depth) : Merges σ (mergeWithin depth) := by
  have leaves {cases v} (h : Selects (Denotes σ) (present σ cases) v) :
      Selects (Leaf σ) (present σ (cases.expand Cell.cases)) v :=
    present_expand ▸ h.flatMap fun _ _ => Denotes.cases
  induction depth with
  | zero => exact fun h => denotes_ofCases (leaves h)
  | succ _ ih => exact fun h => denotes_ofCases (leaf_mergeLeaves ih (leaves h))

/-- If some guard holds, and the cells whose guards hold agree, the merged cell has their value. -/
theorem merges : Merges σ Cell.merge := by
  intro cases v h
  replace h : Selects (Denotes σ) (present σ (cases.keep fun _ => .const true)) v := by simpa
  unfold Cell.merge
  split
  next same => exact eq_of_only (same ▸ h)
  next => exact merges_within _ h

theorem joins_cells : Faithful.Joins σ (Denotes σ) Cell.ite := by
  intro t a b v h
  refine merges ?_
  cases holds : t.holds σ <;> simp [holds] at h ⊢ <;> exact .single h

end Symcheck
