//! Where each entity's components lie.

use std::ops::Range;

/// Where one component lies.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub serial: u64,
    pub column: u32,
    pub row: u32,
}

/// A list of addresses for each slot, all in one allocation.
///
/// A list that grows moves to the end. The room that it leaves is taken back in bulk.
#[derive(Default)]
pub(crate) struct Addresses {
    spans: Vec<Range<u32>>,
    pool: Vec<Address>,
    unused: usize,
}

impl Addresses {
    #[inline]
    fn span(&self, slot: u32) -> Range<usize> {
        (self.spans.get(slot as usize)).map_or(0..0, |it| it.start as usize..it.end as usize)
    }

    /// In the order in which they were added.
    #[inline]
    pub fn of(&self, slot: u32) -> &[Address] {
        &self.pool[self.span(slot)]
    }

    pub fn of_mut(&mut self, slot: u32) -> &mut [Address] {
        let span = self.span(slot);
        &mut self.pool[span]
    }

    pub fn reserve(&mut self, addresses: usize, slots: usize) {
        self.pool.reserve(addresses);
        self.spans.reserve(slots.saturating_sub(self.spans.len()));
    }

    #[inline]
    pub fn push(&mut self, slot: u32, address: Address) {
        if self.unused > (self.pool.len() + self.spans.len()) / 2 {
            self.pack();
        }
        if slot as usize >= self.spans.len() {
            self.spans.resize(slot as usize + 1, 0..0);
        }
        let old = self.span(slot);
        if old.end != self.pool.len() {
            self.pool.extend_from_within(old.clone());
            self.unused += old.len();
        }
        self.pool.push(address);
        let end = self.pool.len() as u32;
        self.spans[slot as usize] = end - 1 - old.len() as u32..end;
    }

    pub fn remove(&mut self, slot: u32, position: usize) -> Address {
        let list = self.of_mut(slot);
        let address = list[position];
        list.copy_within(position + 1.., position);
        let span = &mut self.spans[slot as usize];
        span.end -= 1;
        if span.start == span.end {
            *span = 0..0;
        }
        self.unused += 1;
        address
    }

    /// Empties it. Only `slots` may have addresses.
    pub fn clear(&mut self, slots: impl Iterator<Item = u32>) {
        for slot in slots {
            if let Some(span) = self.spans.get_mut(slot as usize) {
                *span = 0..0;
            }
        }
        self.pool.clear();
        self.unused = 0;
    }

    #[cold]
    fn pack(&mut self) {
        let mut pool = Vec::with_capacity(self.pool.len() - self.unused);
        for span in self.spans.iter_mut().filter(|it| it.start < it.end) {
            let start = pool.len() as u32;
            pool.extend_from_slice(&self.pool[span.start as usize..span.end as usize]);
            *span = start..pool.len() as u32;
        }
        (self.pool, self.unused) = (pool, 0);
    }
}
