//! Pooled sound players.
