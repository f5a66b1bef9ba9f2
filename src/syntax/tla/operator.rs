//! The operator symbols of TLA+: their spellings, fixities and precedence ranges.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixity {
    Prefix,
    /// Infix, and not associative.
    Infix,
    /// Infix, and associative to the left.
    Left,
    Postfix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator {
    /// The spelling that trees use.
    pub name: &'static str,
    /// The other spellings, with spaces between them.
    pub synonyms: &'static str,
    pub fixity: Fixity,
    pub low: u8,
    pub high: u8,
}

impl Operator {
    pub fn is_infix(&self) -> bool {
        matches!(self.fixity, Left | Infix)
    }

    /// False in both directions when the two ranges overlap.
    pub fn binds_tighter_than(&self, other: &Operator) -> bool {
        self.low > other.high
    }
}

use Fixity::{Infix, Left, Postfix, Prefix};

const fn row(
    name: &'static str,
    synonyms: &'static str,
    fixity: Fixity,
    low: u8,
    high: u8,
) -> Operator {
    Operator { name, synonyms, fixity, low, high }
}

/// What `-` means where an operand is due.
pub const NEGATION: Operator = row("-.", "", Prefix, 12, 12);

pub static OPERATORS: &[Operator] = &[
    row("~", r"\lnot \neg ¬", Prefix, 4, 4),
    row("<>", "◇", Prefix, 4, 15),
    row("ENABLED", "", Prefix, 4, 15),
    row("UNCHANGED", "", Prefix, 4, 15),
    row("[]", "□", Prefix, 4, 15),
    row("DOMAIN", "", Prefix, 10, 13),
    row("SUBSET", "", Prefix, 10, 13),
    row("UNION", "", Prefix, 10, 13),
    NEGATION,
    row("=>", "⇒", Infix, 1, 1),
    row("-+->", "⇸", Infix, 2, 2),
    row("<=>", r"\equiv ≡ ⇔", Infix, 2, 2),
    row("~>", "↝", Infix, 2, 2),
    row(r"/\", r"\land ∧", Left, 3, 3),
    row(r"\/", r"\lor ∨", Left, 3, 3),
    row("#", "/= ≠", Infix, 5, 5),
    row("-|", "⊣", Infix, 5, 5),
    row("::=", "⩴", Infix, 5, 5),
    row(":=", "≔", Infix, 5, 5),
    row("<", "", Infix, 5, 5),
    row("<=", r"\leq =< ≤", Infix, 5, 5),
    row("=", "", Infix, 5, 5),
    row("=|", "⫤", Infix, 5, 5),
    row(">", "", Infix, 5, 5),
    row(">=", r"\geq ≥", Infix, 5, 5),
    row(r"\approx", "≈", Infix, 5, 5),
    row(r"\asymp", "≍", Infix, 5, 5),
    row(r"\cong", "≅", Infix, 5, 5),
    row(r"\doteq", "≐", Infix, 5, 5),
    row(r"\gg", "≫", Infix, 5, 5),
    row(r"\in", "∈", Infix, 5, 5),
    row(r"\ll", "≪", Infix, 5, 5),
    row(r"\notin", "∉", Infix, 5, 5),
    row(r"\prec", "≺", Infix, 5, 5),
    row(r"\preceq", "⪯", Infix, 5, 5),
    row(r"\propto", "∝", Infix, 5, 5),
    row(r"\sim", "∼", Infix, 5, 5),
    row(r"\simeq", "≃", Infix, 5, 5),
    row(r"\sqsubset", "⊏", Infix, 5, 5),
    row(r"\sqsubseteq", "⊑", Infix, 5, 5),
    row(r"\sqsupset", "⊐", Infix, 5, 5),
    row(r"\sqsupseteq", "⊒", Infix, 5, 5),
    row(r"\subset", "⊂", Infix, 5, 5),
    row(r"\subseteq", "⊆", Infix, 5, 5),
    row(r"\succ", "≻", Infix, 5, 5),
    row(r"\succeq", "⪰", Infix, 5, 5),
    row(r"\supset", "⊃", Infix, 5, 5),
    row(r"\supseteq", "⊇", Infix, 5, 5),
    row("|-", "⊢", Infix, 5, 5),
    row("|=", "⊨", Infix, 5, 5),
    row(r"\cdot", "⋅", Left, 5, 14),
    row("@@", "", Left, 6, 6),
    row(":>", "", Infix, 7, 7),
    row("<:", "", Infix, 7, 7),
    row(r"\", "", Infix, 8, 8),
    row(r"\cap", r"\intersect ∩", Left, 8, 8),
    row(r"\cup", r"\union ∪", Left, 8, 8),
    row("..", "‥", Infix, 9, 9),
    row("...", "…", Infix, 9, 9),
    row("!!", "‼", Infix, 9, 13),
    row("##", "", Left, 9, 13),
    row("$", "", Left, 9, 13),
    row("$$", "", Left, 9, 13),
    row("??", "⁇", Left, 9, 13),
    row(r"\sqcap", "⊓", Left, 9, 13),
    row(r"\sqcup", "⊔", Left, 9, 13),
    row(r"\uplus", "⊎", Left, 9, 13),
    row(r"\wr", "≀", Infix, 9, 14),
    row("+", "", Left, 10, 10),
    row("++", "", Left, 10, 10),
    row(r"\oplus", "(+) ⊕", Left, 10, 10),
    row("%", "", Infix, 10, 11),
    row("%%", "", Left, 10, 11),
    row("|", "", Left, 10, 11),
    row("||", "‖", Left, 10, 11),
    row(r"\X", r"\times ×", Left, 10, 13),
    row("-", "", Left, 11, 11),
    row("--", "", Left, 11, 11),
    row(r"\ominus", "(-) ⊖", Left, 11, 11),
    row("&", "", Left, 13, 13),
    row("&&", "", Left, 13, 13),
    row("*", "", Left, 13, 13),
    row("**", "", Left, 13, 13),
    row("/", "", Infix, 13, 13),
    row("//", "", Infix, 13, 13),
    row(r"\bigcirc", "◯", Left, 13, 13),
    row(r"\bullet", "●", Left, 13, 13),
    row(r"\div", "÷", Infix, 13, 13),
    row(r"\o", r"\circ ∘", Left, 13, 13),
    row(r"\odot", "(.) ⊙", Left, 13, 13),
    row(r"\oslash", "(/) ⊘", Infix, 13, 13),
    row(r"\otimes", r"(\X) ⊗", Left, 13, 13),
    row(r"\star", "⋆", Left, 13, 13),
    row("^", "", Infix, 14, 14),
    row("^^", "", Infix, 14, 14),
    row("'", "", Postfix, 15, 15),
    row("^#", "", Postfix, 15, 15),
    row("^*", "", Postfix, 15, 15),
    row("^+", "⁺", Postfix, 15, 15),
];
