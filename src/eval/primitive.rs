//! The primitives that need nothing but the values of their operands.

use crate::ir::{Op, Program};
use crate::value::{Fault, Items, Strings, Value};

/// Applies a primitive that [`Op::is_strict`], or a native one that draws by its arguments alone.
pub fn apply(op: Op, operands: &[Value], program: &Program) -> Result<Value, Fault> {
    let strings = &program.strings;
    Ok(match (op, operands) {
        (Op::Not, [a]) => (!a.as_bool()?).into(),
        (Op::Equivalent, [a, b]) => (a.as_bool()? == b.as_bool()?).into(),
        (Op::Equal, [a, b]) => a.equals(b)?.into(),
        (Op::NoArm, []) => return Err(Fault::Undefined("no arm of this `CASE` applies".into())),
        (Op::Native(native), _) => super::native::apply(native, operands, program, 0)?,
        (Op::Force, [value]) => value.clone().canonical(),
        (Op::ToString, [value]) => Value::Str(strings.get(&value.clone().canonical().to_string())),

        (Op::Set, elements) => Value::set(elements.to_vec())?,
        (Op::Union, [a, b]) => a.union(b)?,
        (Op::Subsets, [set]) => set.subsets()?,
        (Op::BigUnion, [sets]) => sets.flattened()?,
        (Op::Cardinality, [set]) => set.cardinality()?.into(),
        (Op::IsFiniteSet, [set]) => set.is_finite()?.into(),
        (Op::Product, sets) => {
            Value::functions((1..=sets.len()).map(Value::from).collect(), sets.to_vec())?
        }
        (Op::FunctionSet, [domain, range]) => domain.functions_to(range)?,
        (Op::RecordSet, [fields, sets @ ..]) => Value::functions(fields.listed()?, sets.to_vec())?,
        (Op::Range, [low, high]) => Value::interval(low, high)?,
        (Op::Seq, [set]) => set.sequences()?,

        (Op::Tuple, items) => Value::tuple(items.iter().cloned()),
        (Op::Record, [fields, values @ ..]) => Value::function(fields.listed()?, values.to_vec()),
        (Op::Apply, [function, key]) => function.apply(key)?.clone(),
        (Op::Component, [tuple, index, length]) => match tuple {
            Value::Tuple(items) if *length == items.len().into() => tuple.apply(index)?.clone(),
            _ => return Err(tuple.expected(&format!("a tuple of length {length}"))),
        },
        (Op::Domain, [function]) => Value::Set(function.domain()?),
        (Op::Maplet, [key, value]) => {
            Value::from_pairs(vec![(key.clone().canonical(), value.clone())])?
        }
        (Op::Merge, [left, right]) => {
            let pairs = left.pairs()?.chain(right.pairs()?);
            Value::from_pairs(pairs.map(|(key, value)| (key, value.clone())).collect())?
        }

        (Op::Add, [a, b]) => a.plus(b)?,
        (Op::Subtract, [a, b]) => a.minus(b)?,
        (Op::Negate, [a]) => Value::Int(0).minus(a)?,
        (Op::Multiply, [a, b]) => a.times(b)?,
        (Op::Divide, [a, b]) => a.quotient(b)?,
        (Op::Modulo, [a, b]) => a.remainder(b)?,
        (Op::Power, [a, b]) => a.power(b)?,
        (Op::Less, [a, b]) => a.numeric_order(b)?.is_lt().into(),
        (Op::AtMost, [a, b]) => a.numeric_order(b)?.is_le().into(),
        (Op::Greater, [a, b]) => a.numeric_order(b)?.is_gt().into(),
        (Op::AtLeast, [a, b]) => a.numeric_order(b)?.is_ge().into(),

        (Op::Len | Op::Concat | Op::Tail | Op::SubSeq, [Value::Str(text), rest @ ..]) => {
            return on_string(op, text.text(), rest, strings);
        }
        (Op::Len, [sequence]) => sequence.as_sequence()?.len().into(),
        (Op::Concat, [a, b]) => {
            Value::Tuple(Items::new([a.as_sequence()?, b.as_sequence()?].concat()))
        }
        (Op::Append, [sequence, item]) => {
            Value::tuple(sequence.as_sequence()?.iter().chain([item]).cloned())
        }
        (Op::Head, [sequence]) => {
            sequence.as_sequence()?.first().ok_or_else(|| of_empty(op))?.clone()
        }
        (Op::Tail | Op::SubSeq, [sequence, bounds @ ..]) => {
            Value::Tuple(Items::new(slice(op, sequence.as_sequence()?, bounds)?.to_vec()))
        }
        _ => unreachable!("{op:?} is not a primitive of {} values", operands.len()),
    })
}

fn of_empty(op: Op) -> Fault {
    Fault::Undefined(format!("the empty sequence has no `{op:?}`"))
}

/// `Tail`, or `SubSeq` with its bounds.
fn slice<'a, T>(op: Op, items: &'a [T], bounds: &[Value]) -> Result<&'a [T], Fault> {
    let [first, last] = bounds else { return items.get(1..).ok_or_else(|| of_empty(op)) };
    if first.numeric_order(last)?.is_gt() {
        return Ok(&[]);
    }
    let (start, end) = (first.to_clamped()?, last.to_clamped()?);
    if start < 1 || end > items.len() as i64 {
        let length = items.len();
        return Err(Fault::Undefined(format!(
            "`SubSeq` takes {first}..{last} of a sequence of length {length}"
        )));
    }
    Ok(&items[start as usize - 1..end as usize])
}

fn on_string(op: Op, text: &str, rest: &[Value], strings: &Strings) -> Result<Value, Fault> {
    let characters: Vec<char> = text.chars().collect();
    let result: String = match op {
        Op::Len => return Ok(characters.len().into()),
        Op::Concat => [text, rest[0].as_str()?.text()].concat(),
        _ => slice(op, &characters, rest)?.iter().collect(),
    };
    Ok(Value::Str(strings.get(&result)))
}
