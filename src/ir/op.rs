//! The primitive operators. Built-in modules define everything else from these, in TLA+.

use crate::files::Permission;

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
    /// `AssertError`: whether its second operand has no value.
    Fails,
    /// A message, and perhaps a result other than `TRUE`.
    Print,
    ToString,
    JavaTime,
    RandomElement,
    /// A register, and perhaps a value for when it is not set.
    TlcGet,
    TlcSet,
    /// `TLCDefer`: true, and its operand is evaluated only if a simulation takes the step.
    Defer,
    /// The value of the root module's definition that a string names.
    Named,
    /// Evaluates its operand at once.
    Force,
    /// Apalache's `Gen`: any value of its type, with collections up to the given size.
    Generate,
    /// Apalache's `Guess`: any element of a set.
    Guess,
    Native(Native),
    /// One that reads a file, in a spec that may change that file.
    Reread(Native),
    Act(Act),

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
    /// Whether the second is what comes back of the first from a JSON file.
    IsWrittenAs,
    ReadJson,
    ReadJsonLines,
    ReadCsv,
    CountCsv,
    /// TLC's binary form of a value: the file, and whether it is compressed.
    ReadValue,
    /// The file, and a record of options.
    ReadText,
    SubsetsOfSize,
    /// These four are for the rewriting rules. A set of sizes, and a set.
    SubsetsOfSizes,
    /// A count, and a set: so many of its least members, or all.
    Least,
    /// The set of a set's greatest member, if it has one.
    Greatest,
    /// For a function to sets, the functions that give each key a member of its set.
    Selections,
    ChiSquare,
    SvgText,
    RingNode,
    GraphLayout,
    RandomSubset,
    /// A number that tells draws apart, how many to make, their average size, and the set.
    DrawSubsets,
}

/// The operators that change the world outside the check, by the names that their modules give them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Act {
    JsonSerialize,
    NdJsonSerialize,
    CsvWrite,
    CsvWriteRecord,
    IoSerialize,
    Serialize,
    SvgSerialize,
    IoExec,
    IoEnvExec,
    IoExecTemplate,
    IoEnvExecTemplate,
}

impl Act {
    const ALL: [(Act, &str, Permission); 11] = [
        (Act::JsonSerialize, "JsonSerialize", Permission::Write),
        (Act::NdJsonSerialize, "ndJsonSerialize", Permission::Write),
        (Act::CsvWrite, "CSVWrite", Permission::Write),
        (Act::CsvWriteRecord, "CSVWriteRecord", Permission::Write),
        (Act::IoSerialize, "IOSerialize", Permission::Write),
        (Act::Serialize, "Serialize", Permission::Write),
        (Act::SvgSerialize, "SVGSerialize", Permission::Write),
        (Act::IoExec, "IOExec", Permission::Exec),
        (Act::IoEnvExec, "IOEnvExec", Permission::Exec),
        (Act::IoExecTemplate, "IOExecTemplate", Permission::Exec),
        (Act::IoEnvExecTemplate, "IOEnvExecTemplate", Permission::Exec),
    ];

    /// Its name, and what the user must have allowed.
    pub fn needs(self) -> (&'static str, Permission) {
        let row = Act::ALL.iter().find(|row| row.0 == self).expect("each has a row");
        (row.1, row.2)
    }
}

impl Native {
    /// For one that reads a file, the operand that names it.
    pub fn file_operand(self) -> usize {
        if self == Native::ReadCsv { 2 } else { 0 }
    }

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
            "IsWrittenAs" => Native::IsWrittenAs,
            "JsonDeserialize" => Native::ReadJson,
            "ndJsonDeserialize" => Native::ReadJsonLines,
            "CSVRead" => Native::ReadCsv,
            "CSVRecords" => Native::CountCsv,
            "IODeserialize" => Native::ReadValue,
            "Deserialize" => Native::ReadText,
            "kSubset" => Native::SubsetsOfSize,
            "ChiSquare" => Native::ChiSquare,
            "SVGElemToString" => Native::SvgText,
            "NodeOfRingNetwork" => Native::RingNode,
            "NodesOfDirectedMultiGraph" => Native::GraphLayout,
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
            "AssertError" => Op::Fails,
            "Print" | "PrintT" => Op::Print,
            "TLCDefer" => Op::Defer,
            "TLCEvalDefinition" => Op::Named,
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
            _ if let Some(row) = Act::ALL.iter().find(|row| row.1 == name) => Op::Act(row.0),
            _ => Op::Native(Native::named(name)?),
        })
    }
}
