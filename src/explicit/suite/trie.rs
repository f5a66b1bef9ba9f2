//! Random paths through a tree, none of them twice.

use foldhash::HashMap;

#[derive(Default)]
pub struct Trie {
    /// By node: the options that still lead to a new path. The root is the first.
    open: Vec<Vec<u32>>,
    children: HashMap<(usize, u32), usize>,
}

impl Trie {
    pub fn is_exhausted(&self) -> bool {
        self.open.first().is_some_and(Vec::is_empty)
    }

    /// `go` takes an option, or starts at the root, and returns how many options there are then. A
    /// path ends where there are none.
    pub fn draw<E>(
        &mut self,
        random: &mut fastrand::Rng,
        mut go: impl FnMut(Option<usize>) -> Result<usize, E>,
    ) -> Result<(), E> {
        let (mut node, mut taken, mut path) = (0, None, Vec::new());
        loop {
            let options = go(taken)? as u32;
            if node == self.open.len() {
                self.open.push((0..options).collect());
            }
            let Some(place) = random.choice(0..self.open[node].len()) else { break };
            let option = self.open[node][place];
            path.push((node, place));
            taken = Some(option as usize);
            node = *self.children.entry((node, option)).or_insert(self.open.len());
        }
        for (node, place) in path.into_iter().rev() {
            self.open[node].swap_remove(place);
            if !self.open[node].is_empty() {
                break;
            }
        }
        Ok(())
    }
}
