import Symcheck.Semantics.Meaning
/-!
# Expressions as TLA+, and values as the JSON of `symcheck eval`

The names of strings and model values are those of `Words.cfg`, in the order in which they
appear there.
-/
namespace Symcheck.Compare

def word (rank : Nat) : String := ["kiwi", "fig", "lime"][rank]!

def modelValue (rank : Nat) : String := ["mu", "eta"][rank]!

def commas (items : List String) : String := ", ".intercalate items

def identifier : Name → String
  | .bound id => s!"v{id}"
  | .now index => s!"V{index}"
  | .next index => s!"V{index}'"

partial def json : Value → String
  | .model rank => (modelValue rank).quote
  | .str rank => (word rank).quote
  | .bool truth => toString truth
  | .int number => "{\"#bigint\": \"" ++ toString number ++ "\"}"
  | .set xs => "{\"#set\": [" ++ commas (xs.map json) ++ "]}"
  | .fn ps =>
    if Value.isSequence ps then s!"[{commas (ps.map (json ·.2))}]"
    else if ps.all (·.1.kind = .str) then
      "{" ++ commas (ps.map fun p => s!"{json p.1}: {json p.2}") ++ "}"
    else "{\"#map\": [" ++ commas (ps.map fun p => s!"[{json p.1}, {json p.2}]") ++ "]}"

/-- How an expression's outermost operator is written. -/
def symbol : Expr → String
  | .literal _ => "literal"
  | .name _ => "name"
  | .nullary op => match op with
    | .noArm => "CASE" | .naturals => "Nat" | .integers => "Int" | .strings => "STRING"
  | .unary op _ => match op with
    | .not => "~" | .negate => "-." | .cardinality => "Cardinality" | .subsets => "SUBSET"
    | .bigUnion => "UNION" | .sequences => "Seq" | .domain => "DOMAIN" | .len => "Len"
    | .head => "Head" | .tail => "Tail"
  | .binary op .. => match op with
    | .and => "/\\" | .or => "\\/" | .equivalent => "<=>" | .equal => "=" | .less => "<"
    | .atMost => "<=" | .greater => ">" | .atLeast => ">=" | .power => "^"
    | .arithmetic .add => "+" | .arithmetic .subtract => "-" | .arithmetic .multiply => "*"
    | .arithmetic .divide => "\\div" | .arithmetic .modulo => "%"
    | .member => "\\in" | .subseteq => "\\subseteq" | .union => "\\cup" | .intersection => "\\cap"
    | .difference => "\\" | .range => ".." | .functionSet => "[S -> T]" | .apply => "f[x]"
    | .maplet => ":>" | .overlay => "@@" | .concat => "\\o" | .append => "Append"
  | .ternary op .. => match op with | .ite => "IF" | .subSeq => "SubSeq"
  | .variadic op _ => match op with
    | .set => "{}" | .tuple => "<<>>" | .product => "\\X" | .record _ => "[a |-> x]"
    | .recordSet _ => "[a : S]"
  | .bind binder .. => match binder with
    | .all => "\\A" | .some => "\\E" | .choose => "CHOOSE" | .filter => "{x \\in S : P}"
    | .map => "{e : x \\in S}" | .function => "[x \\in S |-> e]"
  | .update .. => "EXCEPT"

def symbols : List String :=
  ["literal", "name", "CASE", "Nat", "Int", "STRING", "~", "-.", "Cardinality", "SUBSET", "UNION",
    "Seq", "DOMAIN", "Len", "Head", "Tail",
    "/\\", "\\/", "<=>", "=", "<", "<=", ">", ">=", "^", "+",
    "-", "*", "\\div", "%", "\\in", "\\subseteq", "\\cup", "\\cap", "\\", "..", "[S -> T]", "f[x]",
    ":>", "@@", "\\o", "Append", "IF", "SubSeq", "{}", "<<>>", "\\X", "[a |-> x]", "[a : S]", "\\A",
    "\\E", "CHOOSE", "{x \\in S : P}", "{e : x \\in S}", "[x \\in S |-> e]", "EXCEPT"]

local macro "find" : tactic => `(tactic| repeat first | exact .head _ | refine .tail _ ?_)

/-- A new operator must join the list, and the comparison then fails until it is generated. -/
theorem symbol_mem (e : Expr) : symbol e ∈ symbols := by
  rcases e with _ | _ | ⟨_ | _⟩ | op | op | op | op | op | _
  case binary => rcases op with _ | _ | _ | _ | _ | _ | _ | _ | ⟨_ | _⟩ <;> find
  all_goals first | cases op <;> find | find

/-- The arms of a `CASE` without `OTHER`. -/
def arms? : Expr → Option (List (Expr × Expr))
  | .nullary .noArm => some []
  | .ternary .ite test value rest => (arms? rest).map ((test, value) :: ·)
  | _ => none

/-- `old` is the name that is written `@`. An outer `EXCEPT`'s is never used inside an inner one. -/
partial def tla (e : Expr) (old : Option Name := none) : String :=
  let go (e : Expr) := tla e old
  let fields names (sign : String) (es : List Expr) :=
    s!"[{commas (List.zipWith (fun name e => s!"{word name} {sign} {go e}") names es).reverse}]"
  match e with
  | .literal (.bool truth) => if truth then "TRUE" else "FALSE"
  | .literal (.int number) => if number < 0 then s!"({number})" else toString number
  | .literal (.model rank) => modelValue rank
  | .literal value => json value
  | .name x => if old = some x then "@" else identifier x
  | .nullary .noArm => "(CASE FALSE -> 0)"
  | .nullary _ => symbol e
  | .unary .negate a => s!"(-{go a})"
  | .unary _ a => s!"({symbol e}({go a}))"
  | .binary .functionSet a b => s!"[{go a} -> {go b}]"
  | .binary .apply f key => s!"({go f})[{go key}]"
  | .binary .append a b => s!"Append({go a}, {go b})"
  | .binary _ a b => s!"({go a} {symbol e} {go b})"
  | .ternary .subSeq a b c => s!"SubSeq({go a}, {go b}, {go c})"
  | .ternary .ite p (.binary .and q (.literal (.bool true))) (.literal (.bool true)) =>
    s!"({go p} => {go q})"
  | .ternary .ite a b c =>
    match arms? e with
    | some arms => s!"(CASE {" [] ".intercalate (arms.map fun arm => s!"{go arm.1} ->
      {go arm.2}")})"
    | none => s!"(IF {go a} THEN {go b} ELSE {go c})"
  | .variadic .set es => "{" ++ commas (es.map go) ++ "}"
  | .variadic .tuple es => s!"<<{commas (es.map go)}>>"
  | .variadic .product es => s!"({" \\X ".intercalate (es.map go)})"
  | .variadic (.record names) es => fields names "|->" es
  | .variadic (.recordSet names) es => fields names ":" es
  | .bind binder x domain body =>
    let bound := s!"{identifier x} \\in {go domain}"
    match binder with
    | .filter => "{" ++ s!"{bound} : {go body}" ++ "}"
    | .map => "{" ++ s!"{go body} : {bound}" ++ "}"
    | .function => s!"[{bound} |-> {go body}]"
    | _ => s!"({symbol e} {bound} : {go body})"
  | .update f key x value => s!"[{go f} EXCEPT ![{go key}] = {tla value x}]"

end Symcheck.Compare
