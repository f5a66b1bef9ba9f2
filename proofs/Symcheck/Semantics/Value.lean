/-!
# Values, and TLC's order on them

Equal values have equal representations, as in `src/value/`. Tuples, sequences and records are
functions. A string or a model value is its rank in the order of first appearance.
-/
namespace Symcheck

inductive Value where
  | model (rank : Nat)
  | bool (truth : Bool)
  | int (number : Int)
  | str (rank : Nat)
  /-- Ascending, without repeats. -/
  | set (elements : List Value)
  /-- Ascending by key, without repeats. -/
  | fn (pairs : List (Value × Value))

inductive Kind where
  | model | bool | int | str | set | fn
  deriving DecidableEq

namespace Value

def kind : Value → Kind
  | model _ => .model
  | bool _ => .bool
  | int _ => .int
  | str _ => .str
  | set _ => .set
  | fn _ => .fn

mutual
/-- Values are ordered as their codes are, lexicographically: by kind; sets and functions then by
size; sets then by elements, and functions by keys and then by values. -/
def code : Value → List Int
  | model rank => [0, rank]
  | bool truth => [1, if truth then 1 else 0]
  | int number => [2, number]
  | str rank => [3, rank]
  | set xs => 4 :: xs.length :: codes xs
  | fn ps => 5 :: ps.length :: (keyCodes ps ++ valueCodes ps)
def codes : List Value → List Int
  | [] => []
  | x :: xs => code x ++ codes xs
def keyCodes : List (Value × Value) → List Int
  | [] => []
  | (k, _) :: ps => code k ++ keyCodes ps
def valueCodes : List (Value × Value) → List Int
  | [] => []
  | (_, v) :: ps => code v ++ valueCodes ps
end

/-- Induction with a hypothesis for each element, key and value. -/
theorem induction {P : Value → Prop} (model : ∀ n, P (model n)) (bool : ∀ b, P (bool b))
    (int : ∀ n, P (int n)) (str : ∀ n, P (str n)) (set : ∀ xs, (∀ x ∈ xs, P x) → P (set xs))
    (fn : ∀ ps, (∀ p ∈ ps, P p.1 ∧ P p.2) → P (fn ps)) (v : Value) : P v :=
  Value.rec (motive_2 := fun xs => ∀ x ∈ xs, P x) (motive_3 := fun ps => ∀ p ∈ ps, P p.1 ∧ P p.2)
    (motive_4 := fun p => P p.1 ∧ P p.2) model bool int str set fn nofun
    (fun _ _ h t => List.forall_mem_cons.2 ⟨h, t⟩) nofun
    (fun _ _ h t => List.forall_mem_cons.2 ⟨h, t⟩) (fun _ _ k v => ⟨k, v⟩) v

/-- The code of `a` is no prefix of another value's, nor the other way round. -/
private def PrefixFree (a : Value) : Prop := ∀ b r s, code a ++ r = code b ++ s → a = b ∧ r = s

private theorem codes_cancel {xs ys : List Value} (free : ∀ x ∈ xs, PrefixFree x)
    (size : xs.length = ys.length) (h : codes xs ++ r = codes ys ++ s) : xs = ys ∧ r = s := by
  induction xs generalizing ys with
  | nil => cases ys <;> simp_all [codes]
  | cons x xs ih =>
    obtain _ | ⟨y, ys⟩ := ys
    · cases size
    simp only [codes, List.append_assoc] at h
    obtain ⟨rfl, rest⟩ := free x (.head _) _ _ _ h
    simpa using ih (fun x hx => free x (.tail _ hx)) (Nat.succ.inj size) rest

private theorem pairCodes (ps : List (Value × Value)) :
    keyCodes ps = codes (ps.map (·.1)) ∧ valueCodes ps = codes (ps.map (·.2)) := by
  induction ps <;> simp_all [keyCodes, valueCodes, codes]

private theorem prefixFree (a : Value) : PrefixFree a := by
  induction a using induction with intro b r s h
  | set xs ih =>
    cases b <;> simp [code] at h
    simpa using codes_cancel ih (by omega) h.2
  | fn ps ih =>
    cases b <;> simp [code, pairCodes] at h
    rename_i qs
    have ⟨keys, h'⟩ := codes_cancel (List.forall_mem_map.2 fun p hp => (ih p hp).1)
      (by simp; omega) h.2
    have ⟨values, h'⟩ := codes_cancel (List.forall_mem_map.2 fun p hp => (ih p hp).2)
      (by simp; omega) h'
    exact ⟨by rw [List.zip_of_prod keys values, ← List.zip_of_prod rfl rfl], h'⟩
  | _ => cases b <;> simp [code] at h ⊢ <;> grind

theorem code_injective (h : code a = code b) : a = b := (prefixFree a b [] [] (by rw [h])).1

instance : DecidableEq Value := fun a b =>
  decidable_of_iff (code a = code b) ⟨code_injective, congrArg _⟩

instance : LT Value := ⟨fun a b => code a < code b⟩

instance : DecidableLT Value := fun a b => inferInstanceAs (Decidable (code a < code b))

theorem lt_irrefl (a : Value) : ¬a < a := List.lt_irrefl (code a)

theorem lt_trans {a b c : Value} : a < b → b < c → a < c := List.lt_trans (α := Int)

theorem eq_of_not_lt {a b : Value} (h : ¬a < b) (h' : ¬b < a) : a = b :=
  code_injective (List.le_antisymm (List.not_lt.1 h') (List.not_lt.1 h))

theorem int_lt {a b : Int} (h : a < b) : int a < int b := .cons (.rel h)

end Value
end Symcheck
