//! Save slots.
