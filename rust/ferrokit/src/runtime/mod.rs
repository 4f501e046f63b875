//! What the features share: misuse reports, thread checks, per-frame work, tokio and shutdown.

pub mod background;
mod call;
mod containers;
pub(crate) mod debugger;
pub(crate) mod exit;
pub(crate) mod frame;
mod misuse;
mod node_argument;
mod object_list;
mod script;
pub(crate) mod settings;
mod thread;

pub(crate) use call::call_method;
pub(crate) use containers::{as_array, as_dictionary, as_packed};
pub use misuse::{Misuse, OrReport};
pub use node_argument::NodeArgument;
pub use object_list::ObjectList;
pub(crate) use script::has_csharp_script;
pub use thread::require_main_thread;
pub(crate) use thread::require_main_thread_in_tree;
