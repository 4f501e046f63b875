//! Carries a packed state from the host to a guest, in chunks that are repeated until they arrive.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::packet::{Chunk, Fault, Receipt};
use crate::{MAX_SNAPSHOT, Tick};

const CHUNK_BYTES: usize = 1100;

/// About 4 Mbit/s at 60 Hz, which leaves a home connection room for the game.
const CHUNKS_IN_A_TICK: usize = 8;

/// How many chunks may be on their way. A receipt has a bit for each.
const WINDOW: u32 = u128::BITS;

/// After how many ticks a chunk without a receipt is sent again.
const PATIENCE: u32 = 16;

fn chunk_count(size: usize) -> u32 {
    size.div_ceil(CHUNK_BYTES) as u32
}

pub(crate) struct Upload {
    pub tick: Tick,
    bytes: Rc<[u8]>,
    clock: u32,
    /// The first chunk without a receipt.
    next: u32,
    /// For the chunks that were sent, when to do so again. `None` after a receipt.
    due: BTreeMap<u32, Option<u32>>,
}

impl Upload {
    pub fn new(tick: Tick, bytes: Rc<[u8]>) -> Self {
        Self {
            tick,
            bytes,
            clock: 0,
            next: 0,
            due: BTreeMap::new(),
        }
    }

    pub fn hear(&mut self, receipt: &Receipt) {
        let count = chunk_count(self.bytes.len());
        if receipt.tick != self.tick || !(self.next..=count).contains(&receipt.next) {
            return;
        }
        self.next = receipt.next;
        self.due = self.due.split_off(&self.next);
        let arrived = (0..WINDOW).filter(|bit| (receipt.later >> bit) & 1 == 1);
        self.due.extend(arrived.map(|bit| (self.next + bit, None)));
    }

    /// What to send in this tick.
    pub fn chunks(&mut self) -> Vec<Chunk> {
        self.clock = self.clock.saturating_add(1);
        let window = self.next..chunk_count(self.bytes.len()).min(self.next + WINDOW);
        let is_due = |index: &u32| match self.due.get(index) {
            Some(due) => due.is_some_and(|it| it <= self.clock),
            None => true,
        };
        let indices = Vec::from_iter(window.filter(is_due).take(CHUNKS_IN_A_TICK));
        let chunk = |index: u32| {
            let again = self.clock.saturating_add(PATIENCE);
            self.due.insert(index, Some(again));
            let rest = &self.bytes[index as usize * CHUNK_BYTES..];
            Chunk {
                tick: self.tick,
                size: self.bytes.len() as u32,
                index,
                bytes: rest[..rest.len().min(CHUNK_BYTES)].to_vec(),
            }
        };
        indices.into_iter().map(chunk).collect()
    }
}

/// It holds what has arrived, never what a chunk announces.
pub(crate) struct Download {
    tick: Tick,
    size: usize,
    bytes: Vec<u8>,
    /// The chunks that came before one that is missing.
    early: BTreeMap<u32, Vec<u8>>,
}

impl Download {
    /// Adds a chunk to a download, or begins one with it.
    pub fn take(download: &mut Option<Self>, chunk: Chunk) -> Result<(), Fault> {
        let size = chunk.size as usize;
        if size > MAX_SNAPSHOT {
            return Err(Fault::TooLarge);
        }
        let rest = size.saturating_sub((chunk.index as usize).saturating_mul(CHUNK_BYTES));
        if rest == 0 || chunk.bytes.len() != rest.min(CHUNK_BYTES) {
            return Err(Fault::Damaged);
        }
        let this = download.get_or_insert_with(|| Self {
            tick: chunk.tick,
            size,
            bytes: Vec::new(),
            early: BTreeMap::new(),
        });
        if (this.tick, this.size) != (chunk.tick, size) {
            return Err(Fault::Damaged);
        }
        if (this.next()..this.next() + WINDOW).contains(&chunk.index) {
            this.early.insert(chunk.index, chunk.bytes);
        }
        while let Some(bytes) = this.early.remove(&this.next()) {
            this.bytes.extend(bytes);
        }
        Ok(())
    }

    /// Ends a download that is whole, and gives its bytes.
    pub fn finish(download: &mut Option<Self>) -> Option<Rc<[u8]>> {
        let whole = download.take_if(|it| it.bytes.len() == it.size)?;
        Some(whole.bytes.into())
    }

    pub fn receipt(&self) -> Receipt {
        let next = self.next();
        Receipt {
            tick: self.tick,
            next,
            later: self.early.keys().map(|index| 1 << (index - next)).sum(),
        }
    }

    fn next(&self) -> u32 {
        chunk_count(self.bytes.len())
    }
}
