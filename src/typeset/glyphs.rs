//! Unicode in the fonts that every LaTeX has: Computer Modern and those of the AMS.

use foldhash::HashMap;
use itertools::Itertools;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

/// Each character, and then what makes it in a formula.
const MATHEMATICS: &str = r"
    < < > > | | \ \backslash { \{ } \} ~ \sim − - ∗ * ′ ' ∖ \setminus ∆ \Delta ¬ \lnot ◇ \Diamond □ \Box
    ⇒ \Rightarrow ⇐ \Leftarrow ⇔ \Leftrightarrow ⇸ \stackrel{+}{\rightarrow} ≡ \equiv ↝ \leadsto
    → \rightarrow ← \leftarrow ↔ \leftrightarrow ↦ \mapsto ↑ \uparrow ↓ \downarrow ⟹ \Longrightarrow
    ∧ \land ∨ \lor ∀ \forall ∃ \exists ∄ \nexists ≜ \triangleq ⟨ \langle ⟩ \rangle ≠ \neq ≤ \leq ≥ \geq
    ⊣ \dashv ⊢ \vdash ⊨ \models ≈ \approx ≍ \asymp ≅ \cong ≐ \doteq ≫ \gg ≪ \ll ∈ \in ∉ \notin ∋ \ni
    ≺ \prec ⪯ \preceq ≻ \succ ⪰ \succeq ∝ \propto ∼ \sim ≃ \simeq ⊏ \sqsubset ⊑ \sqsubseteq
    ⊐ \sqsupset ⊒ \sqsupseteq ⊂ \subset ⊆ \subseteq ⊃ \supset ⊇ \supseteq ⋅ \cdot · \cdot ∩ \cap ∪ \cup
    … \ldots ⊓ \sqcap ⊔ \sqcup ⊎ \uplus ≀ \wr ⊕ \oplus ⊖ \ominus ⊙ \odot ⊘ \oslash ⊗ \otimes ‖ \|
    × \times ÷ \div ◯ \bigcirc • \bullet ● \bullet ∘ \circ ⋆ \star ± \pm ∞ \infty ∅ \emptyset ⊥ \bot ⊤ \top
    ∑ \Sigma ∏ \Pi √ \surd ∂ \partial ⌊ \lfloor ⌋ \rfloor ⌈ \lceil ⌉ \rceil ✓ \checkmark ° ^\circ
    ≔ := ∷ :: ⩴ ::= ‥ .. ‼ !! ⁇ ?? ⫤ =| ⁺ ^+ § \mathsection ¶ \mathparagraph † \dagger ® \circledR
    ℕ \mathbb{N} ℤ \mathbb{Z} ℝ \mathbb{R} ℚ \mathbb{Q} ¹ ^1 ² ^2 ³ ^3 ₀ _0 ₁ _1 ₂ _2 µ \mu
    α \alpha β \beta γ \gamma δ \delta ε \varepsilon ζ \zeta η \eta θ \theta ι \iota κ \kappa λ \lambda
    μ \mu ν \nu ξ \xi ο o π \pi ρ \rho ς \varsigma σ \sigma τ \tau υ \upsilon φ \varphi χ \chi ψ \psi ω \omega
    Γ \Gamma Δ \Delta Θ \Theta Λ \Lambda Ξ \Xi Π \Pi Σ \Sigma Υ \Upsilon Φ \Phi Ψ \Psi Ω \Omega";

/// Likewise in text.
const TEXT: &str = r"
    # \# % \% & \& _ \Ascii{95} $ \Ascii{36} ^ \Ascii{94} ` {`} “ {``} ” {''} ‘ {`} ’ {'} „ {,,} – {--} — {---}
    ß \ss{} æ \ae{} Æ \AE{} œ \oe{} Œ \OE{} ø \o{} Ø \O{} ł \l{} Ł \L{} ı \i{} ¡ {!`} ¿ {?`} « $\ll$ » $\gg$
    © {\ooalign{\hfil{c}\hfil\crcr$\bigcirc$}} ‑ - ‐ - ─ {---} │ $|$
    Α A Β B Ε E Ζ Z Η H Ι I Κ K Μ M Ν N Ο O Ρ P Τ T Χ X";

const ACCENTS: &str = "\u{300} ` \u{301} ' \u{302} ^ \u{303} ~ \u{304} = \u{306} u \u{307} . \
    \u{308} \" \u{30a} r \u{30b} H \u{30c} v \u{323} d \u{327} c";

/// The letters of the AMS's Cyrillic font, from the slots given.
const CYRILLIC: [(usize, &str); 6] = [
    (2, "ЏЭІЄ"),
    (10, "џэіє"),
    (16, "ЮЖЙЁѴѲЅЯюжйёѵѳѕя"),
    (65, "АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ"),
    (94, "ЬЪ"),
    (97, "абцдефгхијклмнопчрстувщшыз   ьъ"),
];

fn pairs(table: &str) -> impl Iterator<Item = (char, &str)> {
    table
        .split_whitespace()
        .tuples()
        .filter_map(|(key, command)| Some((key.parse().ok()?, command)))
}

/// The LaTeX for a character in running text. `None` if the fonts lack it.
pub fn glyph(c: char) -> Option<String> {
    static TABLE: LazyLock<HashMap<char, String>> = LazyLock::new(|| {
        let letters = CYRILLIC.iter().flat_map(|(first, letters)| letters.chars().zip(*first..));
        let letters = letters.filter(|(letter, _)| *letter != ' ');
        (pairs(MATHEMATICS).map(|(c, command)| (c, format!("${command}$"))))
            .chain(pairs(TEXT).map(|(c, command)| (c, command.into())))
            .chain(letters.map(|(c, slot)| (c, format!(r"\Cyrillic{{{slot}}}"))))
            .collect()
    });
    match TABLE.get(&c) {
        Some(command) => Some(command.clone()),
        None if c.is_ascii() => Some(c.into()),
        None if c.is_whitespace() => Some("~".into()),
        None => {
            let (letter, mark) = c.nfd().collect_tuple()?;
            let (_, accent) = pairs(ACCENTS).find(|accent| accent.0 == mark)?;
            let letter =
                if letter == 'i' && accent != "d" { r"\i{}".into() } else { glyph(letter)? };
            Some(format!(r"\{accent}{{{letter}}}"))
        }
    }
}
