//! How a save, load or delete ended.

#![allow(missing_docs, reason = "`#[var]` generates accessors without docs")]

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use ferrokit_save::{Error, ErrorKind, Result};
use godot::global::Error as Code;
use godot::prelude::*;

use crate::runtime::Misuse;

/// How a save, load or delete ended. A failure prints nothing, so check [member ok]. Only a failed
/// save whose result is never looked at gives a warning.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KitSaveResult {
    /// Whether it worked.
    #[var(get, no_set)]
    ok: bool,
    /// The cause of a failure: `ERR_FILE_NOT_FOUND`, `ERR_UNAUTHORIZED` (another password),
    /// `ERR_FILE_CORRUPT`, `ERR_FILE_UNRECOGNIZED` (from a newer version), `ERR_INVALID_PARAMETER`
    /// (the slot's name or a setting), `ERR_INVALID_DATA`, `ERR_FILE_MISSING_DEPENDENCIES` (a
    /// resource is gone), `ERR_SCRIPT_FAILED` (your serializer, cipher or migration), or one of
    /// `ERR_FILE_NO_PERMISSION`, `ERR_BUSY`, `ERR_FILE_CANT_READ` and `ERR_FILE_CANT_WRITE`.
    #[var(get, no_set)]
    error: Code,
    /// The failure in words, with the line and column if the file is text. After a recovery it
    /// says what was wrong with the save, and after [method KitWorld2D.from_data] and
    /// [method KitWorld2D.add_from_data] what was left out. Otherwise it is empty.
    #[var(get, no_set)]
    message: GString,
    /// What was loaded; `null` after a failure, a save or a delete.
    #[var(no_set)]
    pub data: Variant,
    /// Whether the save was damaged or missing, so that [member data] came from a backup.
    #[var(no_set)]
    pub recovered: bool,
    /// A save failed, and the game has not looked at this yet.
    is_unnoticed: AtomicBool,
}

#[godot_api]
impl IRefCounted for KitSaveResult {
    fn to_string(&self) -> GString {
        let message = self.get_message();
        match message.is_empty() {
            true => "OK".into(),
            false => message,
        }
    }
}

#[godot_api]
impl KitSaveResult {
    #[func]
    pub fn get_ok(&self) -> bool {
        self.notice();
        self.ok
    }

    #[func]
    pub fn get_error(&self) -> Code {
        self.notice();
        self.error
    }

    #[func]
    pub fn get_message(&self) -> GString {
        self.notice();
        self.message.clone()
    }

    fn notice(&self) {
        self.is_unnoticed.store(false, Ordering::Relaxed);
    }
}

impl Drop for KitSaveResult {
    fn drop(&mut self) {
        if *self.is_unnoticed.get_mut() {
            warn_unnoticed(&self.message);
        }
    }
}

pub(super) fn warn_unnoticed(message: &GString) {
    let fix = format!("{message} Check the result's `ok`");
    Misuse::new("a save failed unnoticed", fix).warn("KitSaveResult.ok");
}

fn printable(text: &str) -> GString {
    GString::from(&text.replace('\0', "\\0"))
}

/// What a call was doing, for its messages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Save,
    Load,
    Delete,
    Keep,
    Copy,
    Rename,
    List,
    Restore,
}

/// The one place where a typed error becomes a Godot code and a message.
pub(super) fn describe(action: Action, slot: &GString, error: &Error) -> (Code, GString) {
    let code = match error.kind() {
        ErrorKind::NotFound => Code::ERR_FILE_NOT_FOUND,
        ErrorKind::Unauthorized => Code::ERR_UNAUTHORIZED,
        ErrorKind::Corrupt => Code::ERR_FILE_CORRUPT,
        ErrorKind::Newer => Code::ERR_FILE_UNRECOGNIZED,
        ErrorKind::InvalidParameter => Code::ERR_INVALID_PARAMETER,
        ErrorKind::InvalidData | ErrorKind::Limit => Code::ERR_INVALID_DATA,
        ErrorKind::MissingResource => Code::ERR_FILE_MISSING_DEPENDENCIES,
        ErrorKind::Cancelled => Code::ERR_SKIP,
        ErrorKind::Plugin => Code::ERR_SCRIPT_FAILED,
        ErrorKind::Io(io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem) => {
            Code::ERR_FILE_NO_PERMISSION
        }
        ErrorKind::Io(io::ErrorKind::ResourceBusy) => Code::ERR_BUSY,
        ErrorKind::Io(_) if matches!(action, Action::Load | Action::List) => {
            Code::ERR_FILE_CANT_READ
        }
        ErrorKind::Io(_) => Code::ERR_FILE_CANT_WRITE,
    };
    let verb = match action {
        Action::Save => "save",
        Action::Load => "load",
        Action::Delete => "delete",
        Action::Keep => "keep",
        Action::Copy => "copy",
        Action::Rename => "rename",
        Action::List => "list",
        Action::Restore => "restore",
    };
    // A message can quote a file, and the engine complains about a zero in a string.
    let message = format!("Cannot {verb} \"{slot}\": {error}.").replace('\0', "\\0");
    (code, GString::from(&message))
}

impl KitSaveResult {
    /// The result of a load: the data, and what was wrong with the save if it is a backup's.
    pub(super) fn new(
        action: Action,
        slot: &GString,
        outcome: Result<(Variant, Option<Error>)>,
    ) -> Gd<Self> {
        let ok = outcome.is_ok();
        let (data, fault) = outcome.unwrap_or_else(|error| (Variant::nil(), Some(error)));
        let (error, message) = match &fault {
            None => (Code::OK, GString::new()),
            Some(fault) if ok => {
                let (_, message) = describe(action, slot, fault);
                (
                    Code::OK,
                    GString::from(&format!("{message} A backup was loaded.")),
                )
            }
            Some(fault) => describe(action, slot, fault),
        };
        Gd::from_object(Self {
            ok,
            error,
            message,
            data,
            recovered: ok && fault.is_some(),
            is_unnoticed: AtomicBool::new(!ok && action == Action::Save),
        })
    }

    /// The result of a load that worked without the parts that `left_out` describes.
    pub(super) fn partial(message: &str, left_out: &[String]) -> Gd<Self> {
        let left_out: PackedStringArray = left_out.iter().map(|it| printable(it)).collect();
        Self::with_message(message, left_out.to_variant())
    }

    /// A success, with a message about what was left out.
    pub(super) fn with_message(message: &str, data: Variant) -> Gd<Self> {
        Gd::from_object(Self {
            ok: true,
            error: Code::OK,
            message: printable(message),
            data,
            recovered: false,
            is_unnoticed: AtomicBool::new(false),
        })
    }

    pub(super) fn without_data(action: Action, slot: &GString, outcome: Result<()>) -> Gd<Self> {
        Self::new(action, slot, outcome.map(|()| (Variant::nil(), None)))
    }
}
