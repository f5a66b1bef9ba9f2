//! Apalache's types, which annotations name and `Gen` ranges over.

/// A type without variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    Bool,
    Str,
    Uninterpreted(String),
    Set(Box<Type>),
    Seq(Box<Type>),
    Function(Box<Type>, Box<Type>),
    Tuple(Vec<Type>),
    Record(Vec<(String, Type)>),
    Variant(Vec<(String, Type)>),
}
