//! TLC's binary form of a value, for `IOSerialize` and for its traces.
//!
//! A byte tells the kind, and numbers are big-endian. A string or a compound value gets the next
//! handle, by which it may be named again. A model value is its place among the configuration's.

use super::unreadable;
use crate::ir::Program;
use crate::value::{Fault, Value};
use flate2::{Compression, read::GzDecoder, read::GzEncoder};
use itertools::Itertools;
use std::io::Read;

const BOOL: u8 = 0;
const INT: u8 = 1;
const STRING: u8 = 3;
const RECORD: u8 = 4;
const SET: u8 = 5;
const TUPLE: u8 = 7;
const FUNCTION: u8 = 9;
const MODEL: u8 = 21;
const INTERVAL: u8 = 23;
const HANDLE: u8 = 26;

/// How a function lists its domain.
const ON_INTERVAL: u8 = 0;
const UNSORTED: u8 = 2;

const MAX_DEPTH: usize = 1_000;
const MAX_BYTES: u64 = 1 << 30;

fn model_values(program: &Program) -> Vec<Value> {
    program.names().filter(|name| matches!(name, Value::Model(_))).collect()
}

pub fn bytes(value: &Value, compresses: bool, program: &Program) -> Result<Vec<u8>, Fault> {
    let mut writer = Writer { bytes: Vec::new(), models: model_values(program) };
    writer.value(value)?;
    if !compresses {
        return Ok(writer.bytes);
    }
    let mut packed = Vec::new();
    GzEncoder::new(&writer.bytes[..], Compression::default())
        .read_to_end(&mut packed)
        .expect("it reads from memory");
    Ok(packed)
}

struct Writer {
    bytes: Vec<u8>,
    models: Vec<Value>,
}

impl Writer {
    fn int(&mut self, number: i32) {
        self.bytes.extend(number.to_be_bytes());
    }

    fn count(&mut self, count: usize) {
        match i16::try_from(count) {
            Ok(count) => self.bytes.extend(count.to_be_bytes()),
            Err(_) => self.int(-(count as i32)),
        }
    }

    /// A negative length says that the reader has to sort: its order of strings is not ours.
    fn value(&mut self, value: &Value) -> Result<(), Fault> {
        match value {
            Value::Bool(truth) => self.bytes.extend([BOOL, (*truth).into()]),
            Value::Int(_) | Value::Big(_) => {
                let number = i32::try_from(value.to_clamped()?);
                self.bytes.push(INT);
                self.int(
                    number.map_err(|_| {
                        value.expected("an integer of 32 bits, as TLC's files have")
                    })?,
                );
            }
            Value::Str(text) => {
                self.bytes.push(STRING);
                // The first two mean something only to the run that wrote them.
                [0, -1, text.text().len() as i32].into_iter().for_each(|number| self.int(number));
                self.bytes.extend(text.text().as_bytes());
            }
            Value::Model(_) => {
                let place = self
                    .models
                    .binary_search(value)
                    .ok()
                    .and_then(|place| i16::try_from(place).ok());
                self.bytes.push(MODEL);
                self.bytes.extend(
                    place
                        .ok_or_else(|| value.expected("a model value of the configuration"))?
                        .to_be_bytes(),
                );
            }
            Value::Set(_) | Value::Lazy(_) => {
                let elements = value.listed()?;
                self.bytes.push(SET);
                self.int(-(elements.len() as i32));
                elements.iter().try_for_each(|element| self.value(element))?;
            }
            Value::Tuple(items) => {
                self.bytes.push(TUPLE);
                self.count(items.len());
                items.iter().try_for_each(|item| self.value(item))?;
            }
            Value::Function(function) => {
                if function.is_record() {
                    self.bytes.push(RECORD);
                    self.int(-(function.keys().len() as i32));
                } else {
                    self.bytes.push(FUNCTION);
                    self.count(function.keys().len());
                    self.bytes.push(UNSORTED);
                }
                function
                    .keys()
                    .iter()
                    .interleave(function.values())
                    .try_for_each(|part| self.value(part))?;
            }
        }
        Ok(())
    }
}

pub fn read(file: &str, is_compressed: bool, program: &Program) -> Result<Value, Fault> {
    let stored =
        program.files.read(file.as_ref(), MAX_BYTES).map_err(|error| unreadable(file, error))?;
    let mut unpacked = Vec::new();
    if is_compressed {
        GzDecoder::new(&stored[..])
            .take(MAX_BYTES)
            .read_to_end(&mut unpacked)
            .map_err(|error| unreadable(file, error))?;
    }
    let rest = if is_compressed { &unpacked[..] } else { &stored[..] };
    let mut reader = Reader { rest, program, models: model_values(program), handles: Vec::new() };
    reader.value(0).ok_or_else(|| {
        unreadable(file, "it holds no value in TLC's form, or one with other model values")
    })
}

struct Reader<'a> {
    rest: &'a [u8],
    program: &'a Program,
    models: Vec<Value>,
    /// `None` for a value that is still being read.
    handles: Vec<Option<Value>>,
}

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.rest.split_off(..N)?.try_into().ok()
    }

    fn int(&mut self) -> Option<i32> {
        self.take().map(i32::from_be_bytes)
    }

    fn count(&mut self) -> Option<usize> {
        match self.rest.first()? {
            0x80.. => Some(self.int()?.unsigned_abs() as usize),
            _ => Some(u16::from_be_bytes(self.take()?).into()),
        }
    }

    fn values(&mut self, count: usize, depth: usize) -> Option<Vec<Value>> {
        (0..count).map(|_| self.value(depth + 1)).collect()
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        let [kind] = self.take().filter(|_| depth < MAX_DEPTH)?;
        match kind {
            BOOL => Some((self.take()? != [0]).into()),
            INT => Some(Value::Int(self.int()?.into())),
            MODEL => {
                let place = u16::from_be_bytes(self.take()?);
                self.models.get(usize::from(place)).cloned()
            }
            INTERVAL => {
                Value::interval(&Value::Int(self.int()?.into()), &Value::Int(self.int()?.into()))
                    .ok()
            }
            HANDLE => {
                let handle = self.count()?;
                self.handles.get(handle)?.clone()
            }
            _ => {
                let handle = self.handles.len();
                self.handles.push(None);
                self.handles[handle] = self.handled(kind, depth);
                self.handles[handle].clone()
            }
        }
    }

    fn handled(&mut self, kind: u8, depth: usize) -> Option<Value> {
        let count = match kind {
            STRING => self.take::<8>().and_then(|_| self.int())?.unsigned_abs() as usize,
            SET | RECORD => self.int()?.unsigned_abs() as usize,
            TUPLE | FUNCTION => self.count()?,
            _ => return None,
        };
        match kind {
            STRING => Some(Value::Str(
                self.program.strings.get(&String::from_utf8_lossy(self.rest.split_off(..count)?)),
            )),
            SET => Value::set(self.values(count, depth)?).ok(),
            TUPLE => self.values(count, depth).map(Value::tuple),
            FUNCTION if self.take()? == [ON_INTERVAL] => {
                let (low, _) = (i64::from(self.int()?), self.int()?);
                Value::from_pairs((low..).map(Value::Int).zip(self.values(count, depth)?).collect())
                    .ok()
            }
            _ => Value::from_pairs(
                self.values(2 * count, depth)?.into_iter().map(Value::canonical).tuples().collect(),
            )
            .ok(),
        }
    }
}
