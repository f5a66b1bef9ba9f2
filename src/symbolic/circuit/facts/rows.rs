//! Sets of literals, as rows of bits. A literal is twice its atom's number, plus 1 if it is negated.

const POSITIVE: u64 = 0x5555_5555_5555_5555;

pub fn has(row: &[u64], literal: usize) -> bool {
    row[literal / 64] >> (literal % 64) & 1 == 1
}

pub fn put(row: &mut [u64], literal: usize, is_member: bool) {
    let word = &mut row[literal / 64];
    *word = *word & !(1 << (literal % 64)) | u64::from(is_member) << (literal % 64);
}

pub fn members(row: &[u64]) -> impl Iterator<Item = usize> {
    row.iter().enumerate().flat_map(|(index, &word)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rests
            .take_while(|&rest| rest != 0)
            .map(move |rest| 64 * index + rest.trailing_zeros() as usize)
    })
}

/// Whether the two together have some literal and its negation.
pub fn clash(a: &[u64], b: &[u64]) -> bool {
    let both = a.iter().zip(b).map(|(a, b)| a | b);
    both.fold(0, |pairs, word| pairs | word & word >> 1) & POSITIVE != 0
}

pub fn unite(row: &mut [u64], other: &[u64]) {
    row.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
}

pub fn intersect(row: &mut [u64], other: &[u64]) {
    row.iter_mut().zip(other).for_each(|(word, other)| *word &= other);
}

#[derive(Default)]
pub struct Rows {
    words: Vec<u64>,
    /// The words in a row.
    width: usize,
}

impl Rows {
    pub fn new(width: usize) -> Rows {
        Rows { words: Vec::new(), width }
    }

    /// A full row for each literal that a row has room for.
    pub fn square(width: usize) -> Rows {
        Rows { words: vec![!0; 64 * width * width], width }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn bytes(&self) -> usize {
        8 * self.words.len()
    }

    /// Returns the number of the new row.
    pub fn push(&mut self, row: &[u64]) -> usize {
        self.words.extend_from_slice(row);
        self.words.len() / self.width - 1
    }

    pub fn truncate(&mut self, rows: usize) {
        self.words.truncate(rows * self.width);
    }

    /// Of a square, keeps the bits whose mirror image is set too.
    pub fn keep_symmetric(&mut self) {
        let width = self.width;
        for (i, j) in (0..width).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let at = |down: usize, across: usize, line: usize| (64 * down + line) * width + across;
            let mut block = std::array::from_fn(|line| self.words[at(i, j, line)]);
            transpose(&mut block);
            block
                .iter_mut()
                .enumerate()
                .for_each(|(line, word)| *word &= self.words[at(j, i, line)]);
            (0..64).for_each(|line| self.words[at(j, i, line)] = block[line]);
            transpose(&mut block);
            (0..64).for_each(|line| self.words[at(i, j, line)] = block[line]);
        }
    }
}

/// Swaps the quarters that are off the diagonal, then theirs, and so on.
fn transpose(block: &mut [u64; 64]) {
    let mut mask = u64::MAX;
    for size in [32, 16, 8, 4, 2, 1] {
        mask ^= mask << size;
        for upper in (0..64).filter(|line| line & size == 0) {
            let differences = (block[upper] >> size ^ block[upper + size]) & mask;
            block[upper] ^= differences << size;
            block[upper + size] ^= differences;
        }
    }
}

impl std::ops::Index<usize> for Rows {
    type Output = [u64];

    fn index(&self, row: usize) -> &[u64] {
        &self.words[row * self.width..][..self.width]
    }
}

impl std::ops::IndexMut<usize> for Rows {
    fn index_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.words[row * self.width..][..self.width]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bit_is_kept_just_if_its_mirror_image_is_set() {
        let (mut random, mut square) = (fastrand::Rng::with_seed(1), Rows::square(3));
        square.words.fill_with(|| random.u64(..));
        let before = Rows { words: square.words.clone(), width: 3 };
        square.keep_symmetric();
        for row in 0..192 {
            let kept = members(&before[row]).filter(|&column| has(&before[column], row));
            assert!(members(&square[row]).eq(kept));
        }
    }
}
