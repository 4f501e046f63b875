//! What this process remembers about the files that it has lately seen, in bounded room.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Tells the contents of one file from those of another.
///
/// A CRC would not do: all files that end in their own CRC have the same one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint(pub u64);

impl Fingerprint {
    pub fn of(file: &[u8]) -> Self {
        Self(twox_hash::XxHash64::oneshot(0, file))
    }
}

/// The last `CAPACITY` files that were added.
#[derive(Debug, Default)]
pub struct RecentFiles<const CAPACITY: usize>(Mutex<VecDeque<Fingerprint>>);

impl<const CAPACITY: usize> RecentFiles<CAPACITY> {
    /// A list without files.
    pub const fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }

    /// Adds a file, and forgets the oldest if there is no room.
    pub fn insert(&self, file: &[u8]) {
        let fingerprint = Fingerprint::of(file);
        let mut files = self.files();
        files.retain(|other| *other != fingerprint);
        files.truncate(CAPACITY - 1);
        files.push_front(fingerprint);
    }

    /// Whether a file with these contents is remembered.
    pub fn contains(&self, file: &[u8]) -> bool {
        self.fingerprint_unless_empty(file)
            .is_some_and(|fingerprint| self.files().contains(&fingerprint))
    }

    pub(super) fn remove(&self, file: &[u8]) {
        if let Some(fingerprint) = self.fingerprint_unless_empty(file) {
            self.files().retain(|other| *other != fingerprint);
        }
    }

    fn fingerprint_unless_empty(&self, file: &[u8]) -> Option<Fingerprint> {
        let is_empty = self.files().is_empty();
        (!is_empty).then(|| Fingerprint::of(file))
    }

    fn files(&self) -> MutexGuard<'_, VecDeque<Fingerprint>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether a game may have missed a save in a folder.
///
/// A game that is told that a slot cannot be read, or is not there, starts anew and autosaves. If
/// the fault has passed by then, that save finds a whole file which the game has never had.
#[derive(Debug, Default)]
pub(crate) struct Doubts {
    has_faltered: AtomicBool,
    /// The files that were loaded or written.
    seen: RecentFiles<4096>,
}

impl Doubts {
    pub fn note_fault(&self) {
        self.has_faltered.store(true, Ordering::Relaxed);
    }

    pub fn note_seen(&self, file: &[u8]) {
        self.seen.insert(file);
    }

    pub fn may_have_missed(&self, file: &[u8]) -> bool {
        self.has_faltered.load(Ordering::Relaxed) && !self.seen.contains(file)
    }
}

/// The text files that were written or parsed. A save must know that the file it replaces is whole
/// before making it the backup. Text has no checksum, so without this every save would parse the
/// one before it.
static WHOLE: RecentFiles<64> = RecentFiles::new();

pub(super) fn remember_whole(file: &[u8]) {
    WHOLE.insert(file);
}

pub(super) fn is_whole(file: &[u8]) -> bool {
    WHOLE.contains(file)
}
