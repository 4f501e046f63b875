//! Threaded loading and scene changes.
