//! What a menu shows of a slot.

#![allow(missing_docs, reason = "`#[var]` generates accessors without docs")]

use ferrokit_save::Result;
use ferrokit_save::slot::Header;
use godot::classes::{Image, ImageTexture};
use godot::global::Error as Code;
use godot::prelude::*;

use super::result::{Action, describe};

/// What a menu shows of a slot. [method KitSaveSubsystem.slot_info] gives it.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KitSlotInfo {
    /// The slot's name.
    #[var(no_set)]
    pub slot: GString,
    /// Whether the slot could be read. If not, the members after [member message] are empty.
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
}

#[godot_api]
impl KitSlotInfo {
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

impl KitSlotInfo {
    pub(super) fn new(slot: GString, outcome: Result<Details>) -> Gd<Self> {
        let (error, message) = match &outcome {
            Ok(_) => (Code::OK, GString::new()),
            Err(error) => describe(Action::Load, &slot, error),
        };
        let details = outcome.unwrap_or_default();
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
        })
    }
}
