import Symcheck.Arena.Merge
/-!
# Splitting a cell into the constants that it may be

While they are few, an element that enters a set is keyed by them, and an operator without a rule of
its own is applied to each.
-/
namespace Symcheck

def maxSplit : Nat := 256

def limited (cases : Guarded α) : Option (Guarded α) :=
  if cases.length ≤ maxSplit then some cases else none

/-- The alternatives of each case. -/
def splitCases (split : α → Option (Guarded β)) (cases : Guarded α) : Option (Guarded β) :=
  let parts := cases.image split
  if parts.all (·.2.isSome) then limited (parts.expand (·.getD [])) else none

/-- Every way to leave out or to take an alternative of each part. -/
def combinations (split : α → Option (Guarded β)) : Guarded α → Option (Guarded (List β))
  | [] => some [(.const true, [])]
  | (guard, part) :: parts =>
    (combinations split parts).bind fun rows => (split part).bind fun options =>
      limited (rows.keep (fun _ => guard.not) ++
        (options.keep fun _ => guard).expand fun option => rows.image (option :: ·))

def splitLeaf (split : Cell → Option (Guarded Value)) : Cell → Option (Guarded Value)
  | .constant v => some [(.const true, v)]
  | c =>
    match c.kind with
    | .bool => some [(c.truth.not, .bool false), (c.truth, .bool true)]
    | .int => (c.number.bounds.range maxSplit).map
      (·.map fun n => (c.number.equal (.const n), .int n))
    | .set => (combinations split c.edges).map (·.image .ofElements)
    | .fn =>
      let pair (e : Cell × Cell) := (split e.1).bind fun keys => (split e.2).map fun values =>
        keys.expand fun key => values.image (key, ·)
      (combinations pair c.entries).map (·.image .ofPairs)
    | _ => none

def splitWithin : Nat → Cell → Option (Guarded Value)
  | 0, _ => none
  | depth + 1, c => splitCases (splitLeaf (splitWithin depth)) c.cases

/-- `none` if there may be more than `maxSplit` alternatives. -/
def Cell.split (c : Cell) : Option (Guarded Value) := splitWithin (c.depth + 1) c

/-- The constants and slots that a cell becomes as an element or a key. -/
def Cell.asKey (c : Cell) : Guarded Cell :=
  c.cases.expand fun leaf => leaf.split.elim [(.const true, leaf)] (·.image .constant)

def Cell.byCases (c : Cell) (f : Value → Encoded Cell) : Encoded Cell :=
  c.split.elim (.refuse .never) fun cases => (Encoded.each cases f).map .merge

/-- The evaluator's result for an operation on constants. -/
def folded : Option Value → Encoded Cell
  | none => .fail .never
  | some v => if v.isCanonical then .pure (.constant v) else .refuse .never

private def Splits (σ : Assignment) (R : α → β → Prop) (split : α → Option (Guarded β)) : Prop :=
  ∀ {a v cases}, R a v → split a = some cases → Selects Eq (present σ cases) v

private theorem eq_of_limited (h : limited a = some b) : a = b := by simp [limited] at h; exact h.2

private theorem selects_combinations (splits : Splits σ R split)
    (defined : ∀ a ∈ present σ parts, ∃ v, R a v) (h : combinations split parts = some rows) :
    ∃ vs, Matches R (present σ parts) vs ∧ Selects Eq (present σ rows) vs := by
  induction parts generalizing rows with
  | nil => cases h; exact ⟨[], .nil, .single rfl⟩
  | cons part parts ih =>
    simp only [combinations, Option.bind_eq_some_iff] at h
    obtain ⟨rest, hrest, options, hoptions, h⟩ := h
    cases eq_of_limited h
    have ⟨vs, members, row⟩ := ih (fun a ha => defined a (by simp; split <;> simp [ha])) hrest
    cases holds : part.1.holds σ
    · exact ⟨vs, by simpa [holds], by simpa [holds]⟩
    have ⟨v, r⟩ := defined part.2 (by simp [holds])
    refine ⟨v :: vs, by simpa [holds] using (Matches.single r).append members, ?_⟩
    simpa [holds] using (splits r hoptions).flatMap (S := Eq) fun _ _ same =>
      row.map fun _ _ same' => congr (congrArg List.cons same) same'

private theorem splits_leaf (splits : Splits σ (Denotes σ) split) :
    Splits σ (Leaf σ) (splitLeaf split) := by
  intro c v cases leaf h
  unfold splitLeaf at h
  split at h
  · cases h; exact .single leaf.1.eq_of_constant
  rw [leaf.kind] at h
  cases v <;> simp only [Value.kind, reduceCtorEq, Option.map_eq_some_iff] at h
  case bool b => cases h; cases b <;> simpa [leaf.1.truth] using Selects.single rfl
  case int n =>
    obtain ⟨ns, range, rfl⟩ := h
    have := Bounds.mem_range range (c.number.within_bounds σ)
    constructor <;> simp_all [leaf.1.number] <;> grind
  case set =>
    obtain ⟨rows, h, rfl⟩ := h
    have ⟨ascending, members⟩ := leaf.1.edges
    have ⟨ws, members', row⟩ := selects_combinations (R := Denotes σ) (split := split) splits
      (fun a ha => (members.sound a ha).imp fun _ => And.right) h
    exact present_image ▸ row.map fun _ _ same => same ▸
      congrArg Value.set (ascending.sortBy_eq (members'.same members Denotes.unique))
  case fn =>
    obtain ⟨rows, h, rfl⟩ := h
    have ⟨ascending, members⟩ := leaf.1.entries
    have ⟨ws, members', row⟩ := selects_combinations (σ := σ) (R := Both (Denotes σ)) (by
      intro e p cases r h
      simp only [Option.bind_eq_some_iff, Option.map_eq_some_iff] at h
      obtain ⟨keys, hk, values, hv, rfl⟩ := h
      exact present_expand ▸ (splits r.1 hk).flatMap fun _ _ key =>
        present_image ▸ (splits r.2 hv).map fun _ _ value => Prod.ext key value)
      (fun a ha => (members.sound a ha).imp fun _ => And.right) h
    exact present_image ▸ row.map fun _ _ same => same ▸ congrArg Value.fn (ascending.sortBy_eq
      (members'.same members fun r s => Prod.ext (r.1.unique s.1) (r.2.unique s.2)))

private theorem splits_within (depth) : Splits σ (Denotes σ) (splitWithin depth) := by
  induction depth with
  | zero => exact fun _ h => nomatch h
  | succ depth ih =>
    intro c v cases r h
    simp only [splitWithin, splitCases, Option.ite_none_right_eq_some] at h
    cases eq_of_limited h.2
    rw [present_expand, present_image, List.flatMap_map]
    refine r.cases.flatMap fun a ha leaf => splits_leaf ih leaf ?_
    have ⟨_, mem, _⟩ := mem_present.1 ha
    have ⟨_, few⟩ := Option.isSome_iff_exists.1 (List.all_eq_true.1 h.1 _ (List.mem_map_of_mem mem))
    simp_all

theorem Denotes.split (h : Denotes σ c v) (few : c.split = some alternatives) :
    Selects Eq (present σ alternatives) v := splits_within _ h few

theorem Denotes.asKey (h : Denotes σ c v) : Selects (Denotes σ) (present σ c.asKey) v := by
  refine present_expand ▸ h.cases.flatMap fun c _ leaf => ?_
  cases few : c.split with
  | none => exact .single leaf.1
  | some _ =>
    exact present_image ▸ (leaf.1.split few).map (by rintro _ _ rfl; exact .constant h.isCanonical)

theorem Denotes.byCases (h : Denotes σ c v) (step : Faithful σ (Denotes σ) (f v) o) :
    Faithful σ (Denotes σ) (c.byCases f) o := by
  unfold Cell.byCases
  cases few : c.split with
  | none => exact .refuse
  | some _ =>
    have each := Faithful.each (g := fun _ => o) (f := f) (h.split few).toMatches
      fun same mem => same ▸ List.mem_singleton.1 mem ▸ step
    cases o with
    | none => exact each.map (g := fun _ => v) (fun _ => nofun)
    | some w =>
      exact each.map (g := fun _ => w) fun members same => by
        cases same; exact merges (members.selects (.head _) (by simp))

theorem Faithful.folded : Faithful σ (Denotes σ) (folded o) o := by
  unfold Symcheck.folded
  split
  · exact .fail
  split
  · exact .pure (.constant ‹_›)
  · exact .refuse

end Symcheck
