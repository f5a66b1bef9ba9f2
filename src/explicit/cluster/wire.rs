//! A connection as timely is to see it. It panics when one breaks, so here a break looks like an
//! orderly end, and is noted for the [`Link`](super::Link) to report.

use std::io::{self, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use timely::communication::allocator::zero_copy::stream::Stream;

/// A message of timely's is six numbers, and then as many bytes as the fifth says. One without any ends the stream.
const HEADER: usize = 48;
const LENGTH_AT: usize = 32;

pub struct Wire {
    stream: BufReader<TcpStream>,
    /// The message that is being handed on. It is whole before any of it is.
    message: io::Cursor<Vec<u8>>,
    is_last: bool,
    status: Arc<Status>,
}

#[derive(Default)]
pub struct Status {
    /// All that the peer has sent is with the worker, and no more will come.
    pub has_ended: AtomicBool,
    pub sent: AtomicU64,
}

impl Wire {
    pub fn new(stream: TcpStream, status: Arc<Status>) -> Wire {
        Wire {
            stream: BufReader::new(stream),
            message: io::Cursor::default(),
            is_last: false,
            status,
        }
    }

    fn receive(&mut self, message: &mut Vec<u8>) -> Option<()> {
        message.resize(HEADER, 0);
        self.stream.read_exact(message).ok()?;
        let length = u64::from_be_bytes(*message[LENGTH_AT..].first_chunk()?);
        let read = (&mut self.stream).take(length).read_to_end(message).ok()?;
        (length > 0 && read as u64 == length).then_some(())
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.message.position() == self.message.get_ref().len() as u64 && !self.is_last {
            let mut message = std::mem::take(&mut self.message).into_inner();
            if self.receive(&mut message).is_none() {
                (message, self.is_last) = (vec![0; HEADER], true);
                self.status.has_ended.store(true, Ordering::Release);
            }
            self.message = io::Cursor::new(message);
        }
        self.message.read(buffer)
    }
}

impl Write for Wire {
    /// The reader notices a break too.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.stream.get_mut().write_all(bytes).is_err() {
            self.shutdown(Shutdown::Both)?;
        }
        self.status.sent.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Wire {
    fn try_clone(&self) -> io::Result<Wire> {
        Ok(Wire::new(self.stream.get_ref().try_clone()?, self.status.clone()))
    }

    fn set_nonblocking(&self, is_nonblocking: bool) -> io::Result<()> {
        self.stream.get_ref().set_nonblocking(is_nonblocking)
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.stream.get_ref().shutdown(how).or(Ok(()))
    }
}
