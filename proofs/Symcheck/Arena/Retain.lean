import Symcheck.Arena.Function
/-!
# Dropping the parts of a cell that are never there

A part's *presence* is its guard with those of all that is around it. `isAbsent` stands for what the
solver has ruled out.
-/
namespace Symcheck

variable (isAbsent : Term → Bool)

def Guarded.retain (inner : Term → α → α) (whole : Term) (es : Guarded α) : Guarded α :=
  (es.filter fun e => !isAbsent (whole.and e.1)).map fun e => (e.1, inner (whole.and e.1) e.2)

def retainWithin : Nat → Term → Cell → Cell
  | depth + 1, whole, .choice cases =>
    .merge (Guarded.retain isAbsent (retainWithin depth) whole cases)
  | depth + 1, whole, .set es => .ofEdges (Guarded.retain isAbsent (retainWithin depth) whole es)
  | depth + 1, whole, .function es =>
    .function <| Guarded.retain isAbsent
      (fun part e => (retainWithin depth part e.1, retainWithin depth part e.2)) whole es
  | depth + 1, whole, .sequence length items =>
    .sequence length <| tabulate items.length fun i =>
      retainWithin depth (whole.and (length.atMost (.const i)).not) (itemAt items i)
  | _, whole, .boolean t =>
    if isAbsent (whole.and t) then .constant (.bool false)
    else if isAbsent (whole.and t.not) then .constant (.bool true)
    else .boolean t
  | _, _, c => c

/-- Each level of a value takes two of a cell at most: a choice, and its alternative. -/
def Cell.retain (c : Cell) : Cell := retainWithin isAbsent (2 * c.depth + 1) (.const true) c

variable {isAbsent}

private theorem matches_retain (ruledOut : ∀ t, isAbsent t → t.holds σ = false)
    (there : whole.holds σ) (h : Matches R (present σ es) vs)
    (step : ∀ {part a v}, part.holds σ → R a v → S (inner part a) v) :
    Matches S (present σ (Guarded.retain isAbsent inner whole es)) vs := by
  have holds {g : Term} (h : g.holds σ) : (whole.and g).holds σ := by simp [there, h]
  rw [Guarded.retain, present_map]
  refine ⟨List.forall_mem_map.2 fun e he => ?_, fun v hv => ?_⟩
  · simp only [List.mem_filter] at he
    exact (h.sound e.2 (mem_present.2 ⟨_, he.1.1, he.2⟩)).imp fun _ =>
      .imp_right (step (holds he.2))
  · have ⟨a, ha, r⟩ := h.complete v hv
    have ⟨g, mem, guard⟩ := mem_present.1 ha
    have kept := mt (ruledOut (whole.and g)) (by rw [holds guard]; nofun)
    exact ⟨_, List.mem_map_of_mem (a := (g, a)) (by simp [mem, guard, kept]), step (holds guard) r⟩

private theorem denotes_retainWithin (ruledOut : ∀ t, isAbsent t → t.holds σ = false)
    (there : whole.holds σ) (h : Denotes σ c v) :
    Denotes σ (retainWithin isAbsent depth whole c) v := by
  have boolean {whole t v} (there : Term.holds σ whole) (h : Denotes σ (.boolean t) v) :
      Denotes σ (retainWithin isAbsent 0 whole (.boolean t)) v := by
    have no := ruledOut (whole.and t)
    have yes := ruledOut (whole.and t.not)
    obtain _ | ⟨rfl⟩ := id h
    simp only [retainWithin]
    split
    · rw [show t.holds σ = false by simpa [there] using no ‹_›]; exact .constant rfl
    split
    · rw [show t.holds σ = true by simpa [there] using yes ‹_›]; exact .constant rfl
    · exact h
  induction depth generalizing whole c v with
  | zero => cases c <;> first | exact h | exact boolean there h
  | succ depth ih =>
    cases h with
    | constant h => exact .constant h
    | integer h => exact .integer h
    | boolean h => exact boolean there (.boolean h)
    | choiceBy sub h =>
      exact merges ((matches_retain ruledOut there h.toMatches
        fun part r => ih part (sub _ _ r.1)).selects (.head _) (by simp))
    | setBy sub ascending h =>
      exact Edges.ofEdges ⟨ascending,
        matches_retain ruledOut there h fun part r => ih part (sub _ _ r)⟩
    | functionBy sub ascending h =>
      exact Entries.denotes ⟨ascending, matches_retain ruledOut there h
        fun part r => ⟨ih part (sub _ _ r.1), ih part (sub _ _ r.2)⟩⟩
    | sequence length item =>
      refine .sequence length fun i v found => ?_
      rw [itemAt_tabulate (item i v found).itemAt_lt]
      exact ih (by simp [there, length, (List.getElem?_eq_some_iff.1 found).1]) (item i v found)

/-- Under an assignment that makes false all that was ruled out, the cell keeps its value. -/
theorem Denotes.retain (h : Denotes σ c v) (ruledOut : ∀ t, isAbsent t → t.holds σ = false) :
    Denotes σ (c.retain isAbsent) v := denotes_retainWithin ruledOut rfl h

end Symcheck
