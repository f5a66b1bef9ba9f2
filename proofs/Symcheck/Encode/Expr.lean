import Symcheck.Encode.Encoding
/-!
# The encoder

It follows `Expr.meaning` rule for rule, as `src/symbolic/encode/` follows `src/eval/`.
-/
namespace Symcheck
open Encoding
open Encoded (verdict)

/-- What cannot be listed. -/
def infinite : Encoded Cell := .refuse .never

def Nullary.encode : Nullary → Encoding
  | noArm => plain (.fail .never)
  | naturals =>
    { cell := infinite, member x := ofKind .int x (x.asInt.map (Number.const 0).atMost) }
  | integers => { cell := infinite, member x := ofKind .int x (verdict true) }
  | strings => { cell := infinite, member x := ofKind .str x (verdict true) }

def Unary.encode (a : Encoding) : Unary → Encoding
  | not => formula (a.truth.map .not)
  | negate => plain (a.cell.bind (Cell.arithmetic .subtract (.constant (.int 0))))
  | cardinality => plain (a.elements.map Guarded.cardinality)
  | subsets =>
    { cell := a.cell.bind (·.byCases fun set => folded set.subsets)
      member x := ofKind .set x (a.includes x) }
  | bigUnion => { cell := a.cell.bind Cell.flatten, member := a.inSome }
  | sequences => { cell := infinite, member := mapsInto (fun es => .pure es.isSequence) a }
  | domain => plain (a.cell.bind fun f => f.asFn.map fun es => .ofEdges (es.image (·.1)))
  | len => plain (a.cell.bind fun s => s.asSeq.map (.integer ·.1))
  | head => plain (a.cell.bind fun s => s.asSeq.bind Sequence.head)
  | tail => plain (a.cell.bind fun s => s.asSeq.bind Sequence.tail)

def Binary.encode (a b : Encoding) : Binary → Encoding
  | and => formula (.cond .ite a.truth b.truth (verdict false))
  | or => formula (.cond .ite a.truth (verdict true) b.truth)
  | equivalent => formula (a.truth.bind fun p => b.truth.map p.iff)
  | equal => formula (strict Cell.checkedEqual a b)
  | less => formula ((strict Cell.atMost b a).map .not)
  | atMost => formula (strict Cell.atMost a b)
  | greater => formula ((strict Cell.atMost a b).map .not)
  | atLeast => formula (strict Cell.atMost b a)
  | arithmetic op => plain (strict (Cell.arithmetic op) a b)
  | power => plain (strict (onConstants Value.power) a b)
  | member => formula (a.cell.bind b.member)
  | subseteq => formula (a.cell.bind b.includes)
  | union =>
    { cell := strict Cell.union a b
      member x := .cond .ite (a.member x) (verdict true) (b.member x) }
  | intersection => a.narrowed b.member
  | difference => a.narrowed fun x => (b.member x).map .not
  | range =>
    { cell := strict Cell.range a b
      member x := strict (a := a) (b := b) fun low high => .cond .ite (low.atMost high)
        (ofKind .int x (.cond .ite (low.atMost x) (x.atMost high) (verdict false)))
          (verdict false) }
  | functionSet =>
    { cell := strict (onConstants Value.functionsTo) a b
      member := mapsInto (range := b) fun es =>
        a.elements.map fun keys => (Cell.set (es.image (·.1))).equal (.set keys) }
  | apply => plain (b.cell.bind a.apply)
  | maplet => plain (strict (fun k v => .pure (k.maplet v)) a b)
  | overlay => plain (strict Cell.overlay a b)
  | concat => plain <| strict (a := a) (b := b) fun s t =>
    s.asSeq.bind fun s => t.asSeq.map fun t => .ofParts (Sequence.concat s t)
  | append => plain <| strict (a := a) (b := b) fun s x =>
    s.asSeq.map fun s => .ofParts (Sequence.concat s (Sequence.ofItems [x]))

def Ternary.encode (a b c : Encoding) : Ternary → Encoding
  | ite =>
    { cell := .cond .ite a.truth b.cell c.cell
      member x := .cond .ite a.truth (b.member x) (c.member x)
      apply key := .cond .ite a.truth (b.apply key) (c.apply key) }
  | subSeq => plain (a.cell.bind fun s => strict s.subSeq b c)

/-- The resolver sorts the fields of a record. -/
def ifSorted (names : List Nat) (e : Encoding) : Encoding :=
  if (Value.set (names.map .str)).isCanonical then e
  else ⟨infinite, fun _ => .refuse (.const false), fun _ => .refuse (.const false),
    fun _ => infinite⟩

def Variadic.encode (operands : List Encoding) : Variadic → Encoding
  | set =>
    { cell := (cells operands).bind fun cs => (always cs).enumeration
      inSome x := (Encoded.conjunction (fun e => (e.member x).map .not) operands).map .not }
  | tuple => plain ((cells operands).map fun cs => .ofParts (Sequence.ofItems cs))
  | product => fields (Value.indices operands.length) operands
  | record names => ifSorted names <| plain <| (cells operands).map fun cs =>
    .function (always (((names.map Value.str).zip cs).map fun p => (.constant p.1, p.2)))
  | recordSet names => ifSorted names (fields (names.map .str) operands)

def Binder.encode (domain : Encoding) (body : Cell → Encoding) : Binder → Encoding
  | all => formula (domain.elements.bind (.forAll · fun x => (body x).truth))
  | some => formula (domain.elements.bind (.forSome · fun x => (body x).truth))
  | choose => plain (domain.elements.bind (.choose · fun x => (body x).truth))
  | filter => domain.narrowed fun x => (body x).truth
  | map =>
    { cell := domain.elements.bind fun es =>
        (Encoded.each es fun x => (body x).cell).bind Guarded.enumeration
      inSome y := domain.elements.bind (.forSome · fun x => (body x).member y) }
  | function =>
    { cell := domain.elements.bind fun es =>
        (Encoded.each es fun x => (body x).cell.map (x, ·)).map .ofEntries
      apply key := .cond .ite (domain.member key) (body key).cell (.fail .never) }

mutual
def Expr.encode (env : Env Cell) : Expr → Encoding
  | .literal value => plain (folded (some value))
  | .name x => plain ((env x).elim (.fail .never) .pure)
  | .nullary op => op.encode
  | .unary op a => op.encode (a.encode env)
  | .binary op a b => op.encode (a.encode env) (b.encode env)
  | .ternary op a b c => op.encode (a.encode env) (b.encode env) (c.encode env)
  | .variadic op operands => op.encode (Expr.encodeAll env operands)
  | .bind binder x domain body =>
    binder.encode (domain.encode env) fun c => body.encode (env.set x (some c))
  | .update f key old value =>
    plain (strict (a := f.encode env) (b := key.encode env) fun f key =>
      f.update key fun c => (value.encode (env.set old (some c))).cell)
def Expr.encodeAll (env : Env Cell) : List Expr → List Encoding
  | [] => []
  | e :: es => e.encode env :: Expr.encodeAll env es
end

end Symcheck
