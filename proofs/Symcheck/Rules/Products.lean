import Generated.Statements
import Symcheck.Rules.Sets
/-! # The rules of `products.rules` -/
namespace Symcheck.Proof
open Meaning Rules

private theorem values_sets (ms : List Meaning) :
    (values ms).bind (eachOf Value.asSet) = eachOf elements ms := by
  have cons {α β} (f : α → Option β) (x xs) : eachOf f (x :: xs) = (f x).bind fun y => (eachOf f xs).map (y :: ·) := by
    cases h : f x <;> simp [eachOf_eq, h]
  induction ms with
  | nil => rfl
  | cons m ms ih =>
    rw [cons, ← ih, values, elements]
    cases m.value <;> cases values ms <;> simp [cons]

private theorem mem_rows (parts : List (Value × Meaning)) (ok : ∀ p ∈ parts, p.2.Ok)
    (keys : (parts.map (·.1)).Nodup) (row : List Value) :
    row ∈ ((parts.map (·.2)).filterMap elements).foldr (fun xs rest => xs.flatMap fun x => rest.map (x :: ·)) [[]] ↔
      ∃ g : Value → Value, row = (parts.map (·.1)).map g ∧ ∀ p ∈ parts, p.2.Has (g p.1) := by
  induction parts generalizing row with
  | nil => exact ⟨fun h => ⟨id, by simpa using h, nofun⟩, fun ⟨_, h, _⟩ => by simpa using h⟩
  | cons p parts ih =>
    obtain ⟨xs, h⟩ := ok p (.head _)
    obtain ⟨fresh, keys⟩ := List.nodup_cons.1 keys
    have ih := ih (fun p hp => ok p (.tail _ hp)) keys
    simp only [List.map_cons, List.filterMap_cons, h, List.foldr_cons, List.mem_flatMap, List.mem_map, ih,
      List.forall_mem_cons, has_iff h]
    refine ⟨?_, fun ⟨g, is, first, rest⟩ => ⟨_, first, _, ⟨g, rfl, rest⟩, is.symm⟩⟩
    rintro ⟨x, first, _, ⟨g, rfl, rest⟩, rfl⟩
    refine ⟨fun k => if k = p.1 then x else g k, ?_, by simpa, ?_⟩
    · simp at fresh ⊢; grind
    · simp at fresh; grind

private def tabled (keys : List Value) (g : Value → Value) : Value := .fn (keys.map fun k => (k, g k))

private theorem value_product : (product parts).value = ((eachOf elements (parts.map (·.2))).map fun sets =>
    sortBy id ((sets.foldr (fun xs rest => xs.flatMap fun x => rest.map (x :: ·)) [[]]).map
      fun row => Value.ofPairs ((parts.map (·.1)).zip row))).map .set := by
  rw [← values_sets]
  simp only [product, fields]
  cases values (parts.map (·.2)) <;> simp [Value.functions, Value.ofElements, Function.comp_def]

private theorem elements_product : (product parts).elements = (eachOf elements (parts.map (·.2))).map fun sets =>
    sortBy id ((sets.foldr (fun xs rest => xs.flatMap fun x => rest.map (x :: ·)) [[]]).map
      fun row => Value.ofPairs ((parts.map (·.1)).zip row)) := by
  rw [elements, value_product]; exact elements_ofList

private theorem setlike_product : (product parts).Setlike := by
  intro v h
  rw [value_product, ← elements_product] at h
  exact (Option.map_eq_some_iff.1 h).imp fun _ => And.left

private theorem ok_product : (product parts).Ok ↔ ∀ p ∈ parts, p.2.Ok := by
  simp [Ok, elements_product, eachOf_eq, Option.isSome_iff_exists]
  grind

private theorem has_product (sorted : Ascending id (parts.map (·.1))) (ok : (product parts).Ok) :
    (product parts).Has z ↔ ∃ g, z = tabled (parts.map (·.1)) g ∧ ∀ p ∈ parts, p.2.Has (g p.1) := by
  have all := ok_product.1 ok
  have pairs g : Value.ofPairs ((parts.map (·.1)).zip ((parts.map (·.1)).map g)) = tabled (parts.map (·.1)) g := by
    generalize parts.map (·.1) = keys at sorted
    rw [show keys.zip (keys.map g) = keys.map fun k => (k, g k) by clear sorted; induction keys <;> simp [*]]
    exact congrArg Value.fn (Ascending.sortBy_eq (xs := keys.map fun k => (k, g k))
      (List.pairwise_map.2 sorted) fun _ => .rfl)
  have h := @elements_product parts
  have defined : ∀ m ∈ parts.map (·.2), m.elements.isSome :=
    List.forall_mem_map.2 fun p hp => Option.isSome_iff_exists.2 (all p hp)
  rw [eachOf_eq, if_pos defined] at h
  simp only [has_iff h, mem_sort, List.mem_map (f := fun row => Value.ofPairs _), mem_rows parts all sorted.nodup]
  grind

private theorem applied_tabled (h : key ∈ keys) :
    applied (plain (some (tabled keys g))) (plain (some key)) = plain (some (g key)) := by
  simp only [applied, Binary.meaning, value_plain, Option.bind_some]
  congr 1
  show Value.lookup _ _ = _
  induction keys with
  | nil => cases h
  | cons k keys ih => by_cases same : k = key <;> simp_all [Value.lookup, eq_comm (a := key)]

private theorem setlike_functions : (functions s t).Setlike := by
  intro v h
  obtain ⟨keys, hs, h'⟩ := Option.bind_eq_some_iff.1 h
  simpa [Ok, functions, elements, hs, ← elements_eq] using (by
    simpa only [Ok, elements, functions, value_plain, show s.value.bind Value.asSet = _ from hs, Option.bind_some]
      using setlike_product v h' : (functions s t).Ok)

private theorem elements_functions : (functions s t).elements =
    s.elements.bind fun keys => (product (keys.map fun key => (key, t key))).elements := by
  simp [functions, elements, Option.bind_assoc]

private theorem ok_functions : (functions s t).Ok ↔ s.Ok ∧ ∀ key, s.Has key → (t key).Ok := by
  rcases h : s.elements with _ | keys
  · simp [Ok, elements_functions, h]
  have := @ok_product (keys.map fun key => (key, t key))
  simp only [List.forall_mem_map] at this
  simpa [Ok, Has, elements_functions, h] using this

private theorem has_functions (sorted : s.Sorted) (h : s.elements = some keys) (ok : (functions s t).Ok) :
    (functions s t).Has z ↔ ∃ g, z = tabled keys g ∧ ∀ key ∈ keys, (t key).Has (g key) := by
  have same : (keys.map fun key => (key, t key)).map (·.1) = keys := by simp [Function.comp_def]
  have := @has_product z (parts := keys.map fun key => (key, t key)) (by rw [same]; exact sorted keys h)
    (by simpa [Ok, elements_functions, h] using ok)
  simp only [List.forall_mem_map, same] at this
  simpa [Has, elements_functions, h] using this

/-- Functions whose ranges are narrowed, where the test of a function is that of its values. -/
private theorem narrows_functions {s t t' : _} {p : Value → Meaning} (sorted : s.Sorted)
    (h : s.elements = some keys) (ok : (functions s t').Ok) (wider : ∀ key ∈ keys, (t key).Ok)
    (sub : ∀ key ∈ keys, ∀ v, (t' key).Has v → (t key).Has v)
    (test : ∀ g, (∀ key ∈ keys, (t key).Has (g key)) → (p (tabled keys g)).Known ∧
      ((p (tabled keys g)).truth = some true ↔ ∀ key ∈ keys, (t' key).Has (g key))) :
    (filter (functions s t) p).Ok ∧ ∀ z, (functions s t').Has z ↔ (filter (functions s t) p).Has z := by
  have old : (functions s t).Ok := ok_functions.2 ⟨⟨_, h⟩, by simpa [has_iff h] using wider⟩
  have all : (filter (functions s t) p).Ok := by
    simp only [ok_filter, has_functions sorted h old]; grind
  simp only [has_filter, all, has_functions sorted h old, has_functions sorted h ok, true_and]
  refine fun z => ⟨?_, ?_⟩
  · rintro ⟨g, rfl, inside⟩
    have wide key hk := sub key hk _ (inside key hk)
    exact ⟨⟨g, rfl, wide⟩, (test g wide).2.2 inside⟩
  · rintro ⟨⟨g, rfl, wide⟩, passes⟩
    exact ⟨g, rfl, (test g wide).2.1 passes⟩

private theorem checked_keys (ok : (functions (cond' p s undefined) t).Ok) :
    p.truth = some true ∧ functions (cond' p s undefined) t = functions s t := by
  have passed : p.truth = some true := by
    have := (ok_functions.1 ok).1
    simp at this; exact this.1
  exact ⟨passed, by simp [functions, elements, cond', Ternary.meaning, branch, passed]⟩

theorem «one-field» : Statement.«one-field» := by
  intro f v k S P R frame replaced fixed apart _ _ hP _ key env
  refine ⟨setlike_product, fun ok => ?_⟩
  simp only [Frame.around] at ok ⊢
  have sorted (m : Meaning) : (frame.before.map (fun p => (p.1, p.2 env)) ++
      (frame.key, m) :: frame.after.map fun p => (p.1, p.2 env)).map (·.1) =
      frame.before.map (·.1) ++ frame.key :: frame.after.map (·.1) := by simp [Function.comp_def]
  have same g : P (put env f (tabled (frame.before.map (·.1) ++ frame.key :: frame.after.map (·.1)) g)) =
      R (put env v (g frame.key)) := by
    rw [← hP _ (g frame.key), replaced _ (by
      rw [key, put_other apart, put_same, put_same, applied_tabled (by simp)]), fixed.inner]
  generalize frame.before.map (fun p => (p.1, p.2 env)) = before at *
  generalize frame.after.map (fun p => (p.1, p.2 env)) = after at *
  have parts := ok_product.1 ok
  simp only [List.forall_mem_append, List.forall_mem_cons] at parts
  have old : (product (before ++ (frame.key, S env) :: after)).Ok := by
    simp only [ok_product, List.forall_mem_append, List.forall_mem_cons]
    exact ⟨parts.1, (ok_filter.1 parts.2.1).1, parts.2.2⟩
  have known := (ok_filter.1 parts.2.1).2
  simp only [has_filter, ok_filter (s := product _), old, parts.2.1, has_product (sorted _ ▸ frame.ascending) old,
    has_product (sorted _ ▸ frame.ascending) ok, sorted, List.forall_mem_append, List.forall_mem_cons, true_and]
  grind

theorem «field-by-field» : Statement.«field-by-field» := by
  intro f v k S P R frame sample replaced apart _ _ hP fixed key samples env
  simp only [fixed _ _ _, put_same]
  refine ⟨by simp, fun ok => ?_⟩
  obtain ⟨sampled, joined⟩ : (sample env).Ok ∧ (joinAll (S env) fun w =>
      filter (frame.around env (single (plain (some w)))) fun z => R (put (put env v w) f z)).Ok := by
    simpa only [ok_cond, after_true, known_some, ok_undefined, and_false, or_false] using ok
  have old := (samples env sampled).1
  simp only [has_cond, after_some.2 sampled, has_joinAll, joined, has_undefined, true_and, and_false, or_false]
  have parts := (ok_joinAll.1 joined).2
  have same g : P (put env f (tabled (frame.before.map (·.1) ++ frame.key :: frame.after.map (·.1)) g)) =
      R (put (put env v (g frame.key)) f
        (tabled (frame.before.map (·.1) ++ frame.key :: frame.after.map (·.1)) g)) := by
    rw [← hP _ (g frame.key), replaced _ (by
      rw [key, put_other apart, put_same, put_same, applied_tabled (by simp)]), put_comm apart]
  have members (m : Meaning) (ok : (frame.around env m).Ok) z : (frame.around env m).Has z ↔
      ∃ g, z = tabled (frame.before.map (·.1) ++ frame.key :: frame.after.map (·.1)) g ∧
        (∀ p ∈ frame.before, (p.2 env).Has (g p.1)) ∧ m.Has (g frame.key) ∧
        ∀ p ∈ frame.after, (p.2 env).Has (g p.1) := by
    refine (has_product (by simpa [Function.comp_def] using frame.ascending) ok).trans ?_
    simp only [List.forall_mem_append, List.forall_mem_cons, List.forall_mem_map]
    simp [Function.comp_def]
  have part w (has : (S env).Has w) := members _ (ok_filter.1 (parts w has)).1
  have all : (filter (frame.around env (S env)) fun z => P (put env f z)).Ok := by
    refine ok_filter.2 ⟨old, fun z has => ?_⟩
    obtain ⟨g, rfl, before, own, after⟩ := (members _ old z).1 has
    exact same g ▸ (ok_filter.1 (parts _ own)).2 _ ((part _ own _).2 ⟨g, rfl, before, by simp, after⟩)
  refine ⟨all, fun z => ⟨?_, fun has => ?_⟩⟩
  · rintro ⟨w, own, has⟩
    obtain ⟨-, has, passes⟩ := has_filter.1 has
    obtain ⟨g, rfl, before, is, after⟩ := (part w own z).1 has
    obtain rfl : w = g frame.key := by simpa using is
    exact has_filter.2 ⟨all, (members _ old _).2 ⟨g, rfl, before, own, after⟩, same g ▸ passes⟩
  · obtain ⟨-, has, passes⟩ := has_filter.1 has
    obtain ⟨g, rfl, before, own, after⟩ := (members _ old z).1 has
    exact ⟨_, own, has_filter.2 ⟨parts _ own, (part _ own _).2 ⟨g, rfl, before, by simp, after⟩, same g ▸ passes⟩⟩

theorem «one-key» : Statement.«one-key» := by
  intro f x v S T P k R replaced kf kx kv Rf Rx apart _ _ _ hP env
  refine ⟨setlike_functions, fun ok => ?_⟩
  obtain ⟨passed, same⟩ := checked_keys ok
  rw [same] at ok ⊢
  simp only [kx.outer, Rx.inner, put_same] at ok ⊢
  obtain ⟨key, value, ⟨keys, h⟩, -, inside⟩ : ∃ key, (k env).value = some key ∧ (S env).Ok ∧
      (∀ y, (S env).Has y → key.clashes y = false) ∧ (S env).Has key := by simpa using passed
  have ranges := (ok_functions.1 ok).2
  simp [has_iff h, value] at ranges inside
  have test g : P (put env f (tabled keys g)) = R (put env v (g key)) := by
    rw [← hP _ (g key), replaced _ ?_, Rf.inner]
    rw [kv.outer, kf.outer, put_other apart, put_same, put_same, ← applied_tabled inside]
    simp [applied, Binary.meaning, value]
  refine narrows_functions sorted_term h ok (by grind) (by simp; grind) fun g wide => ?_
  simp [test, value]
  grind

theorem «every-key» : Statement.«every-key» := by
  intro f x v S T V P R replaced Vf Vx Rf fx fv xv _ _ _ hP env
  refine ⟨setlike_functions, fun ok => ?_⟩
  obtain ⟨passed, same⟩ := checked_keys ok
  rw [same] at ok ⊢
  simp only [Vx.outer, Vf.outer, put_same] at ok ⊢
  obtain ⟨⟨keys, h⟩, ranges⟩ := ok_functions.1 ok
  have included : (every (V env) fun z => formula ((whole (S env)).member z)).truth = some true := by
    rw [← passed]
    simp [subseteq, every, Binary.meaning, Binder.meaning, elements, Option.bind_assoc]; rfl
  simp [has_iff h] at ranges included
  have test g key (inside : key ∈ keys) :
      P (put (put env f (tabled keys g)) x key) = R (put (put env x key) v (g key)) := by
    rw [← hP _ (g key), replaced _ ?_, put_comm fx, Rf.inner]
    rw [put_other fv, put_other fx, put_other xv, put_same, put_same, put_same, applied_tabled inside]
  refine narrows_functions sorted_term h ok (by grind) (by simp; grind) fun g wide => ?_
  refine ⟨every_known included.1 (by grind), ?_⟩
  simp
  grind

theorem «domain-of-function» : Statement.«domain-of-function» := by
  intro f x S T P R fixed replaced env
  have same z (has : (functions (S env) fun v => T (put env x v)).Has z) : P (put env f z) = R (put env f z) := by
    obtain ⟨keys, h⟩ := (ok_functions.1 (ok_of_has has)).1
    obtain ⟨g, rfl, -⟩ := (has_functions sorted_term h (ok_of_has has)).1 has
    apply replaced
    simp [fixed.outer, domain, Unary.meaning, tabled, Value.asFn, whole, ofList, h, Function.comp_def]
  simp [Narrows]
  grind

end Symcheck.Proof
