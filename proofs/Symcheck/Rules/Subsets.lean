import Generated.Statements
import Symcheck.Rules.Families
/-! # The rules of `subsets.rules` -/
namespace Symcheck.Proof
open Meaning Rules

attribute [local simp] ok_family has_family has_subsets

theorem «all-subsets» : Statement.«all-subsets» := by
  intro Q S P env
  simp [Narrows, Known]

theorem «sized-subsets» : Statement.«sized-subsets» := by
  intro Q n K S P _ _ _ _ env
  refine ⟨by simp, fun ok => ?_⟩
  simp only [put_same] at ok ⊢
  obtain ⟨⟨_, sizes⟩, -⟩ := (ok_family sorted_term).1 (ok_filter.1 ok).1
  have mapped := (member_whole.1 sizes).1
  obtain ⟨-, okK, all, members⟩ := image_spec mapped
  simp [Arithmetic.apply] at all members
  have same z : (image (K env) fun v => arith .add (plain (some v)) (int 0)).Has z ↔ (K env).Has z := by grind
  have equal : (whole (image (K env) fun v => arith .add (plain (some v)) (int 0))).member = (whole (K env)).member := by
    funext z; ext r; simp [same, mapped, okK]
  rw [sized_eq okK (by grind)]
  simpa only [family, equal, iff_self, implies_true, and_true] using ok

theorem «size-of-the-rest» : Statement.«size-of-the-rest» := by
  intro Q S P R fixed replaced env
  have same xs (ok : (S env).Ok) (w : Within (S env) xs) : P (put env Q (.set xs)) = R (put env Q (.set xs)) := by
    obtain ⟨ys, h⟩ := ok
    apply replaced
    have member z (hz : z ∈ ys) : (plain (some (.set xs))).member z = some (decide (z ∈ xs)) := by
      simpa using fun y hy => S.alike env z y ⟨ys, h, hz⟩ (w.2 y hy)
    have rest : (minus (S env) (plain (some (.set xs)))).elements = some (ys.filter (· ∉ xs)) := by
      simp only [minus, Binary.meaning, elements_narrowed, h, Option.bind_some]
      rw [if_pos fun z hz => by simp [member z hz, Decidable.em, or_comm]]
      exact congrArg _ (Ascending.sortBy_eq ((S.sorted env ys h).filter _) fun z => by
        simp only [List.mem_filter]; exact and_congr_right fun hz => by simp [member z hz])
    have := length_apart w.1 (S.sorted env ys h) (w.subset h)
    simp only [fixed.outer, put_same, card_eq, arith_eq, rest, h, integer_ofInteger, elements_set]
    congr 1
    simp [Arithmetic.apply] at this ⊢; omega
  simp [Narrows]
  grind

theorem «threshold» : Statement.«threshold» := by
  intro Q S K A P _ env
  simp [Narrows, Known]
  grind

theorem «some-sizes» : Statement.«some-sizes» := by
  intro Q n S K A P R _ replaced fixed apart _ _ _ hP env
  have same (xs : List Value) : P (put env Q (.set xs)) = R (put env n (.int xs.length)) := by
    rw [← hP _ (.int xs.length), replaced _ (by simp [put_other apart, card_eq, ofInteger]), fixed.inner]
  have size xs (w : Within (S env) xs) (ok : (S env).Ok) : (range (int 0) (card (S env))).Has (.int xs.length) := by
    obtain ⟨ys, h⟩ := ok
    simpa [h] using w.length_le sorted_term h
  have zero := size [] within_nil
  have numbers z (h : (range (int 0) (card (S env))).Has z) (i : Int) : (Value.int i).clashes z = false := by
    obtain ⟨_, _, _, _, _, _, _, rfl⟩ := has_range.1 h; rfl
  generalize range (int 0) (card (S env)) = sizes at *
  simp [Narrows, Known] at zero ⊢
  grind

private theorem at_top {A : Term} (rising : IsRising A Q) (sorted : s.Sorted) (h : s.elements = some ys)
    (known : (A (put env Q (.set ys))).Known) (w : Within s xs) :
    (A (put env Q (.set xs))).Known ∧
      ((A (put env Q (.set xs))).truth = some true → (A (put env Q (.set ys))).truth = some true) :=
  rising env xs ys w.1 (sorted ys h) (w.subset h) known

/-- A test that rises is defined for every subset, once it is for the whole. -/
private theorem probed {A : Term} (rising : IsRising A Q) (sorted : s.Sorted) (ok : s.Ok)
    (probe : (disj (holds s fun v => A (put env Q v)) (bool true)).truth = some true) (xs)
    (w : Within s xs) : (A (put env Q (.set xs))).Known := by
  obtain ⟨ys, h⟩ := ok
  exact (at_top rising sorted h (by simpa [Known, elements_eq.1 h] using probe) w).1

theorem «every-member» : Statement.«every-member» := by
  intro Q n S K A P decided rising _ _ _ _ _ hP env
  simp only [hP.inner, put_put, put_same]
  refine ⟨by simp, fun ok => ?_⟩
  have probe := probed (env := env) rising (S.sorted env)
  have decided := decided env
  generalize disj (holds (S env) fun v => A (put env Q v)) (bool true) = test at *
  generalize hW : filter (cond' test _ _) _ = W at *
  have sorted : W.Sorted := hW ▸ sorted_filter
  obtain ⟨sizes, okW, -⟩ := (ok_family sorted).1 ok
  have facts := hW ▸ okW
  simp [Known] at facts
  have okS : (S env).Ok := by grind
  have probe := probe okS (by grind)
  have none : (P (put env Q (.set []))).Known := by grind
  have decided xs (w : Within (S env) xs) := decided xs w.1 none (by grind [Within])
  have within xs : Within W xs ↔ Within (S env) xs ∧ ∀ a ∈ xs, (P (put env Q (.set [a]))).truth = some true := by
    subst hW
    simp only [Within, has_filter, okW]
    simp [Known]; grind
  have singles xs (w : Within (S env) xs) : ∀ a ∈ xs, (P (put env Q (.set [a]))).Known := by grind [Within]
  have old := (ok_family (k := K env) (p := fun v => A (put env Q v)) (S.sorted env)).2 ⟨sizes, okS, probe⟩
  have whole : (filter (family (S env) (K env) fun v => A (put env Q v)) fun v => P (put env Q v)).Ok := by
    simp only [ok_filter, has_family sorted_term]; grind
  refine ⟨whole, fun z => ?_⟩
  simp only [has_filter, has_family sorted, has_family sorted_term, ok, whole, old, within, true_and]
  clear facts hW within ok whole old
  simp
  constructor
  · rintro ⟨xs, ⟨w, _⟩, rfl, _⟩
    have := decided xs w
    grind
  · rintro ⟨⟨xs, w, rfl, _⟩, _⟩
    have := decided xs w
    have := singles xs w
    exact ⟨xs, by grind⟩

theorem «some-member» : Statement.«some-member» := by
  intro Q n S K A P decided _ _ _ _ hP env
  simp only [hP.inner, put_put, put_same]
  have same xs (w : Within (S env) xs) r
      (h : (atLeast (card (filter (plain (some (.set xs))) fun a => holds (single (plain (some a))) fun v => P (put env Q v)))
        (cond' (holds empty fun v => P (put env Q v)) (int 0) (int 1))).truth = some r) :
      (P (put env Q (.set xs))).truth = some r := by
    have decided := decided env xs w.1
    generalize hT : filter _ _ = T at h
    obtain ⟨ys, elements, _⟩ : ∃ ys, T.elements = some ys ∧
        ((P (put env Q (.set []))).truth = some true ∧ r = true ∨
          (P (put env Q (.set []))).truth = some false ∧ (r = true ↔ ∃ z, z ∈ ys)) := by
      rcases hT : T.elements with _ | _ | _ <;> cases r <;> simp [hT] at h ⊢ <;> grind
    have ok : T.Ok := ⟨ys, elements⟩
    have has z := (has_iff (z := z) elements).symm
    subst hT
    simp only [has_filter, ok] at has
    simp [Known] at ok has decided
    clear h elements
    cases r <;> grind
  simp only [Narrows, setlike_family, ok_filter, has_filter, ok_family sorted_term, has_family sorted_term, Known, truth_conj]
  grind

theorem «largest-subset» : Statement.«largest-subset» := by
  intro Q S A rising env ok
  obtain ⟨ys, h⟩ : (S env).Ok := by
    have := (ok_filter.1 ok).1
    simp at this; grind [Ok]
  have self := within_self sorted_term h
  have top xs := at_top (env := env) (xs := xs) rising sorted_term h
  have okS : (S env).Ok := ⟨ys, h⟩
  simp [h, okS] at ok ⊢
  grind

theorem «smallest-subset» : Statement.«smallest-subset» := by
  intro Q n S K A fixed _ _ hS _ _ env ok
  simp only [fixed.outer, hS.outer, put_same] at ok ⊢
  generalize hL : filter (K env) _ = L at *
  generalize hM : filter (least (int 1) L) _ = M at *
  obtain ⟨⟨ys, h⟩, known, mapped⟩ : (S env).Ok ∧ (A env).Known ∧ (image M fun j => least (plain (some j)) (S env)).Ok := by
    simpa only [ok_cond, after_true, known_some, ok_undefined, and_false, or_false] using (ok_filter.1 ok).1
  have okS : (S env).Ok := ⟨ys, h⟩
  obtain ⟨-, okM, -, members⟩ := image_spec mapped
  have okL : L.Ok := (ok_least.1 (ok_filter.1 (hM ▸ okM)).1).2
  have hasM z : M.Has z ↔ (least (int 1) L).Has z ∧ ∃ j : Int, z = .int j ∧ j ≤ ys.length := by
    subst hM; simp only [has_filter, okM]; simp [h]
  have hasL z : L.Has z ↔ (K env).Has z ∧ ∃ j, z = .int j ∧ 0 ≤ j := by
    subst hL; simp only [has_filter, okL]; simp
  have sizes (j : Int) : (whole (K env)).member (.int j) = some true ↔ (K env).Has (.int j) := by
    have := hL ▸ okL
    simp [Known] at this ⊢; grind [clashes_int]
  have old : (family (S env) (whole (K env)) fun _ => A env).Ok := by
    have := hL ▸ okL
    refine (ok_family sorted_term).2 ⟨?_, okS, fun _ _ => known⟩
    simp [Known] at this ⊢; grind [clashes_int]
  have value (j : Int) : (least (plain (some (.int j))) (S env)).value = some (.set (ys.take j.toNat)) := by
    simp [least, h, integer_plain.2 rfl, ofList]
  simp only [has_filter, ok, has_cond, after_some.2 okS, after_true.2 known, members, has_undefined,
    has_family sorted_term, old, sizes, true_and, and_false, or_false]
  refine ⟨?_, ?_⟩
  · rintro z ⟨⟨_, inside, is⟩, passes⟩
    obtain ⟨low, j, rfl, _⟩ := (hasM _).1 inside
    obtain ⟨allowed, _, ⟨⟩, _⟩ := (hasL _).1 (least_one _ low)
    refine ⟨_, within_take sorted_term h j.toNat, by simpa [value, eq_comm] using is, passes, ?_⟩
    rwa [show ((ys.take j.toNat).length : Int) = j by simp; omega]
  · rintro _ ⟨xs, w, rfl, passes, allowed⟩
    have has := (hasL _).2 ⟨allowed, _, rfl, by omega⟩
    obtain ⟨low, only, below⟩ := least_below (hL ▸ sorted_filter) has
    obtain ⟨-, j, rfl, -⟩ := (hasL _).1 (least_one _ ((only low).2 rfl))
    have := below _ has
    have short := w.length_le sorted_term h
    simp [int_lt_iff] at this
    exact ⟨_, ⟨_, (hasM _).2 ⟨(only _).2 rfl, j, rfl, by omega⟩, value j⟩, passes⟩

theorem «size-by-size» : Statement.«size-by-size» := by
  intro Q S K A rising _ env
  refine ⟨by simp, fun ok => ?_⟩
  have probe := probed (env := env) rising (S.sorted env)
  generalize disj (holds (S env) fun v => A (put env Q v)) (bool true) = test at *
  have same := sized_of_ok (ok_filter.1 ok).1
  rw [same] at ok ⊢
  have passed : test.truth = some true := by simp at ok; grind
  have within xs : Within (cond' test (S env) undefined) xs ↔ Within (S env) xs := by simp [Within, passed]
  simp [within, passed, -member_whole] at ok ⊢
  grind

theorem «disjoint-subsets» : Statement.«disjoint-subsets» := by
  intro Q x S a b hS _ hb hb' apart env ok
  rename_i ha
  simp only [hS.outer, ha.outer, hb.outer, hb'.outer, put_same, put_other apart] at ok ⊢
  obtain ⟨⟨i, hi⟩, ys, h⟩ : (∃ i, (a env).integer = some i) ∧ (S env).Ok := by
    obtain ⟨_, value⟩ := ok_single.1 (ok_filter.1 ok).1
    exact ok_least.1 (setlike_least _ value)
  have okS : (S env).Ok := ⟨ys, h⟩
  have value : (least (a env) (S env)).value = some (.set (ys.take i.toNat)) := by simp [least, h, hi, ofList]
  have sizes (t : Meaning) (n) (hn : t.integer = some n) :
      (family (S env) naturals fun v => conj (bool true) (atLeast (card (plain (some v))) t)).Ok ∧
      ∀ z, (family (S env) naturals fun v => conj (bool true) (atLeast (card (plain (some v))) t)).Has z ↔
        ∃ xs, Within (S env) xs ∧ z = .set xs ∧ n ≤ xs.length := by
    simp [Known, hn, okS]; grind
  have meet xs zs (w : Within (S env) xs) (w' : Within (S env) zs) r :
      (neg (neg (equal (cap (plain (some (.set xs))) (plain (some (.set zs)))) empty))).truth = some r ↔
        ((∀ c ∈ xs, c ∉ zs) ↔ r = true) := by
    have alike c (hc : c ∈ xs) d (hd : d ∈ zs) := S.alike env c d (w.2 c hc) (w'.2 d hd)
    have ok : (cap (plain (some (.set xs))) (plain (some (.set zs)))).Ok := by simp; grind
    have has z := has_cap (z := z) (s := plain (some (.set xs))) (t := plain (some (.set zs)))
    simp only [ok] at has
    obtain ⟨cs, elements⟩ := ok
    simp [has_iff elements] at has
    simp [elements_eq.1 elements, Value.clashes, Value.elementsClash, List.eq_nil_iff_forall_not_mem]
    grind
  obtain ⟨outer, hasOuter⟩ := sizes _ _ hi
  by_cases short : (ys.length : Int) < i
  · have none z : ¬(family (S env) naturals fun v => conj (bool true) (atLeast (card (plain (some v))) (a env))).Has z := by
      rw [hasOuter]
      rintro ⟨xs, w, -, _⟩
      have := w.length_le sorted_term h
      omega
    simp only [ok_filter, has_filter, outer, none]
    simp [value, hi]; omega
  obtain ⟨j, hj⟩ : ∃ j, (b env).integer = some j := by
    have := (ok_filter.1 ok).2 _ (has_single.2 value)
    simp [Known, hi] at this; grind
  obtain ⟨inner, hasInner⟩ := sizes _ _ hj
  generalize family (S env) naturals (fun v => conj (bool true) (atLeast (card (plain (some v))) (a env))) = F at *
  generalize family (S env) naturals (fun v => conj (bool true) (atLeast (card (plain (some v))) (b env))) = G at *
  have spare xs (w : Within (S env) xs) :
      (any G fun v => neg (neg (equal (cap (plain (some (.set xs))) (plain (some v))) empty))).Known ∧
      ((any G fun v => neg (neg (equal (cap (plain (some (.set xs))) (plain (some v))) empty))).truth = some true ↔
        j ≤ ys.length - xs.length) := by
    have known z (has : G.Has z) : (neg (neg (equal (cap (plain (some (.set xs))) (plain (some z))) empty))).Known := by
      obtain ⟨zs, w', rfl, -⟩ := (hasInner z).1 has
      simp only [Known, meet xs zs w w']; grind
    have total := any_total inner known
    have count := length_apart w.1 (S.sorted env ys h) (w.subset h)
    refine ⟨by grind only [any_false], total.trans ⟨?_, fun _ => ?_⟩⟩
    · rintro ⟨_, has, disjoint⟩
      obtain ⟨zs, w', rfl, _⟩ := (hasInner _).1 has
      have disjoint := ((meet xs zs w w' _).1 disjoint).2 rfl
      have := ((sublist_iff ((S.sorted env ys h).filter (· ∉ xs))).2 ⟨w'.1, fun c hc => by
        simpa using ⟨w'.subset h hc, fun hx => disjoint c hx hc⟩⟩).length_le
      omega
    · have w' : Within (S env) (ys.filter (· ∉ xs)) :=
        ⟨(S.sorted env ys h).filter _, fun c hc => ⟨ys, h, (List.mem_filter.1 hc).1⟩⟩
      exact ⟨_, (hasInner _).2 ⟨_, w', rfl, by omega⟩, (meet _ _ w w' _).2 (by simp +contextual)⟩
  have old : (filter F fun u => any G fun v => neg (neg (equal (cap (plain (some u)) (plain (some v))) empty))).Ok := by
    refine ok_filter.2 ⟨outer, fun z has => ?_⟩
    obtain ⟨xs, w, rfl, -⟩ := (hasOuter z).1 has
    exact (spare xs w).1
  have w := within_take sorted_term h i.toNat
  simp only [has_filter, ok, old, true_and, has_single, value, hasOuter]
  refine ⟨?_, ?_⟩
  · rintro _ ⟨⟨⟩, passes⟩
    simp [hi, hj, h, Arithmetic.apply] at passes
    exact ⟨⟨_, w, rfl, by simp; omega⟩, (spare _ w).2.2 (by simp; omega)⟩
  · rintro _ ⟨⟨xs, w', rfl, _⟩, found⟩
    have := (spare xs w').2.1 found
    exact ⟨_, rfl, by simp [hi, hj, h, Arithmetic.apply]; omega⟩

theorem «exists-some» : Statement.«exists-some» := by
  intro x S P env
  have total := any_total (s := S env) (f := fun v => P (put env x v))
  refine refines_formula fun r => (?_ : (atLeast _ _).truth = _ → (any _ _).truth = _)
  cases r <;> simp <;> grind

theorem «forall-none» : Statement.«forall-none» := by
  intro x S P env
  have total := every_total (s := S env) (f := fun v => P (put env x v))
  refine refines_formula fun r => (?_ : (neg _).truth = _ → (every _ _).truth = _)
  cases r <;> simp [Known] <;> grind

theorem «empty-none» : Statement.«empty-none» := by
  intro S env
  refine refines_formula fun r => (?_ : (neg _).truth = _ → (equal _ _).truth = _)
  rcases h : (S env).elements with _ | xs
  · cases r <;> simp [Ok, Has, h]
  rcases xs with _ | ⟨x, _⟩ <;> cases r <;>
    simp [Ok, Has, h, elements_eq.1 h, Value.clashes, Value.elementsClash]
  exact ⟨x, by simp⟩

theorem «subset-none» : Statement.«subset-none» := by
  intro S T env
  have same : subseteq (S env) (T env) = every (S env) fun z => formula ((T env).member z) := by
    simp [subseteq, every, Binary.meaning, Binder.meaning, elements, Option.bind_assoc]; rfl
  have total := every_total (s := S env) (f := fun z => formula ((T env).member z))
  rw [same]
  refine refines_formula fun r => (?_ : (neg _).truth = _ → (every _ _).truth = _)
  cases r <;> simp [Known] at total ⊢ <;> grind

end Symcheck.Proof
