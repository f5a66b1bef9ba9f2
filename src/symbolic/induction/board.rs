//! The queries of an induction's last step, one for each claim and action, and what has come of them.
//!
//! All are first tried within a budget, action by action. Those that are left then get all the time
//! that they need, in the order of the claims, up to the first that fails. So the verdict is about
//! the first failure whoever finds it, and a hard query after that does not hold it up.

use super::parts;
use super::replay::Claim;
use crate::control::Control;
use crate::model::{Model, Scope};
use crate::symbolic::bounded::Ending;
use crate::verdict::{self, Bound, Breach, Extent, Finding, Obligations, Verdict};
use itertools::Itertools;
use std::sync::{Mutex, MutexGuard};

/// The conflicts of a first try.
const BUDGET: u32 = 10_000;

#[derive(Clone, Copy)]
pub enum Row<'m> {
    /// It has one query, for all actions.
    Deadlock,
    Claim(Claim<'m>),
}

pub struct Job<'m> {
    pub row: Row<'m>,
    pub action: usize,
    pub budget: Option<u32>,
    /// Whether no earlier query is known to fail.
    pub is_foremost: bool,
    cell: usize,
}

#[derive(Default)]
struct Progress {
    /// Row after row.
    cells: Vec<Option<Result<(), Ending>>>,
    taken: usize,
    running: usize,
    bounds: Vec<Bound>,
    used_max_len: bool,
}

pub struct Board<'m> {
    model: &'m Model,
    k: usize,
    rows: Vec<Row<'m>>,
    actions: usize,
    progress: Mutex<Progress>,
}

fn fails(cell: &Option<Result<(), Ending>>) -> bool {
    matches!(cell, Some(Err(Ending::Verdict(verdict))) if verdict.violation().is_some())
}

impl<'m> Board<'m> {
    pub fn new(model: &'m Model, k: usize) -> Self {
        let (induction, _) = parts(model);
        let implied = |scope| induction.implied.iter().filter(move |one| one.scope == scope);
        let mut rows = vec![Row::Claim(Claim::HasDefinedSteps)];
        rows.extend(model.check_deadlock.then_some(Row::Deadlock));
        rows.extend(
            induction
                .conjuncts
                .iter()
                .map(|(name, conjunct)| Row::Claim(Claim::IsKept(name, conjunct))),
        );
        let steps =
            implied(Scope::Steps).filter(|one| k == 1 && !induction.evident.contains(&one.expr));
        rows.extend(steps.map(|property| Row::Claim(Claim::Follows(property))));
        // As in a search, what is implied must hold in the first state beyond a constraint too.
        let beyond = [Claim::HasDefinedLimits]
            .into_iter()
            .chain(implied(Scope::States).map(Claim::HoldsBeyond));
        rows.extend(beyond.filter(|_| !model.limits.is_empty()).map(Row::Claim));

        let actions = model.actions.all.len();
        let is_void = |cell: usize| {
            matches!(rows[cell / actions], Row::Deadlock) && !cell.is_multiple_of(actions)
        };
        let cells = (0..rows.len() * actions).map(|cell| is_void(cell).then_some(Ok(()))).collect();
        Board {
            model,
            k,
            rows,
            actions,
            progress: Mutex::new(Progress { cells, ..Progress::default() }),
        }
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().expect("storing a result does not panic")
    }

    pub fn take(&self) -> Option<Job<'m>> {
        let mut progress = self.progress();
        let (count, first_failure) = (progress.cells.len(), progress.cells.iter().position(fails));
        while progress.taken < 2 * count {
            let number = progress.taken;
            progress.taken += 1;
            let is_first_try = number < count;
            let cell = match is_first_try {
                true => number % self.rows.len() * self.actions + number / self.rows.len(),
                false => number - count,
            };
            let is_foremost = first_failure.is_none_or(|failure| cell < failure);
            if progress.cells[cell].is_none() && (is_first_try || is_foremost) {
                progress.running += 1;
                let (row, action) = (self.rows[cell / self.actions], cell % self.actions);
                return Some(Job {
                    row,
                    action,
                    budget: is_first_try.then_some(BUDGET),
                    is_foremost,
                    cell,
                });
            }
        }
        None
    }

    /// Records what a worker's results rest on.
    pub fn note(&self, bounds: Vec<Bound>, used_max_len: bool) {
        let mut progress = self.progress();
        progress.bounds.extend(bounds);
        progress.bounds = self
            .model
            .constraint_bounds()
            .filter(|bound| progress.bounds.contains(bound))
            .collect();
        progress.used_max_len |= used_max_len;
    }

    pub fn finish(&self, job: Job, result: Result<(), Ending>) {
        let mut progress = self.progress();
        progress.running -= 1;
        if job.budget.is_none() || !matches!(result, Err(Ending::Unknown(_))) {
            progress.cells[job.cell].get_or_insert(result);
        }
    }

    pub fn is_done(&self) -> bool {
        let progress = self.progress();
        progress.running == 0 && progress.taken == 2 * progress.cells.len()
    }

    fn obligations(&self, cells: &[Option<Result<(), Ending>>]) -> Obligations {
        let is_kept = |cell: &Option<_>| {
            if fails(cell) { Some(false) } else { matches!(cell, Some(Ok(()))).then_some(true) }
        };
        let row = |(row, cells): (&Row, &[_])| {
            let Row::Claim(Claim::IsKept(_, conjunct)) = row else { return None };
            Some((
                conjunct.definition.clone(),
                self.model.program.span(conjunct.expr),
                cells.iter().map(is_kept).collect(),
            ))
        };
        Obligations {
            actions: self.model.actions.all.iter().map(|action| action.name.clone()).collect(),
            conjuncts: self.rows.iter().zip(cells.chunks(self.actions)).filter_map(row).collect(),
        }
    }

    pub fn finding(&self, max_len: Option<usize>, control: &Control) -> Finding {
        let Progress { mut cells, bounds, used_max_len, .. } =
            std::mem::take(&mut *self.progress());
        // A proof that needs no constraint need not say what lies beyond one.
        let is_beyond = |row: &Row| matches!(row, Row::Claim(Claim::HasDefinedLimits));
        cells.truncate(
            self.rows
                .iter()
                .position(is_beyond)
                .filter(|_| bounds.is_empty())
                .unwrap_or(self.rows.len())
                * self.actions,
        );
        let is_open = |cell: &Option<Result<(), _>>| !matches!(cell, Some(Ok(())));
        if let Some(first) = cells.iter().position(fails).or(cells.iter().position(is_open)) {
            let obligations = self.obligations(&cells);
            let ending = cells.swap_remove(first).and_then(Result::err);
            let finding =
                ending.map_or_else(|| Verdict::stopped().into(), |ending| ending.finding(control));
            let is_broken =
                finding.verdict.violation().is_some_and(|it| it.breach == Breach::Induction)
                    && matches!(self.rows[first / self.actions], Row::Claim(Claim::IsKept(..)));
            return Finding { obligations: is_broken.then_some(obligations), ..finding };
        }
        let (induction, _) = parts(self.model);
        let implied =
            induction.implied.iter().map(|property| property.name.clone()).unique().collect();
        let claim = verdict::Claim::Inductive { name: induction.name(), k: self.k, implied };
        Verdict::Holds(Extent::new(claim, bounds)).within(max_len.filter(|_| used_max_len)).into()
    }
}
