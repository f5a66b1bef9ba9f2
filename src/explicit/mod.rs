//! The explicit engine: enumerates states breadth first, and counts them as TLC does.

mod advice;
mod changes;
mod chart;
mod check;
mod cluster;
mod compile;
mod compiled;
mod crew;
mod disk;
mod explorer;
mod fingerprint;
mod frontier;
mod graph;
mod group;
mod heap;
mod hunt;
mod identifier;
mod lasso;
mod liveness;
mod machine;
mod picture;
mod sample;
mod search;
mod sequential;
mod shrink;
mod simulate;
mod suite;
mod survey;
mod symmetry;
mod system;
mod walk;

pub use check::{Options, check, is_only_breach};
pub use cluster::{Key, MAX_RANKS, Peers};
pub use disk::{Folder, Identity, Stamp, newest_checkpoint_in};
pub use hunt::Hunt;
pub use picture::{Picture, draw};
pub use sample::sample;
pub use simulate::{Simulation, simulate};
pub use suite::{Order, suite};
// For the systems that are not TLA+.
pub use crew::Crew;
pub use fingerprint::{Digest, Fingerprint};
pub use graph::{Edge, Graph};
pub use heap::Word;
pub use liveness::{Position, satisfying};
pub use search::{Ending, Exploration, Options as SearchOptions, Search, Storage};
pub use system::{Arrival, Batch, Explorer, Fault, Labels, Tally};

use crate::value::Value;
use crate::verdict::{Action, Trace};

/// Is told of all that a search or a simulation finds. A search then has one worker.
pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

pub enum Event<'a> {
    /// A search begins, perhaps anew.
    Start,
    /// A new state. One that is outside the constraints has no number.
    State { number: Option<u32>, state: &'a [Value], is_initial: bool },
    /// It comes after its target, and names its action when asked to.
    Step { from: u32, to: Option<u32>, action: &'a mut dyn FnMut() -> Action },
    /// A behaviour of a simulation, with its number.
    Behaviour(u64, &'a Trace),
}

/// What goes to a file or to another rank is in postcard's format.
pub fn encode(value: &(impl serde::Serialize + ?Sized)) -> Vec<u8> {
    postcard::to_stdvec(value).expect("these types have an encoding")
}

pub fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> std::io::Result<T> {
    postcard::from_bytes(bytes).map_err(std::io::Error::other)
}
