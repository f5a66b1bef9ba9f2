import Symcheck.Semantics.Ascending
import Symcheck.Semantics.Clash
/-!
# Operations on values

`none` is an undefined result. Which error it is, is not modelled.
-/
namespace Symcheck

/-- Whether all pass a test, which is tried in order until one fails. -/
def allOf (test : α → Option Bool) : List α → Option Bool
  | [] => some true
  | x :: xs => (test x).bind fun passes => if passes then allOf test xs else some false

def anyOf (test : α → Option Bool) (xs : List α) : Option Bool :=
  (allOf (fun x => (test x).map not) xs).map not

/-- The first to pass a test. It is undefined if none does. -/
def firstOf (test : α → Option Bool) : List α → Option α
  | [] => none
  | x :: xs => (test x).bind fun passes => if passes then some x else firstOf test xs

/-- The results for all, each of which must be defined. -/
def eachOf (f : α → Option β) (xs : List α) : Option (List β) :=
  let results := xs.map f
  if results.all Option.isSome then some (results.filterMap id) else none

theorem eachOf_eq {f : α → Option β} :
    eachOf f xs = if ∀ x ∈ xs, (f x).isSome then some (xs.filterMap f) else none := by
  simp [eachOf, List.filterMap_map]

theorem mem_of_eachOf (h : eachOf f xs = some ys) : y ∈ ys ↔ ∃ x ∈ xs, f x = some y := by
  simp [eachOf_eq] at h; simp [← h.2]

inductive Arithmetic where
  | add | subtract | multiply | divide | modulo

/-- Division rounds down, whatever the signs. A modulus must be positive. -/
def Arithmetic.apply : Arithmetic → Int → Int → Option Int
  | add, a, b => some (a + b)
  | subtract, a, b => some (a - b)
  | multiply, a, b => some (a * b)
  | divide, a, b => if b ≠ 0 then some (a.fdiv b) else none
  | modulo, a, b => if 0 < b then some (a % b) else none

def interval (low high : Int) : List Int :=
  (List.range (high + 1 - low).toNat).map fun (offset : Nat) => low + offset

theorem mem_interval : n ∈ interval low high ↔ low ≤ n ∧ n ≤ high := by
  simp only [interval, List.mem_map, List.mem_range]
  exact ⟨by omega, fun _ => ⟨(n - low).toNat, by omega⟩⟩

namespace Value

/-- The key of a sequence's item at a position, which counts from zero. -/
def index (position : Nat) : Value := int (position + 1)

def indices (length : Nat) : List Value := (List.range length).map index

def tuple (items : List Value) : Value := fn ((indices items.length).zip items)

def ofElements (xs : List Value) : Value := set (sortBy id xs)

def ofPairs (ps : List (Value × Value)) : Value := fn (sortBy (·.1) ps)

def asBool : Value → Option Bool
  | bool truth => some truth
  | _ => none

def asInt : Value → Option Int
  | int number => some number
  | _ => none

def asSet : Value → Option (List Value)
  | set xs => some xs
  | _ => none

def asFn : Value → Option (List (Value × Value))
  | fn ps => some ps
  | _ => none

def isSequence (ps : List (Value × Value)) : Bool := ps.map (·.1) = indices ps.length

def asSeq (v : Value) : Option (List Value) :=
  v.asFn.bind fun ps => if isSequence ps then some (ps.map (·.2)) else none

/-- `{x, y, ...}` -/
def enumeration (xs : List Value) : Option Value :=
  if anyClash xs xs then none else some (ofElements xs)

/-- `a = b` -/
def equals (a b : Value) : Option Bool := if a.clashes b then none else some (a = b)

/-- `x \in set` -/
def contains (set x : Value) : Option Bool :=
  set.asSet.bind fun xs => if anyClash [x] xs then none else some (x ∈ xs)

def union (a b : Value) : Option Value :=
  a.asSet.bind fun xs => b.asSet.bind fun ys =>
    if anyClash xs ys then none else some (ofElements (xs ++ ys))

/-- `UNION sets` -/
def flatten (sets : Value) : Option Value :=
  sets.asSet.bind fun sets => (eachOf asSet sets).bind fun parts => enumeration parts.flatten

def filter (set : Value) (test : Value → Option Bool) : Option Value :=
  set.asSet.bind fun xs =>
    (eachOf (fun x => (test x).map fun passes => if passes then [x] else []) xs).map
      fun kept => ofElements kept.flatten

def subsets (set : Value) : Option Value :=
  set.asSet.map fun xs =>
    ofElements ((xs.foldr (fun x rest => rest ++ rest.map (x :: ·)) [[]]).map .set)

/-- The functions that give each key a value in the set at its position. -/
def functions (keys sets : List Value) : Option Value :=
  (eachOf asSet sets).map fun sets =>
    let rows := sets.foldr (fun xs rest => xs.flatMap fun x => rest.map (x :: ·)) [[]]
    ofElements (rows.map fun row => ofPairs (keys.zip row))

/-- `[domain -> range]` -/
def functionsTo (domain range : Value) : Option Value :=
  domain.asSet.bind fun keys => range.asSet.bind fun _ => functions keys (keys.map fun _ => range)

def range (low high : Value) : Option Value :=
  low.asInt.bind fun low => high.asInt.map fun high => ofElements ((interval low high).map int)

def lookup (ps : List (Value × Value)) (key : Value) : Option Value :=
  (ps.find? (·.1 = key)).map (·.2)

/-- `f[key]` -/
def apply (f key : Value) : Option Value := f.asFn.bind (lookup · key)

/-- `[f EXCEPT ![key] = new(@)]`, which is `f` for a key outside its domain. -/
def update (f key : Value) (new : Value → Option Value) : Option Value :=
  f.asFn.bind fun ps =>
    match lookup ps key with
    | none => some f
    | some old => (new old).map fun v => fn (ps.map fun p => (p.1, if p.1 = key then v else p.2))

/-- `f @@ g` -/
def overlay (f g : Value) : Option Value :=
  f.asFn.bind fun ps => g.asFn.bind fun qs =>
    let all := ps ++ qs.filter fun q => q.1 ∉ ps.map (·.1)
    if anyClash (all.map (·.1)) (all.map (·.1)) then none else some (ofPairs all)

def arithmetic (op : Arithmetic) (a b : Value) : Option Value :=
  a.asInt.bind fun a => b.asInt.bind fun b => (op.apply a b).map int

def power (a b : Value) : Option Value :=
  a.asInt.bind fun a => b.asInt.bind fun b =>
    if b < 0 ∨ a = 0 ∧ b = 0 then none else some (int (a ^ b.toNat))

def atMost (a b : Value) : Option Bool := a.asInt.bind fun a => b.asInt.map fun b => a ≤ b

def subSeq (s first last : Value) : Option Value :=
  s.asSeq.bind fun xs => first.asInt.bind fun first => last.asInt.bind fun last =>
    if first ≤ last then
      if 1 ≤ first ∧ last ≤ xs.length then
        some (tuple ((xs.drop (first - 1).toNat).take (last - (first - 1)).toNat))
      else none
    else some (tuple [])

end Value
end Symcheck
