//! The text files that this process has lately written or parsed.
//!
//! A save must know that the file it replaces is whole before making it the backup. Text has no
//! checksum, so without this every save would parse the one before it.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

const CAPACITY: usize = 64;

/// A file's length and CRC-32.
type Fingerprint = (usize, u32);

static WHOLE: Mutex<VecDeque<Fingerprint>> = Mutex::new(VecDeque::new());

pub(super) fn remember_whole(file: &[u8]) {
    let fingerprint = fingerprint(file);
    let mut whole = whole();
    whole.truncate(CAPACITY - 1);
    whole.push_front(fingerprint);
}

pub(super) fn is_whole(file: &[u8]) -> bool {
    let fingerprint = fingerprint(file);
    whole().contains(&fingerprint)
}

fn fingerprint(file: &[u8]) -> Fingerprint {
    (file.len(), crc32fast::hash(file))
}

fn whole() -> MutexGuard<'static, VecDeque<Fingerprint>> {
    WHOLE.lock().unwrap_or_else(PoisonError::into_inner)
}
