//! The library that Godot loads for a game with no Rust code of its own.

ferrokit::entry_point!();
