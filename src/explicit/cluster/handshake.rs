//! Two processes show each other that they hold one key, without sending it. Until they have, only
//! messages of fixed sizes are read, and nothing in them is used but the ranks.
//!
//! The caller sends its rank and a fresh number, and the listener a fresh number. The caller then sends
//! a keyed hash of all that, and the listener answers with another only if that one is right.

use std::io::{self, Read, Write};

const GREETING: &[u8; 16] = b"symcheck peer 1\n";
/// A shorter key could be guessed from a handshake that is overheard.
const LEAST_KEY_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub struct Key([u8; blake3::KEY_LEN]);

/// All that the proofs are bound to: the caller's rank, the listener's, their number, and both fresh numbers.
struct Transcript([u8; 3], [[u8; 32]; 2]);

impl Key {
    /// White space around it is no part of it, as editors add some.
    pub fn new(content: &[u8]) -> Result<Key, String> {
        let content = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content).trim_ascii();
        match content.len() >= LEAST_KEY_BYTES {
            true => Ok(Key(blake3::derive_key("symcheck cluster key 1", content))),
            false => Err(format!("a key needs at least {LEAST_KEY_BYTES} bytes")),
        }
    }

    /// Hashes are compared in constant time.
    fn proof(&self, side: &str, Transcript(ranks, numbers): &Transcript) -> blake3::Hash {
        blake3::keyed_hash(&self.0, &[side.as_bytes(), ranks, numbers.as_flattened()].concat())
    }
}

fn fresh() -> io::Result<[u8; 32]> {
    let mut number = [0; _];
    Ok(getrandom::fill(&mut number).map(|()| number)?)
}

fn read<const N: usize>(stream: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).map(|()| bytes)
}

fn require(holds: bool) -> io::Result<()> {
    if holds { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

/// `last` is the greatest rank.
pub fn call(
    stream: &mut (impl Read + Write),
    key: &Key,
    [own, other, last]: [u8; 3],
) -> io::Result<()> {
    let number = fresh()?;
    stream.write_all(&[&GREETING[..], &[own], &number].concat())?;
    let transcript = Transcript([own, other, last], [number, read(stream)?]);
    stream.write_all(key.proof("caller", &transcript).as_bytes())?;
    require(key.proof("listener", &transcript) == read::<32>(stream)?)
}

/// Returns the caller's rank.
pub fn listen(stream: &mut (impl Read + Write), key: &Key, [own, last]: [u8; 2]) -> io::Result<u8> {
    if read(stream)? != *GREETING {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let [caller] = read(stream)?;
    let transcript = Transcript([caller, own, last], [read(stream)?, fresh()?]);
    stream.write_all(&transcript.1[1])?;
    let is_right =
        key.proof("caller", &transcript) == read::<32>(stream)? && own < caller && caller <= last;
    let proof = if is_right { key.proof("listener", &transcript).into() } else { [0; 32] };
    stream.write_all(&proof)?;
    require(is_right).map(|()| caller)
}
