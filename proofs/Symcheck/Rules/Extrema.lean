import Generated.Statements
import Symcheck.Rules.Sets
/-! # The rules of `extrema.rules` -/
namespace Symcheck.Proof
open Meaning Rules

/-- The set of the integers that a term gives. -/
private theorem numbers {f : Value → Meaning} (ok : (image s fun y => arith .add (f y) (int 0)).Ok) :
    (image s fun y => arith .add (f y) (int 0)).Sorted ∧ s.Ok ∧
    (∀ y, s.Has y → ∃ n, (f y).integer = some n) ∧
    ∀ v, (image s fun y => arith .add (f y) (int 0)).Has v ↔
      ∃ y n, s.Has y ∧ (f y).integer = some n ∧ v = .int n := by
  have := image_spec ok
  simp [Arithmetic.apply] at this
  grind

private theorem highest {f : Value → Meaning} (ok : (image s fun y => arith .add (f y) (int 0)).Ok)
    (has : s.Has z) : ∃ y n, s.Has y ∧ (f y).integer = some n ∧
      (∀ v, (greatest (image s fun y => arith .add (f y) (int 0))).Has v ↔ v = .int n) ∧
      ∀ y, s.Has y → ∃ m, (f y).integer = some m ∧ m ≤ n := by
  obtain ⟨sorted, -, all, members⟩ := numbers ok
  obtain ⟨k, hk⟩ := all z has
  obtain ⟨top, inside, only, above⟩ := greatest_above sorted ((members _).2 ⟨z, k, has, hk, rfl⟩)
  obtain ⟨y, n, hy, hn, rfl⟩ := (members _).1 inside
  refine ⟨y, n, hy, hn, only, fun y hy => (all y hy).imp fun m hm => ⟨hm, ?_⟩⟩
  have := above _ ((members _).2 ⟨y, m, hy, hm, rfl⟩)
  simp [int_lt_iff] at this; omega

private theorem lowest {f : Value → Meaning} (ok : (image s fun y => arith .add (f y) (int 0)).Ok)
    (has : s.Has z) : ∃ y n, s.Has y ∧ (f y).integer = some n ∧
      (∀ v, (least (int 1) (image s fun y => arith .add (f y) (int 0))).Has v ↔ v = .int n) ∧
      ∀ y, s.Has y → ∃ m, (f y).integer = some m ∧ n ≤ m := by
  obtain ⟨sorted, -, all, members⟩ := numbers ok
  obtain ⟨k, hk⟩ := all z has
  obtain ⟨low, only, below⟩ := least_below sorted ((members _).2 ⟨z, k, has, hk, rfl⟩)
  obtain ⟨y, n, hy, hn, rfl⟩ := (members _).1 (least_one _ ((only low).2 rfl))
  refine ⟨y, n, hy, hn, only, fun y hy => (all y hy).imp fun m hm => ⟨hm, ?_⟩⟩
  have := below _ ((members _).2 ⟨y, m, hy, hm, rfl⟩)
  simp [int_lt_iff] at this; omega

theorem «maximum» : Statement.«maximum» := by
  intro x y n S T a b hT hb ha _ apart hS _ _ ha' _ env
  simp only [hT.outer, hb.inner, ha.outer, hS.outer, ha'.inner, put_other (Ne.symm apart), put_same]
  refine ⟨by simp, fun ok => ?_⟩
  have known z := every_known (s := (T env)) (f := fun w => atLeast (a (put env x z)) (b (put env y w)))
  rcases ok_cond.1 ok with ⟨some, parts⟩ | ⟨none, _⟩
  · obtain ⟨w, has⟩ := some_true.1 some
    obtain ⟨best, top, inside, value, only, bound⟩ :=
      highest (f := fun w => b (put env y w)) (by simpa using (ok_joinAll.1 parts).1) has
    have part := (ok_joinAll.1 parts).2 _ ((only _).2 rfl)
    obtain ⟨okS, numbers⟩ := ok_filter.1 part
    have same z (hz : (S env).Has z) : (every (T env) fun w => atLeast (a (put env x z)) (b (put env y w))).Known ∧
        ((every (T env) fun w => atLeast (a (put env x z)) (b (put env y w))).truth = .some true ↔
          ∃ i, (a (put env x z)).integer = .some i ∧ top ≤ i) := by
      obtain ⟨i, hi⟩ : ∃ i, (a (put env x z)).integer = .some i := by
        have := numbers z hz
        simp [Known] at this; grind
      exact ⟨known z (ok_of_has has) (by simp [Known, hi]; grind), by simp [hi, ok_of_has has]; grind⟩
    have old := ok_filter.2 ⟨okS, fun z hz => (same z hz).1⟩
    simp only [has_cond, some, has_joinAll, parts, only, exists_eq_left, has_filter, part, old]
    simp +contextual [fun z hz => (same z hz).2, -every_true]
  · simp only [has_cond, none]
    simp [Known] at *
    grind

theorem «minimum» : Statement.«minimum» := by
  intro x y n S T b a hT hb ha _ apart hS _ _ _ ha' env
  simp only [hT.outer, hb.inner, ha.outer, hS.outer, ha'.inner, put_other (Ne.symm apart), put_same]
  refine ⟨by simp, fun ok => ?_⟩
  have known z := every_known (s := (T env)) (f := fun w => atLeast (b (put env y w)) (a (put env x z)))
  rcases ok_cond.1 ok with ⟨some, parts⟩ | ⟨none, _⟩
  · obtain ⟨w, has⟩ := some_true.1 some
    obtain ⟨best, top, inside, value, only, bound⟩ :=
      lowest (f := fun w => b (put env y w)) (by simpa using (ok_joinAll.1 parts).1) has
    have part := (ok_joinAll.1 parts).2 _ ((only _).2 rfl)
    obtain ⟨okS, numbers⟩ := ok_filter.1 part
    have same z (hz : (S env).Has z) : (every (T env) fun w => atLeast (b (put env y w)) (a (put env x z))).Known ∧
        ((every (T env) fun w => atLeast (b (put env y w)) (a (put env x z))).truth = .some true ↔
          ∃ i, (a (put env x z)).integer = .some i ∧ i ≤ top) := by
      obtain ⟨i, hi⟩ : ∃ i, (a (put env x z)).integer = .some i := by
        have := numbers z hz
        simp [Known] at this; grind
      exact ⟨known z (ok_of_has has) (by simp [Known, hi]; grind), by simp [hi, ok_of_has has]; grind⟩
    have old := ok_filter.2 ⟨okS, fun z hz => (same z hz).1⟩
    simp only [has_cond, some, has_joinAll, parts, only, exists_eq_left, has_filter, part, old]
    simp +contextual [fun z hz => (same z hz).2, -every_true]
  · simp only [has_cond, none]
    simp [Known] at *
    grind

theorem «not-exists» : Statement.«not-exists» := by
  intro y T P env
  simp only [any_eq]
  simp [neg, every, Unary.meaning, Binder.meaning, Function.comp_def]

theorem «not-forall» : Statement.«not-forall» := by
  intro y T P env
  simp only [any_eq]
  simp [neg, every, Unary.meaning, Binder.meaning, Function.comp_def]

theorem «above-the-others» : Statement.«above-the-others» := by
  intro x y S hS apart env
  simp only [hS.outer, put_other apart, put_same]
  refine ⟨by simp, fun ok => ?_⟩
  have numbers := numbers (s := S env) (f := fun v => plain (some v)) (by simpa using ok)
  have known z := every_known (s := (minus (S env) (single (plain (some z))))) (f := fun w => atLeast (plain (some z)) (arith .add (plain (some w)) (int 1)))
  by_cases some : ∃ z, (S env).Has z
  · obtain ⟨z, has⟩ := some
    obtain ⟨best, top, inside, value, only, bound⟩ :=
      highest (f := fun v => plain (.some v)) (by simpa using ok) has
    simp at value bound
    subst value
    have others z (hz : (S env).Has z) : (minus (S env) (single (plain (.some z)))).Ok := by
      have := S.alike env
      simp; grind
    have members z (hz : (S env).Has z) w :
        (minus (S env) (single (plain (.some z)))).Has w ↔ (S env).Has w ∧ z ≠ w := by
      have := S.alike env
      simp only [has_minus, others z hz]; simp; grind
    have old := ok_filter.2 ⟨ok_of_has has, fun z hz => known z (others z hz) fun w hw => by
      obtain ⟨_, rfl, _⟩ := bound z hz
      obtain ⟨_, rfl, _⟩ := bound w ((members _ hz w).1 hw).1
      simp [Known, Arithmetic.apply]; omega⟩
    refine ⟨old, fun z => ?_⟩
    simp only [only, has_filter, old, every_true, true_and]
    refine ⟨fun is => ⟨is ▸ inside, others z (is ▸ inside), fun w hw => ?_⟩, fun ⟨hz, _, all⟩ => ?_⟩
    · obtain ⟨hw, _⟩ := (members z (is ▸ inside) w).1 hw
      obtain ⟨_, rfl, _⟩ := bound w hw
      subst is
      simp [Arithmetic.apply]; grind
    · refine Decidable.byContradiction fun other => ?_
      have := all _ ((members z hz _).2 ⟨inside, other⟩)
      obtain ⟨_, rfl, _⟩ := bound z hz
      simp [Arithmetic.apply] at this; omega
  · have none : (image (S env) fun v => arith .add (plain (.some v)) (int 0)).elements = .some [] := by
      obtain ⟨_ | ⟨v, _⟩, h⟩ : (image (S env) fun v => arith .add (plain (.some v)) (int 0)).Ok := by simpa using ok
      · exact h
      · obtain ⟨y, _, has, _⟩ := (numbers.2.2.2 v).1 ⟨_, h, .head _⟩
        exact (some ⟨y, has⟩).elim
    refine ⟨by simp_all, fun z => ⟨by simp [Has, greatest, none], fun h => (some ⟨z, (has_filter.1 h).2.1⟩).elim⟩⟩

theorem «below-the-others» : Statement.«below-the-others» := by
  intro x y S hS apart env
  simp only [hS.outer, put_other apart, put_same]
  refine ⟨by simp, fun ok => ?_⟩
  have numbers := numbers (s := S env) (f := fun v => plain (some v)) (by simpa using ok)
  have known z := every_known (s := (minus (S env) (single (plain (some z))))) (f := fun w => atLeast (plain (some w)) (arith .add (plain (some z)) (int 1)))
  by_cases some : ∃ z, (S env).Has z
  · obtain ⟨z, has⟩ := some
    obtain ⟨best, top, inside, value, only, bound⟩ :=
      lowest (f := fun v => plain (.some v)) (by simpa using ok) has
    simp at value bound
    subst value
    have others z (hz : (S env).Has z) : (minus (S env) (single (plain (.some z)))).Ok := by
      have := S.alike env
      simp; grind
    have members z (hz : (S env).Has z) w :
        (minus (S env) (single (plain (.some z)))).Has w ↔ (S env).Has w ∧ z ≠ w := by
      have := S.alike env
      simp only [has_minus, others z hz]; simp; grind
    have old := ok_filter.2 ⟨ok_of_has has, fun z hz => known z (others z hz) fun w hw => by
      obtain ⟨_, rfl, _⟩ := bound z hz
      obtain ⟨_, rfl, _⟩ := bound w ((members _ hz w).1 hw).1
      simp [Known, Arithmetic.apply]; omega⟩
    refine ⟨old, fun z => ?_⟩
    simp only [only, has_filter, old, every_true, true_and]
    refine ⟨fun is => ⟨is ▸ inside, others z (is ▸ inside), fun w hw => ?_⟩, fun ⟨hz, _, all⟩ => ?_⟩
    · obtain ⟨hw, _⟩ := (members z (is ▸ inside) w).1 hw
      obtain ⟨_, rfl, _⟩ := bound w hw
      subst is
      simp [Arithmetic.apply]; grind
    · refine Decidable.byContradiction fun other => ?_
      have := all _ ((members z hz _).2 ⟨inside, other⟩)
      obtain ⟨_, rfl, _⟩ := bound z hz
      simp [Arithmetic.apply] at this; omega
  · have none : (image (S env) fun v => arith .add (plain (.some v)) (int 0)).elements = .some [] := by
      obtain ⟨_ | ⟨v, _⟩, h⟩ : (image (S env) fun v => arith .add (plain (.some v)) (int 0)).Ok := by simpa using ok
      · exact h
      · obtain ⟨y, _, has, _⟩ := (numbers.2.2.2 v).1 ⟨_, h, .head _⟩
        exact (some ⟨y, has⟩).elim
    refine ⟨by simp_all, fun z => ⟨by simp [Has, least, none], fun h => (some ⟨z, (has_filter.1 h).2.1⟩).elim⟩⟩

end Symcheck.Proof
