import Symcheck.Arena.Decode
import Symcheck.Encode.Expr
/-!
# The encoder is right

Under every assignment of the solver's variables, the cell of an expression decodes to its value,
and its condition says whether it is undefined.
-/
namespace Symcheck
open Faithful (joins_terms)

/-- The same names are bound, and each one's cell denotes its value. -/
def Binds (σ : Assignment) (cells : Env Cell) (values : Env Value) : Prop :=
  ∀ x, Option.Rel (Denotes σ) (cells x) (values x)

theorem Binds.set (h : Binds σ cells values) (bound : Option.Rel (Denotes σ) c v) :
    Binds σ (cells.set x c) (values.set x v) := fun y => by
  unfold Env.set; split
  · exact bound
  · exact h y

namespace Agrees

theorem nullary : ∀ op : Nullary, Agrees σ op.encode op.meaning
  | .noArm => plain .fail
  | .naturals => former .refuse fun hx =>
    hx.ofKind fun _ => hx.asInt.map fun same _ => same ▸ Number.holds_atMost
  | .integers | .strings => former .refuse fun hx => hx.ofKind fun _ => .verdict

theorem unary (h : Agrees σ a m) : ∀ op : Unary, Agrees σ (op.encode a) (op.meaning m)
  | .not => formula h.truth.not
  | .negate => plain (h.cell.bind fun r _ => Denotes.int.arithmetic r)
  | .cardinality => plain (h.elements.map fun es _ => es.cardinality)
  | .subsets =>
    former (h.cell.bind fun r _ => r.byCases .folded) fun hx => hx.ofKind fun _ => h.includes hx
  | .bigUnion => former (h.cell.bind fun r _ => r.flatten) h.inSome
  | .sequences => former .refuse (h.mapsInto fun es => .pure es.isSequence)
  | .domain => plain (h.cell.bind fun r _ => r.asFn.map fun es _ => es.keys.ofEdges)
  | .len => plain (h.cell.bind fun r _ => r.asSeq.map fun s _ => .integer s.length)
  | .head => plain (h.cell.bind fun r _ => r.asSeq.bind fun s _ => s.head)
  | .tail => plain (h.cell.bind fun r _ => r.asSeq.bind fun s _ => s.tail)

theorem binary (ha : Agrees σ a m) (hb : Agrees σ b n) :
    ∀ op : Binary, Agrees σ (op.encode a b) (op.meaning m n)
  | .and => formula (.cond joins_terms ha.truth hb.truth .verdict)
  | .or => formula (.cond joins_terms ha.truth .verdict hb.truth)
  | .equivalent => formula (ha.truth.bind fun p _ => hb.truth.map fun q _ => p ▸ q ▸ Term.holds_iff)
  | .equal => formula (strict ha hb Denotes.checkedEqual)
  | .less => formula (strict hb ha Denotes.atMost).not
  | .atMost => formula (strict ha hb Denotes.atMost)
  | .greater => formula (strict ha hb Denotes.atMost).not
  | .atLeast => formula (strict hb ha Denotes.atMost)
  | .arithmetic _ => plain (strict ha hb Denotes.arithmetic)
  | .power => plain (strict ha hb Denotes.onConstants)
  | .member => formula (ha.cell.bind fun r _ => hb.member r)
  | .subseteq => formula (ha.cell.bind fun r _ => hb.includes r)
  | .union => former (strict ha hb Denotes.union) fun hx =>
    .cond joins_terms (ha.member hx) .verdict (hb.member hx)
  | .intersection => ha.narrowed hb.member
  | .difference => ha.narrowed fun hx => (hb.member hx).not
  | .range => former (strict ha hb Denotes.range) fun hx => strict ha hb fun low high =>
    .cond joins_terms (low.atMost high)
      (hx.ofKind fun _ => .cond joins_terms (low.atMost hx) (hx.atMost high) .verdict) .verdict
  | .functionSet => former (strict ha hb Denotes.onConstants) <| hb.mapsInto fun es =>
    ha.elements.map fun keys _ => by simp [Says, es.keys.denotes.equal keys.denotes]
  | .apply => plain (hb.cell.bind fun r _ => ha.apply r)
  | .maplet => plain (strict ha hb fun k v => .pure (k.maplet v))
  | .overlay => plain (strict ha hb Denotes.overlay)
  | .concat => plain <| strict ha hb fun s t =>
    s.asSeq.bind fun s _ => t.asSeq.map fun t _ => (s.concat t).denotes
  | .append => plain <| strict ha hb fun s x => s.asSeq.map fun s _ =>
    (s.concat (.cons x .nil)).denotes

theorem ternary (ha : Agrees σ a l) (hb : Agrees σ b m) (hc : Agrees σ c n) :
    ∀ op : Ternary, Agrees σ (op.encode a b c) (op.meaning l m n)
  | .ite =>
    have cell := Faithful.cond joins_cells ha.truth hb.cell hc.cell
    ⟨cell, fun hx => .cond joins_terms ha.truth (hb.member hx) (hc.member hx), (plain cell).inSome,
      fun hx => .cond joins_cells ha.truth (hb.apply hx) (hc.apply hx)⟩
  | .subSeq => plain (ha.cell.bind fun s _ => strict hb hc s.subSeq)

private theorem sorted (h : (Value.set (names.map .str)).isCanonical → Agrees σ e m) :
    Agrees σ (ifSorted names e) m := by
  unfold ifSorted; split
  · exact h ‹_›
  · exact ⟨.refuse, fun _ => .refuse, fun _ => .refuse, fun _ => .refuse⟩

private theorem ascending_zip {vs : List Value} (h : Ascending id keys) :
    Ascending (·.1) (keys.zip vs) := by
  induction h generalizing vs with
  | nil => exact .nil
  | cons least _ ih =>
    cases vs
    · exact .nil
    · exact .cons (fun _ hp => least _ (List.of_mem_zip hp).1) ih

theorem variadic (h : Pointwise (Agrees σ) es ms) :
    ∀ op : Variadic, Agrees σ (op.encode es) (op.meaning ms)
  | .set =>
    have cell := (cells h).bind fun r _ => Matches.enumeration (present_always ▸ r.toMatches)
    ⟨cell, (plain cell).member,
      fun hx => (Faithful.conjunction (h.imp fun set => (set.member hx).not)).not,
        (plain cell).apply⟩
  | .tuple => plain ((cells h).map fun r _ => r.parts.denotes)
  | .product => by
    rw [Variadic.encode, h.length_eq]
    exact fields h <| Value.isCanonical_set.2
      ⟨Value.ascending_indices, List.forall_mem_map.2 fun _ _ => rfl⟩
  | .record names => sorted fun canonical => plain <| (cells h).map fun r _ => by
    have ⟨ascending, keys⟩ := Value.isCanonical_set.1 canonical
    refine Entries.denotes ⟨ascending_sortBy _, ?_⟩
    rw [present_always, (ascending_zip ascending).sortBy_eq fun _ => .rfl]
    simpa using (r.zip (names.map Value.str)).toMatches.map (S := Both (Denotes σ))
      (f := fun p => (.constant p.1, p.2)) (g := id)
      fun _ _ _ _ ⟨same, mem, r⟩ => ⟨same ▸ .constant (keys _ mem), r⟩
  | .recordSet _ => sorted (fields h)

theorem binder (h : Agrees σ domain m) (inner : ∀ {c v}, Denotes σ c v → Agrees σ (body c) (n v)) :
    ∀ binder : Binder, Agrees σ (binder.encode domain body) (binder.meaning m n)
  | .all => formula (h.elements.bind fun es _ => .forAll es fun r => (inner r).truth)
  | .some => formula (h.elements.bind fun es _ => .forSome es fun r => (inner r).truth)
  | .choose => plain (h.elements.bind fun es _ => .choose es fun r => (inner r).truth)
  | .filter => h.narrowed fun r => (inner r).truth
  | .map =>
    have cell := h.elements.bind fun es _ =>
      (Faithful.each es.members fun r _ => (inner r).cell).bind fun images _ => images.enumeration
    ⟨cell, (plain cell).member,
      fun hy => h.elements.bind fun es _ => .forSome es fun r => (inner r).member hy,
      (plain cell).apply⟩
  | .function =>
    have cell : Faithful σ (Denotes σ) (Binder.function.encode domain body).cell
        (Binder.function.meaning m n).value := h.elements.bind fun es _ =>
      (Faithful.each (S := Both (Denotes σ)) es.members fun r _ =>
        (inner r).cell.map fun s _ => ⟨r, s⟩).map fun entries outcome => entries.ofEntries <| by
          simp only [Functional, mem_of_eachOf outcome, Option.map_eq_some_iff]; grind
    ⟨cell, (plain cell).member, (plain cell).inSome,
      fun hk => .cond joins_cells (h.member hk) (inner hk).cell .fail⟩

end Agrees

theorem Binds.agrees (h : Binds σ cells values) (e : Expr) :
    Agrees σ (e.encode cells) (e.meaning values) := by
  induction e using Expr.rec (motive_2 := fun es => ∀ {cells values}, Binds σ cells values →
    Pointwise (Agrees σ) (Expr.encodeAll cells es) (Expr.meanings values es))
    generalizing cells values with
  | literal => exact .plain .folded
  | name x =>
    refine .plain ?_
    match cells x, values x, h x with
    | _, _, .none => exact .fail
    | _, _, .some r => exact .pure r
  | nullary op => exact .nullary op
  | unary op _ a => exact .unary (a h) op
  | binary op _ _ a b => exact .binary (a h) (b h) op
  | ternary op _ _ _ a b c => exact .ternary (a h) (b h) (c h) op
  | variadic op _ operands => exact .variadic (operands h) op
  | bind binder _ _ _ domain body =>
    exact .binder (domain h) (fun r => body (h.set (.some r))) binder
  | update _ _ _ _ f key value =>
    exact .plain (Agrees.strict (f h) (key h) fun f key =>
      f.update key fun r => (value (h.set (.some r))).cell)
  | nil => exact .nil
  | cons _ _ first rest => exact .cons (first ‹_›) (rest ‹_›)

/-- **The encoding of expressions.** Take any expression that the encoder does not refuse, and any
assignment under which the cells of its names denote their values. If the expression has a value,
its cell decodes to that. If it has none, the condition `undefined` holds; and unless that is marked
as inexact, it holds only then. -/
theorem encode_correct (e : Expr) (h : Binds σ cells values)
    (accepted : (e.encode cells).cell.refused = false) :
    let encoded := (e.encode cells).cell
    (∀ v, e.eval values = some v → encoded.result.decode σ = some v) ∧
    (e.eval values = none → encoded.undefined.holds σ) ∧
    (encoded.inexact = false → encoded.undefined.holds σ → e.eval values = none) := by
  have := (h.agrees e).cell accepted
  unfold Expr.eval
  cases outcome : (e.meaning values).value <;> simp only [outcome] at this
  · simp [this]
  · simpa [this.1.decode] using this.2

end Symcheck
