//! Keeps reused `Control`s in the order of their acquires, as a container lays out new ones.
//!
//! Moving a child takes time for each sibling that it passes. A row that already stands after all
//! the rows in use needs no move, so the pool hands out those first.

use std::rc::{Rc, Weak};

use godot::prelude::*;

use super::Stock;
use crate::pool::member::Member;
use crate::pool::{direct, live};

/// A look at the container's children must be paid for by one acquire for each so many of them.
const CHILDREN_PER_ACQUIRE: usize = 8;

/// The pool's unused nodes with which the container's children end.
#[derive(Default)]
pub(super) struct Tail {
    /// Each with its index, the last child first.
    members: Vec<(i32, Weak<Member>)>,
    children: i32,
    /// How many acquires must pass before the next look.
    debt: usize,
    frame: Option<i64>,
}

impl Stock {
    /// An idle member that stands after all other children of the container that can be seen.
    pub(super) fn next_in_tail(&self, container: &Gd<Node>) -> Option<Rc<Member>> {
        let (container, mut tail) = (live(container)?, self.tail.borrow_mut());
        let frame = direct::process_frames(&godot::classes::Engine::singleton());
        let is_new_frame = std::mem::replace(&mut tail.frame, frame) != frame;
        tail.debt = if is_new_frame {
            0
        } else {
            tail.debt.saturating_sub(1)
        };
        if tail.children != container.get_child_count() {
            tail.members.clear();
        }
        if tail.members.is_empty() && tail.debt == 0 {
            tail.children = container.get_child_count();
            let unused = |at| {
                let member = Member::of(&container.get_child(at)?)?;
                (std::ptr::eq(member.stock.as_ptr(), self) && !member.is_in_use())
                    .then(|| (at, Rc::downgrade(&member)))
            };
            tail.members = (0..tail.children).rev().map_while(unused).collect();
            tail.debt = tail.members.len() / CHILDREN_PER_ACQUIRE;
        }
        while let Some((at, member)) = tail.members.pop() {
            let is_in_place = |member: &Rc<Member>| {
                !member.is_in_use() && container.get_child(at).as_ref() == Some(&member.root)
            };
            match member.upgrade().filter(is_in_place) {
                Some(member) if member.is_listed_idle() => return Some(member),
                Some(_) => {}
                None => tail.members.clear(),
            }
        }
        None
    }
}
