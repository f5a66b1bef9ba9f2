import Symcheck.Arena.Equal
/-!
# The two kinds of edge

Constant elements are *keyed*: there is one edge for each, however many were put in. The others stay
as *slots*.
-/
namespace Symcheck

def Cell.value? : Cell → Option Value
  | .constant v => some v
  | _ => none

@[simp] theorem Cell.value?_eq_some : value? c = some v ↔ c = constant v := by
  cases c <;> simp [value?]

namespace Guarded

def hasSlots (es : Guarded Cell) : Bool := es.any (·.2.value?.isNone)

/-- One edge for each constant, in the order of values. -/
def keyed (es : Guarded Cell) : Guarded Value :=
  (sortBy id (es.filterMap (·.2.value?))).map fun k =>
    (some (fun c => .const (c.value? = .some k)) es, k)

def united (es : Guarded Cell) : Guarded Cell :=
  (keyed es).image .constant ++ es.filter (·.2.value?.isNone)

end Guarded

variable {es : Guarded Cell}

theorem mem_keyed : k ∈ present σ es.keyed ↔ .constant k ∈ present σ es := by
  simp only [Guarded.keyed, present_map]
  simp [mem_present (es := es)]
  grind

theorem mem_united : c ∈ present σ es.united ↔ c ∈ present σ es := by
  rw [Guarded.united, present_append, present_filter (fun c : Cell => c.value?.isNone)]
  cases c <;> simp [mem_keyed, Cell.value?]

/-- Without slots, the keyed edges that are present are the set's elements, in order. -/
theorem Edges.present_keyed (h : Edges σ es vs) (keyed : es.hasSlots = false) :
    present σ es.keyed = vs := by
  refine Ascending.ext (key := id) ?_ h.ascending fun v =>
    mem_keyed.trans ⟨fun hv => ?_, fun hv => ?_⟩
  · simp only [Guarded.keyed, present_map, List.map_id']
    exact (ascending_sortBy _).filter _
  · have ⟨w, hw, r⟩ := h.members.sound _ hv
    exact r.eq_of_constant ▸ hw
  · have ⟨c, hc, r⟩ := h.members.complete v hv
    have ⟨_, mem, _⟩ := mem_present.1 hc
    have := List.any_eq_false.1 keyed _ mem
    cases c <;> simp [Cell.value?] at this
    exact r.eq_of_constant ▸ hc

theorem Edges.constant (h : Edges σ es vs) (hv : v ∈ vs) : Denotes σ (.constant v) v :=
  .constant ((h.members.complete v hv).elim fun _ r => r.2.isCanonical)

/-- The set with these edges, in any order and with any repeats. -/
def Cell.ofEdges (es : Guarded Cell) : Cell := .set es.united

theorem Matches.ofEdges (h : Matches (Denotes σ) (present σ es) vs) :
    Denotes σ (.ofEdges es) (.ofElements vs) :=
  Edges.denotes ⟨ascending_sortBy _, h.congr (fun _ => mem_united) fun _ => mem_sort⟩

theorem Edges.ofEdges (h : Edges σ es vs) : Denotes σ (.ofEdges es) (.set vs) :=
  Edges.denotes ⟨h.ascending, h.members.congr (fun _ => mem_united) fun _ => .rfl⟩

end Symcheck
