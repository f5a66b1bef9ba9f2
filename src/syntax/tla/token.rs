//! Tokens, and the table of those with a fixed spelling.

use super::operator::{Fixity, OPERATORS, Operator};
use crate::source::Span;
use foldhash::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// From 1, in characters, with a tab stop every 8 columns.
    pub column: u32,
    /// For an identifier, a keyword or a string: its place in the lexer's `Words`.
    pub word: Option<u32>,
    /// Set for every operator symbol, also for those with a kind of their own.
    pub operator: Option<&'static Operator>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Identifier,
    Integer,
    Decimal,
    String,
    /// `<1>a`, which may start a step or cite one.
    StepName,
    /// `<1>a.` or `<1>`, which can only start a step.
    StepStart,
    /// `---- MODULE`
    ModuleStart,
    /// `----`
    Separator,
    /// `====`
    ModuleEnd,
    /// Stands before the head of each definition, and spans the head and its `==`.
    Head,
    /// The last token of every text.
    End,
    /// How the grammar sees a token that is not to the right of the enclosing bullet.
    Offside,
    /// A keyword or a symbol of PlusCal, which ends any expression.
    PlusCal,

    /// An operator symbol that has no other part in the grammar, unlike the next seven.
    Operator,
    AndBullet,
    OrBullet,
    Member,
    Equals,
    Minus,
    /// `-.`
    Negation,
    /// `[]`
    Square,

    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    RightBracketSub,
    LeftBrace,
    RightBrace,
    LeftAngle,
    RightAngle,
    RightAngleSub,
    Comma,
    Colon,
    DoubleColon,
    Dot,
    Underscore,
    Bang,
    Defines,
    Arrow,
    LeftArrow,
    MapsTo,
    Forall,
    Exists,
    TemporalForall,
    TemporalExists,
    WeakFairness,
    StrongFairness,

    Action,
    Assume,
    Assumption,
    Axiom,
    BoxAssume,
    BoxProve,
    By,
    Case,
    Choose,
    Constant,
    Def,
    Define,
    Else,
    Except,
    Extends,
    Have,
    Hide,
    If,
    In,
    Instance,
    Lambda,
    Let,
    Local,
    Module,
    New,
    Obvious,
    Omitted,
    Only,
    Other,
    Pick,
    Proof,
    Prove,
    Qed,
    Recursive,
    State,
    Suffices,
    Take,
    Temporal,
    Then,
    Theorem,
    Use,
    Variable,
    With,
    Witness,
}

/// Each kind with its spellings, the usual one first.
static SPELLINGS: &[(Kind, &str)] = &[
    (Kind::Separator, "----"),
    (Kind::ModuleEnd, "===="),
    (Kind::AndBullet, r"/\ ∧"),
    (Kind::OrBullet, r"\/ ∨"),
    (Kind::Member, r"\in ∈"),
    (Kind::Equals, "="),
    (Kind::Minus, "-"),
    (Kind::Negation, "-."),
    (Kind::Square, "[] □"),
    (Kind::LeftParen, "("),
    (Kind::RightParen, ")"),
    (Kind::LeftBracket, "["),
    (Kind::RightBracket, "]"),
    (Kind::RightBracketSub, "]_"),
    (Kind::LeftBrace, "{"),
    (Kind::RightBrace, "}"),
    (Kind::LeftAngle, "<< ⟨"),
    (Kind::RightAngle, ">> ⟩"),
    (Kind::RightAngleSub, ">>_ ⟩_"),
    (Kind::Comma, ","),
    (Kind::Colon, ":"),
    (Kind::DoubleColon, ":: ∷"),
    (Kind::Dot, "."),
    (Kind::Underscore, "_"),
    (Kind::Bang, "!"),
    (Kind::Defines, "== ≜"),
    (Kind::Arrow, "-> →"),
    (Kind::LeftArrow, "<- ←"),
    (Kind::MapsTo, "|-> ↦"),
    (Kind::Forall, r"\A \forall ∀"),
    (Kind::Exists, r"\E \exists ∃"),
    (Kind::TemporalForall, r"\AA"),
    (Kind::TemporalExists, r"\EE"),
    (Kind::WeakFairness, "WF_"),
    (Kind::StrongFairness, "SF_"),
    (Kind::Action, "ACTION ACTIONS"),
    (Kind::Assume, "ASSUME"),
    (Kind::Assumption, "ASSUMPTION"),
    (Kind::Axiom, "AXIOM"),
    (Kind::BoxProve, "[]PROVE"),
    (Kind::By, "BY"),
    (Kind::Case, "CASE"),
    (Kind::Choose, "CHOOSE"),
    (Kind::Constant, "CONSTANT CONSTANTS"),
    (Kind::Def, "DEF DEFS"),
    (Kind::Define, "DEFINE"),
    (Kind::Else, "ELSE"),
    (Kind::Except, "EXCEPT"),
    (Kind::Extends, "EXTENDS"),
    (Kind::Have, "HAVE"),
    (Kind::Hide, "HIDE"),
    (Kind::If, "IF"),
    (Kind::In, "IN"),
    (Kind::Instance, "INSTANCE"),
    (Kind::Lambda, "LAMBDA"),
    (Kind::Let, "LET"),
    (Kind::Local, "LOCAL"),
    (Kind::Module, "MODULE"),
    (Kind::New, "NEW"),
    (Kind::Obvious, "OBVIOUS"),
    (Kind::Omitted, "OMITTED"),
    (Kind::Only, "ONLY"),
    (Kind::Other, "OTHER"),
    (Kind::Pick, "PICK"),
    (Kind::Proof, "PROOF"),
    (Kind::Prove, "PROVE"),
    (Kind::Qed, "QED"),
    (Kind::Recursive, "RECURSIVE"),
    (Kind::State, "STATE"),
    (Kind::Suffices, "SUFFICES"),
    (Kind::Take, "TAKE"),
    (Kind::Temporal, "TEMPORAL TEMPORALS"),
    (Kind::Then, "THEN"),
    (Kind::Theorem, "THEOREM LEMMA PROPOSITION COROLLARY"),
    (Kind::Use, "USE"),
    (Kind::Variable, "VARIABLE VARIABLES"),
    (Kind::With, "WITH"),
    (Kind::Witness, "WITNESS"),
];

/// What a fixed spelling stands for.
pub type Meaning = (Kind, Option<&'static Operator>);

/// Of every keyword and operator, each way to write it.
pub fn spellings<'a>() -> impl Iterator<Item = &'a str> {
    let operators = OPERATORS.iter().flat_map(|it| it.synonyms.split_whitespace().chain([it.name]));
    SPELLINGS.iter().flat_map(|entry| entry.1.split(' ')).chain(operators)
}

pub fn look_up(spelling: &str) -> Option<Meaning> {
    static TABLE: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| {
        let mut table = HashMap::with_capacity_and_hasher(400, Default::default());
        for operator in OPERATORS {
            for spelling in operator.synonyms.split_whitespace().chain([operator.name]) {
                table.insert(spelling, (Kind::Operator, Some(operator)));
            }
        }
        for &(kind, spellings) in SPELLINGS {
            for spelling in spellings.split(' ') {
                table.entry(spelling).or_insert((kind, None)).0 = kind;
            }
        }
        table
    });
    TABLE.get(spelling).copied()
}

impl Kind {
    /// With spaces between them. Empty for a kind without a fixed spelling.
    pub fn spellings(self) -> &'static str {
        SPELLINGS.iter().find(|&&(kind, _)| kind == self).map_or("", |&(_, spellings)| spellings)
    }

    /// How a message names a token of this kind that is missing.
    pub fn describe(self) -> String {
        match self.spellings().split_whitespace().next() {
            Some(spelling) => format!("`{spelling}`"),
            None if self == Kind::Identifier => "a name".into(),
            None if self == Kind::Head => "a definition".into(),
            None if self == Kind::End => "the end of the text".into(),
            None => format!("{self:?}").to_lowercase(),
        }
    }
}

impl Token {
    pub fn is_prefix(&self) -> bool {
        self.operator.is_some_and(|operator| operator.fixity == Fixity::Prefix)
    }

    pub fn is_infix(&self) -> bool {
        self.operator.is_some_and(Operator::is_infix)
    }

    pub fn is_postfix(&self) -> bool {
        self.operator.is_some_and(|operator| operator.fixity == Fixity::Postfix)
    }

    /// An identifier or a keyword.
    pub fn is_word(&self) -> bool {
        self.word.is_some() && self.kind != Kind::String
    }
}
