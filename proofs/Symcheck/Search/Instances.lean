import Symcheck.Search.Ordering
import Symcheck.Semantics.Action
/-!
# A spec as the disjuncts of its next-state action

This carries the theorems about ordered and relaxed steps over to a `Spec`.
-/
namespace Symcheck

def Action.disjuncts : Action → List Action
  | or a b => a.disjuncts ++ b.disjuncts
  | action => [action]

namespace Spec

def Takes (spec : Spec) (action : Action) (s t : State) : Prop :=
  ∃ envs, action.run (.ofState s) = some envs ∧
    ∃ env ∈ envs, env.target (List.range spec.variables) = some t

def instances (spec : Spec) : Instances State where
  init := spec.system.init
  isWithin s := spec.constraint.truthIn s = some true
  count := spec.next.disjuncts.length
  step i s t := ∃ action, spec.next.disjuncts[i]? = some action ∧ spec.Takes action s t

variable {spec : Spec}

private theorem Takes.disjunct (h : spec.Takes action s t) :
    ∃ part ∈ action.disjuncts, spec.Takes part s t := by
  induction action with
  | or a b left right =>
    simp only [Takes, Action.run, Option.bind_eq_some_iff, Option.map_eq_some_iff] at h
    obtain ⟨_, ⟨as, ha, bs, hb, rfl⟩, env, mem, target⟩ := h
    obtain mem | mem := List.mem_append.1 mem
    · exact (left ⟨as, ha, env, mem, target⟩).imp fun _ => .imp_left (List.mem_append_left _)
    · exact (right ⟨bs, hb, env, mem, target⟩).imp fun _ => .imp_left (List.mem_append_right _)
  | _ => exact ⟨_, .head _, h⟩

theorem reaches_instances (h : spec.system.Reaches k t) : spec.instances.system.Reaches k t := by
  induction k generalizing t with
  | zero => exact h
  | succ k ih =>
    have ⟨s, reached, within, ts, successors, mem⟩ := h
    have ⟨envs, run, each⟩ := Option.bind_eq_some_iff.1 successors
    have ⟨part, known, takes⟩ := Takes.disjunct ⟨envs, run, (mem_of_eachOf each).1 mem⟩
    have ⟨i, there⟩ := List.getElem?_of_mem known
    exact ⟨s, ih reached, within, i, (List.getElem?_eq_some_iff.1 there).1, part, there, takes⟩

end Spec
end Symcheck
