//! What a menu shows of a slot.

#![allow(missing_docs, reason = "`#[var]` generates accessors without docs")]

use std::time::{SystemTime, UNIX_EPOCH};

use ferrokit_save::slot::{Found, Header, Kept, Key, Reason, SaveFile, Slot};
use ferrokit_save::{Error, ErrorKind, Result, Value};
use godot::classes::{Image, ImageTexture};
use godot::global::Error as Code;
use godot::prelude::*;

use super::convert;
use super::operation::Setup;
use super::result::{Action, describe};
use super::thumbnail::Picture;

/// What a menu shows of a slot. [method KitSaveSubsystem.slot_info] gives it, and
/// [method KitSaveSubsystem.list_kept] gives one for each file that a slot keeps aside.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KitSlotInfo {
    /// The slot's name.
    #[var(no_set)]
    pub slot: GString,
    /// Whether the slot could be read. If not, the members after [member message] are empty,
    /// except that a kept file has its size, and its time and version as far as they can be seen.
    #[var(no_set)]
    pub ok: bool,
    /// The cause of a failure, as in [member KitSaveResult.error].
    #[var(no_set)]
    pub error: Code,
    /// The failure in words.
    #[var(no_set)]
    pub message: GString,
    /// When it was saved, as [method Time.get_unix_time_from_system] gives it.
    #[var(no_set)]
    pub time: f64,
    /// The size of the file, in bytes.
    #[var(no_set)]
    pub size: i64,
    /// The [member KitSaveSubsystem.version] that it was saved with.
    #[var(no_set)]
    pub version: i64,
    /// The summary that it was saved with, or `null`. Migrations are not applied to it.
    #[var(no_set)]
    pub summary: Variant,
    /// The picture that it was saved with, or `null`.
    #[var(no_set)]
    pub thumbnail: Option<Gd<Image>>,
    /// Whether the save is damaged or missing, so that all of this describes a backup.
    #[var(no_set)]
    pub recovered: bool,
    /// Names a kept file for [method KitSaveSubsystem.load_kept]; -1 for the slot's own save.
    #[var(no_set)]
    pub kept_id: i64,
    /// Why the file is kept, as one of the `KEPT_` constants.
    #[var(no_set)]
    pub kept_reason: i64,
}

#[godot_api]
impl KitSlotInfo {
    /// This is the slot's own save, and no kept file.
    #[constant]
    pub const KEPT_NONE: i64 = 0;
    /// The game could not load it, or called [method KitSaveSubsystem.keep_aside].
    #[constant]
    pub const KEPT_UNLOADED: i64 = 1;
    /// The game's encryption did not open it, as with a wrong password.
    #[constant]
    pub const KEPT_LOCKED: i64 = 2;
    /// It is the last save of an older [member version].
    #[constant]
    pub const KEPT_OLDER_VERSION: i64 = 3;
    /// It is damaged or mistyped.
    #[constant]
    pub const KEPT_DAMAGED: i64 = 4;

    /// A new texture of the [member thumbnail], for a [TextureRect] or a button; `null` without one.
    #[func]
    pub fn thumbnail_texture(&self) -> Option<Gd<ImageTexture>> {
        ImageTexture::create_from_image(self.thumbnail.as_ref()?)
    }
}

/// The part of [`KitSlotInfo`] that comes from the file.
#[derive(Default)]
pub(super) struct Details {
    pub header: Header,
    pub size: usize,
    pub summary: Variant,
    pub thumbnail: Option<Gd<Image>>,
    pub recovered: bool,
}

/// A slot's file, taken as far as it can be without the main thread.
pub(super) struct Glance {
    found: Found,
    /// `None` if it needs a script's cipher.
    preview: Option<Result<Shown>>,
}

/// A summary and a thumbnail.
pub(super) struct Shown(Value, Option<Picture>);

impl Shown {
    pub fn of(file: &SaveFile, key: Key<'_>) -> Result<Self> {
        file.preview(key)
            .map(|it| Self(it.summary, Picture::decode(&it.thumbnail)))
    }
}

impl Glance {
    /// Takes the key, if this thread can use it.
    pub fn of(found: Found, key: Option<Key<'_>>) -> Self {
        let preview = key.map(|key| Shown::of(&found.file, key));
        Self { found, preview }
    }
}

impl Details {
    pub fn finish(Glance { found, preview }: Glance, setup: &Setup) -> Result<Self> {
        let shown = preview.unwrap_or_else(|| Shown::of(&found.file, setup.cipher.as_cipher()));
        if (shown.as_ref()).is_err_and(|error| error.kind() == ErrorKind::Unauthorized) {
            Slot::note_locked(found.file.bytes());
        }
        let mut details = Self::of(&found.file, found.modified);
        details.recovered = found.recovered_from.is_some();
        details.show(shown?, setup).map(|()| details)
    }

    pub fn show(&mut self, Shown(summary, picture): Shown, setup: &Setup) -> Result<()> {
        self.summary = convert::to_variant(&summary, &setup.classes)?;
        self.thumbnail = picture.map(Picture::into_image);
        Ok(())
    }

    /// What can be seen of a file without its key.
    pub fn of(file: &SaveFile, modified: Option<SystemTime>) -> Self {
        Self::unread(file.header(), file.bytes().len(), modified)
    }

    pub fn unread(mut header: Header, size: usize, modified: Option<SystemTime>) -> Self {
        if header.time == 0.0 {
            // A file from before the game used Ferrokit has no time of its own.
            let age = modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            header.time = age.unwrap_or_default().as_secs_f64();
        }
        Self {
            header,
            size,
            ..Self::default()
        }
    }
}

impl KitSlotInfo {
    pub(super) fn new(slot: GString, outcome: Result<Details>) -> Gd<Self> {
        let fault = outcome.as_ref().err().cloned();
        Self::of(slot, outcome.unwrap_or_default(), fault, None)
    }

    pub(super) fn of(
        slot: GString,
        details: Details,
        fault: Option<Error>,
        kept: Option<&Kept>,
    ) -> Gd<Self> {
        let (error, message) = match &fault {
            None => (Code::OK, GString::new()),
            Some(error) => describe(Action::Load, &slot, error),
        };
        Gd::from_object(Self {
            slot,
            ok: error == Code::OK,
            error,
            message,
            time: details.header.time,
            size: details.size as i64,
            version: details.header.version,
            summary: details.summary,
            thumbnail: details.thumbnail,
            recovered: details.recovered,
            kept_id: kept.map_or(-1, |kept| kept.id.into()),
            kept_reason: kept.map_or(Self::KEPT_NONE, |kept| match kept.reason {
                Reason::Unloaded => Self::KEPT_UNLOADED,
                Reason::Locked => Self::KEPT_LOCKED,
                Reason::Version(_) => Self::KEPT_OLDER_VERSION,
                Reason::Damaged => Self::KEPT_DAMAGED,
            }),
        })
    }
}
