//! Connects each rank to every other, and carries the few messages that come before the search.

use super::handshake::{self, Key};
use crate::control::Control;
use crate::explicit::{decode, encode};
use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use socket2::{SockRef, TcpKeepalive};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Mutex, MutexGuard, mpsc};
use std::time::{Duration, Instant};

/// Each rank answers for at least one part of the fingerprints.
pub const MAX_RANKS: usize = 256;

/// How long the ranks wait for each other to start.
const PATIENCE: Duration = Duration::from_secs(300);
const HANDSHAKE: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_millis(10);
/// Past this many unfinished handshakes, the oldest is ended.
const MAX_CALLERS: usize = 2 * MAX_RANKS;
/// A machine that has not answered for about twice this long is lost.
const SILENCE: Duration = Duration::from_secs(10);

pub struct Peers {
    pub rank: usize,
    /// By rank.
    pub(super) addresses: Vec<SocketAddr>,
    /// By rank, and with none for the own. The search takes them.
    streams: Mutex<Vec<Option<TcpStream>>>,
}

pub(super) fn lost(addresses: &[SocketAddr], ranks: impl IntoIterator<Item = usize>) -> io::Error {
    let ranks = ranks.into_iter().map(|rank| format!("rank {rank} ({})", addresses[rank]));
    io::Error::other(format!("the cluster has lost {}", ranks.format(" and ")))
}

fn limit_waits(stream: &TcpStream, limit: Option<Duration>) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    stream.set_read_timeout(limit).and(stream.set_write_timeout(limit))
}

fn tune(stream: &TcpStream) -> io::Result<()> {
    let socket = SockRef::from(stream);
    socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(SILENCE).with_interval(SILENCE / 8))?;
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(2 * SILENCE))?;
    stream.set_nodelay(true).and(limit_waits(stream, None))
}

impl Peers {
    /// Each rank calls those before it, and listens only until those after it have called. A wrong key
    /// is an error of the kind [`ErrorKind::PermissionDenied`] for the caller, and none for the listener.
    pub fn connect(
        addresses: Vec<SocketAddr>,
        rank: usize,
        key: Key,
        control: &Control,
    ) -> io::Result<Peers> {
        let (own, last) = (addresses[rank], (addresses.len() - 1) as u8);
        let listener = (rank < last.into()).then(|| TcpListener::bind(own)).transpose();
        let listener = listener
            .map_err(|error| io::Error::other(format!("cannot listen on {own}: {error}")))?;
        listener.iter().try_for_each(|listener| listener.set_nonblocking(true))?;
        let mut streams: Vec<Option<TcpStream>> = addresses.iter().map(|_| None).collect();
        let (started, (sender, greeted)) = (Instant::now(), mpsc::channel());
        let (mut callers, mut has_warned) =
            (std::collections::VecDeque::<(SocketAddr, TcpStream)>::new(), false);
        loop {
            let missing = streams
                .iter()
                .positions(Option::is_none)
                .filter(|&other| other != rank)
                .collect_vec();
            if missing.is_empty() {
                break;
            }
            if control.is_stopped() || started.elapsed() > PATIENCE {
                let why = format!(
                    "rank {} has not joined the cluster",
                    missing.iter().join(" and rank ")
                );
                return Err(io::Error::new(ErrorKind::TimedOut, why));
            }
            for other in missing.into_iter().filter(|&other| other < rank) {
                streams[other] = call(addresses[other], &key, [rank as u8, other as u8, last])?;
            }
            // Each caller has a thread, so that one which says nothing holds up no other.
            for (mut stream, from) in listener
                .iter()
                .flat_map(|it| std::iter::from_fn(|| it.accept().ok()))
                .take(MAX_CALLERS)
            {
                let (Ok(handle), sender) = (stream.try_clone(), sender.clone()) else { continue };
                callers.push_back((from, handle));
                if callers.len() > MAX_CALLERS {
                    callers
                        .pop_front()
                        .into_iter()
                        .for_each(|oldest| drop(oldest.1.shutdown(Shutdown::Both)));
                }
                let _ = std::thread::Builder::new().spawn(move || {
                    let caller = limit_waits(&stream, Some(HANDSHAKE))
                        .and_then(|()| handshake::listen(&mut stream, &key, [rank as u8, last]));
                    let _ = sender.send((from, caller.map(|caller| (caller, stream))));
                });
            }
            for (from, result) in greeted.recv_timeout(RETRY).into_iter().chain(greeted.try_iter())
            {
                callers.retain(|caller| caller.0 != from);
                match result {
                    Ok((caller, stream)) => streams[usize::from(caller)] = Some(stream),
                    Err(error) if error.kind() == ErrorKind::PermissionDenied && !has_warned => {
                        control.note(format!(
                            "{} has another key or list of hosts, and is not let in",
                            from.ip()
                        ));
                        has_warned = true;
                    }
                    Err(_) => {}
                }
            }
        }
        callers.into_iter().for_each(|stray| drop(stray.1.shutdown(Shutdown::Both)));
        streams.iter().flatten().try_for_each(tune)?;
        Ok(Peers { rank, addresses, streams: streams.into() })
    }

    pub fn ranks(&self) -> usize {
        self.addresses.len()
    }

    fn streams(&self) -> MutexGuard<'_, Vec<Option<TcpStream>>> {
        self.streams.lock().expect("sending does not panic")
    }

    /// Empty for all searches but the first.
    pub(super) fn take_streams(&self) -> Vec<Option<TcpStream>> {
        std::mem::take(&mut self.streams())
    }

    /// What each rank gives, by rank.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, own: &T) -> io::Result<Vec<T>> {
        let (streams, bytes) = (self.streams(), encode(own));
        let receive = |mut stream: &TcpStream| {
            let (mut length, mut bytes) = ([0; 8], Vec::new());
            stream.read_exact(&mut length)?;
            stream.take(u64::from_be_bytes(length)).read_to_end(&mut bytes)?;
            decode(&bytes)
        };
        // The ranks send in turn, so that no two wait for each other to read.
        let turn = |(rank, stream): (usize, &Option<TcpStream>)| {
            if let Some(stream) = stream {
                return receive(stream).map_err(|_| lost(&self.addresses, [rank]));
            }
            for (other, stream) in streams.iter().enumerate() {
                let Some(mut stream) = stream.as_ref() else { continue };
                let sent = stream
                    .write_all(&(bytes.len() as u64).to_be_bytes())
                    .and_then(|()| stream.write_all(&bytes));
                sent.map_err(|_| lost(&self.addresses, [other]))?;
            }
            decode(&bytes)
        };
        streams.iter().enumerate().map(turn).collect()
    }
}

/// `None` if nothing answers there yet.
fn call(address: SocketAddr, key: &Key, ranks: [u8; 3]) -> io::Result<Option<TcpStream>> {
    let Ok(mut stream) = TcpStream::connect_timeout(&address, HANDSHAKE) else { return Ok(None) };
    // With nobody listening, the system may have given the caller that very port.
    if stream.local_addr().is_ok_and(|local| local == address) {
        return SockRef::from(&stream).set_linger(Some(Duration::ZERO)).map(|()| None);
    }
    match limit_waits(&stream, Some(HANDSHAKE))
        .and_then(|()| handshake::call(&mut stream, key, ranks))
    {
        Ok(()) => Ok(Some(stream)),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            let why =
                format!("rank {} at {address} has another key, or another list of hosts", ranks[1]);
            Err(io::Error::new(ErrorKind::PermissionDenied, why))
        }
        Err(_) => Ok(None),
    }
}
