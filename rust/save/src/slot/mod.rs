//! Save files: a version, a preview and the data, kept with rotating backups.
//!
//! Saving is [`Save::encode`] and then [`Slot::write`]. Loading is [`Slot::read`] and then
//! [`SaveFile::data`]. The halves are apart because a cipher may be tied to one thread, while the
//! file work can be done on any. What a write needs ciphers for, [`Slot::plan_rekeying`] can do
//! ahead of it.

mod contents;
mod file;
mod files;
mod folder;
mod index;
mod kept;
mod known;
mod name;
mod packed;
mod plain;
mod rekey;
mod seal;
mod store;
mod transfer;

pub use contents::{Encoding, Format, Header, Payload, Preview, Save, Serializer};
pub(crate) use file::ends_as_written;
pub use file::{Expected, Need, SaveFile, Source};
pub use files::Slot;
pub use folder::Folder;
pub use kept::{Kept, MAX_KEPT, Reason};
pub(crate) use known::Doubts;
pub use known::RecentFiles;
pub(crate) use name::fold;
pub use rekey::{Keying, Keys, Rekeying};
pub use seal::{Key, open_kept};
pub use store::{Found, MAX_BACKUPS};

/// The version of the file format that is written, and the newest that is read.
pub const FORMAT_VERSION: u16 = 2;
