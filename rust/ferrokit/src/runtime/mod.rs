//! What the features share: misuse reports, thread checks, per-frame work, tokio and shutdown.

mod arguments;
mod arity;
pub mod background;
mod call;
mod connection;
mod containers;
pub(crate) mod debugger;
pub(crate) mod exit;
pub(crate) mod frame;
mod misuse;
mod nested;
mod node_argument;
mod object_list;
mod script;
pub(crate) mod settings;
mod suspended;
mod text;
mod thread;
pub(crate) mod varcall;
mod variants;
pub(crate) mod waiters;

pub(crate) use arguments::register_unchecked;
pub use arguments::with_argument_checks;
pub(crate) use call::{Callback, call_method, get_property, set_property};
pub(crate) use connection::Connection;
pub(crate) use containers::{as_array, as_dictionary, as_packed};
pub use misuse::{Misuse, OrReport};
pub(crate) use nested::{Endless, UNTANGLE, deep_copy, deep_copy_with};
pub use node_argument::NodeArgument;
pub use object_list::ObjectList;
pub(crate) use script::has_csharp_script;
pub(crate) use suspended::{Source, Suspended};
pub(crate) use text::to_gstring;
pub use thread::require_main_thread;
pub(crate) use thread::require_main_thread_in_tree;
pub(crate) use variants::{describe, zero};
