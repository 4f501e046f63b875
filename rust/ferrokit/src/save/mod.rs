//! Save slots, and the capture of a level.
//!
//! [`KitSaveSubsystem`] checks arguments, turns the data into a [`Value`] on the main thread, and
//! queues the rest as work for [`ferrokit_save`]. [`KitSaves`] forwards to its default subsystem.

mod convert;
mod csharp;
mod encryption;
mod import;
mod info;
mod kept;
mod keyring;
mod migration;
mod operation;
mod patches;
mod pause;
mod persist;
mod postponed;
mod result;
mod saves;
mod script;
mod serializer;
pub(crate) mod settings;
pub(crate) mod shared;
mod slots;
mod storage;
mod store;
mod subsystem;
mod task;
mod thumbnail;
mod transfer;
mod worker;

pub use convert::KitMissing;
pub use encryption::KitSaveEncryption;
pub use ferrokit_save::cipher::{Cipher, wrong_key};
pub use ferrokit_save::disk::Storage;
pub use ferrokit_save::slot::Serializer;
pub use ferrokit_save::{Error, ErrorKind, Result, Value};
pub use import::KitImport;
pub use info::KitSlotInfo;
pub use kept::Encryptions;
pub use persist::KitPersist;
pub use postponed::KitWorldCapture;
pub use result::KitSaveResult;
pub use saves::KitSaves;
pub use serializer::KitSaveSerializer;
pub use storage::KitSaveStorage;
pub use store::{Fallback, KitSaveStore};
pub use subsystem::KitSaveSubsystem;
pub use task::KitSaveTask;
pub(crate) use worker::is_busy;

/// Call this when the main loop has been made.
pub(crate) fn start() {
    pause::watch();
    keyring::open();
}
