//! The two engines must agree on generated specs: on whether something is wrong, and after how
//! many steps. The explicit engine's compiled code must give the reference evaluator's very answer.

pub mod common;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Bool,
    Int,
    Set,
    Sequence,
    Function,
    Record,
    Messages,
    Sets,
}

/// For each type: its letter in templates, its variable and simple values, and ways to build it.
/// In a template, `$i` is an integer, and `$i:b` a Boolean in which a new integer name is bound;
/// `$n` writes that name, and `$m:` and `$M` do the same for a record.
const GRAMMAR: [(Type, char, &[&str], &[&str]); 8] = [
    (
        Type::Bool,
        'b',
        &["flag", "TRUE", "n > 0"],
        &[
            "~$b",
            "$b /\\ $b",
            "$b \\/ $b",
            "$b => $b",
            "$b <=> $b",
            "$i < $i",
            "$i >= $i",
            "$i = $i",
            "$s = $s",
            "$q = $q",
            "$f = $f",
            "$r = $r",
            "$g # $g",
            "$t = $t",
            "$q = $f",
            "$i \\in $s",
            "$r \\in $g",
            "$s \\in $t",
            "$s \\subseteq $s",
            "\\A $n \\in $s : $i:b",
            "\\E $n \\in $s : $i:b",
            "\\E $M \\in $g : $m:b",
            "\\A $M \\in $g : $m:b",
            "$q \\in Seq($s)",
            "$f \\in [$s -> $s]",
            "$r \\in [a : $s] \\cup [a : Nat, b : Seq(Int)]",
            "$s \\in SUBSET $s",
            "Cardinality($s) > 1",
            "$i \\in {$n \\in Nat : $i:b}",
            "ENABLED (n' \\in $s /\\ n' > $i)",
            "\\E sub \\in SUBSET ($s \\cup 5..9) : Cardinality(sub) = $i + 5",
        ],
    ),
    (
        Type::Int,
        'i',
        &["n", "n", "0", "1", "2"],
        &[
            "$i + $i",
            "$i - $i",
            "$i * $i",
            "$i % 3",
            "$i \\div 2",
            "6 \\div $i",
            "-$i",
            "$i * 97 + $i",
            "Len($q)",
            "Cardinality($s)",
            "Cardinality($g)",
            "Head($q \\o <<1>>)",
            "$q[$i]",
            "($f @@ (1 :> 0))[1]",
            "$r.a",
            "CHOOSE $n \\in $s \\cup {9} : $i:b \\/ $n = 9",
            "Sum($s)",
            "Total($q)",
            "[$n \\in Int |-> $i:i][$i]",
            "CASE $b -> $i [] $b -> $i [] OTHER -> $i",
        ],
    ),
    (
        Type::Set,
        's',
        &["s", "s", "{}", "{1, 2}"],
        &[
            "{$i}",
            "{$i, $i}",
            "$s \\cup $s",
            "$s \\cap $s",
            "$s \\ $s",
            "($i % 3)..($i % 4)",
            "DOMAIN $q",
            "DOMAIN $f",
            "{$n \\in $s : $i:b}",
            "{$i:i : $n \\in $s}",
            "{$m:i : $M \\in $g}",
            "UNION $t",
            "CHOOSE set \\in $t \\cup {{3, 4}} : TRUE",
        ],
    ),
    (
        Type::Sequence,
        'q',
        &["q", "q", "<<>>", "<<1>>"],
        &[
            "<<$i, $i>>",
            "Append($q, $i)",
            "$q \\o $q",
            "Tail($q \\o <<0>>)",
            "Tail($q)",
            "SubSeq($q, $i, Len(q))",
            "[$q EXCEPT ![$i] = @ + $i]",
            "SelectSeq($q, LAMBDA $n : $i:b)",
            "[$n \\in 1..($i % 3) |-> $i:i]",
        ],
    ),
    (
        Type::Function,
        'f',
        &["f", "f", "<<>>", "(0 :> 1)"],
        &["$i :> $i", "$f @@ $f", "[$n \\in $s |-> $i:i]", "[$f EXCEPT ![$i] = @ + $i]", "$q"],
    ),
    (
        Type::Record,
        'r',
        &["[a |-> n]", "[a |-> 1, b |-> q]"],
        &[
            "[a |-> $i]",
            "[a |-> $i, b |-> $q]",
            "[$r EXCEPT !.a = $i]",
            "CHOOSE record \\in $g \\cup {[a |-> 7]} : TRUE",
        ],
    ),
    (
        Type::Messages,
        'g',
        &["net", "net", "{}"],
        &["$g \\cup {$r}", "$g \\ {$r}", "{$M \\in $g : $m:b}", "[a : $s]"],
    ),
    (Type::Sets, 't', &["{s}", "{{}}"], &["{$s, $s}", "$t \\cup $t", "SUBSET ($s \\cap 0..2)"]),
];

const VARIABLES: [(&str, Type); 6] = [
    ("flag", Type::Bool),
    ("n", Type::Int),
    ("s", Type::Set),
    ("q", Type::Sequence),
    ("f", Type::Function),
    ("net", Type::Messages),
];

struct Generator {
    random: Rng,
    names: usize,
    bound: Vec<(String, Type)>,
}

impl Generator {
    fn expression(&mut self, wanted: Type, depth: usize) -> String {
        let &(_, letter, leaves, templates) =
            GRAMMAR.iter().find(|row| row.0 == wanted).expect("each type has a row");
        if depth == 0 || self.random.u8(..5) == 0 {
            let bound =
                self.bound.iter().filter(|name| name.1 == wanted).flat_map(|name| [&*name.0; 3]);
            let options: Vec<&str> = leaves.iter().copied().chain(bound).collect();
            return format!("({})", options[self.random.usize(..options.len())]);
        }
        let conditional = format!("IF $b THEN ${letter} ELSE ${letter}");
        let template =
            templates.get(self.random.usize(..=templates.len())).copied().unwrap_or(&conditional);
        format!("({})", self.fill(template, depth - 1))
    }

    fn fill(&mut self, template: &str, depth: usize) -> String {
        self.names += 1;
        let name = format!("v{}", self.names);
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let type_of = |letter: u8| {
                GRAMMAR.iter().find(|row| row.1 as u8 == letter).expect("a type's letter").0
            };
            let (filled, used) = match piece.as_bytes() {
                [b'n' | b'M', ..] => (name.clone(), 1),
                [kind @ (b'i' | b'm'), b':', letter, ..] => {
                    self.bound
                        .push((name.clone(), if *kind == b'i' { Type::Int } else { Type::Record }));
                    let body = self.expression(type_of(*letter), depth);
                    self.bound.pop();
                    (body, 3)
                }
                [letter, ..] => (self.expression(type_of(*letter), depth), 1),
                [] => unreachable!("no template ends in `$`"),
            };
            text += &(filled + &piece[used..]);
        }
        // Names that a template spells out are made unique, because TLA+ has no shadowing.
        ["sub", "set", "record"].iter().fold(text, |text, word| {
            match template.contains(&format!(" {word} \\in")) {
                true => text
                    .replace(&format!(" {word} \\in"), &format!(" {name} \\in"))
                    .replace(&format!("({word})"), &format!("({name})")),
                false => text,
            }
        })
    }

    fn action(&mut self) -> String {
        self.names += 1;
        let name = format!("v{}", self.names);
        self.bound.push((name.clone(), Type::Int));
        let mut conjuncts = vec![format!("({} \\/ n < 2)", self.expression(Type::Bool, 1))];
        for (variable, kind) in VARIABLES {
            conjuncts.push(match self.random.u8(..6) {
                0 if kind == Type::Int => format!("n' \\in {}", self.expression(Type::Set, 2)),
                0..=2 => format!("{variable}' = {}", self.expression(kind, 2)),
                _ => format!("UNCHANGED {variable}"),
            });
        }
        self.bound.pop();
        // Wide values make slots and solver integers of what would otherwise be split into constants.
        let domain = ["0..2", "{1, 300}", "{0, 1, 100000}"][self.random.usize(..3)];
        format!("(\\E {name} \\in {domain} : {})", conjuncts.join(" /\\ "))
    }

    /// An action that touches one variable or one point, so that it often commutes with others.
    fn local_action(&mut self) -> String {
        let (variable, kind) = VARIABLES[self.random.usize(..VARIABLES.len())];
        let value = match kind {
            Type::Sequence if self.random.bool() => format!(
                "[q EXCEPT ![{}] = @ + {}]",
                self.random.u8(1..3),
                self.expression(Type::Int, 1)
            ),
            _ => self.expression(kind, 1),
        };
        let others: Vec<_> =
            VARIABLES.iter().map(|other| other.0).filter(|&other| other != variable).collect();
        format!(
            "({} /\\ {variable}' = {value} /\\ UNCHANGED <<{}>>)",
            self.expression(Type::Bool, 0),
            others.join(", ")
        )
    }

    fn spec(&mut self) -> String {
        let actions: Vec<_> = match self.random.u8(..3) {
            0 => (0..8).map(|_| self.local_action()).collect(),
            _ => (0..3).map(|_| self.action()).collect(),
        };
        let invariant: Vec<_> = (0..3).map(|_| self.expression(Type::Bool, 3)).collect();
        format!(
            "VARIABLES flag, n, s, q, f, net
RECURSIVE Sum(_), Total(_)
Sum(all) == IF all = {{}} THEN 0 ELSE LET one == CHOOSE any \\in all : TRUE IN one + 2 * Sum(all \\ {{one}})
Total(all) == IF all = <<>> THEN 0 ELSE Head(all) + Total(Tail(all))
Init == flag = FALSE /\\ n \\in 0..1 /\\ s = {{1}} /\\ q = <<2, 0>> /\\ f = <<>> /\\ net = {{}}
Next == {}
Small == n < 2 /\\ Len(q) < 3
Inv == (s = {{1}} /\\ net = {{}}) \\/ {}",
            actions.join("\n  \\/ "),
            invariant.join("\n  \\/ ")
        )
    }
}

#[test]
fn the_engines_agree_on_generated_specs() {
    let seeds = common::seeds(120);
    let mut compared = 0;
    for seed in seeds.clone() {
        let body = Generator { random: Rng::with_seed(seed), names: 0, bound: Vec::new() }.spec();
        let config = [
            "INVARIANT Inv",
            "INVARIANT Inv CHECK_DEADLOCK FALSE",
            "INVARIANT Inv CONSTRAINT Small",
        ][seed as usize % 3];
        let run = |engine| {
            common::check(
                &body,
                config,
                &["--engine", engine, "--length", "3", "--workers", "1", "--timeout", "5"],
            )
        };
        let (explicit, symbolic) = (run("explicit"), run("symbolic"));
        let context = format!("seed {seed}:\n{body}\n{}\n{}", explicit.json, symbolic.json);
        assert!(
            explicit.outcome() != "parse-error" && !symbolic.messages().contains("has a bug"),
            "{context}"
        );
        if [&explicit, &symbolic]
            .iter()
            .all(|answer| !matches!(answer.outcome(), "unknown" | "unsupported"))
        {
            // Several things may be wrong after the same number of steps, and either may be named.
            assert_eq!(explicit.states().len(), symbolic.states().len(), "{context}");
            assert_eq!(explicit.outcome() == "ok", symbolic.outcome() == "ok", "{context}");
            compared += 1;
        }
    }
    assert!(compared * 4 > seeds.count() * 3, "only {compared} specs had two verdicts");
}

#[test]
fn compiled_code_agrees_with_the_reference_evaluator() {
    for seed in common::seeds(200) {
        let body = Generator { random: Rng::with_seed(seed), names: 0, bound: Vec::new() }.spec();
        let config = [
            "INVARIANT Inv",
            "CHECK_DEADLOCK FALSE",
            "INVARIANT Inv CONSTRAINT Small CHECK_DEADLOCK FALSE",
        ][seed as usize % 3];
        let run = |extra: &[&str]| {
            let options =
                ["--engine", "explicit", "--length", "4", "--coverage", "--timeout", "10"];
            let mut answer = common::check(&body, config, &[&options, extra].concat()).json;
            let stats = answer["stats"].as_object_mut().expect("it has figures");
            stats.retain(|name, _| name != "seconds" && name != "peak_bytes");
            answer
        };
        let (compiled, interpreted) = (run(&[]), run(&["--interpret"]));
        if ![&compiled, &interpreted].iter().any(|answer| answer["cleared"].is_u64()) {
            assert_eq!(compiled, interpreted, "seed {seed}:\n{body}");
        }
    }
}
