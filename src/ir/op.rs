//! The primitive operators. Built-in modules define everything else from these, in TLA+.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Op {
    Not,
    Equivalent,
    Equal,
    /// The last arm of a `CASE` without `OTHER`: always undefined.
    NoArm,

    Set,
    In,
    Subseteq,
    Union,
    Intersection,
    Difference,
    Subsets,
    BigUnion,
    Cardinality,
    IsFiniteSet,
    Product,
    FunctionSet,
    /// The literal set of the field names, then a set for each of them in order.
    RecordSet,
    Range,
    Seq,

    Tuple,
    /// The literal set of the field names, then a value for each of them in order.
    Record,
    Apply,
    /// What a pattern such as `<<x, y>>` binds: the tuple, the literal index and the literal length.
    Component,
    Domain,
    /// `:>`
    Maplet,
    /// `@@`
    Merge,

    Add,
    Subtract,
    Negate,
    Multiply,
    Divide,
    Modulo,
    Power,
    Less,
    AtMost,
    Greater,
    AtLeast,

    Len,
    Concat,
    Append,
    Head,
    Tail,
    SubSeq,

    /// An operator of the accumulator and an element, the first accumulator, and a set.
    FoldSet,
    /// Likewise over a sequence, from the left.
    FoldSeq,

    Assert,
    Print,
    ToString,
    JavaTime,
    RandomElement,
    /// A register, and perhaps a value for when it is not set.
    TlcGet,
    TlcSet,
    /// Evaluates its operand at once.
    Force,
    /// Apalache's `Gen`: any value of its type, with collections up to the given size.
    Generate,
    /// Apalache's `Guess`: any element of a set.
    Guess,
    Native(Native),

    Prime,
    Unchanged,
    Enabled,
    /// A phantom variable, where the state has a place for it; or else the second operand.
    Mapped,
    /// `\cdot`
    Compose,
    /// The same, where the middle state has a place for the phantom variables.
    MappedCompose,

    Always,
    Eventually,
    LeadsTo,
    /// `ENABLED <<A>>_v`, then `<<A>>_v`.
    WeakFairness,
    StrongFairness,
}

/// The primitives of the library modules. An engine computes each on concrete values, and looks
/// into none but the tests of a value's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Native {
    /// Always undefined, with its operand as the reason.
    Refuse,
    IsFunction,
    IsInteger,
    BitAnd,
    BitOr,
    BitXor,
    BitNot,
    GreatestCommonDivisor,
    ParseInteger,
    ModelValue,
    Fingerprint,
    Environment,
    ToJson,
    ReadJson,
    ReadJsonLines,
    ReadCsv,
    CountCsv,
    RandomSubset,
    /// A number that tells draws apart, how many to make, their average size, and the set.
    DrawSubsets,
}

impl Native {
    fn named(name: &str) -> Option<Native> {
        Some(match name {
            "Refuse" => Native::Refuse,
            "IsFunctionValue" => Native::IsFunction,
            "IsIntegerValue" => Native::IsInteger,
            "&" => Native::BitAnd,
            "|" => Native::BitOr,
            "^^" => Native::BitXor,
            "Not" => Native::BitNot,
            "GreatestCommonDivisor" => Native::GreatestCommonDivisor,
            "atoi" => Native::ParseInteger,
            "TLCModelValue" => Native::ModelValue,
            "TLCFP" => Native::Fingerprint,
            "IOEnv" => Native::Environment,
            "ToJson" => Native::ToJson,
            "JsonDeserialize" => Native::ReadJson,
            "ndJsonDeserialize" => Native::ReadJsonLines,
            "CSVRead" => Native::ReadCsv,
            "CSVRecords" => Native::CountCsv,
            "RandomSubset" => Native::RandomSubset,
            "DrawSubsets" => Native::DrawSubsets,
            _ => return None,
        })
    }
}

impl Op {
    /// The primitive behind an operator that a built-in module defines as `BuiltIn`.
    pub fn built_in(name: &str) -> Option<Op> {
        Some(match name {
            "+" => Op::Add,
            "-" => Op::Subtract,
            "-." => Op::Negate,
            "*" => Op::Multiply,
            "\\div" => Op::Divide,
            "%" => Op::Modulo,
            "^" => Op::Power,
            "<" => Op::Less,
            "<=" => Op::AtMost,
            ">" => Op::Greater,
            ">=" => Op::AtLeast,
            ".." => Op::Range,
            "Cardinality" => Op::Cardinality,
            "IsFiniteSet" => Op::IsFiniteSet,
            "Seq" => Op::Seq,
            "Len" => Op::Len,
            "\\o" => Op::Concat,
            "Append" => Op::Append,
            "Head" => Op::Head,
            "Tail" => Op::Tail,
            "SubSeq" => Op::SubSeq,
            ":>" => Op::Maplet,
            "@@" => Op::Merge,
            "Assert" => Op::Assert,
            "Print" => Op::Print,
            "ToString" => Op::ToString,
            "JavaTime" => Op::JavaTime,
            "RandomElement" => Op::RandomElement,
            "TLCGet" | "TLCGetOrDefault" => Op::TlcGet,
            "TLCSet" => Op::TlcSet,
            "TLCEval" => Op::Force,
            "Gen" => Op::Generate,
            "Guess" => Op::Guess,
            "ReduceSet" => Op::FoldSet,
            "ReduceSeq" => Op::FoldSeq,
            _ => Op::Native(Native::named(name)?),
        })
    }
}
