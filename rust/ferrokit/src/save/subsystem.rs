//! A set of save slots with its settings.

#![allow(missing_docs, reason = "`#[var]` generates accessors without docs")]

use std::cell::Cell;

use ferrokit_save::slot::{Folder, MAX_BACKUPS, Slot};
use ferrokit_save::{Error, ErrorKind, Result};
use godot::classes::{ProjectSettings, Script};
use godot::prelude::*;

use super::convert::{self, Classes};
use super::encryption::CipherKind;
use super::import::Importers;
use super::migration::Migrations;
use super::operation::{Setup, slot_in};
use super::serializer::SerializerKind;
use super::{storage, thumbnail};
use crate::runtime::{Misuse, OrReport, require_main_thread};

/// A set of save slots in one folder, with its own format and encryption.
///
/// ```gdscript
/// var saves := KitSaveSubsystem.new()
/// saves.save("slot1", {"level": 3, "position": Vector2(8, 2)})
/// var loaded := saves.load("slot1")
/// if loaded.ok:
///     print(loaded.data)
/// ```
///
/// What is loaded equals what was saved, type for type. A save that returned `ok` survives a crash
/// or a power loss, and one that fails leaves the earlier one whole. Calls on one slot take effect
/// in their order, async or not. Call every method on the main thread.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct KitSaveSubsystem {
    /// The folder of the slots: under `user://`, or an absolute path. The first save creates it.
    #[export]
    #[init(val = GString::from("user://saves"))]
    pub directory: GString,
    /// What follows the slot's name and a dot in its file's name.
    #[export]
    #[init(val = GString::from("save"))]
    pub extension: GString,
    /// Where the files go in place of [member directory], as for cloud and console saves. Any resource
    /// with `_read`, `_write`, `_delete` and `_list` works here.
    #[export]
    #[var(set, hint = RESOURCE_TYPE, hint_string = "KitSaveStorage")]
    pub storage: Option<Gd<Resource>>,
    /// How data becomes bytes; JSON when empty. Files of any built-in serializer load, whichever is
    /// set. Any resource with `_serialize` and `_deserialize` works here.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = "KitSaveSerializer")]
    pub serializer: Option<Gd<Resource>>,
    /// How files are encrypted; not at all when empty. While it is set, files without encryption
    /// are refused. To change it, load each slot with the old one and save it with the new. Any
    /// resource with `_encrypt` and `_decrypt` works here.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = "KitSaveEncryption")]
    pub encryption: Option<Gd<Resource>>,
    /// Whether to compress the data. People cannot edit a compressed file.
    #[export]
    pub compressed: bool,
    /// How many earlier saves each slot keeps, from 0 to 16. A damaged save loads as the newest
    /// whole one.
    #[export(range = (0.0, 16.0))]
    #[var(set)]
    #[init(val = 1)]
    backups: i64,
    /// The version of your game's data. Raise it when the data changes shape, and see
    /// [method add_migration]. Files with a higher version are neither loaded nor overwritten. The
    /// last file of each lower version is kept: see [method list_kept].
    #[export(range = (0.0, 100.0, or_greater))]
    #[var(set)]
    #[init(val = 1)]
    version: i64,
    /// The longest side of a stored thumbnail, from 1 to 4096. A larger picture is scaled down.
    #[export(range = (1.0, 4096.0, suffix = "px"))]
    #[var(set)]
    #[init(val = 320)]
    thumbnail_size: i64,
    pub(super) classes: Classes,
    migrations: Migrations,
    pub(super) importers: Importers,
    /// Whether C# has made the call that is beginning.
    pub(super) is_for_csharp: Cell<bool>,
}

#[godot_api]
impl KitSaveSubsystem {
    /// Sets the step that brings data from `from_version` to the next version. `migration` takes
    /// the data and returns it. A load runs every step from the file's version up to
    /// [member version], and skips versions that have none. If a step returns nothing, the load fails.
    #[func]
    pub fn add_migration(&mut self, from_version: i64, migration: Callable) {
        let checked = require_main_thread().and_then(|()| {
            in_range("from_version", from_version, 0, i64::MAX)?;
            let fix = "Pass a function that takes the data and returns it";
            let invalid = || Misuse::new("the migration cannot be called", fix);
            migration.is_valid().then_some(()).ok_or_else(invalid)
        });
        if checked
            .or_report("KitSaveSubsystem.add_migration")
            .is_some()
        {
            self.migrations.insert(from_version, migration);
        }
    }

    /// Lets saves hold instances and typed arrays of `script`, which must extend [RefCounted] or
    /// [Resource]. All of its variables are saved. Files call it `name`, by default its
    /// `class_name`. To rename a class, register it under the old name and then under the new one.
    #[func]
    pub fn register_class(
        &mut self,
        script: Option<Gd<Script>>,
        #[opt(default = "")] name: GString,
    ) {
        let missing = || Misuse::new("the script is null", "Pass a class, such as Item");
        require_main_thread()
            .and_then(|()| {
                self.classes
                    .register(&script.ok_or_else(missing)?, &name.to_string())
            })
            .or_report("KitSaveSubsystem.register_class");
    }

    /// Makes saves that refer to a resource at `old_path` load the one at `new_path`. Use it after
    /// moving a file or a whole folder in your project. Either may be a `uid://` path. It also
    /// reaches captured levels and saved worlds.
    #[func]
    pub fn redirect_resource(&mut self, old_path: GString, new_path: GString) {
        let new_path = new_path.to_string();
        let checked = require_main_thread().and_then(|()| {
            convert::check_resource_path(new_path.strip_suffix('/').unwrap_or(&new_path)).map_err(
                |error| Misuse::new(error, "Pass the path of one of the project's resources"),
            )
        });
        if checked
            .or_report("KitSaveSubsystem.redirect_resource")
            .is_some()
        {
            self.classes
                .change_rules(|rules| rules.redirect(&old_path.to_string(), &new_path));
        }
    }

    // A generated setter would name its parameter `storage`, which godot-rust's own code uses.
    #[func]
    fn set_storage(&mut self, value: Option<Gd<Resource>>) {
        self.storage = value;
    }

    /// Sets [member backups].
    #[func]
    pub fn set_backups(&mut self, count: i64) {
        set_in_range(&mut self.backups, "backups", count, 0, MAX_BACKUPS as i64);
    }

    /// Sets [member version].
    #[func]
    pub fn set_version(&mut self, version: i64) {
        set_in_range(&mut self.version, "version", version, 0, i64::MAX);
    }

    /// Sets [member thumbnail_size].
    #[func]
    pub fn set_thumbnail_size(&mut self, size: i64) {
        let max = thumbnail::MAX_SIDE.into();
        set_in_range(&mut self.thumbnail_size, "thumbnail_size", size, 1, max);
    }
}

impl KitSaveSubsystem {
    pub(super) fn setup(this: &Gd<Self>) -> Result<Setup> {
        let is_for_csharp = this.bind().is_for_csharp.take();
        // Looking at a plug-in can run its script, so the subsystem is not bound meanwhile.
        let (serializer, encryption) = {
            let this = this.bind();
            (this.serializer.clone(), this.encryption.clone())
        };
        let (serializer, cipher) = (SerializerKind::of(serializer)?, CipherKind::of(encryption)?);
        let folder = Self::folder(this)?;
        let (subsystem, this) = (this.instance_id(), this.bind());
        Ok(Setup {
            subsystem,
            folder,
            serializer,
            cipher,
            compressed: this.compressed,
            backups: this.backups as usize,
            version: this.version,
            thumbnail_size: this.thumbnail_size as i32,
            classes: this.classes.clone(),
            migrations: this.migrations.clone(),
            importers: this.importers.clone(),
            is_for_csharp,
        })
    }

    pub(super) fn slot(this: &Gd<Self>, name: &GString) -> Result<Slot> {
        slot_in(&Self::folder(this)?, name)
    }

    pub(super) fn folder(this: &Gd<Self>) -> Result<Folder> {
        let (storage, extension) = {
            let this = this.bind();
            (this.storage.clone(), this.extension.to_string())
        };
        match storage {
            Some(storage) => storage::folder(storage, &extension),
            None => this.bind().folder_on_disk(),
        }
    }

    pub(super) fn folder_on_disk(&self) -> Result<Folder> {
        let path = ProjectSettings::singleton().globalize_path(&self.directory);
        let path = std::path::PathBuf::from(path.simplify_path().to_string());
        if !path.is_absolute() {
            let cause = format!(
                "the directory \"{}\" is neither under user:// nor absolute",
                self.directory
            );
            return Err(Error::new(ErrorKind::InvalidParameter, cause));
        }
        Folder::new(path, &self.extension.to_string())
    }
}

pub(super) fn on_main_thread(method: &str) -> Option<()> {
    let report = |misuse: Misuse| misuse.report(&format!("KitSaveSubsystem.{method}"));
    require_free().map_err(report).ok()
}

/// Refuses a call that could not wait for the work on a slot.
pub(super) fn require_free() -> std::result::Result<(), Misuse> {
    require_main_thread().and_then(|()| storage::require_outside())
}

pub(super) fn misuse(error: Error) -> Misuse {
    Misuse::new(error, "Correct the subsystem's settings")
}

fn in_range(name: &str, value: i64, min: i64, max: i64) -> std::result::Result<(), Misuse> {
    let fix = match max {
        _ if (min..=max).contains(&value) => return Ok(()),
        i64::MAX => format!("Use {min} or more"),
        _ => format!("Use a number from {min} to {max}"),
    };
    Err(Misuse::new(format_args!("{name} cannot be {value}"), fix))
}

fn set_in_range(field: &mut i64, name: &str, value: i64, min: i64, max: i64) {
    match in_range(name, value, min, max) {
        Ok(()) => *field = value,
        Err(misuse) => misuse.report(&format!("KitSaveSubsystem.{name}")),
    }
}
