//! Which of a pool's nodes are in use, and which is next.

use std::collections::BTreeMap;

/// The three queues of a pool.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Queue {
    Active,
    /// Released, but it has yet to get its deferred calls or to leave the tree, or physics has yet
    /// to report the end of its overlaps.
    Resting,
    Idle,
}

/// A place in a queue. No two are equal, so a ticket also names one use of a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Ticket {
    queue: Queue,
    serial: u64,
}

impl Ticket {
    pub fn queue(self) -> Queue {
        self.queue
    }
}

/// First-in, first-out queues from which any entry can leave early.
pub(super) struct Roster<T> {
    queues: [BTreeMap<u64, T>; 3],
    last_serial: u64,
}

impl<T: Clone> Roster<T> {
    pub fn push(&mut self, queue: Queue, entry: T) -> Ticket {
        self.last_serial += 1;
        let serial = self.last_serial;
        self.queues[queue as usize].insert(serial, entry);
        Ticket { queue, serial }
    }

    pub fn remove(&mut self, ticket: Ticket) -> Option<T> {
        self.queues[ticket.queue as usize].remove(&ticket.serial)
    }

    pub fn oldest(&self, queue: Queue) -> Option<T> {
        self.queues[queue as usize].values().next().cloned()
    }

    /// The entries, oldest first.
    pub fn list(&self, queue: Queue) -> Vec<T> {
        self.queues[queue as usize].values().cloned().collect()
    }

    pub fn count(&self, queue: Queue) -> usize {
        self.queues[queue as usize].len()
    }

    pub fn total(&self) -> usize {
        self.queues.iter().map(BTreeMap::len).sum()
    }
}

impl<T> Default for Roster<T> {
    fn default() -> Self {
        Self {
            queues: Default::default(),
            last_serial: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_ticket_cannot_remove_a_newer_entry() {
        let mut roster = Roster::default();
        let first_use = roster.push(Queue::Active, 'a');
        assert_eq!(roster.remove(first_use), Some('a'));
        roster.push(Queue::Active, 'a');
        assert_eq!(roster.remove(first_use), None);
        assert_eq!(roster.count(Queue::Active), 1);
    }

    #[test]
    fn entries_keep_their_order_when_one_leaves_early() {
        let mut roster = Roster::default();
        let tickets = ['a', 'b', 'c'].map(|entry| roster.push(Queue::Idle, entry));
        roster.push(Queue::Resting, 'd');
        roster.remove(tickets[0]);
        assert_eq!(roster.oldest(Queue::Idle), Some('b'));
        assert_eq!(roster.list(Queue::Idle), ['b', 'c']);
        assert_eq!(roster.total(), 3);
    }
}
