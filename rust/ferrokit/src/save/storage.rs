//! The base class of storages, and what a subsystem makes of its `storage`.

use std::cell::Cell;
use std::io;
use std::sync::Arc;

use ferrokit_save::disk::Storage;
use ferrokit_save::slot::Folder;
use ferrokit_save::{Error, ErrorKind, Result};
use godot::prelude::*;

use crate::runtime::{Misuse, Suspended, as_array, as_packed, call_method, to_gstring};

const METHODS: [&str; 4] = ["_read", "_write", "_delete", "_list"];

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Holds a subsystem's files somewhere else than in a folder, as for cloud and console saves.
///
/// Extend it with [method _read], [method _write], [method _delete] and [method _list], and set it as
/// [member KitSaveSubsystem.storage]. Backups, versions, previews and encryption work as with files,
/// and each write is read back before the save counts as done.
///
/// The methods are called one at a time, but on any thread, so that a slow one does not hold up the
/// game. They must block until they are done: they can neither `await`, nor use nodes or other saves.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct KitSaveStorage {
    native: Option<Arc<dyn Storage>>,
    base: Base<Resource>,
}

#[godot_api]
impl KitSaveStorage {
    /// Gives the file's contents as a [PackedByteArray], or `null` after a failure. It is only asked
    /// for a file that [method _list] has named.
    #[func(virtual)]
    fn read(&self, name: GString) -> Variant {
        let _ = name;
        Variant::nil()
    }

    /// Creates or replaces a file, and tells whether it is now stored. It need not be atomic.
    #[func(virtual)]
    fn write(&self, name: GString, bytes: PackedByteArray) -> bool {
        let _ = (name, bytes);
        false
    }

    /// Removes a file, and tells whether it is now gone.
    #[func(virtual)]
    fn delete(&self, name: GString) -> bool {
        let _ = name;
        false
    }

    /// Gives an array with the names of all files, as they were written, or `null` after a failure.
    #[func(virtual)]
    fn list(&self) -> Variant {
        Variant::nil()
    }
}

impl KitSaveStorage {
    /// Wraps a storage written in Rust.
    pub fn from_rust(storage: impl Storage + 'static) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            native: Some(Arc::new(storage)),
            base,
        })
    }
}

/// The slots in a storage. One that cannot be used is an error, never a reason to save elsewhere.
pub(super) fn folder(resource: Gd<Resource>, extension: &str) -> Result<Folder> {
    let label = format!("storage {:x}", resource.instance_id().to_i64());
    let storage = match METHODS
        .iter()
        .filter(|it| resource.has_method(**it))
        .count()
    {
        0 => (resource.try_cast::<KitSaveStorage>().ok()).and_then(|it| it.bind().native.clone()),
        4 => Some(Arc::new(ScriptStorage(resource.to_variant())) as Arc<dyn Storage>),
        _ => None,
    };
    let cause = "the storage needs all of _read, _write, _delete and _list";
    let storage = storage.ok_or_else(|| Error::new(ErrorKind::InvalidParameter, cause))?;
    Folder::in_storage(storage, &label, extension)
}

/// Refuses a call from a storage's method, which would wait for the work that it is a part of.
pub(super) fn require_outside() -> std::result::Result<(), Misuse> {
    match IS_INSIDE.get() {
        false => Ok(()),
        true => Err(Misuse::new(
            "called from a method of a KitSaveStorage",
            "Call it later, for example with call_deferred",
        )),
    }
}

struct ScriptStorage(Variant);

// SAFETY: the Variant holds a resource, whose references Godot counts atomically, and is never
// changed. The class's help tells its scripts that they are called on any thread.
unsafe impl Send for ScriptStorage {}
// SAFETY: through `&ScriptStorage` only the resource's methods are called, one at a time.
unsafe impl Sync for ScriptStorage {}

/// Printing the Variant would run its script.
impl std::fmt::Debug for ScriptStorage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("ScriptStorage")
    }
}

impl ScriptStorage {
    /// `accept` gives `None` for anything but the `wanted` sign of success.
    fn call<T>(
        &self,
        method: &str,
        arguments: &[&Variant],
        wanted: &str,
        accept: impl FnOnce(&Variant) -> Option<T>,
    ) -> io::Result<T> {
        IS_INSIDE.set(true);
        scopeguard::defer! { IS_INSIDE.set(false) }
        let given = call_method(&self.0, &method.into(), arguments).unwrap_or_default();
        accept(&given).ok_or_else(|| {
            let object = given.try_to::<Gd<Object>>();
            io::Error::other(match object.is_ok_and(|it| it.is_class(Suspended::CLASS)) {
                true => format!("{method} awaits, but must block until it is done"),
                false => format!("{method} failed or did not return {wanted}"),
            })
        })
    }

    fn confirm(&self, method: &str, arguments: &[&Variant]) -> io::Result<()> {
        self.call(method, arguments, "true", |it| {
            it.try_to::<bool>().ok()?.then_some(())
        })
    }
}

impl Storage for ScriptStorage {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let bytes = |it: &Variant| Some(as_packed::<u8>(it)?.to_vec());
        self.call(
            METHODS[0],
            &[&to_gstring(name).to_variant()],
            "a PackedByteArray",
            bytes,
        )
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let bytes = PackedByteArray::from(bytes).to_variant();
        self.confirm(METHODS[1], &[&to_gstring(name).to_variant(), &bytes])
    }

    fn delete(&self, name: &str) -> io::Result<()> {
        self.confirm(METHODS[2], &[&to_gstring(name).to_variant()])
    }

    fn list(&self) -> io::Result<Vec<String>> {
        let name = |it: Variant| it.try_to_relaxed::<String>().ok();
        self.call(METHODS[3], &[], "an array of names", |it| {
            match as_packed::<GString>(it) {
                Some(names) => Some(names.as_slice().iter().map(GString::to_string).collect()),
                None => as_array(it)?.iter_shared().map(name).collect(),
            }
        })
    }
}
