//! The checksum of an algorithm, as the standard tools compute it.
//!
//! It is the CRC-32 of the algorithm's tree as a TLA+ value, in a fixed layout, and in the state in
//! which their translator leaves it: control is lowered inside the last statement of each step, but
//! not in that statement itself.

use super::program::Program;
use super::steps::{Lowering, after_head, head, in_order, labelled};
use crate::syntax::pluscal::ast::{
    Assignment, Binding, Expr, Fairness, Modifier, Name, Relation, Routine, Sequel, Stmt, StmtKind,
    Value, walk,
};
use itertools::Itertools;

/// Every `--fair algorithm` has the same one.
pub fn checksum(program: &Program) -> String {
    let tree = if program.algorithm.is_fair { text("fair") } else { algorithm(program) };
    let mut hasher = crc32fast::Hasher::new();
    tree.feed(0, &mut hasher);
    format!("{:x}", hasher.finalize())
}

enum Tree {
    Text(String),
    /// Lines with an `@` for each field.
    Record(&'static str, Vec<Tree>),
    /// With what stands inside each bracket.
    List(&'static str, Vec<Tree>),
}

use Tree::Record;

impl Tree {
    fn feed(&self, indent: usize, hasher: &mut crc32fast::Hasher) {
        let line_break = |indent| format!("\n{}", " ".repeat(indent));
        match self {
            Tree::Text(text) => hasher.update(text.as_bytes()),
            Record(layout, fields) => {
                for (index, piece) in layout.split('@').enumerate() {
                    hasher.update(piece.replace('\n', &line_break(indent)).as_bytes());
                    let lead = piece.rsplit('\n').next().unwrap_or_default().len();
                    fields.get(index).into_iter().for_each(|it| it.feed(indent + lead, hasher));
                }
            }
            Tree::List(padding, items) => {
                let indent = indent + "<<".len() + padding.len();
                hasher.update(format!("<<{padding}").as_bytes());
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        hasher.update(format!(", {}", line_break(indent)).as_bytes());
                    }
                    item.feed(indent, hasher);
                }
                hasher.update(format!("{padding}>>").as_bytes());
            }
        }
    }
}

fn text(text: &str) -> Tree {
    Tree::Text(text.into())
}

fn name(name: &Name) -> Tree {
    Tree::Text(format!("\"{}\"", name.text))
}

fn names<'a>(names: impl IntoIterator<Item = &'a Name>) -> Tree {
    Tree::Text(format!("<<{}>>", names.into_iter().map(|it| format!("\"{}\"", it.text)).join(", ")))
}

fn list(items: impl IntoIterator<Item = Tree>) -> Tree {
    Tree::List("", items.into_iter().collect())
}

fn expr(expr: &Expr) -> Tree {
    let mut line = 0;
    let tokens = expr.tokens().iter().enumerate().map(|(index, token)| {
        let breaks = "\n".repeat(token.line - std::mem::replace(&mut line, token.line));
        let comma = if index > 0 { ", " } else { "" };
        let spelling = match &*token.text {
            r"\/" | r"/\" => format!("(col{}) {}", token.column, token.text.replace('\\', r"\\")),
            text if text.starts_with('"') => format!(r#"\"", {text}, "\""#),
            text if text.starts_with('\\') => format!("\\{text}"),
            text => text.into(),
        };
        format!("{breaks}{comma}\"{spelling}\"")
    });
    Tree::Text(format!("<< {} >>", tokens.collect::<String>()))
}

fn relation(value: &Value) -> Tree {
    text(if value.relation == Relation::Member { r#""\\in""# } else { r#""=""# })
}

fn bindings(bindings: &[Binding]) -> Tree {
    list(bindings.iter().map(|it| {
        let fields = vec![name(&it.name), relation(&it.value), expr(&it.value.expr)];
        Record("[var |-> @, eqOrIn |-> @, val |-> @]", fields)
    }))
}

fn algorithm(program: &Program) -> Tree {
    let algorithm = &program.algorithm;
    let mut routines =
        algorithm.routines().enumerate().map(|(index, it)| routine(program, it, index));
    let procedures = list(routines.by_ref().take(algorithm.procedures.len()));
    let (layout, last) = match algorithm.is_multiprocess() {
        true => (
            "[type    |-> \"multiprocess\", \n name  |-> @, \n decls |-> @,\n defs  |-> @,\n \
             prcds |-> @,\n procs |-> @]",
            list(routines),
        ),
        false => (
            "[type     |-> \"uniprocess\", \n name  |-> @, \n decls  |-> @,\n defs   |-> @,\n \
             prcds  |-> @,\n body  |-> @]",
            routines.next().expect("there is a body"),
        ),
    };
    let (variables, definitions) = (bindings(&algorithm.variables), expr(&algorithm.definitions));
    Record(layout, vec![name(&algorithm.name), variables, definitions, procedures, last])
}

fn routine(program: &Program, routine: &Routine, index: usize) -> Tree {
    let lowering = Lowering { program, routine };
    let body = lowering.tree_of_steps(&routine.body, lowering.end());
    // In a uniprocess algorithm, the lists of the last procedure go on through the body.
    let algorithm = &program.algorithm;
    let is_joined = !algorithm.is_multiprocess() && index + 1 == algorithm.procedures.len();
    let labels = |modifier| {
        let main = algorithm.processes.iter().take(is_joined.into());
        names(std::iter::once(routine).chain(main).flat_map(|it| it.labels_with(modifier)))
    };
    let (minus, plus) = (labels(Modifier::Minus), labels(Modifier::Plus));
    let callees = program.callees[index..=index + usize::from(is_joined)].iter().flatten().unique();
    let callees = names(callees.map(|&callee| &algorithm.procedures[callee].name));
    let (own, variables) = (name(&routine.name), bindings(&routine.variables));
    let fairness = text(match routine.fairness {
        None => "unfair",
        Some(Fairness::Weak) => "wf",
        Some(Fairness::Strong) => "sf",
    });
    match &routine.identity {
        None if routine.is_main() => body,
        None => Record(
            "[name   |-> @, \nminusLabels |-> @, plusLabels |->@, proceduresCalled |->@,\n \
             params |-> @,\n decls  |-> @,\n body   |-> @]",
            vec![own, minus, plus, callees, bindings(&routine.params), variables, body],
        ),
        Some(id) => Record(
            "[name   |-> @,\n fairness |-> \"@\", minusLabels |-> @, plusLabels |->@, \
             proceduresCalled |->@,\n eqOrIn |-> @,\n id     |-> @,\n decls  |-> @,\n body   |-> @]",
            vec![
                own,
                fairness,
                minus,
                plus,
                callees,
                relation(id),
                expr(&id.expr),
                variables,
                body,
            ],
        ),
    }
}

impl Lowering<'_> {
    fn tree_of_steps(self, block: &[Stmt], next: &str) -> Tree {
        list(labelled(block, next).map(|(label, own, next)| {
            let mut stmts = Vec::new();
            if let StmtKind::While(test) = &own[0].kind {
                let body = &own[0].blocks[0];
                let steps = self.tree_of_steps(body, &label.text);
                let head = list(self.trees_of_step(head(body), after_head(body, &label.text)));
                let layout =
                    "[type    |-> \"while\", \n test    |-> @,\n labDo   |-> @,\n unlabDo |-> @]";
                stmts.push(Record(layout, vec![expr(test), steps, head]));
            }
            stmts.extend(self.trees_of_step(&own[stmts.len()..], next));
            Record("[label |-> @,\n stmts |-> @]", vec![name(label), list(stmts)])
        }))
    }

    fn trees_of_step(self, stmts: &[Stmt], next: &str) -> Vec<Tree> {
        let Some((last, before)) = stmts.split_last() else { return Vec::new() };
        let has_labels = last.blocks.iter().flat_map(|it| walk(it)).any(|it| it.label.is_some());
        let branches = last.blocks.iter().map(|block| {
            let lowered = (!head(block).is_empty()).then(|| self.branch(block, next, last.place));
            vec![self.tree_of_block(&lowered.unwrap_or_default()), self.tree_of_steps(block, next)]
        });
        let last = match &last.kind {
            _ if last.blocks.is_empty() => self.tree(last),
            _ if !has_labels => self.tree(&self.lower(std::slice::from_ref(last), next).0[0]),
            StmtKind::If(test) => Record(
                "[type      |-> \"labelIf\",\n test      |-> @,\n unlabThen |-> @,\n labThen   |-> @,\n \
                 unlabElse |-> @,\n labElse   |-> @]\n",
                std::iter::once(expr(test)).chain(branches.flatten()).collect(),
            ),
            _ => {
                let clauses = branches.map(|it| Record("[unlabOr |-> @,\n labOr   |-> @]\n", it));
                Record("[type    |-> \"labelEither\",\n clauses |-> @]\n", vec![list(clauses)])
            }
        };
        before.iter().map(|stmt| self.tree(stmt)).chain([last]).collect()
    }

    fn tree_of_block(self, block: &[Stmt]) -> Tree {
        list(block.iter().map(|stmt| self.tree(stmt)))
    }

    fn tree(self, stmt: &Stmt) -> Tree {
        let blocks = stmt.blocks.iter().map(|block| self.tree_of_block(block));
        let simple =
            |kind, value| Record("[type |-> \"@\", \n exp |-> @]", vec![text(kind), expr(value)]);
        let from = name(&self.routine.name);
        match &stmt.kind {
            StmtKind::Assign(parts) => {
                let part = |Assignment { variable, path, value }: &Assignment| {
                    let fields = vec![name(variable), expr(path), expr(value)];
                    Record("[lhs |-> [var |-> @, sub |-> @],\n rhs |-> @]", fields)
                };
                let parts = list(in_order(parts).into_iter().map(part));
                Record("[type |-> \"assignment\",\n ass  |-> @]", vec![parts])
            }
            StmtKind::If(test) => Record(
                "[type    |-> \"if\", \n test    |-> @,\n then |-> @,\n else |-> @]",
                std::iter::once(expr(test)).chain(blocks).collect(),
            ),
            StmtKind::Either => Record(
                "[type |-> \"either\", \n ors  |-> @]",
                vec![Tree::List(" ", blocks.collect())],
            ),
            StmtKind::With(it) => Record(
                "[type   |-> \"with\", \n var    |-> @,\n eqOrIn |-> @,\n exp    |-> @,\n do     |-> @]",
                [name(&it.name), relation(&it.value), expr(&it.value.expr)]
                    .into_iter()
                    .chain(blocks)
                    .collect(),
            ),
            StmtKind::Await(test) => simple("when", test),
            StmtKind::Print(value) => simple("print", value),
            StmtKind::Assert(test) => simple("assert", test),
            StmtKind::Skip => text("[type |-> \"skip\"]"),
            StmtKind::Call(to, args, sequel) => {
                let (layout, first) = match sequel {
                    Sequel::Next => (
                        "[type     |-> \"call\",\n returnTo |-> @,\n to       |-> @,\n args     |-> @]",
                        text("\"\""),
                    ),
                    Sequel::Return => (
                        "[type     |-> \"callReturn\",\n from     |-> @,\n to       |-> @,\nargs     |-> @]\n             ",
                        from,
                    ),
                    Sequel::Goto(label) => (
                        "[type     |-> \"callGoto\",\n after    |-> @,\n to       |-> @,\nargs     |-> @]\n             ",
                        name(label),
                    ),
                };
                Record(layout, vec![first, name(to), list(args.iter().map(expr))])
            }
            StmtKind::Return => Record("[type |-> \"return\", from |-> @]", vec![from]),
            StmtKind::Goto(to) => Record("[type |-> \"goto\",  to |-> @]", vec![name(to)]),
            StmtKind::While(_) | StmtKind::Macro(..) => {
                unreachable!("it starts a step, or is expanded")
            }
        }
    }
}
