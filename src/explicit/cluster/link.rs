//! The exchanges of a search, as a dataflow of timely with one worker in each process. In each, every
//! rank sends one message to every other, and the timestamp counts them. So a rank is never more than
//! one exchange ahead of another, which is all the flow control there is.

use super::peers::{Peers, lost};
use super::wire::{Status, Wire};
use crate::control::Control;
use crate::explicit::{decode, encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use timely::communication::Hooks;
use timely::communication::allocator::zero_copy::initialize::{
    CommsGuard, initialize_networking_from_sockets,
};
use timely::communication::allocator::{Allocator, ProcessBuilder};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::InputHandle;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Input, Operator};
use timely::worker::Worker;

/// Between two looks at the control and the connections.
const NAP: Duration = Duration::from_millis(20);
/// How long a rank that is stopped waits for one that does not answer.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long the last messages have to get through.
const FAREWELL: Duration = Duration::from_secs(2);

/// A process on its own is a cluster of one rank.
pub struct Link {
    rank: usize,
    ranks: usize,
    dataflow: Option<io::Result<Dataflow>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Message {
    from: usize,
    to: usize,
    bytes: ByteBuf,
}

/// The fields are dropped in this order.
struct Dataflow {
    input: InputHandle<u64, CapacityContainerBuilder<Vec<Message>>>,
    worker: Worker,
    /// By sender, in the order of sending.
    inbox: Rc<RefCell<Vec<VecDeque<ByteBuf>>>>,
    addresses: Vec<SocketAddr>,
    control: Control,
    connections: Connections,
}

struct Connections {
    threads: Option<CommsGuard>,
    streams: Vec<TcpStream>,
    /// By rank.
    statuses: Vec<Arc<Status>>,
}

impl Link {
    /// Only the first search of a run is the cluster's.
    pub fn new(peers: Option<&Peers>, control: &Control) -> Link {
        match peers.map(|peers| (peers, peers.take_streams())).filter(|it| it.1.len() > 1) {
            Some((peers, streams)) => {
                let dataflow = Some(Dataflow::new(peers, streams, control));
                Link { rank: peers.rank, ranks: peers.ranks(), dataflow }
            }
            None => Link { rank: 0, ranks: 1, dataflow: None },
        }
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    pub fn ranks(&self) -> usize {
        self.ranks
    }

    /// Gives each rank what is for it, and returns what each has for this one.
    pub fn exchange<T: Serialize + DeserializeOwned>(
        &mut self,
        mut all: Vec<T>,
    ) -> io::Result<Vec<T>> {
        let own = all.remove(self.rank);
        self.trade(own, |_, index| encode(&all[index]))
    }

    /// What each rank gives, by rank.
    pub fn gather<T: Serialize + DeserializeOwned>(&mut self, own: T) -> io::Result<Vec<T>> {
        self.trade(own, |own, _| encode(own))
    }

    /// `message` is given the index of a rank among the others.
    fn trade<T: DeserializeOwned>(
        &mut self,
        own: T,
        message: impl Fn(&T, usize) -> Vec<u8>,
    ) -> io::Result<Vec<T>> {
        let Some(dataflow) = &mut self.dataflow else { return Ok(vec![own]) };
        let dataflow = dataflow.as_mut().map_err(|error| io::Error::other(error.to_string()))?;
        let (from, others) =
            (self.rank, Vec::from_iter((0..self.ranks).filter(|&rank| rank != self.rank)));
        for (index, &to) in others.iter().enumerate() {
            dataflow.input.send(Message { from, to, bytes: message(&own, index).into() });
        }
        dataflow.input.advance_to(dataflow.input.time() + 1);
        dataflow.wait_for(&others)?;
        let mut inbox = dataflow.inbox.borrow_mut();
        let received = others.iter().filter_map(|&rank| inbox[rank].pop_front());
        let mut all = received.map(|bytes| decode(&bytes)).collect::<io::Result<Vec<T>>>()?;
        all.insert(from, own);
        Ok(all)
    }
}

impl Dataflow {
    fn new(
        peers: &Peers,
        streams: Vec<Option<TcpStream>>,
        control: &Control,
    ) -> io::Result<Dataflow> {
        let statuses: Vec<Arc<Status>> = streams.iter().map(|_| Arc::default()).collect();
        let handles =
            streams.iter().flatten().map(TcpStream::try_clone).collect::<io::Result<_>>()?;
        let wire =
            |(stream, status): (Option<_>, &Arc<Status>)| Some(Wire::new(stream?, status.clone()));
        let (wires, hooks) =
            (streams.into_iter().zip(&statuses).map(wire).collect(), Hooks::default());
        let within = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, threads) =
            initialize_networking_from_sockets(within, wires, peers.rank, 1, hooks)?;
        let allocator = Allocator::Tcp(builders.remove(0).build());
        let (mut worker, mut input) =
            (Worker::new(Default::default(), allocator, None), InputHandle::new());
        let inbox = Rc::new(RefCell::new(vec![VecDeque::new(); peers.ranks()]));
        worker.dataflow(|scope| {
            let (route, inbox) =
                (Exchange::new(|message: &Message| message.to as u64), inbox.clone());
            scope.input_from(&mut input).sink(route, "Inbox", move |(messages, _)| {
                messages.for_each(|_, messages: &mut Vec<Message>| {
                    messages
                        .drain(..)
                        .for_each(|it| inbox.borrow_mut()[it.from].push_back(it.bytes))
                })
            })
        });
        let connections = Connections { threads: Some(threads), streams: handles, statuses };
        Ok(Dataflow {
            input,
            worker,
            inbox,
            addresses: peers.addresses.clone(),
            control: control.clone(),
            connections,
        })
    }

    /// Sends what is in the input, and waits for a message from each of these ranks.
    fn wait_for(&mut self, ranks: &[usize]) -> io::Result<()> {
        let (mut stopped_at, statuses) = (None, &self.connections.statuses);
        loop {
            let has_ended = |rank: &&usize| statuses[**rank].has_ended.load(Ordering::Acquire);
            let ended = Vec::from_iter(ranks.iter().filter(has_ended).copied());
            // The first step takes in what has come, and by the second the operator has had it.
            self.worker.step();
            self.worker.step();
            let awaited = |ranks: &[usize]| {
                Vec::from_iter(
                    ranks.iter().copied().filter(|&rank| self.inbox.borrow()[rank].is_empty()),
                )
            };
            let is_out_of_patience = self.control.is_stopped()
                && stopped_at.get_or_insert_with(Instant::now).elapsed() > PATIENCE;
            match (awaited(ranks), awaited(&ended)) {
                (awaited, _) if awaited.is_empty() => return Ok(()),
                (_, gone) if !gone.is_empty() => return Err(lost(&self.addresses, gone)),
                (awaited, _) if is_out_of_patience => return Err(lost(&self.addresses, awaited)),
                _ => self.worker.step_or_park(Some(NAP)),
            };
        }
    }
}

impl Drop for Connections {
    /// Closing a connection on which more is yet to come could lose what was sent last.
    fn drop(&mut self) {
        let (threads, (sender, joined)) = (self.threads.take(), mpsc::channel::<()>());
        let _ = std::thread::Builder::new().spawn(move || drop((threads, sender)));
        let _ = joined.recv_timeout(FAREWELL);
        self.streams.iter().for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
        let sent: u64 =
            self.statuses.iter().map(|status| status.sent.load(Ordering::Relaxed)).sum();
        tracing::info!(sent_bytes = sent);
    }
}
