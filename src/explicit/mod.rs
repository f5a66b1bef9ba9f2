//! The explicit engine: enumerates states breadth first, and counts them as TLC does.

mod changes;
mod check;
mod chunk;
mod compile;
mod crew;
mod explorer;
mod frontier;
mod graph;
mod heap;
mod hunt;
mod lasso;
mod liveness;
mod machine;
mod picture;
mod rows;
mod sample;
mod search;
mod seen;
mod sequential;
mod shrink;
mod simulate;
mod symmetry;
mod system;
mod walk;

pub use check::{Options, check, is_only_breach};
pub use hunt::Hunt;
pub use picture::{Picture, draw};
pub use sample::sample;
pub use simulate::{Simulation, simulate};
// For the systems that are not TLA+.
pub use crew::Crew;
pub use graph::{Edge, Graph};
pub use heap::Word;
pub use liveness::{Position, satisfying};
pub use search::{Ending, Exploration, Options as SearchOptions, Search};
pub use symmetry::digest;
pub use system::{Arrival, Batch, Explorer, Fault, Labels};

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
