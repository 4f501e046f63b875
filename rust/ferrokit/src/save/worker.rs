//! Where the file work of every subsystem runs. No job here needs the main thread, so the main
//! thread can always wait for one.

use std::cell::Cell;
use std::sync::mpsc::Receiver;

use ferrokit_save::queue::{Lane, Queue};
use ferrokit_save::slot::Folder;
use ferrokit_save::{Error, ErrorKind, Result};

use crate::runtime::background;
use crate::runtime::exit::{ExitStage, at_exit};

static QUEUE: Queue = Queue::new();

thread_local! {
    static DRAINS_AT_EXIT: Cell<bool> = const { Cell::new(false) };
}

/// File work that has been prepared on the main thread.
pub(super) struct Work<T> {
    pub lane: Lane,
    pub job: Box<dyn FnOnce() -> Result<T> + Send>,
}

/// Whether any save, load or delete is still being carried out in the background.
pub(crate) fn is_busy() -> bool {
    QUEUE.is_busy()
}

pub(super) fn wait_for(folder: &Folder) {
    QUEUE.wait_for_folder(folder.path());
}

impl<T: Send + 'static> Work<T> {
    /// Does the work now, after whatever was asked of its slot earlier.
    pub fn run(self) -> Result<T> {
        let outcome = QUEUE.submit(self.lane, self.job, |drain| drain());
        outcome.recv().unwrap_or_else(|_| Err(panicked()))
    }

    /// Does the work in the background. The game does not exit before it is done.
    pub fn start(self) -> Receiver<Result<T>> {
        if !DRAINS_AT_EXIT.replace(true) {
            at_exit(ExitStage::BeforeUnload, || {
                QUEUE.wait_for_all();
                DRAINS_AT_EXIT.set(false);
            });
        }
        QUEUE.submit(self.lane, self.job, |drain| {
            background::handle().spawn_blocking(drain);
        })
    }
}

pub(super) fn panicked() -> Error {
    Error::new(ErrorKind::Plugin, "Rust code panicked; see the log")
}
