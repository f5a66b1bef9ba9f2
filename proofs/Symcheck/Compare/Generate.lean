import Symcheck.Semantics.Meaning
/-!
# Seeded random expressions

They are built by type, so that most are defined, and now and then an operand gets another type.
Infinite sets stand only where membership is tested, and sets of sets or functions stay small.
-/
namespace Symcheck.Compare

inductive Ty where
  | bool | int | str | model
  | set (element : Ty) | seq (item : Ty) | fn (key value : Ty) | record (first second : Ty)
  deriving BEq, Inhabited

def Ty.isScalar (ty : Ty) : Bool := [.bool, .int, .str, .model].contains ty

structure Scope where
  names : List (Name × Ty)
  /-- The `@` in force, which the next `EXCEPT` hides. -/
  old : Option Name := none
  next : Nat := 0
  /-- `Len`, `Tail`, `\o` and `SubSeq` also take strings, which the model leaves out. So an
  expression either has none of these four, or has no string where another type belongs. -/
  hasSequenceOperators : Bool

abbrev Gen := ReaderT Scope (StateM StdGen)

instance : Inhabited Name := ⟨.bound 0⟩

instance : Inhabited Expr := ⟨.bool true⟩

def below (bound : Nat) : Gen Nat := modifyGet (randNat · 0 (bound - 1))

def chance (percent : Nat) : Gen Bool := return (← below 100) < percent

def oneOf [Inhabited α] (options : List (Gen α)) : Gen α := do options[← below options.length]!

def pick [Inhabited α] (options : List α) : Gen α := oneOf (options.map pure)

def upTo (most : Nat) (item : Gen α) : Gen (List α) := do
  (List.range (← below (most + 1))).mapM fun _ => item

def anyType (strings : Bool) : Nat → Gen Ty
  | 0 => pick ([.int, .int, .bool, .model] ++ if strings then [.str] else [])
  | depth + 1 =>
    let inner := anyType strings depth
    oneOf ([anyType strings 0, anyType strings 0, .set <$> inner, .seq <$> inner,
      .fn <$> inner <*> inner] ++ if strings then [.record <$> inner <*> inner] else [])

/-- Mostly the type that is wanted. -/
def perhapsWrong (ty : Ty) : Gen Ty := do
  if ← chance 94 then return ty
  oneOf [pure .model, anyType (!(← read).hasSequenceOperators) 1]

def binding (binder : Binder) (ty : Ty) (domain body : Gen Expr) : Gen Expr := do
  let x := Name.bound (← read).next
  let inner (scope : Scope) :=
    { scope with names := (x, ty) :: scope.names, next := scope.next + 1 }
  return .bind binder x (← domain) (← withReader inner body)

def except (ty : Ty) (f key value : Gen Expr) : Gen Expr := do
  let x := Name.bound (← read).next
  let inner (scope : Scope) := { scope with
    names := (x, ty) :: scope.names.filter (some ·.1 != scope.old)
    old := x
    next := scope.next + 1 }
  return .update (← f) (← key) x (← withReader inner value)

def un (op : Unary) (a : Gen Expr) : Gen Expr := .unary op <$> a

def bin (op : Binary) (a b : Gen Expr) : Gen Expr := .binary op <$> a <*> b

def many (op : Variadic) (operands : List (Gen Expr)) : Gen Expr :=
  .variadic op <$> operands.mapM id

def smallInt : Gen Expr := .int <$> pick [-2, -1, 0, 1, 1, 2, 2, 3]

def string (rank : Nat) : Expr := .literal (.str rank)

mutual
partial def expr (depth : Nat) (ty : Ty) : Gen Expr := do
  let ty ← perhapsWrong ty
  let names := (← read).names.filter (·.2 == ty)
  if !names.isEmpty && (← chance (if depth = 0 then 50 else 10)) then
    return .name (← pick (names.map (·.1)))
  if depth = 0 || (← chance 10) then literal 0 ty else compound (depth - 1) ty

partial def literal (depth : Nat) : Ty → Gen Expr
  | .bool => .bool <$> chance 50
  | .int => do if ← chance 3 then pure (.int (2 ^ 63 - 1)) else smallInt
  | .str => string <$> below 3
  | .model => (.literal ∘ .model) <$> below 2
  | .set ty => .variadic .set <$> upTo 3 (expr depth ty)
  | .seq ty => .variadic .tuple <$> upTo 3 (expr depth ty)
  | .fn key value =>
    let maplet := bin .maplet (expr depth key) (expr depth value)
    oneOf [maplet, bin .overlay maplet maplet]
  | .record first second => many (.record [0, 1]) [expr depth first, expr depth second]

/-- A set of few elements. -/
partial def small (depth : Nat) (ty : Ty) : Gen Expr := do
  let near := oneOf [smallInt, smallInt,
    bin (.arithmetic .modulo) (expr depth .int) (pure (.int 3))]
  let limit := do if ← chance 5 then literal 0 (← pick [.bool, .model]) else near
  if ty == .int && (← chance 40) then bin .range limit limit
  else literal depth (← perhapsWrong (.set ty))

/-- The ways to make a set from the `set`s of its elements' parts. -/
partial def formers (depth : Nat) (set : Ty → Gen Expr) : Ty → List (Gen Expr)
  | .set ty => if ty.isScalar then [un .subsets (set ty)] else []
  | .seq ty => if ty.isScalar then [many .product [set ty, set ty]] else []
  | .fn key value =>
    if value.isScalar then
      [bin .functionSet (.variadic .set <$> upTo 2 (expr depth key)) (set value)]
    else []
  | .record first second =>
    if first.isScalar && second.isScalar then
      [many (.recordSet [0, 1]) [set first, set second]] else []
  | _ => []

/-- A set that is only tested for members. -/
partial def tested (depth : Nat) (ty : Ty) : Gen Expr := do
  let infinite : List (Gen Expr) := match ty with
    | .int => [pure (.nullary .naturals), pure (.nullary .integers)]
    | .str => [pure (.nullary .strings)]
    | .seq ty => [un .sequences (tested 0 ty)]
    | _ => []
  let leaves := [small depth ty, small depth ty] ++ infinite ++ formers depth (tested 0) ty
  if depth = 0 then return ← oneOf leaves
  let inner := tested (depth - 1) ty
  let index ← anyType true 0
  oneOf (leaves ++ leaves ++ [expr depth (.set ty), bin .union inner inner,
    bin .intersection inner inner, bin .difference inner inner,
    binding .filter ty inner (expr (depth - 1) .bool), un .bigUnion (many .set [inner, inner]),
    un .bigUnion (binding .map index (small 0 index) inner),
    .ternary .ite <$> expr (depth - 1) .bool <*> inner <*> inner])

partial def compound (depth : Nat) (ty : Ty) : Gen Expr := do
  let other ← anyType true 1
  let e := expr depth
  let scope ← read
  let onSequences (options : List (Gen Expr)) := if scope.hasSequenceOperators then options else []
  let general := [
    .ternary .ite <$> e .bool <*> e ty <*> e ty,
    .case <$> upTo 3 (Prod.mk <$> e .bool <*> e ty),
    binding .choose ty (e (.set ty)) (e .bool),
    bin .apply (e (.fn other ty)) (e other),
    bin .apply (binding .function other (tested depth other) (e ty)) (e other),
    bin .apply (e (.seq ty)) smallInt,
    bin .apply (e (.record other ty)) (string <$> pick [1, 1, 1, 2]),
    un .head (e (.seq ty))]
  let particular : List (Gen Expr) := match ty with
    | .bool =>
      [Binary.and, .or, .equivalent].map (bin · (e .bool) (e .bool)) ++
      [Binary.less, .atMost, .greater, .atLeast].map (bin · (e .int) (e .int)) ++
      List.replicate 3 (bin .equal (e other) (e other)) ++
      List.replicate 8 (bin .member (e other) (tested depth other)) ++
      [un .not (e .bool), .implies <$> e .bool <*> e .bool,
        bin .subseteq (e (.set other)) (tested depth other),
        binding .all other (e (.set other)) (e .bool),
          binding .some other (e (.set other)) (e .bool)]
    | .int =>
      [Arithmetic.add, .subtract, .multiply, .divide, .modulo].map
        (fun op => bin (.arithmetic op) (e .int) (e .int)) ++
      [bin .power (e .int) smallInt, un .negate (e .int), un .cardinality (e (.set other))] ++
      onSequences [un .len (e (.seq other))]
    | .set element => formers depth (small depth) element ++
      [small depth element, bin .union (e ty) (e ty),
        bin .intersection (e ty) (tested depth element),
        bin .difference (e ty) (tested depth element), un .bigUnion (e (.set ty)),
        un .domain (e (.fn element other)), binding .filter element (e ty) (e .bool),
        binding .map other (e (.set other)) (e element)]
    | .seq item =>
      [literal depth ty, bin .append (e ty) (e item), except item (e ty) smallInt (e item),
        binding .function .int (bin .range (pure (.int 1)) smallInt) (e item)] ++
      onSequences [un .tail (e ty), bin .concat (e ty) (e ty),
        .ternary .subSeq <$> e ty <*> smallInt <*> e .int]
    | .fn key value => [literal depth ty, bin .overlay (e ty) (e ty),
      binding .function key (e (.set key)) (e value), except value (e ty) (e key) (e value)]
    | .record _ second => [literal depth ty, except second (e ty) (pure (string 1)) (e second)]
    | _ => [literal 0 ty]
  oneOf (if ← chance 75 then particular else general)
end

/-- An expression over these names. -/
def generate (names : List (Name × Ty)) : StateM StdGen Expr :=
  ReaderT.run (r := { names, hasSequenceOperators := false }) do
    let hasSequenceOperators ← chance 50
    withReader (fun scope : Scope => { scope with hasSequenceOperators }) do
      expr (1 + (← below 3)) (← oneOf [pure .bool, .set <$> anyType true 1, anyType true 2])

end Symcheck.Compare
