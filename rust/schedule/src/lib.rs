//! Ferrokit's schedule logic, without Godot.
