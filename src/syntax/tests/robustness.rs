//! Inputs that are huge, deep or damaged. Anything worse than linear would not finish.

use super::config::config;
use super::{expression, file, units};

/// The stack that the parsers are promised.
fn on_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn nesting_is_limited() {
    on_large_stack(|| {
        let forms = [
            ("(", ")"),
            ("{", "}"),
            ("{x \\in ", " : p}"),
            ("<<", ">>"),
            ("[", " -> S]"),
            ("[A]_", ""),
            ("f[", "]"),
            ("F(", ")"),
            ("WF_v(", ")"),
            ("/\\ ", ""),
            ("l :: ", ""),
            ("LET f[x \\in ", "] == 1 IN f"),
        ];
        for (open, close) in forms {
            let nested = |depth| expression(&(open.repeat(depth) + "x" + &close.repeat(depth)));
            assert!(!nested(990).starts_with("1:"), "{open}");
            assert!(nested(20_000).contains("limit of 1000 levels"), "{open}");
        }
        let refusals = [
            file(&"---- MODULE M ---- ".repeat(20_000)),
            units(&format!("THEOREM {}", "ASSUME ".repeat(20_000))),
            units(&format!("THEOREM p {}", "<+> p ".repeat(20_000))),
            config(&format!("CONSTANT S = {}", "{".repeat(20_000))),
        ];
        for refusal in refusals {
            assert!(refusal.contains("limit of 1000 levels"), "{refusal}");
        }
    });
}

#[test]
fn height_is_limited() {
    on_large_stack(|| {
        let sum = " + x".repeat(9_000);
        assert!(expression(&format!("x{sum}")).starts_with("(+ (+"));
        let too_tall = [
            format!("x{sum}{sum}"),
            format!("{{x{sum}, x}}{sum}"),
            format!("f[x{sum}]{sum}"),
            "~".repeat(20_000) + "x",
            format!("x{}", ".a".repeat(20_000)),
        ];
        for text in too_tall {
            assert!(expression(&text).contains("limit of 10000 operators"));
        }
        assert!(expression(&"9".repeat(20_000)).contains("limit of 10000 digits"));
    });
}

#[test]
fn flat_lists_are_not_limited() {
    let items = " x".repeat(50_001);
    assert_eq!(expression(&("x /\\ ".repeat(50_000) + "x")), format!("(and{items})"));
    assert_eq!(expression(&"\\/ x\n".repeat(50_001)), format!("(or-list{items})"));
    assert_eq!(expression(&format!("{{{}x}}", "x, ".repeat(50_000))), format!("(set{items})"));
    assert_eq!(units(&"F(x) == x ".repeat(50_000)).matches("(def").count(), 50_000);
}

/// `outcome` panics unless an error's spans lie on character boundaries of the text.
#[test]
fn damaged_texts_give_a_tree_or_a_placed_error() {
    let module = r#"---- MODULE M ---- EXTENDS N CONSTANT _ + _ , F ( _ ) f [ x ∈ S ] ==
        /\ [ f EXCEPT ! [ 1 ] . a = @ ] ' \/ { << x , y >> \in S : - 1.5 } (* é *) -. a ==
        /\ LET I == INSTANCE N WITH + <- ~ IN WF_ I ! v ( l :: "é\n" ) /\ CASE \hF -> [ A ]_ v
        THEOREM ASSUME NEW x PROVE F ( LAMBDA x : x ) <1>a. p <+> QED BY <1>a DEF + <1> QED ===="#;
    let settings = r#"CONSTANT F ( 1 ) = { - 1 , << "é" >> } A ! B <- [ M ] + INIT I PROPERTY P"#;
    let mut random = fastrand::Rng::with_seed(1);
    for (text, parse) in [(module, file as fn(&str) -> String), (settings, config)] {
        assert!(!parse(text).starts_with(char::is_numeric), "{}", parse(text));
        let pieces: Vec<_> = text.split(' ').filter(|piece| !piece.is_empty()).collect();
        for _ in 0..5_000 {
            let mut damaged = pieces.clone();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..damaged.len());
                match random.u8(..8) {
                    0 => damaged.truncate(at + 1),
                    1..4 => damaged[at] = "",
                    _ => damaged.insert(at, pieces[random.usize(..pieces.len())]),
                }
            }
            parse(&damaged.join(if random.u8(..8) == 0 { "" } else { " " }));
        }
    }
}
