//! Threaded loading and scene changes.
//!
//! Everything here advances at the end of a frame, from [`crate::runtime::frame`], and holds no
//! borrow while it emits a signal. So a pause stops nothing, and a handler may call anything.

mod additive;
mod arguments;
mod change;
#[expect(missing_docs, reason = "godot-rust generates getters without docs")]
mod cutscene;
mod fade;
mod failure;
pub(crate) mod gradual;
mod playback;
mod request;
mod scenes;
mod skip_input;
mod source;
mod swap;
#[expect(missing_docs, reason = "godot-rust generates getters without docs")]
mod task;

pub use cutscene::KitCutScene;
pub(crate) use failure::Failure;
pub use gradual::{KitGradual, KitGradual3D};
pub use scenes::{Arguments, KitScenes};
pub use task::KitLoadTask;
