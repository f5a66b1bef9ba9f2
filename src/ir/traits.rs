//! What each primitive may do. Whatever asks whether a result may be reused, a symmetry trusted or a
//! formula proved, asks here. No arm is a wildcard, so a new primitive cannot pass for harmless.

use super::{Binder, Kind, Level, Native, Op};

#[derive(Clone, Copy)]
pub struct Traits {
    pub outside: Outside,
    pub sight: Sight,
    /// Whether it takes the values of all its operands, and not the expressions.
    takes_values: bool,
    /// Whether membership in the result can be decided from the operands, without building it.
    pub forms_set: bool,
    /// The least level of an application.
    pub level: Level,
}

/// What a primitive reads or changes beside its operands and the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outside {
    Nothing,
    /// These two are read once in a run, so they count as constants.
    File,
    Environment,
    /// A file that the spec may change.
    ChangingFile,
    /// It writes a file or runs a program.
    Acts,
    Prints,
    Clock,
    /// It takes one of its possible values at random.
    Draws,
    /// It takes each of its possible values, as `\E` does.
    Chooses,
    ReadsRegister,
    WritesRegister,
}

/// What a primitive can tell of the strings and model values in its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    /// Only which are the same.
    Equality,
    /// The letters of a string that stands in place of a sequence.
    Letters,
    Order,
    /// Their names, wherever they stand.
    Text,
}

const PURE: Traits = Traits {
    outside: Outside::Nothing,
    sight: Sight::Equality,
    takes_values: true,
    forms_set: false,
    level: Level::Constant,
};
const LAZY: Traits = Traits { takes_values: false, ..PURE };
const TEXTUAL: Traits = Traits { sight: Sight::Text, ..PURE };
const RANDOM: Traits = Traits { outside: Outside::Draws, sight: Sight::Order, ..PURE };

impl Op {
    #[inline]
    pub fn traits(self) -> Traits {
        use Op::*;
        match self {
            Not | Equivalent | Equal | NoArm | Force => PURE,
            Set | In | Subseteq | Cardinality | IsFiniteSet => PURE,
            Tuple | Record | Apply | Component | Domain | Maplet | Merge | Append | Head => PURE,
            Add | Subtract | Negate | Multiply | Divide | Modulo | Power => PURE,
            Less | AtMost | Greater | AtLeast => PURE,
            Union | Intersection | Difference | BigUnion | Range | Subsets | Product
            | FunctionSet | RecordSet | Seq => Traits { forms_set: true, ..PURE },
            Len | Concat | Tail | SubSeq => Traits { sight: Sight::Letters, ..PURE },
            ToString => TEXTUAL,
            FoldSet => Traits { sight: Sight::Order, ..LAZY },
            FoldSeq | Assert | Fails | Prime | Unchanged | Mapped => LAZY,
            Enabled => Traits { level: Level::State, ..LAZY },
            Compose | MappedCompose => Traits { level: Level::Action, ..LAZY },
            Always | Eventually | LeadsTo | WeakFairness | StrongFairness => {
                Traits { level: Level::Temporal, ..LAZY }
            }
            Print => Traits { outside: Outside::Prints, ..PURE },
            JavaTime => Traits { outside: Outside::Clock, ..PURE },
            RandomElement => RANDOM,
            Defer => Traits { outside: Outside::WritesRegister, ..LAZY },
            TlcGet | Named => {
                Traits { outside: Outside::ReadsRegister, level: Level::State, ..TEXTUAL }
            }
            TlcSet => Traits { outside: Outside::WritesRegister, ..TEXTUAL },
            // The names that `Gen` makes up depend on those that there are.
            Generate => Traits { outside: Outside::Chooses, sight: Sight::Order, ..LAZY },
            Guess => Traits { outside: Outside::Chooses, ..LAZY },
            Native(native) => native.traits(),
            Reread(_) => Traits { outside: Outside::ChangingFile, ..TEXTUAL },
            Act(_) => Traits { outside: Outside::Acts, ..TEXTUAL },
        }
    }

    /// Whether two evaluations can differ or be told apart, so that a result may not be reused.
    #[inline]
    pub fn is_volatile(self) -> bool {
        match self.traits().outside {
            Outside::Nothing | Outside::File | Outside::Environment => false,
            Outside::Prints | Outside::Clock | Outside::Draws | Outside::Chooses => true,
            Outside::ReadsRegister | Outside::WritesRegister => true,
            Outside::ChangingFile | Outside::Acts => true,
        }
    }

    /// Whether it must not be evaluated before it is reached.
    pub fn has_effect(self) -> bool {
        match self.traits().outside {
            Outside::Prints | Outside::WritesRegister | Outside::Acts | Outside::ChangingFile => {
                true
            }
            Outside::Nothing | Outside::File | Outside::Environment | Outside::Clock => false,
            Outside::Draws | Outside::Chooses | Outside::ReadsRegister => false,
        }
    }

    /// Whether the result depends on nothing but the values of all the operands.
    pub fn is_strict(self) -> bool {
        self.traits().takes_values && !self.is_volatile()
    }

    #[inline]
    pub fn is_set_former(self) -> bool {
        self.traits().forms_set
    }
}

impl Native {
    fn traits(self) -> Traits {
        use Native::*;
        match self {
            Refuse
            | IsFunction
            | IsInteger
            | BitAnd
            | BitOr
            | BitXor
            | BitNot
            | GreatestCommonDivisor
            | SubsetsOfSize => PURE,
            SubsetsOfSizes | Selections => PURE,
            Least | Greatest => Traits { sight: Sight::Order, ..PURE },
            ParseInteger | ModelValue | Fingerprint | ToJson | IsWrittenAs => TEXTUAL,
            ChiSquare | SvgText | RingNode | GraphLayout => TEXTUAL,
            Environment => Traits { outside: Outside::Environment, ..TEXTUAL },
            ReadJson | ReadJsonLines | ReadCsv | CountCsv | ReadValue | ReadText => {
                Traits { outside: Outside::File, ..TEXTUAL }
            }
            RandomSubset | DrawSubsets => RANDOM,
        }
    }
}

impl Kind {
    /// That of this node alone.
    pub fn outside(&self) -> Outside {
        match self {
            Kind::Op(op, _) => op.traits().outside,
            _ => Outside::Nothing,
        }
    }

    /// That of this node alone.
    pub fn sight(&self) -> Sight {
        match self {
            Kind::Op(op, _) => op.traits().sight,
            Kind::Bind(Binder::Choose, _) => Sight::Order,
            _ => Sight::Equality,
        }
    }
}
