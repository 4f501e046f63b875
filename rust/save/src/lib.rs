//! Ferrokit's save logic, without Godot.
