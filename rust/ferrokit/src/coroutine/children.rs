//! Waiting for child coroutines: `run`, `all` and `any`.

use std::rc::Rc;

use ferrokit_schedule::TaskId;
use godot::prelude::*;

use super::driver::Driver;
use super::routine::{Routine, schedule};
use super::wait::Wait;

/// When a wait for children is over. `run` is `Any` with one child.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Join {
    All,
    Any,
}

pub(super) struct Children {
    join: Join,
    /// Those that have started, which is in rising order of id.
    started: Vec<TaskId>,
    results: Vec<Variant>,
    left: usize,
}

impl Children {
    pub fn into_started(self) -> Vec<TaskId> {
        self.started
    }

    pub fn left(&self) -> usize {
        self.left
    }

    /// Notes a child's end, and gives the wait's outcome if that decides it.
    fn record(&mut self, child: TaskId, result: Option<&Variant>) -> Option<Variant> {
        let index = self.started.binary_search(&child).ok()?;
        self.left -= 1;
        match (self.join, result) {
            (Join::Any, Some(result)) => return Some(result.clone()),
            (Join::All, Some(result)) => self.results[index] = result.clone(),
            (_, None) => {}
        }
        (self.left == 0).then(|| match self.join {
            Join::All => VarArray::from(self.results.as_slice()).to_variant(),
            Join::Any => Variant::nil(),
        })
    }
}

/// Starts the children in order, until all have started or the wait is decided.
pub(super) fn start(parent: &Routine, join: Join, drivers: Vec<Box<dyn Driver>>) {
    if drivers.is_empty() {
        return parent.resolve(VarArray::new().to_variant());
    }
    parent.set_wait(Wait::Children(Children {
        join,
        started: Vec::with_capacity(drivers.len()),
        results: vec![Variant::nil(); drivers.len()],
        left: drivers.len(),
    }));
    for driver in drivers {
        let child = match &mut *parent.wait.borrow_mut() {
            Wait::Children(children) => {
                let create = |id| Routine::new(id, parent.home, Some(parent.id), driver);
                let child = schedule(|schedule| schedule.insert_child(parent.id, create).cloned());
                children
                    .started
                    .extend(child.as_ref().map(|child| child.id));
                child
            }
            _ => None,
        };
        match child {
            Some(child) => child.run(None),
            None => break,
        }
    }
}

/// Tells a parent that its child has returned `result`, or was stopped. Gives the parent if its
/// wait is now over.
pub(super) fn report_end(child: &Routine, result: Option<&Variant>) -> Option<Rc<Routine>> {
    let parent = Routine::find(child.parent?)?;
    let outcome = match &mut *parent.wait.borrow_mut() {
        Wait::Children(children) => children.record(child.id, result)?,
        _ => return None,
    };
    parent.resolve(outcome);
    Some(parent)
}
