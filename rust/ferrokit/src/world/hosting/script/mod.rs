//! Components that are objects of the game's scripts.

mod callback;
mod connections;
mod language;
mod named;
mod script_type;

pub use callback::{BEHAVIOUR, Callback};
pub use language::{Description, Language, attach, attachment_of};
pub use named::{project_components, script_named};
pub use script_type::ScriptType;

pub fn forget() {
    named::forget();
    script_type::forget();
}
