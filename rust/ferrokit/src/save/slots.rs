//! The methods that save, load, delete and list a subsystem's slots.

use ferrokit_save::disk::System;
use ferrokit_save::slot::Folder;
use ferrokit_save::{Error, Result};
use godot::classes::Image;
use godot::prelude::*;

use super::info::Details;
use super::operation::Contents;
use super::result::Action;
use super::subsystem::{misuse, on_main_thread};
use super::worker::Work;
use super::{KitSaveResult, KitSaveSubsystem, KitSaveTask, KitSlotInfo, store};
use crate::runtime::{OrReport, to_gstring};

#[godot_api(secondary)]
impl KitSaveSubsystem {
    /// Writes `data` to `slot`, and returns once it is safely on disk. The slot's name must be a
    /// plain file name. Names that differ in case are different slots, on every system.
    #[func(gd_self)]
    pub fn save(this: Gd<Self>, slot: GString, data: Variant) -> Option<Gd<KitSaveResult>> {
        Self::save_now(
            &this,
            "save",
            &slot,
            Contents::of(data, Variant::nil(), None),
        )
    }

    /// Like [method save], but only copies `data` now, and writes it in the background.
    #[func(gd_self)]
    pub fn save_async(this: Gd<Self>, slot: GString, data: Variant) -> Option<Gd<KitSaveTask>> {
        Self::save_later(
            &this,
            "save_async",
            slot,
            Contents::of(data, Variant::nil(), None),
        )
    }

    /// Like [method save], with a small `summary` and a `thumbnail` for [method slot_info] to give
    /// to a menu. Either may be `null`.
    #[func(gd_self)]
    pub fn save_with_preview(
        this: Gd<Self>,
        slot: GString,
        data: Variant,
        summary: Variant,
        thumbnail: Option<Gd<Image>>,
    ) -> Option<Gd<KitSaveResult>> {
        Self::save_now(
            &this,
            "save_with_preview",
            &slot,
            Contents::of(data, summary, thumbnail),
        )
    }

    /// Like [method save_with_preview], but writes in the background.
    #[func(gd_self)]
    pub fn save_with_preview_async(
        this: Gd<Self>,
        slot: GString,
        data: Variant,
        summary: Variant,
        thumbnail: Option<Gd<Image>>,
    ) -> Option<Gd<KitSaveTask>> {
        let contents = Contents::of(data, summary, thumbnail);
        Self::save_later(&this, "save_with_preview_async", slot, contents)
    }

    /// Reads `slot` into [member KitSaveResult.data], from a backup if the save is damaged, and
    /// migrates it. The file is not changed. If the load fails, later saves do not destroy it: see
    /// [method list_kept].
    #[func(gd_self)]
    pub fn load(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveResult>> {
        on_main_thread("load")?;
        let outcome = Self::setup(&this).and_then(|setup| {
            setup.finish_load(
                setup.fetch(&slot)?.run()?,
                |_| Ok(()),
                |work| _ = work.run(),
            )
        });
        Some(KitSaveResult::new(Action::Load, &slot, outcome))
    }

    /// Like [method load], but reads, decrypts and parses in the background.
    #[func(gd_self)]
    pub fn load_async(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveTask>> {
        on_main_thread("load_async")?;
        let setup = Self::setup(&this);
        let work = (setup.as_ref().map_err(Error::clone)).and_then(|setup| setup.fetch(&slot));
        Some(KitSaveTask::start(work, move |fetched| {
            let outcome = setup
                .and_then(|setup| setup.finish_load(fetched?, |_| Ok(()), |work| _ = work.start()));
            KitSaveResult::new(Action::Load, &slot, outcome)
        }))
    }

    /// Removes `slot`, its backups and its kept files, whatever their version or password.
    #[func(gd_self)]
    pub fn delete(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveResult>> {
        on_main_thread("delete")?;
        let outcome = Self::deletion(&this, &slot).and_then(Work::run);
        Some(KitSaveResult::without_data(Action::Delete, &slot, outcome))
    }

    /// Like [method delete], but in the background.
    #[func(gd_self)]
    pub fn delete_async(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveTask>> {
        on_main_thread("delete_async")?;
        let work = Self::deletion(&this, &slot);
        Some(KitSaveTask::start_action(Action::Delete, work, slot))
    }

    /// Whether `slot` has a save or a backup, once its pending saves are done. It may be damaged.
    #[func(gd_self)]
    pub fn exists(this: Gd<Self>, slot: GString) -> bool {
        let check = |slot| Work::on(slot, |slot, disk| Ok(slot.exists(disk))).run();
        on_main_thread("exists").is_some() && Self::slot(&this, &slot).and_then(check) == Ok(true)
    }

    /// The names of the slots, in natural order (`slot2` before `slot10`), once pending saves are done.
    #[func(gd_self)]
    pub fn list_slots(this: Gd<Self>) -> PackedStringArray {
        let list = || {
            on_main_thread("list_slots")?;
            let folder = Self::folder(&this).map_err(misuse);
            listing(folder.or_report("KitSaveSubsystem.list_slots")?)
                .run()
                .ok()
        };
        in_natural_order(&list().unwrap_or_default())
    }

    /// Like [method list_slots], but in the background. The result's `data` has the names, and its
    /// `ok` tells a folder that is empty from one that cannot be read.
    #[func(gd_self)]
    pub fn list_slots_async(this: Gd<Self>) -> Option<Gd<KitSaveTask>> {
        on_main_thread("list_slots_async")?;
        Some(KitSaveTask::start(
            Self::folder(&this).map(listing),
            |names| {
                let names = names.map(|it| (in_natural_order(&it).to_variant(), None));
                KitSaveResult::new(Action::List, &"slots".into(), names)
            },
        ))
    }

    /// The path of the slot's file, whether or not it exists. Empty if `slot` is no valid name, or if
    /// the subsystem has a [member storage].
    #[func]
    pub fn slot_path(&self, slot: GString) -> GString {
        let folder = self
            .folder_on_disk()
            .ok()
            .filter(|_| self.storage.is_none());
        let name = folder
            .and_then(|it| it.slot(&slot.to_string()).ok())
            .map(|it| it.file_name(&System));
        name.map(|it| self.directory.path_join(&to_gstring(&it)))
            .unwrap_or_default()
    }

    /// The time, size, summary and thumbnail of `slot`, without decoding its data.
    #[func(gd_self)]
    pub fn slot_info(this: Gd<Self>, slot: GString) -> Option<Gd<KitSlotInfo>> {
        on_main_thread("slot_info")?;
        let details = Self::setup(&this)
            .and_then(|setup| Details::finish(setup.glance(&slot)?.run()?, &setup));
        Some(KitSlotInfo::new(slot, details))
    }

    /// Like [method slot_info], but reads, decrypts and decodes the thumbnail in the background. The
    /// result's `data` is the [KitSlotInfo], also after a failure.
    #[func(gd_self)]
    pub fn slot_info_async(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveTask>> {
        on_main_thread("slot_info_async")?;
        let setup = Self::setup(&this);
        let work = (setup.as_ref().map_err(Error::clone)).and_then(|setup| setup.glance(&slot));
        Some(KitSaveTask::start(work, move |glance| {
            let details = setup.and_then(|setup| Details::finish(glance?, &setup));
            let outcome = details.as_ref().map(drop).map_err(Error::clone);
            let mut result = KitSaveResult::without_data(Action::Load, &slot, outcome);
            result.bind_mut().data = KitSlotInfo::new(slot, details).to_variant();
            result
        }))
    }
}

impl KitSaveSubsystem {
    fn save_now(
        this: &Gd<Self>,
        method: &str,
        slot: &GString,
        contents: Contents,
    ) -> Option<Gd<KitSaveResult>> {
        on_main_thread(method)?;
        let outcome = Self::setup(this).and_then(|setup| setup.save(slot, &contents)?.run());
        Some(KitSaveResult::without_data(Action::Save, slot, outcome))
    }

    fn save_later(
        this: &Gd<Self>,
        method: &str,
        slot: GString,
        contents: Contents,
    ) -> Option<Gd<KitSaveTask>> {
        on_main_thread(method)?;
        let work = Self::setup(this).and_then(|setup| setup.save(&slot, &contents));
        Some(KitSaveTask::start_action(Action::Save, work, slot))
    }

    fn deletion(this: &Gd<Self>, slot: &GString) -> Result<Work<()>> {
        let slot = Self::slot(this, slot)?;
        store::note_replaced(&slot);
        Ok(Work::on(slot, |slot, disk| slot.delete(disk)))
    }
}

fn listing(folder: Folder) -> Work<Vec<String>> {
    store::start_all();
    Work::on_folder(folder, Folder::list)
}

fn in_natural_order(names: &[String]) -> PackedStringArray {
    let mut names = Vec::from_iter(names.iter().map(|it| to_gstring(it)));
    names.sort_by(|a, b| a.naturalnocasecmp_to(b));
    names.into()
}
