//! Ferrokit's Godot classes: coroutines, object pools, saves, loading, streaming and an entity world.
//!
//! A game that writes no Rust loads this crate through `ferrokit-extension`. A game with Rust code
//! of its own depends on it, calls [`entry_point!`] once, and ships its library in place of ours.

pub mod coroutine;
pub mod loading;
pub mod pool;
pub mod runtime;
pub mod save;
pub mod sound;
pub mod streaming;
pub mod world;

mod lifecycle;

pub use godot;
pub use lifecycle::{on_main_loop_frame, on_stage_deinit, on_stage_init};

/// Snapshots, batches of entities and saves make and free many blocks at once. glibc hands that
/// memory back to the kernel each time, and the page faults were up to a third of their cost.
#[cfg(all(feature = "mimalloc", target_os = "linux"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
