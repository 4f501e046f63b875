//! Threaded loading and scene changes.
//!
//! Everything here advances at the end of a frame, from [`crate::runtime::frame`], and holds no
//! borrow while it emits a signal. So a pause stops nothing, and a handler may call anything.

mod arguments;
mod change;
#[expect(missing_docs, reason = "godot-rust generates getters without docs")]
mod cutscene;
mod failure;
mod playback;
mod request;
mod scenes;
mod skip_input;
mod source;
#[expect(missing_docs, reason = "godot-rust generates getters without docs")]
mod task;

pub use cutscene::KitCutScene;
pub use scenes::{Arguments, KitScenes};
pub use task::KitLoadTask;
