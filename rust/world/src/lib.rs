//! Ferrokit's world logic, without Godot.
