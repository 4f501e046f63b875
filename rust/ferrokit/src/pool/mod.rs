//! Object pools keyed by `PackedScene`.
