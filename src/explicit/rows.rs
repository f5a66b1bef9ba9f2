//! A growing list of rows in blocks, so that workers can fill the blocks and nothing is copied twice.

use std::ops::Range;

/// A smaller block is joined to the one before it, as it is not worth its own allocation.
const LEAST_ROWS: u32 = 32;

#[derive(Default)]
pub struct Rows<T> {
    /// Each with the number of the first row after it.
    blocks: Vec<(u32, Vec<T>)>,
}

impl<T: Copy> Rows<T> {
    /// Adds the rows up to, and without, the one with the number `end`.
    pub fn push(&mut self, end: u32, block: Vec<T>) {
        match self.blocks.last_mut() {
            Some(last) if end - last.0 < LEAST_ROWS => {
                last.0 = end;
                last.1.extend(block);
            }
            _ => self.blocks.push((end, block)),
        }
    }

    pub fn get(&self, number: u32, width: usize) -> &[T] {
        self.range(number..number + 1, width).next().expect("the row exists")
    }

    pub fn range(&self, numbers: Range<u32>, width: usize) -> impl Iterator<Item = &[T]> {
        let mut at = self.blocks.partition_point(|block| block.0 <= numbers.start);
        numbers.map(move |number| {
            at += usize::from(self.blocks[at].0 == number);
            let (end, block) = &self.blocks[at];
            &block[block.len() - (end - number) as usize * width..][..width]
        })
    }
}
