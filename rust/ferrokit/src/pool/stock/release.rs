//! Taking nodes back.

use std::rc::Rc;

use godot::classes::object::ConnectFlags;

use super::Stock;
use crate::pool::collider::{Collider, flushed_ticks, in_physics_callback};
use crate::pool::member::{Member, State};
use crate::pool::roster::Queue;
use crate::pool::settings::Overflow;
use crate::pool::{countdown, direct, live, placement, scene_tree, tweens};
use crate::runtime::Misuse;

/// Releases a member of any pool, and refuses a second release unless the first one caused it.
pub(in crate::pool) fn release(member: &Rc<Member>) -> Result<(), Misuse> {
    let is_echo = || {
        in_physics_callback()
            && member
                .echoes_until
                .get()
                .is_some_and(|tick| flushed_ticks() < tick)
    };
    if matches!(member.state.get(), State::Lingering | State::Idle) && !is_echo() {
        return Err(member.already_released());
    }
    release_if_in_use(member);
    Ok(())
}

pub(in crate::pool) fn release_if_in_use(member: &Rc<Member>) {
    match (member.state.get(), member.stock.upgrade()) {
        (State::Arriving { .. }, _) => member.state.set(State::Arriving { is_unwanted: true }),
        (State::Active, Some(stock)) => stock.put_away(member, true),
        (State::Active, None) => {
            member.state.set(State::Idle);
            member.stop_coroutines();
            if let Some(mut root) = live(&member.root) {
                root.queue_free();
            }
        }
        (State::Leaving | State::Lingering | State::Idle, _) => {}
    }
}

impl Stock {
    pub fn release_all(&self) {
        let active = self.roster.borrow().list(Queue::Active);
        let tickets: Vec<_> = active.iter().map(|member| member.ticket.get()).collect();
        for (member, ticket) in active.iter().zip(tickets) {
            // A use that a hook began in the meantime is not one of those asked for.
            if member.ticket.get() == ticket {
                release_if_in_use(member);
            }
        }
    }

    /// Makes a member idle. One that `was_used` has been announced as acquired; others are new.
    pub(super) fn put_away(&self, member: &Rc<Member>, was_used: bool) {
        member.state.set(State::Leaving);
        self.unlist(member);
        self.prefetch_next(Queue::Active);
        countdown::cancel(member);
        for part in member.subtree.parts().iter() {
            for (hook, is_native) in &part.layout.release_hooks {
                // A script hears only of uses, but a native class has to know that it is idle.
                if (was_used || *is_native)
                    && let Some(mut node) = live(&part.node)
                {
                    node.call(hook, &[]);
                }
            }
        }

        member.stop_coroutines();

        let parts = member.subtree.survey(&self.layouts);
        let colliders = || parts.iter().filter_map(|part| part.collider.as_ref());
        let lingers = colliders().next().is_some() && in_physics_callback();
        if lingers || colliders().any(Collider::is_watched) {
            member
                .echoes_until
                .set(Some(flushed_ticks() + 1 + i64::from(lingers)));
        }
        for part in parts.iter().rev() {
            part.sleep(lingers);
        }
        member.subtree.deafen();
        member.restore_name();
        tweens::end_later(member);
        // A node that goes back before it was ever in a frame is at hand at once, so that a loop of
        // acquires and releases needs no more than one.
        let was_in_play = was_used && !member.is_unsettled.get();
        member.awaits_deferred_calls.set(was_in_play);
        if lingers {
            self.settle_after_callbacks();
        } else if !was_used {
            self.detach_if_wanted(member);
        }
        self.settle_later(member);

        let settings = self.settings.get();
        // A parent refuses to let go while any child enters or exits, and it cannot be asked.
        let lingers = lingers || (was_used && settings.detach_idle);
        member.state.set(if lingers {
            State::Lingering
        } else {
            State::Idle
        });
        let is_surplus = settings.overflow == Overflow::Grow && self.total() >= settings.limit();
        let is_doomed = !direct::is_staying(&member.root);
        if is_surplus || is_doomed || !self.is_open() || !self.is_reusable(member) {
            self.discard(member);
        } else if was_in_play || lingers || member.echoes_until.get().is_some() {
            self.list(member, Queue::Resting);
        } else {
            self.list(member, Queue::Idle);
        }
        if was_used {
            self.emit(&self.released, member);
        }
    }

    /// Deferred calls come only after `_physics_process`, whose casts must not hit the node.
    fn settle_after_callbacks(&self) {
        if let (Some(mut tree), Some(node)) = (scene_tree(), live(&self.node)) {
            let settle = node.callable("_settle");
            if !tree.is_connected("physics_frame", &settle) {
                tree.connect_flags("physics_frame", &settle, ConnectFlags::ONE_SHOT);
            }
        }
    }

    pub(super) fn finish_lingering(&self, member: &Member) {
        member.state.set(State::Leaving);
        member
            .subtree
            .parts()
            .iter()
            .for_each(|part| part.leave_space());
        self.detach_if_wanted(member);
        member.state.set(State::Idle);
    }

    fn detach_if_wanted(&self, member: &Member) {
        if self.settings.get().detach_idle {
            placement::detach(&member.root);
        }
    }
}
