//! Where the file work of every subsystem runs. No job here needs the main thread, so the main
//! thread can always wait for one.

use std::cell::Cell;
use std::sync::mpsc::Receiver;

use ferrokit_save::disk::Disk;
use ferrokit_save::queue::{Lane, Queue};
use ferrokit_save::slot::{Folder, Slot};
use ferrokit_save::{Error, ErrorKind, Result};
use godot::prelude::*;

use super::pause;
use crate::runtime::exit::{ExitStage, at_exit};
use crate::runtime::{background, frame};

static QUEUE: Queue = Queue::new();

thread_local! {
    /// For each [`ExitStage`], whether it waits for the queue.
    static DRAINS_AT: [Cell<bool>; 2] = const { [Cell::new(false), Cell::new(false)] };
}

/// File work that has been prepared on the main thread.
pub(super) struct Work<T> {
    pub lanes: Vec<Lane>,
    /// What the job reads from, and only the main thread may free. Its task keeps these.
    pub held: Vec<Variant>,
    runs_scripts: bool,
    job: Box<dyn FnOnce() -> Result<T> + Send>,
}

/// Whether any save, load or delete is still being carried out in the background.
pub(crate) fn is_busy() -> bool {
    QUEUE.is_busy()
}

pub(super) fn finish_slot(slot: &Slot) {
    QUEUE.finish(&slot.lane());
}

pub(super) fn finish_all() {
    QUEUE.finish_all();
}

impl<T: Send + 'static> Work<T> {
    pub fn on(
        slot: Slot,
        job: impl FnOnce(&Slot, &dyn Disk) -> Result<T> + Send + 'static,
    ) -> Self {
        Self {
            lanes: vec![slot.lane()],
            held: Vec::new(),
            runs_scripts: slot.folder().is_in_storage(),
            job: Box::new(move || job(&slot, &*slot.folder().disk()?)),
        }
    }

    /// Work that comes after all that has been asked of the folder's slots.
    pub fn on_folder(folder: Folder, job: fn(&Folder, &dyn Disk) -> Result<T>) -> Self {
        Self {
            lanes: QUEUE.lanes_in(folder.path()),
            held: Vec::new(),
            runs_scripts: folder.is_in_storage(),
            job: Box::new(move || job(&folder, &*folder.disk()?)),
        }
    }

    /// Gives it a place in the order of another slot too.
    pub fn also_on(mut self, slot: &Slot) -> Self {
        self.lanes.push(slot.lane());
        self
    }

    pub fn holding(self, held: Vec<Variant>) -> Self {
        Self { held, ..self }
    }

    /// Does the work now, after whatever was asked of its slots earlier.
    pub fn run(self) -> Result<T> {
        let outcome = QUEUE.run(self.lanes, self.job);
        outcome.recv().unwrap_or_else(|_| Err(panicked()))
    }

    /// Does the work in the background. The game neither exits nor is paused before it is done.
    /// Gives also what must be kept until then.
    pub fn start(self) -> (Receiver<Result<T>>, Vec<Variant>) {
        let needs_scripts = self.runs_scripts || !self.held.is_empty();
        if pause::is_pausing() || (needs_scripts && frame::has_stopped()) {
            return (QUEUE.run(self.lanes, self.job), Vec::new());
        }
        drain_at(match needs_scripts {
            true => ExitStage::BeforeTreeExits,
            false => ExitStage::BeforeUnload,
        });
        let spawn = |worker| _ = background::handle().spawn_blocking(worker);
        (QUEUE.start(self.lanes, self.job, spawn), self.held)
    }
}

impl Work<()> {
    /// Leaves the work out if it `is_needless` when its turn comes.
    pub fn unless(self, is_needless: impl FnOnce() -> bool + Send + 'static) -> Self {
        let job = self.job;
        Self {
            job: Box::new(|| if is_needless() { Ok(()) } else { job() }),
            ..self
        }
    }
}

fn drain_at(stage: ExitStage) {
    let set = move |drains| DRAINS_AT.with(|it| it[stage as usize].replace(drains));
    if !set(true) {
        at_exit(stage, move || {
            finish_all();
            set(false);
        });
    }
}

pub(super) fn panicked() -> Error {
    Error::new(ErrorKind::Plugin, "Rust code panicked; see the log")
}
