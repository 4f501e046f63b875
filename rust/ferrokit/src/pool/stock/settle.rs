//! What a pool does once the script that acquired or released has returned.

use std::rc::Rc;

use super::{Detour, Stock};
use crate::pool::member::{Member, State};
use crate::pool::{live, placement, tweens};

impl Stock {
    /// Has the member settled once the running script has returned, before the next physics step
    /// and before the next drawing.
    pub(super) fn settle_later(&self, member: &Rc<Member>) {
        if !member.is_unsettled.replace(true) {
            self.unsettled.borrow_mut().push(member.clone());
        }
        if !self.is_settle_queued.replace(true) {
            self.defer("_settle");
        }
    }

    fn defer(&self, method: &str) {
        // A Rust closure could still be in the engine's queue when the library is unloaded.
        if let Some(mut node) = live(&self.node) {
            node.call_deferred(method, &[]);
        }
    }

    pub fn settle(&self) {
        self.is_settle_queued.set(false);
        tweens::sweep();
        for detour in self.detours.take() {
            detour.end();
        }
        let mut released = Vec::new();
        for member in self.unsettled.take() {
            member.is_unsettled.set(false);
            if member.state.get() == State::Lingering {
                self.finish_lingering(&member);
            }
            if member.state.get() == State::Active {
                member.subtree.settle();
            } else {
                (member.subtree.parts().iter()).for_each(|part| part.mute_notifier(true));
                released.extend(member.ticket.get().map(|ticket| (member, ticket)));
            }
        }
        if !released.is_empty() {
            self.released_lately.borrow_mut().push_back(released);
            // This goes to the end of the engine's queue, behind what those uses have deferred.
            self.defer("_follow_deferred_calls");
        }
    }

    /// Ends the uses whose deferred calls have been made. Those may have shown or enabled a node.
    pub fn follow_deferred_calls(&self) {
        let released = self.released_lately.borrow_mut().pop_front();
        for (member, ticket) in released.unwrap_or_default() {
            if member.ticket.get() == Some(ticket) && member.state.get() == State::Idle {
                member.state.set(State::Leaving);
                member.subtree.stay_asleep();
                member.state.set(State::Idle);
                member.awaits_deferred_calls.set(false);
            }
        }
    }
}

impl Detour {
    fn end(self) -> Option<()> {
        let mut stand_in = live(&self.stand_in)?;
        stand_in.queue_free();
        placement::attach(&stand_in.get_children().front()?, &live(&self.container)?);
        Some(())
    }
}
