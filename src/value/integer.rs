//! Unbounded integer arithmetic, on machine words while they suffice.

use super::{Fault, Value};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};
use std::cmp::Ordering;
use triomphe::Arc;

/// Products and powers are refused beyond this size, before they exhaust the memory.
const MAX_BITS: u64 = 1 << 20;

impl From<BigInt> for Value {
    fn from(number: BigInt) -> Self {
        number.to_i64().map_or_else(|| Value::Big(Arc::new(number)), Value::Int)
    }
}

impl Value {
    pub fn is_integer(&self) -> bool {
        matches!(self, Value::Int(_) | Value::Big(_))
    }

    pub fn to_big(&self) -> Result<BigInt, Fault> {
        match self {
            Value::Int(number) => Ok((*number).into()),
            Value::Big(number) => Ok(BigInt::clone(number)),
            _ => Err(self.expected("an integer")),
        }
    }

    /// For indices and counts, where an integer beyond 64 bits acts as the nearest that fits.
    pub fn to_clamped(&self) -> Result<i64, Fault> {
        match self {
            Value::Int(number) => Ok(*number),
            Value::Big(number) => Ok(if number.is_negative() { i64::MIN } else { i64::MAX }),
            _ => Err(self.expected("an integer")),
        }
    }

    #[inline]
    fn arithmetic(
        &self,
        other: &Value,
        small: impl FnOnce(i64, i64) -> Option<i64>,
        large: impl FnOnce(BigInt, BigInt) -> Result<BigInt, Fault>,
    ) -> Result<Value, Fault> {
        if let (Value::Int(a), Value::Int(b)) = (self, other)
            && let Some(result) = small(*a, *b)
        {
            return Ok(Value::Int(result));
        }
        large(self.to_big()?, other.to_big()?).map(Value::from)
    }

    pub fn plus(&self, other: &Value) -> Result<Value, Fault> {
        self.arithmetic(other, i64::checked_add, |a, b| Ok(a + b))
    }

    pub fn minus(&self, other: &Value) -> Result<Value, Fault> {
        self.arithmetic(other, i64::checked_sub, |a, b| Ok(a - b))
    }

    pub fn times(&self, other: &Value) -> Result<Value, Fault> {
        self.arithmetic(other, i64::checked_mul, |a, b| {
            fits(a.bits() + b.bits())?;
            Ok(a * b)
        })
    }

    /// Rounds down, whatever the signs.
    pub fn quotient(&self, divisor: &Value) -> Result<Value, Fault> {
        if *divisor == Value::Int(0) {
            return Err(Fault::Undefined(format!("division of {} by zero", self.brief())));
        }
        self.arithmetic(
            divisor,
            |a, b| (b > 0).then(|| a.div_euclid(b)),
            |a, b| Ok(a.div_floor(&b)),
        )
    }

    pub fn remainder(&self, modulus: &Value) -> Result<Value, Fault> {
        if modulus.to_clamped()? <= 0 {
            let modulus = modulus.brief();
            return Err(Fault::Undefined(format!("`%` needs a positive modulus, not {modulus}")));
        }
        self.arithmetic(modulus, i64::checked_rem_euclid, |a, b| Ok(a.mod_floor(&b)))
    }

    pub fn power(&self, exponent: &Value) -> Result<Value, Fault> {
        let (base, times) = (self.to_big()?, exponent.to_clamped()?);
        if times < 0 || times == 0 && *self == Value::Int(0) {
            return Err(Fault::Undefined(format!("{}^{times} is not defined", self.brief())));
        }
        if base.bits() <= 1 {
            let odd = exponent.to_big()?.is_odd();
            return Ok(if times == 0 { 1.into() } else { base.pow(2 - odd as u32) }.into());
        }
        fits(base.bits().saturating_mul(times as u64))?;
        Ok(base.pow(times as u32).into())
    }

    /// The order of `<`, which takes integers only.
    #[inline]
    pub fn numeric_order(&self, other: &Value) -> Result<Ordering, Fault> {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => Ok(a.cmp(b)),
            _ => Ok(self.to_big()?.cmp(&other.to_big()?)),
        }
    }
}

pub(super) fn fits(bits: u64) -> Result<(), Fault> {
    if bits > MAX_BITS {
        return Err(Fault::NotEnumerable(format!(
            "an integer exceeds the limit of {MAX_BITS} bits"
        )));
    }
    Ok(())
}
