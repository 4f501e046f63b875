//! The methods that reach the files which a slot keeps aside.

use ferrokit_save::disk::Disk;
use ferrokit_save::slot::{Header, Kept, Need, Reason, Slot, open_kept};
use ferrokit_save::{Error, ErrorKind, Result};
use godot::builtin::AnyArray;
use godot::prelude::*;

use super::encryption::CipherKind;
use super::info::{Details, Shown};
use super::operation::Setup;
use super::result::Action;
use super::saves::default_of;
use super::subsystem::{misuse, on_main_thread};
use super::worker::Work;
use super::{KitSaveResult, KitSaveSubsystem, KitSaves, KitSlotInfo};
use crate::runtime::OrReport;

/// An array of any element type, which godot-rust does not take as a default by itself.
#[derive(Debug, Clone, GodotConvert)]
#[godot(transparent)]
pub struct Encryptions(pub AnyArray);

impl Default for Encryptions {
    fn default() -> Self {
        Self(VarArray::new().into_read_only().upcast_any_array())
    }
}

// SAFETY: the one default is read-only, and `load_kept` does not change its argument.
unsafe impl godot::meta::GodotImmutable for Encryptions {}

#[godot_api(secondary)]
impl KitSaveSubsystem {
    /// The files that `slot` keeps out of the reach of later saves, the last one kept first: those
    /// that could not be loaded, and the last one of each older [member version]. Pass the
    /// [member KitSlotInfo.kept_id] of one to [method load_kept].
    #[func(gd_self)]
    pub fn list_kept(this: Gd<Self>, slot: GString) -> Array<Gd<KitSlotInfo>> {
        let list = || {
            on_main_thread("list_kept")?;
            let setup = Self::setup(&this).map_err(misuse);
            let setup = setup.or_report("KitSaveSubsystem.list_kept")?;
            let place = setup.slot(&slot).ok()?;
            let all = Work::on(place.clone(), Slot::list_kept).run().ok()?;
            let disk = place.folder().disk().ok()?;
            Some(
                all.iter()
                    .map(|kept| info(&setup, &*disk, &slot, kept))
                    .collect(),
            )
        };
        list().unwrap_or_default()
    }

    /// Like [method load], for the file of [method list_kept] that has this `kept_id`. It changes
    /// no file; to go on from the data, save it. If the file has an earlier password, put that
    /// encryption in `other_encryptions`.
    #[func(gd_self)]
    pub fn load_kept(
        this: Gd<Self>,
        slot: GString,
        kept_id: i64,
        #[opt(default = Encryptions::default())] other_encryptions: Encryptions,
    ) -> Option<Gd<KitSaveResult>> {
        on_main_thread("load_kept")?;
        let load = |setup: Setup| {
            let others = other_encryptions.ciphers()?;
            let read = move |slot: &Slot, disk: &dyn Disk| slot.kept(disk, kept_id)?.read(disk);
            let bytes = Work::on(setup.slot(&slot)?, read).run()?;
            let ciphers = std::iter::once(&setup.cipher).chain(&others);
            let keys: Vec<_> = ciphers.map(CipherKind::as_cipher).collect();
            let (file, key) = open_kept(bytes, &keys, setup.expected(), Need::Data)?;
            let version = file.header().version;
            Ok((setup.build(setup.open(file, key)?, version)?, None))
        };
        let outcome = Self::setup(&this).and_then(load);
        Some(KitSaveResult::new(Action::Load, &slot, outcome))
    }

    /// Removes the file of [method list_kept] that has this `kept_id`.
    #[func(gd_self)]
    pub fn delete_kept(this: Gd<Self>, slot: GString, kept_id: i64) -> Option<Gd<KitSaveResult>> {
        on_main_thread("delete_kept")?;
        let delete = move |slot: &Slot, disk: &dyn Disk| slot.delete_kept(disk, kept_id);
        let outcome = Self::slot(&this, &slot).and_then(|it| Work::on(it, delete).run());
        Some(KitSaveResult::without_data(Action::Delete, &slot, outcome))
    }

    /// Keeps a copy of the present save of `slot`, as a failed [method load] does. Call it when the
    /// load worked, but your game cannot use the data.
    #[func(gd_self)]
    pub fn keep_aside(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveResult>> {
        on_main_thread("keep_aside")?;
        let outcome = Self::setup(&this).and_then(|setup| {
            let expected = setup.expected();
            let keep = move |slot: &Slot, disk: &dyn Disk| {
                let found = slot.read(disk, expected, Need::Verdict)?;
                slot.keep(disk, found.file.bytes(), Reason::Unloaded)
            };
            Work::on(setup.slot(&slot)?, keep).run()
        });
        Some(KitSaveResult::without_data(Action::Keep, &slot, outcome))
    }
}

#[godot_api(secondary)]
impl KitSaves {
    /// See [method KitSaveSubsystem.list_kept].
    #[func(gd_self)]
    pub fn list_kept(this: Gd<Self>, slot: GString) -> Array<Gd<KitSlotInfo>> {
        let all = default_of(this).map(|subsystem| KitSaveSubsystem::list_kept(subsystem, slot));
        all.unwrap_or_default()
    }

    /// See [method KitSaveSubsystem.load_kept].
    #[func(gd_self)]
    pub fn load_kept(
        this: Gd<Self>,
        slot: GString,
        kept_id: i64,
        #[opt(default = Encryptions::default())] other_encryptions: Encryptions,
    ) -> Option<Gd<KitSaveResult>> {
        KitSaveSubsystem::load_kept(default_of(this)?, slot, kept_id, other_encryptions)
    }

    /// See [method KitSaveSubsystem.delete_kept].
    #[func(gd_self)]
    pub fn delete_kept(this: Gd<Self>, slot: GString, kept_id: i64) -> Option<Gd<KitSaveResult>> {
        KitSaveSubsystem::delete_kept(default_of(this)?, slot, kept_id)
    }

    /// See [method KitSaveSubsystem.keep_aside].
    #[func(gd_self)]
    pub fn keep_aside(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveResult>> {
        KitSaveSubsystem::keep_aside(default_of(this)?, slot)
    }
}

impl Encryptions {
    fn ciphers(&self) -> Result<Vec<CipherKind>> {
        let unusable = |_| {
            let cause = "one of the other encryptions is not a KitSaveEncryption";
            Error::new(ErrorKind::InvalidParameter, cause)
        };
        // Looking at a cipher can run its script, which may change the array.
        let all: Vec<_> = self.0.iter_shared().collect();
        let cipher = |it: &Variant| CipherKind::of(it.try_to().map_err(unusable)?);
        all.iter().map(cipher).collect()
    }
}

fn info(setup: &Setup, disk: &dyn Disk, slot: &GString, kept: &Kept) -> Gd<KitSlotInfo> {
    let mut details = Details::default();
    let mut read = || {
        let bytes = kept.read(disk)?;
        details = Details::unread(Header::default(), bytes.len(), kept.modified);
        let keys = [setup.cipher.as_cipher()];
        let (file, key) = open_kept(bytes, &keys, setup.expected(), Need::Preview)?;
        details = Details::of(&file, kept.modified);
        details.show(Shown::of(&file, key)?, setup)
    };
    let fault = read().err();
    KitSlotInfo::of(slot.clone(), details, fault, Some(kept))
}
