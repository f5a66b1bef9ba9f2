//! Random behaviours. Each goes on to its length, or until no step changes anything.

use super::trie::Trie;
use super::{Maker, Result, USUAL_LENGTH};
use crate::explicit::heap::Word;
use crate::explicit::system::{Batch, Explorer, row};
use foldhash::HashSet;
use itertools::Itertools;

/// After so many behaviours in a row whose views are known, no more are looked for.
const MAX_REPEATS: usize = 10_000;

impl Maker<'_> {
    /// Returns whether there are no others.
    pub(super) fn draw(&mut self) -> Result<bool> {
        let (mut trie, mut views, mut repeats) = (Trie::default(), HashSet::default(), 0);
        let (mut random, mut batch) = (self.random.fork(), Batch::default());
        let length = *self.order.length.get_or_insert(USUAL_LENGTH);
        while self.traces.len() < self.order.count && repeats < MAX_REPEATS && !trie.is_exhausted()
        {
            let (mut behaviour, mut options) = (Vec::<(u32, Box<[Word]>)>::new(), Vec::new());
            trie.draw(&mut random, |taken| -> Result<usize> {
                let Some(taken) = taken else { return Ok(self.chart.initial) };
                behaviour.push(match behaviour.len() {
                    0 => (!0, self.chart.nodes[taken].words.clone()),
                    _ => options.swap_remove(taken),
                });
                options = self.moves(&behaviour, length, &mut batch)?;
                Ok(options.len())
            })?;
            let view = behaviour.iter().filter_map(|step| self.view(&step.1).transpose());
            let view: Vec<_> = view.try_collect()?;
            if !behaviour.is_empty() && (view.is_empty() || views.insert(view)) {
                self.record(&behaviour)?;
                repeats = 0;
            }
            repeats += 1;
        }
        Ok(trie.is_exhausted())
    }

    /// The other states that can follow.
    fn moves(
        &mut self,
        behaviour: &[(u32, Box<[Word]>)],
        length: usize,
        batch: &mut Batch,
    ) -> Result<Vec<(u32, Box<[Word]>)>> {
        let last = &*behaviour[behaviour.len() - 1].1;
        if behaviour.len() > length {
            self.has_met_bound = true;
            return Ok(Vec::new());
        }
        batch.clear();
        self.chart.worker.expand(Some(last), behaviour.len(), Some(batch)).map_err(|fault| {
            self.failed(behaviour.iter().map(|step| step.1.to_vec()).collect(), fault)
        })?;
        let arrivals = batch.arrivals.iter().enumerate().unique_by(|pair| pair.1.fingerprint);
        let moves =
            arrivals.map(|(at, arrival)| (arrival.action, row(&batch.words, last.len(), at)));
        Ok(moves.filter(|it| it.1 != last).map(|(action, state)| (action, state.into())).collect())
    }
}
