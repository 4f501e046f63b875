//! Ends the waits for tweens that will never finish.
//!
//! A tween that is killed, or whose node is freed, emits nothing. The waiting function usually
//! keeps it alive too, so only asking it shows that its signals can no longer come.

use std::cell::RefCell;

use ferrokit_schedule::TaskId;
use godot::classes::Tween;
use godot::prelude::*;

use super::ending;
use super::routine::Routine;

/// A coroutine's wait for a signal of a tween.
struct Watch {
    tween: InstanceId,
    coroutine: TaskId,
    ticket: u64,
}

thread_local! {
    static WATCHES: RefCell<Vec<Watch>> = const { RefCell::new(Vec::new()) };
}

/// Follows the wait with this ticket, if `signal` is a tween's.
pub(super) fn watch(signal: &Signal, coroutine: TaskId, ticket: u64) {
    let id = signal.object_id().filter(|id| id.is_ref_counted());
    if let Some(tween) = id.filter(|id| Gd::<Tween>::try_from_instance_id(*id).is_ok()) {
        let watch = Watch {
            tween,
            coroutine,
            ticket,
        };
        WATCHES.with_borrow_mut(|watches| watches.push(watch));
    }
}

/// Stops the coroutines whose tweens have died. The engine steps each of these tweens anyway.
pub(super) fn stop_waits_for_dead() {
    let mut watches = WATCHES.take();
    let mut stranded = Vec::new();
    watches.retain(|watch| {
        if Routine::find(watch.coroutine).is_none_or(|it| it.ticket.get() != watch.ticket) {
            return false;
        }
        let tween = Gd::<Tween>::try_from_instance_id(watch.tween);
        let is_alive = tween.is_ok_and(|tween| tween.is_valid());
        stranded.extend((!is_alive).then_some(watch.coroutine));
        is_alive
    });
    WATCHES.set(watches);
    ending::stop(stranded);
}
