//! The methods that take a save elsewhere: to another slot, or out and in as bytes.

use ferrokit_save::disk::Disk;
use ferrokit_save::slot::{Keying, Need, SaveFile, Slot};
use ferrokit_save::{Result, limits};
use godot::prelude::*;

use super::keyring::{self, Keyring};
use super::operation::{Contents, Setup};
use super::result::Action;
use super::saves::default_of;
use super::subsystem::on_main_thread;
use super::worker::Work;
use super::{KitSaveResult, KitSaveSubsystem, KitSaveTask, KitSaves, store};
use crate::runtime::{Misuse, OrReport};

/// What a message calls the save in [`KitSaveSubsystem::from_bytes`].
const BYTES: &str = "bytes";

#[godot_api(secondary)]
impl KitSaveSubsystem {
    /// Makes the save of `slot` that of `to` as well, with its time, summary and thumbnail. If `to`
    /// has a save, that becomes its backup, as with [method save].
    #[func(gd_self)]
    pub fn copy(this: Gd<Self>, slot: GString, to: GString) -> Option<Gd<KitSaveResult>> {
        on_main_thread("copy")?;
        let outcome = transfer(&this, Action::Copy, &slot, &to).and_then(Work::run);
        Some(KitSaveResult::without_data(Action::Copy, &slot, outcome))
    }

    /// Like [method copy], but in the background.
    #[func(gd_self)]
    pub fn copy_async(this: Gd<Self>, slot: GString, to: GString) -> Option<Gd<KitSaveTask>> {
        on_main_thread("copy_async")?;
        let work = transfer(&this, Action::Copy, &slot, &to);
        Some(KitSaveTask::start_action(Action::Copy, work, slot))
    }

    /// Like [method copy], and then removes `slot`. Its kept files go along, and so do its backups
    /// unless `to` has its own. If it is cut short, the save is in one of the slots or in both.
    #[func(gd_self)]
    pub fn rename(this: Gd<Self>, slot: GString, to: GString) -> Option<Gd<KitSaveResult>> {
        on_main_thread("rename")?;
        let outcome = transfer(&this, Action::Rename, &slot, &to).and_then(Work::run);
        Some(KitSaveResult::without_data(Action::Rename, &slot, outcome))
    }

    /// Like [method rename], but in the background.
    #[func(gd_self)]
    pub fn rename_async(this: Gd<Self>, slot: GString, to: GString) -> Option<Gd<KitSaveTask>> {
        on_main_thread("rename_async")?;
        let work = transfer(&this, Action::Rename, &slot, &to);
        Some(KitSaveTask::start_action(Action::Rename, work, slot))
    }

    /// The bytes of the file that [method save] would write for `data`, to send or to store yourself.
    /// Data that cannot be saved gives an error and no bytes.
    #[func(gd_self)]
    pub fn to_bytes(this: Gd<Self>, data: Variant) -> PackedByteArray {
        let encode = |setup: Setup| {
            let (encode, _held) = setup.encoder(&Contents::of(data, Variant::nil(), None))?;
            encode(setup.cipher.as_cipher())
        };
        let bytes = on_main_thread("to_bytes").and_then(|()| {
            let refusal = |error| Misuse::new(error, "Pass what a save can hold");
            let bytes = Self::setup(&this).and_then(encode);
            bytes
                .map_err(refusal)
                .or_report("KitSaveSubsystem.to_bytes")
        });
        bytes.unwrap_or_default().into()
    }

    /// Like [method load], for what [method to_bytes] gave or for the contents of a slot's file.
    #[func(gd_self)]
    pub fn from_bytes(this: Gd<Self>, bytes: PackedByteArray) -> Option<Gd<KitSaveResult>> {
        on_main_thread("from_bytes")?;
        let load = |setup: Setup| {
            limits::check_size(bytes.len())?;
            let file = SaveFile::check(bytes.to_vec(), setup.expected(), Need::Data)?;
            let version = file.header().version;
            Ok((
                setup.build(setup.open(file, setup.cipher.as_cipher())?, version)?,
                None,
            ))
        };
        Some(KitSaveResult::new(
            Action::Load,
            &BYTES.into(),
            Self::setup(&this).and_then(load),
        ))
    }
}

#[godot_api(secondary)]
impl KitSaves {
    /// See [method KitSaveSubsystem.copy].
    #[func(gd_self)]
    pub fn copy(this: Gd<Self>, slot: GString, to: GString) -> Option<Gd<KitSaveResult>> {
        KitSaveSubsystem::copy(default_of(this)?, slot, to)
    }

    /// See [method KitSaveSubsystem.copy_async].
    #[func(gd_self)]
    pub fn copy_async(this: Gd<Self>, slot: GString, to: GString) -> Option<Gd<KitSaveTask>> {
        KitSaveSubsystem::copy_async(default_of(this)?, slot, to)
    }

    /// See [method KitSaveSubsystem.rename].
    #[func(gd_self)]
    pub fn rename(this: Gd<Self>, slot: GString, to: GString) -> Option<Gd<KitSaveResult>> {
        KitSaveSubsystem::rename(default_of(this)?, slot, to)
    }

    /// See [method KitSaveSubsystem.rename_async].
    #[func(gd_self)]
    pub fn rename_async(this: Gd<Self>, slot: GString, to: GString) -> Option<Gd<KitSaveTask>> {
        KitSaveSubsystem::rename_async(default_of(this)?, slot, to)
    }

    /// See [method KitSaveSubsystem.to_bytes].
    #[func(gd_self)]
    pub fn to_bytes(this: Gd<Self>, data: Variant) -> PackedByteArray {
        let bytes = default_of(this).map(|subsystem| KitSaveSubsystem::to_bytes(subsystem, data));
        bytes.unwrap_or_default()
    }

    /// See [method KitSaveSubsystem.from_bytes].
    #[func(gd_self)]
    pub fn from_bytes(this: Gd<Self>, bytes: PackedByteArray) -> Option<Gd<KitSaveResult>> {
        KitSaveSubsystem::from_bytes(default_of(this)?, bytes)
    }
}

/// The work of a copy or of a rename.
fn transfer(
    subsystem: &Gd<KitSaveSubsystem>,
    action: Action,
    from: &GString,
    to: &GString,
) -> Result<Work<()>> {
    let setup = KitSaveSubsystem::setup(subsystem)?;
    let (from, to) = (setup.slot(from)?, setup.slot(to)?);
    let (expected, backups, target) = (setup.expected(), setup.backups, to.clone());
    let act = move |from: &Slot, disk: &dyn Disk, keying: Keying<'_>| match action {
        Action::Rename => from.rename(disk, &target, expected, backups, keying),
        _ => from
            .copy(disk, &target, expected, backups, keying)
            .map(drop),
    };
    let keyring = Keyring::of(&setup.folder, setup.subsystem, &setup.cipher);
    let work = match keyring.shared() {
        Some(keyring) => Work::on(from.clone(), move |from, disk| {
            keyring.with_keys(|keys| act(from, disk, Keying::Keys(keys)))
        }),
        None => {
            let read = move |from: &Slot, disk: &dyn Disk| from.read(disk, expected, Need::Verdict);
            let file = Work::on(from.clone(), read).run()?.file;
            file.preview(setup.cipher.as_cipher())?;
            let rekeying = setup.plan_rekeying(&to, &keyring)?;
            keyring::remember(&setup.folder, None, &setup.cipher, Some(file.bytes()));
            Work::on(from.clone(), move |from, disk| {
                act(from, disk, Keying::Planned(rekeying))
            })
        }
    };
    store::note_replaced(&to);
    if action == Action::Rename {
        store::note_replaced(&from);
    }
    Ok(work.also_on(&to))
}
