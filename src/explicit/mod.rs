//! The explicit engine: enumerates states breadth first, and counts them as TLC does.

mod check;
mod chunk;
mod compile;
mod crew;
mod explorer;
mod graph;
mod heap;
mod lasso;
mod liveness;
mod machine;
mod picture;
mod rows;
mod search;
mod seen;
mod simulate;
mod symmetry;
mod system;

pub use check::{Options, check, is_only_breach};
pub use picture::{Picture, draw};
pub use simulate::{Simulation, simulate};
// For the systems that are not TLA+.
pub use crew::Crew;
pub use graph::{Edge, Graph};
pub use heap::Word;
pub use liveness::{Position, satisfying};
pub use search::{Ending, Options as SearchOptions, Search};
pub use symmetry::digest;
pub use system::{Arrival, Batch, Explorer, Fault, Labels};
