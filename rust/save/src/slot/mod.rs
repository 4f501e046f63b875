//! Save files: a version, a preview and the data, kept with rotating backups.
//!
//! Saving is [`Save::encode`] and then [`Slot::write`]. Loading is [`Slot::read`] and then
//! [`SaveFile::data`]. The halves are apart because a cipher may be tied to one thread, while the
//! file work never needs one.

mod contents;
mod file;
mod known;
mod legacy;
mod name;
mod packed;
mod plain;
mod store;

pub use contents::{Encoding, Format, Header, Payload, Preview, Save, Serializer};
pub use file::{Expected, Need, SaveFile, Source};
pub use name::{Folder, Slot};
pub use store::{Found, MAX_BACKUPS};

/// The version of the file format that is written, and the newest that is read.
pub const FORMAT_VERSION: u16 = 2;
