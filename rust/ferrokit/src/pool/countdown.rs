//! `release_after`.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::task::Poll;

use super::member::Member;
use super::{live, stock};
use crate::runtime::{Misuse, frame};

thread_local! {
    /// `None` while nothing polls.
    static COUNTING: RefCell<Option<Vec<Weak<Member>>>> = const { RefCell::new(None) };
}

/// The time left to one use of a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Countdown {
    seconds: Option<f64>,
    /// Keeps a node that is reused many times in a frame from being listed as often.
    is_listed: bool,
}

pub(super) fn start(member: &Rc<Member>, seconds: f64) -> Result<(), Misuse> {
    if !(seconds.is_finite() && seconds >= 0.0) {
        return Err(Misuse::new(
            format!("the delay is {seconds}"),
            "Give a finite number of seconds, 0 or more",
        ));
    }
    if !member.is_in_use() {
        return Err(member.already_released());
    }
    let countdown = Countdown {
        seconds: Some(seconds),
        is_listed: true,
    };
    if !member.countdown.replace(countdown).is_listed {
        COUNTING.with_borrow_mut(|counting| {
            let counting = counting.get_or_insert_with(|| {
                frame::poll_each_frame(tick);
                Vec::new()
            });
            counting.push(Rc::downgrade(member));
        });
    }
    Ok(())
}

pub(super) fn cancel(member: &Member) {
    (member.countdown).update(|countdown| Countdown {
        seconds: None,
        ..countdown
    });
}

fn tick() -> Poll<()> {
    let mut due = Vec::new();
    COUNTING.with_borrow_mut(|counting| {
        counting.get_or_insert_default().retain(|member| {
            let Some(member) = member.upgrade() else {
                return false;
            };
            let (Some(mut seconds), Some(node)) =
                (member.countdown.take().seconds, live(&member.root))
            else {
                return false;
            };
            if node.is_inside_tree() && node.can_process() {
                seconds -= node.get_process_delta_time();
                if seconds <= 0.0 {
                    due.push(member.clone());
                }
            }
            member.countdown.set(Countdown {
                seconds: Some(seconds),
                is_listed: true,
            });
            true
        });
    });
    for member in due {
        // An earlier release in this loop may have released this node, or given it a new use.
        if member
            .countdown
            .get()
            .seconds
            .is_some_and(|seconds| seconds <= 0.0)
        {
            stock::release_if_in_use(&member);
        }
    }
    COUNTING.with_borrow_mut(|counting| {
        counting
            .take_if(|counting| counting.is_empty())
            .map_or(Poll::Pending, |_| Poll::Ready(()))
    })
}
