//! The tokio runtime behind background saves and the async work of Rust users.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};

/// How long the exit waits for blocking work of a game's own. Saves are drained before this.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

static RUNTIME: Mutex<Option<Runtime>> = Mutex::new(None);

/// The toolkit's runtime, whose threads start on first use. Code on it must not call the engine.
///
/// # Panics
///
/// When the operating system refuses to start a thread.
pub fn handle() -> Handle {
    let mut runtime = RUNTIME.lock().unwrap_or_else(PoisonError::into_inner);
    let runtime = runtime.get_or_insert_with(|| {
        Builder::new_multi_thread()
            .worker_threads(2)
            .thread_name("ferrokit-background")
            .enable_all()
            .build()
            .expect("the system should start Ferrokit's background threads")
    });
    runtime.handle().clone()
}

pub(crate) fn shut_down() {
    let runtime = RUNTIME
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .take();
    if let Some(runtime) = runtime {
        runtime.shutdown_timeout(SHUTDOWN_TIMEOUT);
    }
}
