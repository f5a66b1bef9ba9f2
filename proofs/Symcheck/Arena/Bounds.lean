import Symcheck.Arena.Circuit
/-!
# The bounds of solver integers

They hold under every assignment, so a comparison that they decide needs no gate.
-/
namespace Symcheck

/-- Inclusive. `none` is no bound. -/
structure Bounds where
  low : Option Int
  high : Option Int

namespace Bounds

def Contains (b : Bounds) (n : Int) : Prop :=
  (∀ low, b.low = some low → low ≤ n) ∧ ∀ high, b.high = some high → n ≤ high

def both (f : Int → Int → Int) : Option Int → Option Int → Option Int
  | some a, some b => some (f a b)
  | _, _ => none

@[simp] theorem both_eq_some :
    both f a b = some n ↔ ∃ x, a = some x ∧ ∃ y, b = some y ∧ f x y = n := by
  cases a <;> cases b <;> simp [both]

def hull (a b : Bounds) : Bounds := ⟨both min a.low b.low, both max a.high b.high⟩

def isNatural (b : Bounds) : Bool := b.low.any (0 ≤ ·)

def product : Bounds → Bounds → Bounds
  | ⟨some a, some b⟩, ⟨some c, some d⟩ =>
    ⟨min (min (a * c) (a * d)) (min (b * c) (b * d)),
      max (max (a * c) (a * d)) (max (b * c) (b * d))⟩
  | a, b => ⟨if a.isNatural && b.isNatural then some 0 else none, none⟩

def combine (a b : Bounds) : Arithmetic → Bounds
  | .add => ⟨both (· + ·) a.low b.low, both (· + ·) a.high b.high⟩
  | .subtract => ⟨both (· - ·) a.low b.high, both (· - ·) a.high b.low⟩
  | .multiply => product a b
  | .divide =>
    let least := max (b.low.getD 1) 1
    ⟨a.low.map (min · 0 / least), a.high.map (max · 0 / least)⟩
  | .modulo => ⟨some 0, b.high.map (max · 1 - 1)⟩

private theorem between {a b x : Int} (y : Int) (h : a ≤ x) (h' : x ≤ b) :
    a * y ≤ x * y ∧ x * y ≤ b * y ∨ b * y ≤ x * y ∧ x * y ≤ a * y :=
  (Int.le_total 0 y).imp
    (fun hy => ⟨Int.mul_le_mul_of_nonneg_right h hy, Int.mul_le_mul_of_nonneg_right h' hy⟩)
    (fun hy => ⟨Int.mul_le_mul_of_nonpos_right h' hy, Int.mul_le_mul_of_nonpos_right h hy⟩)

private theorem contains_product (hx : Contains a x) (hy : Contains b y) :
    (product a b).Contains (x * y) := by
  unfold product
  split
  next a b c d =>
    simp [Contains] at hx hy ⊢
    have := between y hx.1 hx.2
    have ha := between a hy.1 hy.2
    have hb := between b hy.1 hy.2
    simp only [Int.mul_comm _ a] at ha
    simp only [Int.mul_comm _ b] at hb
    grind
  next =>
    simp [Contains, isNatural, Option.any_eq_true]
    rintro _ _ ha natural _ hb natural' rfl
    exact Int.mul_nonneg (Int.le_trans natural (hx.1 _ ha)) (Int.le_trans natural' (hy.1 _ hb))

private theorem quotient_between {x y least : Int} (h : 0 < least) (h' : least ≤ y) :
    (∀ low, low ≤ x → low ≤ 0 → low / least ≤ x / y) ∧
    ∀ high, x ≤ high → 0 ≤ high → x / y ≤ high / least := by
  have hy : 0 < y := by omega
  refine ⟨fun low le sign => ?_, fun high le sign => ?_⟩
  · have := Int.mul_le_mul_of_nonpos_left (Int.ediv_nonpos_of_nonpos_of_neg sign h) h'
    have := Int.ediv_mul_le low (Int.ne_of_gt h)
    rw [Int.le_ediv_iff_mul_le hy]; omega
  · rcases Int.le_total (x / y) 0 with negative | natural
    · exact Int.le_trans negative (Int.ediv_nonneg sign (Int.le_of_lt h))
    have := Int.mul_le_mul_of_nonneg_left h' natural
    have := Int.ediv_mul_le x (Int.ne_of_gt hy)
    rw [Int.le_ediv_iff_mul_le h]; omega

theorem contains_combine (hx : Contains a x) (hy : Contains b y) (op) :
    (combine a b op).Contains (op.total x y) := by
  cases op with
  | multiply => exact contains_product hx hy
  | add | subtract => simp only [Contains, combine, Arithmetic.total, both_eq_some] at *; grind
  | modulo =>
    have := @Int.emod_nonneg x y
    have := @Int.emod_lt_of_pos x y
    simp only [Contains, combine, Arithmetic.total, Option.map_eq_some_iff] at *; grind
  | divide =>
    have positive : 0 < max (b.low.getD 1) 1 := by omega
    have least (_ : 0 < y) : max (b.low.getD 1) 1 ≤ y := by
      have := hy.1; cases h : b.low <;> simp [h] at this ⊢ <;> omega
    simp only [Contains, combine, Arithmetic.total, Option.map_eq_some_iff]
    constructor <;> rintro _ ⟨n, h, rfl⟩ <;> split
    · exact (quotient_between positive (least ‹_›)).1 _ (by have := hx.1 n h; omega) (by omega)
    · exact Int.ediv_nonpos_of_nonpos_of_neg (by omega) positive
    · exact (quotient_between positive (least ‹_›)).2 _ (by have := hx.2 n h; omega) (by omega)
    · exact Int.ediv_nonneg (by omega) (by omega)

/-- The integers within the bounds, if there are at most `limit`. -/
def range (limit : Nat) : Bounds → Option (List Int)
  | ⟨some low, some high⟩ => if high - low < limit then some (interval low high) else none
  | _ => none

theorem mem_range (h : range limit b = some ns) (within : Contains b n) : n ∈ ns := by
  unfold range at h
  split at h <;> simp at h
  simpa [← h.2, mem_interval, Contains] using within

end Bounds

namespace Number

def bounds : Number → Bounds
  | const n => ⟨n, n⟩
  | unknown _ => ⟨none, none⟩
  | bounded _ low width => ⟨low, some (low + width)⟩
  | gate op a b => a.bounds.combine b.bounds op
  | pickGate _ a b => a.bounds.hull b.bounds

theorem within_bounds (σ) : ∀ n : Number, n.bounds.Contains (n.value σ)
  | const _ | unknown _ => by simp [bounds, Bounds.Contains, value]
  | bounded id _ width => by
    have := @Int.emod_nonneg (σ id) (width + 1) (by omega)
    have := @Int.emod_lt_of_pos (σ id) (width + 1) (by omega)
    simp [bounds, Bounds.Contains, value]; omega
  | gate op a b => Bounds.contains_combine (within_bounds σ a) (within_bounds σ b) op
  | pickGate _ a b => by
    have ha := within_bounds σ a
    have hb := within_bounds σ b
    simp only [bounds, Bounds.hull, Bounds.Contains, Bounds.both_eq_some, value] at *
    grind

def atMost (a b : Number) : Term :=
  if (Bounds.both (· - ·) a.bounds.high b.bounds.low).any (· ≤ 0) then .const true
  else if (Bounds.both (· - ·) a.bounds.low b.bounds.high).any (0 < ·) then .const false
  else .atMostGate a b

def equal (a b : Number) : Term := (a.atMost b).and (b.atMost a)

@[simp] theorem holds_atMost : (atMost a b).holds σ = decide (a.value σ ≤ b.value σ) := by
  have ha := within_bounds σ a
  have hb := within_bounds σ b
  unfold atMost
  split
  next h =>
    simp only [Option.any_eq_true, Bounds.both_eq_some] at h
    obtain ⟨_, ⟨_, high, _, low, rfl⟩, _⟩ := h
    have := ha.2 _ high; have := hb.1 _ low
    simp at *; omega
  split
  next h =>
    simp only [Option.any_eq_true, Bounds.both_eq_some] at h
    obtain ⟨_, ⟨_, low, _, high, rfl⟩, _⟩ := h
    have := ha.1 _ low; have := hb.2 _ high
    simp at *; omega
  next => rfl

@[simp] theorem holds_equal : (equal a b).holds σ = decide (a.value σ = b.value σ) := by
  simp [equal, Int.le_antisymm_iff]

end Number
end Symcheck
