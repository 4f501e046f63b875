//! What a `KitRollback` tells of its session.

use godot::prelude::*;

use super::KitRollback;
use super::run::Figures;
use crate::runtime::to_gstring;

#[godot_api(secondary)]
impl KitRollback {
    /// Whether it was started, and has not stopped.
    #[func]
    fn is_running(&self) -> bool {
        self.running().is_some()
    }

    /// Whether the game stands still, for want of the host's snapshot, of players or of their inputs.
    #[func]
    fn is_waiting(&self) -> bool {
        self.is_running() && self.figures().is_waiting
    }

    /// Why the last session ended, or why [method play_replay] refused a replay.
    #[func]
    fn get_message(&self) -> GString {
        self.message.borrow().clone()
    }

    /// The seconds that an input takes to the host and back. On the host it is that of the farthest guest.
    #[func]
    fn get_ping(&self) -> f64 {
        (self.latest()).map_or(0.0, |it| f64::from(it.figures.get().round_trip) * it.delta)
    }

    /// How often it has rolled back in the last second.
    #[func]
    fn get_rollbacks_per_second(&self) -> i64 {
        self.figures().rollbacks_per_second as i64
    }

    /// How many bytes the session has sent to all peers, without the headers that the network adds.
    #[func]
    fn get_sent_bytes(&self) -> i64 {
        self.figures().sent_bytes as i64
    }

    /// How many packets the session has dropped as damaged, too large, too many, from another build or
    /// from someone who speaks for another player.
    #[func]
    fn get_dropped_packets(&self) -> i64 {
        self.figures().dropped_packets as i64
    }

    // One line for the debugger, which is empty until there has been one.
    #[func]
    fn _get_last_desync(&self) -> GString {
        let summary = self.latest().map(|it| to_gstring(&it.last_desync.borrow()));
        summary.unwrap_or_default()
    }
}

impl KitRollback {
    pub(super) fn figures(&self) -> Figures {
        self.latest().map(|it| it.figures.get()).unwrap_or_default()
    }
}
