//! The workers of one search. The calling thread is the first, and the others start when needed.

use super::system::{Explorer, Tally};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::Mutex;

pub struct Crew<'a, E> {
    pub explorers: Vec<E>,
    size: usize,
    hire: &'a (dyn Fn() -> E + Sync),
    pool: Option<ThreadPool>,
}

impl<'a, E: Explorer> Crew<'a, E> {
    pub fn new(size: usize, hire: &'a (dyn Fn() -> E + Sync)) -> Self {
        Crew { explorers: vec![hire()], size, hire, pool: None }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn first(&mut self) -> &mut E {
        &mut self.explorers[0]
    }

    pub fn tally(&mut self) -> Tally {
        self.explorers.iter_mut().map(|explorer| &*explorer.tally()).sum()
    }

    /// No word that a worker has given out means anything afterwards.
    pub fn collect(&mut self) {
        self.first().collect();
        self.explorers.iter_mut().for_each(Explorer::forget);
    }

    /// Does each job once: in order, or with `in_parallel` on whichever worker is free.
    pub fn share<J: Send>(
        &mut self,
        in_parallel: bool,
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut E, J) + Sync,
    ) {
        if in_parallel && self.explorers.len() < self.size {
            let pool = ThreadPoolBuilder::new()
                .num_threads(self.size - 1)
                .stack_size(crate::memory::stack_size());
            // Where the system refuses the threads, one worker does it all.
            self.pool = pool.build().inspect_err(|error| tracing::warn!(%error)).ok();
            self.size = if self.pool.is_some() { self.size } else { 1 };
            self.explorers.resize_with(self.size, self.hire);
        }
        let (first, others) = self.explorers.split_first_mut().expect("a crew has a worker");
        let Some(pool) = self.pool.as_ref().filter(|_| in_parallel) else {
            return jobs.for_each(|job| work(first, job));
        };
        let jobs = Mutex::new(jobs);
        let take = || jobs.lock().expect("taking a job does not panic").next();
        let toil = |explorer: &mut E| std::iter::from_fn(take).for_each(|job| work(explorer, job));
        pool.in_place_scope(|scope| {
            for explorer in others {
                scope.spawn(|_| {
                    explorer.adopt_thread();
                    toil(explorer)
                });
            }
            toil(first)
        })
    }
}
