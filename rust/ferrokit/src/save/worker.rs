//! Where the file work of every subsystem runs. No job here needs the main thread, so the main
//! thread can always wait for one.

use std::cell::Cell;
use std::sync::mpsc::Receiver;

use ferrokit_save::queue::{Lane, Queue};
use ferrokit_save::slot::{Folder, Slot};
use ferrokit_save::{Error, ErrorKind, Result};

use super::pause;
use crate::runtime::background;
use crate::runtime::exit::{ExitStage, at_exit};

static QUEUE: Queue = Queue::new();

thread_local! {
    static DRAINS_AT_EXIT: Cell<bool> = const { Cell::new(false) };
}

/// File work that has been prepared on the main thread.
pub(super) struct Work<T> {
    pub lane: Lane,
    job: Box<dyn FnOnce() -> Result<T> + Send>,
}

/// Whether any save, load or delete is still being carried out in the background.
pub(crate) fn is_busy() -> bool {
    QUEUE.is_busy()
}

pub(super) fn finish_slot(slot: &Slot) {
    QUEUE.finish(&slot.lane());
}

pub(super) fn finish_folder(folder: &Folder) {
    QUEUE.finish_folder(folder.path());
}

pub(super) fn finish_all() {
    QUEUE.finish_all();
}

impl<T: Send + 'static> Work<T> {
    pub fn on(slot: Slot, job: impl FnOnce(&Slot) -> Result<T> + Send + 'static) -> Self {
        Self {
            lane: slot.lane(),
            job: Box::new(move || job(&slot)),
        }
    }

    /// Does the work now, after whatever was asked of its slot earlier.
    pub fn run(self) -> Result<T> {
        let outcome = QUEUE.run(self.lane, self.job);
        outcome.recv().unwrap_or_else(|_| Err(panicked()))
    }

    /// Does the work in the background. The game neither exits nor is paused before it is done.
    pub fn start(self) -> Receiver<Result<T>> {
        if pause::is_pausing() {
            return QUEUE.run(self.lane, self.job);
        }
        if !DRAINS_AT_EXIT.replace(true) {
            at_exit(ExitStage::BeforeUnload, || {
                finish_all();
                DRAINS_AT_EXIT.set(false);
            });
        }
        QUEUE.start(self.lane, self.job, |worker| {
            background::handle().spawn_blocking(worker);
        })
    }
}

pub(super) fn panicked() -> Error {
    Error::new(ErrorKind::Plugin, "Rust code panicked; see the log")
}
