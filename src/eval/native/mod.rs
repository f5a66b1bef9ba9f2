//! The operators of the library modules that TLA+ cannot express, or only far too slowly.

pub mod binary;
mod csv;
pub mod json;
pub(super) mod picture;
pub(super) mod sample;
mod statistics;

use crate::ir::{Native, Program};
use crate::value::{Fault, Value};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed};

/// `seed` is for those that draw at random.
pub fn apply(
    native: Native,
    operands: &[Value],
    program: &Program,
    seed: u64,
) -> Result<Value, Fault> {
    let strings = &program.strings;
    Ok(match (native, operands) {
        (Native::Refuse, [reason]) => return Err(Fault::Undefined(reason.as_str()?.text().into())),

        (Native::IsFunction, [value]) => {
            matches!(value, Value::Tuple(_) | Value::Function(_)).into()
        }
        (Native::IsInteger, [value]) => matches!(value, Value::Int(_) | Value::Big(_)).into(),

        (Native::BitAnd, [Value::Int(a), Value::Int(b)]) => Value::Int(a & b),
        (Native::BitOr, [Value::Int(a), Value::Int(b)]) => Value::Int(a | b),
        (Native::BitXor, [Value::Int(a), Value::Int(b)]) => Value::Int(a ^ b),
        (Native::BitAnd, [a, b]) => (a.to_big()? & b.to_big()?).into(),
        (Native::BitOr, [a, b]) => (a.to_big()? | b.to_big()?).into(),
        (Native::BitXor, [a, b]) => (a.to_big()? ^ b.to_big()?).into(),
        (Native::BitNot, [number]) => {
            let number = natural(number)?;
            ((BigInt::one() << number.bits()) - BigInt::one() - number).into()
        }
        (Native::GreatestCommonDivisor, [Value::Int(a @ 0..), Value::Int(b @ 0..)]) => {
            Value::Int(a.gcd(b))
        }
        (Native::GreatestCommonDivisor, [a, b]) => a.to_big()?.gcd(&b.to_big()?).into(),
        (Native::ParseInteger, [digits]) => {
            // Rust's own syntax, which `parse` follows, would let underscores through.
            let text = Some(digits.as_str()?.text()).filter(|text| !text.contains('_'));
            let number = text.and_then(|text| text.parse::<BigInt>().ok());
            number.ok_or_else(|| digits.expected("the digits of an integer"))?.into()
        }

        (Native::ModelValue, [name]) => Value::Model(name.as_str()?.clone()),
        (Native::Fingerprint, [value]) => {
            Value::Int((value.clone().canonical().fingerprint() as i32).into())
        }
        (Native::Environment, []) => {
            let text = |text: std::ffi::OsString| Value::Str(strings.get(&text.to_string_lossy()));
            let pairs = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
            Value::from_pairs(pairs.collect())?
        }

        (Native::ToJson, [value]) => Value::Str(strings.get(&json::text(value)?)),
        (Native::IsWrittenAs, [value, read]) => json::is_written_as(value, read)?.into(),
        (Native::ReadJson, [file]) => json::read(file.as_str()?.text(), program)?,
        (Native::ReadJsonLines, [file]) => json::read_lines(file.as_str()?.text(), program)?,
        (Native::ReadCsv, [columns, separator, file]) => csv::read(
            columns.as_sequence()?,
            separator.as_str()?.text(),
            file.as_str()?.text(),
            program,
        )?,
        (Native::CountCsv, [file]) => csv::count(file.as_str()?.text(), program)?,

        (Native::ReadValue, [file, is_compressed]) => {
            binary::read(file.as_str()?.text(), is_compressed.as_bool()?, program)?
        }
        (Native::ReadText, [file, options]) => {
            require_utf8(options, program)?;
            let format = field(options, "format", program)?;
            if format.as_str()?.text() != "TXT" {
                return Err(format.expected("the format \"TXT\""));
            }
            outcome(program, contents(file.as_str()?.text(), program).map_err(Fault::into_message))
        }

        (Native::SubsetsOfSize, [size, set]) => set.subsets_of_size(size)?,
        (Native::SubsetsOfSizes, [sizes, set]) => set.subsets_of_sizes(sizes)?,
        (Native::Least, [count, set]) => set.least(count.to_clamped()?.try_into().unwrap_or(0))?,
        (Native::Greatest, [set]) => {
            Value::Set(set.listed()?.last().cloned().into_iter().collect())
        }
        (Native::Selections, [sets]) => Value::functions(sets.domain()?, sets.range()?.to_vec())?,
        (Native::ChiSquare, [expected, actual, alpha]) => {
            statistics::fits(expected, actual, alpha)?.into()
        }
        (Native::SvgText, [element]) => Value::Str(strings.get(&picture::svg(element, program)?)),
        (Native::RingNode, _) => picture::ring_node(operands, program)?,
        (Native::GraphLayout, [nodes, edges, options]) => {
            picture::layout(nodes, edges, options, program)?
        }

        (Native::RandomSubset, [size, set]) => sample::subset(seed, count(size)?, set)?,
        (Native::DrawSubsets, [number, draws, average, set]) => {
            sample::subsets(seed ^ number.fingerprint(), count(draws)?, count(average)?, set)?
        }
        _ => unreachable!("{native:?} does not take {} values", operands.len()),
    })
}

fn natural(value: &Value) -> Result<BigInt, Fault> {
    let number = value.to_big()?;
    if number.is_negative() { Err(value.expected("a natural number")) } else { Ok(number) }
}

fn count(value: &Value) -> Result<usize, Fault> {
    Ok(natural(value)?.try_into().unwrap_or(usize::MAX))
}

pub(super) fn field<'v>(
    record: &'v Value,
    name: &str,
    program: &Program,
) -> Result<&'v Value, Fault> {
    record.apply(&Value::Str(program.strings.get(name)))
}

pub(super) fn require_utf8(options: &Value, program: &Program) -> Result<(), Fault> {
    let charset = field(options, "charset", program)?;
    match &*charset.as_str()?.text().to_uppercase() {
        "UTF-8" | "UTF8" => Ok(()),
        _ => Err(charset.expected("the character set \"UTF-8\"")),
    }
}

/// How `Serialize` and `Deserialize` tell of their success, which is as if they were programs.
pub(super) fn outcome(program: &Program, result: Result<String, String>) -> Value {
    let text =
        |text: Option<&String>| Value::Str(program.strings.get(text.map_or("", |text| text)));
    let code = Value::Int(result.is_err().into());
    let fields = [
        ("exitValue", code),
        ("stdout", text(result.as_ref().ok())),
        ("stderr", text(result.as_ref().err())),
    ];
    Value::record(&program.strings, fields)
}

/// The text of a data file, without a BOM.
fn contents(file: &str, program: &Program) -> Result<String, Fault> {
    let bytes =
        program.files.read(file.as_ref(), u64::MAX).map_err(|error| unreadable(file, error))?;
    let text = std::str::from_utf8(&bytes).map_err(|error| unreadable(file, error))?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

fn unreadable(file: &str, reason: impl std::fmt::Display) -> Fault {
    Fault::Undefined(format!("cannot read {file}: {reason}"))
}
