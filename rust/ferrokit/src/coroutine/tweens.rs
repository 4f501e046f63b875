//! Ends the waits for tweens that will never finish, and ties a tween to the coroutine that leads it.
//!
//! A tween that is killed, or whose node is freed, emits nothing. The waiting function usually
//! keeps it alive too, so only asking it shows that its signals can no longer come.

use std::cell::RefCell;

use ferrokit_schedule::TaskId;
use godot::classes::Tween;
use godot::prelude::*;

use super::ending;
use super::routine::{Routine, schedule};
use super::wait::Wait;

/// A tween that is killed when its wait ends early.
pub(super) struct Led {
    tween: Gd<Tween>,
    /// Whether it is paused because its coroutine stands still, and not by the game.
    is_held: bool,
}

impl Led {
    fn follow(&mut self, is_active: bool) {
        if !is_active && self.tween.is_running() {
            self.tween.pause();
            self.is_held = true;
        } else if is_active && std::mem::take(&mut self.is_held) && self.tween.is_valid() {
            self.tween.play();
        }
    }
}

impl Drop for Led {
    fn drop(&mut self) {
        if !has_finished(&self.tween) {
            self.tween.kill();
        }
    }
}

fn has_finished(tween: &Gd<Tween>) -> bool {
    tween.get_loops_left() == 0 && !tween.is_running()
}

/// Begins the wait of `KitCoroutine.tween`.
pub(super) fn lead(routine: &Routine, tween: Gd<Tween>) {
    if has_finished(&tween) {
        return routine.resolve(true.to_variant());
    }
    let finished = Signal::from_object_signal(&tween, "finished");
    let is_held = false;
    let led = Led { tween, is_held };
    routine.listen(finished, |_link| Wait::Tween { _link, led }, None);
}

/// Pauses the tweens that these coroutines lead, if they stand still, and lets the others go on.
pub(super) fn follow_pauses(coroutines: Vec<TaskId>) {
    for routine in coroutines.into_iter().filter_map(Routine::find) {
        if let Wait::Tween { led, .. } = &mut *routine.wait.borrow_mut() {
            led.follow(schedule(|schedule| schedule.is_active(routine.id)));
        }
    }
}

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

/// Ends the waits whose tweens have died: a coroutine that leads one goes on, and any other stops.
/// The engine steps each of these tweens anyway.
pub(super) fn end_waits_for_dead() {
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
    for routine in stranded.into_iter().filter_map(Routine::find) {
        let is_leading = matches!(*routine.wait.borrow(), Wait::Tween { .. });
        match is_leading {
            true => routine.resolve(false.to_variant()),
            false => ending::stop([routine.id]),
        }
    }
    follow_pauses(WATCHES.with_borrow(|all| all.iter().map(|it| it.coroutine).collect()));
}
