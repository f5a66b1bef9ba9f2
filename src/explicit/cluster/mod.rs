//! The processes of a cluster: how they come to trust each other, and how they exchange a round's data.

mod handshake;
mod link;
mod peers;
mod wire;

pub use handshake::Key;
pub use link::Link;
pub use peers::{MAX_RANKS, Peers};
