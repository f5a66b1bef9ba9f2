//! The files of a search. Each is written once and never changed; `docs/checkpoints.md` has the format.

mod checkpoint;
mod file;
mod folder;
mod identity;

pub use checkpoint::{Checkpoint, Level, Snapshot, Stamp};
pub use file::{Kind, Stored};
pub use folder::{Folder, Keeper, newest_checkpoint_in};
pub use identity::Identity;
