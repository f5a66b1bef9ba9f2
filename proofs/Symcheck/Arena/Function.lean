import Symcheck.Arena.Set
/-! # Operations on functions and records -/
namespace Symcheck

/-- The values of the entries that have this key. -/
def Guarded.found (es : Guarded (Cell × Cell)) (key : Cell) : Guarded Cell :=
  (es.keep (·.1.equal key)).image (·.2)

namespace Cell

/-- The function with these entries, in any order. -/
def ofEntries (es : Guarded (Cell × Cell)) : Cell := function (uniteEntries merge es)

def apply (f key : Cell) : Encoded Cell :=
  f.asFn.bind fun es => .require (es.found key).inhabited (.pure (merge (es.found key)))

def update (f key : Cell) (new : Cell → Encoded Cell) : Encoded Cell :=
  f.asFn.bind fun es =>
    .branch ite (es.found key).inhabited (no := .pure f) <|
      (new (merge (es.found key))).map fun value =>
        function (es.image fun e => (e.1, ite (e.1.equal key) value e.2))

def maplet (key value : Cell) : Cell := function (key.asKey.image (·, value))

def overlay (f g : Cell) : Encoded Cell :=
  f.asFn.bind fun first => g.asFn.bind fun second =>
    let all := first ++ second.keep fun e => ((first.image (·.1)).has e.1).not
    let keys := Guarded.image (·.1) all
    (Check.pairs .comparable keys keys).before (.pure (ofEntries all))

end Cell

theorem Matches.ofEntries (h : Matches (Both (Denotes σ)) (present σ es) ps)
    (functional : Functional (·.1) ps) : Denotes σ (.ofEntries es) (.ofPairs ps) :=
  (Entries.unite merges
    ⟨ascending_sortBy _, h.congr (fun _ => .rfl) fun _ => mem_sortBy functional⟩).denotes

theorem Entries.matches_found (h : Entries σ es ps) (hk : Denotes σ key k) :
    Matches (Denotes σ) (present σ (es.found key)) ((ps.filter (·.1 = k)).map (·.2)) := by
  rw [Guarded.found, present_image, present_keep]
  exact (h.members.filter fun _ _ _ r => r.1.equal hk).map fun _ _ _ _ => And.right

theorem Entries.found (h : Entries σ es ps) (hk : Denotes σ key k) (mem : (k, v) ∈ ps) :
    Selects (Denotes σ) (present σ (es.found key)) v :=
  (h.matches_found hk).selects (by simpa) fun w hw => by
    simp at hw; simpa using h.ascending.functional _ hw _ mem rfl

theorem Entries.holds_found (h : Entries σ es ps) (hk : Denotes σ key k) :
    (es.found key).inhabited.holds σ ↔ (Value.lookup ps k).isSome := by
  rw [holds_inhabited]
  cases lookup : Value.lookup ps k with
  | some v => simpa using (h.found hk (Value.mem_of_lookup lookup)).some
  | none =>
    simp
    intro c hc
    have ⟨w, hw, _⟩ := (h.matches_found hk).sound c hc
    exact Value.lookup_eq_none.1 lookup (k, w) (by simpa using hw) rfl

namespace Denotes

theorem apply (h : Denotes σ f v) : Computes σ f.apply v.apply := fun {_ k} hk =>
  h.asFn.bind fun {_ ps} es _ =>
    (Faithful.require (o := Value.lookup ps k) (es.holds_found hk) fun there => by
      have ⟨w, lookup⟩ := Option.isSome_iff_exists.1 there
      exact lookup ▸ .pure (merges (es.found hk (Value.mem_of_lookup lookup)))).cast
      (by simp +contextual)

theorem update (h : Denotes σ f v) (hk : Denotes σ key k) (computes : Computes σ new new') :
    Faithful σ (Denotes σ) (f.update key new) (v.update k new') := by
  refine h.asFn.bind fun {_ ps} es _ => ?_
  have test := es.holds_found hk
  cases lookup : Value.lookup ps k <;> rw [lookup] at test
  · exact Faithful.branch (o := none) joins_cells test nofun fun _ => .pure h
  refine Faithful.branch (o' := none) joins_cells test (fun _ => ?_) (absurd rfl)
  refine (computes (merges (es.found hk (Value.mem_of_lookup lookup)))).map fun value _ => ?_
  refine Entries.denotes ⟨List.pairwise_map.2 es.ascending,
    present_image ▸ es.members.map fun e _ p _ r => ⟨r.1, joins_cells _ _ _ _ ?_⟩⟩
  by_cases same : p.1 = k <;> simp [r.1.equal hk, same, value, r.2]

theorem maplet (hk : Denotes σ key k) (hv : Denotes σ value v) :
    Denotes σ (key.maplet value) (.fn [(k, v)]) :=
  Entries.denotes ⟨by simp, present_image ▸ Selects.toMatches (hk.asKey.map fun _ _ r => ⟨r, hv⟩)⟩

theorem overlay (hf : Denotes σ f v) (hg : Denotes σ g w) :
    Faithful σ (Denotes σ) (f.overlay g) (v.overlay w) := by
  refine hf.asFn.bind fun {es ps} first _ => hg.asFn.bind fun {fs qs} second _ => ?_
  have all : Matches (Both (Denotes σ))
      (present σ (es ++ fs.keep fun e => ((es.image (·.1)).has e.1).not))
      (ps ++ qs.filter fun q => q.1 ∉ ps.map (·.1)) := by
    rw [present_append, present_keep]
    exact first.members.append <| second.members.filter fun _ _ _ r => by
      rw [Term.holds_not, first.keys.members.has r.1, decide_not]
  have keys := present_image ▸ all.map (S := Denotes σ) fun _ _ _ _ => And.left
  refine (Detects.anyClash keys keys).before (.pure (all.ofEntries ?_))
  have := first.ascending.functional
  have := second.ascending.functional
  simp only [Functional, List.mem_append, List.mem_filter, decide_eq_true_eq, List.mem_map] at *
  grind

end Denotes
end Symcheck
