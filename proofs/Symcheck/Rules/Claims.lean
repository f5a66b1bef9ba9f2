import Symcheck.Rules.Terms
/-!
# What a rewriting rule must keep, and what its side conditions mean

`statements.py` writes each rule's statement in these terms.
-/
namespace Symcheck
open Meaning Rules

/-- It has a value, which is a set. -/
def Meaning.Ok (m : Meaning) : Prop := ∃ xs, m.elements = some xs

def Meaning.Has (m : Meaning) (z : Value) : Prop := ∃ xs, m.elements = some xs ∧ z ∈ xs

/-- It has no value but a set. -/
def Meaning.Setlike (m : Meaning) : Prop := ∀ v, m.value = some v → m.Ok

def Meaning.Sorted (m : Meaning) : Prop := ∀ xs, m.elements = some xs → Ascending id xs

/-- It is true or false. -/
abbrev Meaning.Known (m : Meaning) : Prop := m.truth = some true ∨ m.truth = some false

namespace Rules

/-- What a rule's variable stands for: the meaning of any expression, with definitions and recursion
too. Like all that the evaluator builds, its sets ascend and have no members that clash. -/
structure Term where
  meaning : Env Value → Meaning
  sorted : ∀ env, (meaning env).Sorted
  alike : ∀ env a b, (meaning env).Has a → (meaning env).Has b → a.clashes b = false

instance : CoeFun Term fun _ => Env Value → Meaning := ⟨Term.meaning⟩

/-- A set of records or tuples without the set at one key. -/
structure Frame where
  before : List (Value × Term)
  key : Value
  after : List (Value × Term)
  ascending : Ascending id (before.map (·.1) ++ key :: after.map (·.1))

def Frame.around (frame : Frame) (env : Env Value) (set : Meaning) : Meaning :=
  product (frame.before.map (fun p => (p.1, p.2 env)) ++
    (frame.key, set) :: frame.after.map fun p => (p.1, p.2 env))

/-- If the new term has a value, the old one has the same. -/
def Refines (new old : Meaning) : Prop := ∀ v, new.value = some v → old.value = some v

/-- The same for sets, which are equal if they have the same members. -/
def Narrows (new old : Meaning) : Prop :=
  new.Setlike ∧ (new.Ok → old.Ok ∧ ∀ z, new.Has z ↔ old.Has z)

/-- If the new term is a set, the old one is a superset, and empty if the new one is. -/
def Samples (new old : Meaning) : Prop :=
  new.Ok → old.Ok ∧ (∀ z, new.Has z → old.Has z) ∧ ∀ z, old.Has z → ∃ y, new.Has y

def Independent (t : Env Value → Meaning) (x : Name) : Prop := ∀ env v, t (put env x v) = t env

def Frame.Independent (frame : Frame) (x : Name) : Prop :=
  ∀ env v set, frame.around (put env x v) set = frame.around env set

def IsPositive (t : Term) : Prop := ∃ n, 0 < n ∧ ∀ env, t env = int n

/-- It is asked for a member by its value. -/
def IsPlain (t : Term) : Prop := ∀ env z, (t env).member z = (t env).value.bind (·.contains z)

def IsSet (t : Term) : Prop := ∀ env, (t env).Setlike

def AreAlike (s t : Term) : Prop := ∀ env a b, (s env).Has a → (t env).Has b → a.clashes b = false

def IsUniform (t : Env Value → Meaning) (x : Name) : Prop :=
  ∀ env i j, (t (put env x (.int i))).Known → (t (put env x (.int j))).Known

/-- A formula about a set: if it is defined for one it is for each subset, and true of a subset only
if it is true of the set. -/
def Rises (p : List Value → Meaning) : Prop :=
  ∀ xs ys, Ascending id xs → Ascending id ys → xs ⊆ ys → (p ys).Known →
    (p xs).Known ∧ ((p xs).truth = some true → (p ys).truth = some true)

/-- A formula about a set that is decided member by member: it is `deciding` if it is so for the
empty set or for a singleton. -/
def Decides (deciding : Bool) (p : List Value → Meaning) : Prop :=
  ∀ xs, Ascending id xs → (p []).Known → (∀ a ∈ xs, (p [a]).Known) → (p xs).Known ∧
    ((p xs).truth = some deciding ↔
      (p []).truth = some deciding ∨ ∃ a ∈ xs, (p [a]).truth = some deciding)

def IsRising (t : Term) (x : Name) : Prop := ∀ env, Rises fun xs => t (put env x (.set xs))

def IsDecided (deciding : Bool) (t : Term) (x : Name) : Prop :=
  ∀ env, Decides deciding fun xs => t (put env x (.set xs))

end Symcheck.Rules
