//! What a search does only in a cluster.
//!
//! Each rank answers for some parts of the fingerprints, and keeps the states that it was the first to
//! reach. States move only to give the ranks equal shares of a round. No rank begins a round before
//! all have ended the last, so a slow one makes the others wait, and fills nobody's memory.

use super::admit::enter;
use super::chunk::Site;
use super::queue::{Block, Packed};
use super::seen::{PARTS, part_of};
use super::{Exploration, Lost, Search};
use crate::explicit::fingerprint::Fingerprint;
use crate::explicit::system::{Batch, Explorer, Fault, row};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::io;
use std::ops::Range;

/// No states are moved for a difference of less than one in this many.
const TOLERANCE: u64 = 32;

/// The fingerprints of one chunk that one rank answers for.
#[derive(Serialize, Deserialize)]
struct Question {
    key: u64,
    fingerprints: ByteBuf,
}

pub fn parts_of(rank: usize, ranks: usize) -> Range<usize> {
    (rank * PARTS).div_ceil(ranks)..((rank + 1) * PARTS).div_ceil(ranks)
}

fn rank_of(fingerprint: Fingerprint, ranks: usize) -> usize {
    part_of(fingerprint) * ranks / PARTS
}

/// From which rank to which, and how many states.
fn moves(loads: &[u64]) -> Vec<(usize, usize, u64)> {
    let even = loads.iter().sum::<u64>().div_ceil(loads.len() as u64);
    let (mut loads, mut moves, mut taker) = (loads.to_vec(), Vec::new(), 0);
    for giver in 0..loads.len() {
        while loads[giver] > even + even / TOLERANCE {
            taker += loads[taker..].iter().take_while(|&&load| load >= even).count();
            let count = (loads[giver] - even).min(even - loads[taker]);
            (loads[giver], loads[taker]) = (loads[giver] - count, loads[taker] + count);
            moves.push((giver, taker, count));
        }
    }
    moves
}

/// Takes the last so many states.
fn split_off(blocks: &mut Vec<Block>, mut count: u64) -> Vec<Block> {
    let mut taken = Vec::new();
    while let Some(block) = blocks.pop_if(|block| block.len() <= count) {
        count -= block.len();
        taken.push(block);
    }
    taken.extend(
        blocks.last_mut().filter(|_| count > 0).map(|last| last.split_off(last.states.end - count)),
    );
    taken.reverse();
    taken
}

impl<E: Explorer> Search<'_, E> {
    /// This rank's share of a round, given the states of it that it has.
    pub(super) fn balanced(&mut self, mut blocks: Vec<Block>) -> io::Result<Vec<Block>> {
        let moves = moves(&self.link.gather(blocks.iter().map(Block::len).sum())?);
        if moves.is_empty() {
            return Ok(blocks);
        }
        let mut gifts: Vec<_> = (0..self.link.ranks()).map(|_| None).collect();
        for (_, taker, count) in moves.into_iter().filter(|one| one.0 == self.link.rank()) {
            gifts[taker] = Some(Packed::new(&split_off(&mut blocks, count), self.crew.first()));
        }
        for gift in self.link.exchange(gifts)?.into_iter().flatten() {
            blocks.extend(gift.blocks(self.crew.first())?);
        }
        blocks.sort_by_key(|block| block.states.start);
        Ok(blocks)
    }

    /// For each of the first chunks, which of its successors are new.
    pub(super) fn ask_ranks(
        &mut self,
        used: usize,
        in_parallel: bool,
    ) -> io::Result<Vec<Vec<bool>>> {
        let (ranks, own) = (self.link.ranks(), self.seen.own.clone());
        // What this rank has asked about before is not new, whatever the answer was.
        for parts in [0..own.start, own.end..PARTS].into_iter().filter(|parts| !parts.is_empty()) {
            let lists =
                self.chunks[..used].iter().map(|chunk| &chunk.batch.arrivals[..]).collect_vec();
            let marks = enter(
                (&mut self.seen, &mut self.crew),
                (parts.clone(), in_parallel),
                (&lists, |arrival| arrival.fingerprint),
                &mut self.marks,
            )?;
            let jobs = self.chunks[..used].iter_mut().enumerate();
            self.crew.share(in_parallel, jobs, |explorer, (index, chunk)| {
                chunk.retain(0, explorer.width(), |at, fingerprint| {
                    !parts.contains(&part_of(fingerprint)) || marks.is_new(index, at, fingerprint)
                });
            });
        }
        let mut questions: Vec<Vec<_>> = (0..ranks).map(|_| Vec::new()).collect();
        for chunk in &self.chunks[..used] {
            let mut lists = vec![Vec::new(); ranks];
            for fingerprint in chunk.batch.arrivals.iter().map(|arrival| arrival.fingerprint) {
                lists[rank_of(fingerprint, ranks)].extend(fingerprint.to_bytes());
            }
            for (questions, list) in questions.iter_mut().zip(lists).filter(|it| !it.1.is_empty()) {
                questions.push(Question { key: chunk.key, fingerprints: list.into() });
            }
        }
        let questions = self.link.exchange(questions)?;
        let answers = self.answer(&questions, in_parallel)?;
        let (answers, mut read) = (self.link.exchange(answers)?, vec![0; ranks]);
        let mut is_new = |fingerprint| {
            let rank = rank_of(fingerprint, ranks);
            let (byte, bit) = (answers[rank].get(read[rank] / 8), read[rank] % 8);
            read[rank] += 1;
            Ok(byte.ok_or(io::ErrorKind::InvalidData)? >> bit & 1 == 1)
        };
        let chunks = self.chunks[..used].iter();
        chunks
            .map(|chunk| chunk.batch.arrivals.iter().map(|it| is_new(it.fingerprint)).collect())
            .collect()
    }

    /// For each rank, a bit for each fingerprint that it has asked about.
    fn answer(
        &mut self,
        questions: &[Vec<Question>],
        in_parallel: bool,
    ) -> io::Result<Vec<ByteBuf>> {
        let all = questions
            .iter()
            .enumerate()
            .flat_map(|(rank, all)| all.iter().map(move |it| (rank, it)));
        let all = all.sorted_by_key(|asked| asked.1.key).collect_vec();
        let lists = all.iter().map(|asked| asked.1.fingerprints.as_chunks().0).collect_vec();
        let own = self.seen.own.clone();
        let marks = enter(
            (&mut self.seen, &mut self.crew),
            (own, in_parallel),
            (&lists, |&bytes| Fingerprint::from_bytes(bytes)),
            &mut self.marks,
        )?;
        let mut answers = vec![Vec::new(); questions.len()];
        for (index, ((rank, _), list)) in all.iter().zip(lists).enumerate() {
            let is_new = |(at, &bytes)| marks.is_new(index, at, Fingerprint::from_bytes(bytes));
            answers[*rank].extend(list.iter().enumerate().map(is_new));
        }
        let byte = |bits: &[bool]| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
        Ok(answers.iter().map(|bits| bits.chunks(8).map(byte).collect_vec().into()).collect())
    }

    /// Finds again the failure that some rank has met.
    pub(super) fn fault_at(
        &mut self,
        Site { parent, ordinal }: Site,
    ) -> io::Result<Fault<E::Failure>> {
        let lost = || io::Error::other("a failure that one rank has met does not come again");
        let states = self.behaviour_to(parent).map_err(|why| match why {
            Lost::Broken(error) => error,
            Lost::Changed(_) => lost(),
        })?;
        let (explorer, mut batch) = (self.crew.first(), Batch::default());
        let expanded =
            explorer.expand(states.last().map(Vec::as_slice), states.len(), Some(&mut batch));
        let fault = match ordinal.filter(|&at| (at as usize) < batch.arrivals.len()) {
            Some(at) => {
                let state = row(&batch.words, explorer.width(), at as usize);
                let failure = explorer.check(state, states.len() + 1).err();
                failure.map(|failure| Fault { failure, successor: Some(state.into()) })
            }
            None => expanded.err(),
        };
        fault.ok_or_else(lost)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_has_the_rank_that_holds_it() {
        for (ranks, part) in (1..=PARTS).cartesian_product(0..PARTS) {
            let rank = rank_of(Fingerprint { high: (part as u64) << 56, low: 0 }, ranks);
            assert!(parts_of(rank, ranks).contains(&part), "{part} among {ranks}");
        }
    }

    #[test]
    fn moves_even_out_any_loads() {
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..1000 {
            let mut loads = (0..random.usize(1..9)).map(|_| random.u64(0..4).pow(5)).collect_vec();
            let (even, moves) =
                (loads.iter().sum::<u64>().div_ceil(loads.len() as u64), moves(&loads));
            assert!(moves.iter().map(|one| (one.0, one.1)).all_unique());
            for (giver, taker, count) in moves {
                (loads[giver], loads[taker]) = (loads[giver] - count, loads[taker] + count);
            }
            assert!(loads.iter().all(|&load| load <= even + even / TOLERANCE), "{loads:?}");
        }
    }
}
