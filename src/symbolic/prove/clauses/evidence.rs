//! The states that no clause may rule out, as tables of the circuit's inputs.

use crate::eval::Result;
use crate::model::{Clause, Positions, Sample};
use crate::symbolic::circuit::{Column, FALSE, Setting, Table};
use crate::symbolic::prove::system::{At, System};
use crate::value::Value;
use itertools::Itertools;
use std::ops::ControlFlow;

const NEAR_ROWS: usize = 1 << 13;
const FAR_ROWS: usize = 1 << 16;
/// The inputs times the rows, of all tables.
const MAX_BITS: usize = 1 << 31;

pub struct Evidence<'s> {
    pub sample: &'s Sample,
    /// By variable and value.
    settings: Vec<Vec<Option<Setting>>>,
    /// The first stop for each guess: some of the sample, and all of it that has refuted a guess.
    pub near: Table,
    /// The same without the states that are only supposed to be reachable.
    certain: Table,
    /// The sample, each row with its number there.
    far: Vec<(Table, Vec<u32>)>,
    /// The first states of the counterexamples so far. A clause that rules out many is a general one.
    pub strays: Table,
}

/// Goes through the instances of a clause, each with the columns of its claims.
fn for_each_instance<B>(
    system: &mut System,
    table: &mut Table,
    clause: &Clause,
    mut visit: impl FnMut(&[u8], &Table, &[Column]) -> Option<B>,
) -> Result<Option<B>> {
    let mut columns = Vec::new();
    let mut instance = |values: &[u8]| {
        columns.clear();
        for claim in &clause.claims {
            match system.instance_of(claim, values, At::Now)? {
                FALSE => return Ok(None),
                term => columns.push(table.column(&system.encoder().arena.circuit, term)),
            }
        }
        Ok(visit(values, table, &columns))
    };
    let ended = clause.for_each_instance(&|_| true, &mut |values| {
        instance(values).transpose().map_or(ControlFlow::Continue(()), ControlFlow::Break)
    });
    ended.break_value().transpose()
}

/// The first values of a clause's variables with which some row refutes it, and that row.
pub fn refutation(
    system: &mut System,
    table: &mut Table,
    clause: &Clause,
) -> Result<Option<(Positions, usize)>> {
    for_each_instance(system, table, clause, |values, table, columns| {
        let (word, bits) = table.matches(columns).next()?;
        Some((values.into(), 64 * word + bits.trailing_zeros() as usize))
    })
}

impl<'s> Evidence<'s> {
    /// States outside the shapes are left out.
    pub fn new(system: &System, sample: &'s Sample) -> Self {
        let _phase = tracing::info_span!("tables").entered();
        let of_variable = |(variable, values): (usize, &Vec<Value>)| {
            values.iter().map(|value| system.setting(variable, value)).collect()
        };
        let settings = sample.values.iter().enumerate().map(of_variable).collect();
        let (near, certain, far, strays) = Default::default();
        let mut this = Evidence { sample, settings, near, certain, far, strays };
        let count = sample.states().len();
        let kept = count.min(MAX_BITS / system.inputs().len().max(1));
        let spread = |wanted: usize| (0..wanted).map(move |index| (index * count / wanted) as u32);
        let table = |rows: &mut Vec<u32>| {
            let mut table = Table::default();
            rows.retain(|&row| this.row(row).map(|settings| table.push(settings)).is_some());
            table
        };
        let near = table(&mut spread(count.min(NEAR_ROWS)).collect());
        let far = spread(if count > NEAR_ROWS { kept } else { 0 }).chunks(FAR_ROWS);
        let far =
            far.into_iter().map(Vec::from_iter).map(|mut rows| (table(&mut rows), rows)).collect();
        (this.certain, this.near, this.far) = (near.clone(), near, far);
        this
    }

    pub fn row(&self, number: u32) -> Option<Vec<&Setting>> {
        let state = self.sample.states().nth(number as usize)?;
        state.iter().zip(&self.settings).map(|(&value, all)| all[value as usize].as_ref()).collect()
    }

    /// Whether a row far off refutes the clause. It is then a near one from now on.
    pub fn fetch_refutation(&mut self, system: &mut System, clause: &Clause) -> Result<bool> {
        for index in 0..self.far.len() {
            let (table, rows) = &mut self.far[index];
            let found = refutation(system, table, clause)?.map(|found| rows[found.1]);
            table.forget();
            if let Some(row) = found.and_then(|row| self.row(row)) {
                let row = row.into_iter().cloned().collect_vec();
                self.add(&row, true);
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn refutes(&mut self, system: &mut System, clause: &Clause) -> Result<bool> {
        Ok(refutation(system, &mut self.near, clause)?.is_some()
            || self.fetch_refutation(system, clause)?)
    }

    pub fn strays_caught(&mut self, system: &mut System, clause: &Clause) -> Result<u32> {
        let mut caught = self.strays.matches(&[]).map(|_| 0u64).collect_vec();
        for_each_instance::<()>(system, &mut self.strays, clause, |_, table, columns| {
            table.matches(columns).for_each(|(word, bits)| caught[word] |= bits);
            None
        })?;
        Ok(caught.into_iter().map(u64::count_ones).sum())
    }

    pub fn add(&mut self, state: &[Setting], is_certain: bool) {
        self.near.push(state);
        if is_certain {
            self.certain.push(state);
        }
    }

    pub fn drop_suppositions(&mut self) {
        self.near = self.certain.clone();
    }
}
