//! The class of the `Saves` autoload.

use std::sync::OnceLock;

use godot::classes::{Engine, Image, Script};
use godot::prelude::*;

use super::result::Action;
use super::{
    KitSaveResult, KitSaveSubsystem, KitSaveTask, KitSlotInfo, persist, settings, store, worker,
};
use crate::runtime::{Misuse, NodeArgument, OrReport, require_main_thread};

type Subsystem = Gd<KitSaveSubsystem>;

/// The `Saves` autoload: the default [KitSaveSubsystem], named ones, and saving whole levels.
///
/// ```gdscript
/// Saves.save("slot1", Saves.capture(level))
///
/// var loaded := Saves.load("slot1")
/// if loaded.ok:
///     Saves.restore(level, loaded.data)
/// ```
///
/// Set it up in the Project Settings, under Ferrokit > Saves.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct KitSaves {
    /// The subsystem behind [method save], [method load] and the rest. Unless you set it, it is made
    /// from the Project Settings on first use.
    #[export]
    #[var(get, set)]
    default_subsystem: PhantomVar<Option<Subsystem>>,
    default: OnceLock<Subsystem>,
    named: Vec<(StringName, Subsystem)>,
}

#[godot_api]
impl KitSaves {
    /// Gives [member default_subsystem].
    #[func]
    pub fn get_default_subsystem(&self) -> Option<Subsystem> {
        // The editor must see an empty property, or it would save the subsystem into the scene.
        if self.default.get().is_none() && !Engine::singleton().is_editor_hint() {
            let made = settings::default_subsystem().or_report("KitSaves.default_subsystem")?;
            self.default.get_or_init(|| made);
        }
        self.default.get().cloned()
    }

    /// Sets [member default_subsystem]. `null` goes back to the Project Settings.
    #[func]
    pub fn set_default_subsystem(&mut self, subsystem: Option<Subsystem>) {
        self.default = subsystem.map(OnceLock::from).unwrap_or_default();
    }

    /// The subsystem that [method add_subsystem] or the Project Settings gave this name.
    #[func]
    pub fn get_subsystem(&mut self, name: StringName) -> Option<Subsystem> {
        if let Some((_, known)) = self.named.iter().find(|known| known.0 == name) {
            return Some(known.clone());
        }
        let subsystem = settings::named_subsystem(&name).or_report("KitSaves.get_subsystem")?;
        self.named.push((name, subsystem.clone()));
        Some(subsystem)
    }

    /// Makes `subsystem` available to [method get_subsystem], in place of any other of this name.
    #[func]
    pub fn add_subsystem(&mut self, name: StringName, subsystem: Option<Subsystem>) {
        let missing = || Misuse::new("the subsystem is null", "Pass a KitSaveSubsystem");
        if let Some(subsystem) = subsystem
            .ok_or_else(missing)
            .or_report("KitSaves.add_subsystem")
        {
            self.named.retain(|known| known.0 != name);
            self.named.push((name, subsystem));
        }
    }

    /// Whether any subsystem is still working in the background or a [KitSaveStore] is about to
    /// write, as for a "saving" icon.
    #[func]
    pub fn is_busy(&self) -> bool {
        worker::is_busy() || store::is_any_due()
    }

    /// Gives, as data to save, the state of `root` and of every node under it that has a
    /// [KitPersist] child, and which of those nodes were spawned or removed.
    #[func(gd_self)]
    pub fn capture(_this: Gd<Self>, root: NodeArgument) -> VarDictionary {
        let captured = checked_root(root).map(|root| persist::capture(&root));
        captured.or_report("KitSaves.capture").unwrap_or_default()
    }

    /// Puts the nodes under `root` back as [method capture] found them: it sets their properties,
    /// spawns those that are missing and removes those that were not there. `root` may be a fresh
    /// instance of the level or the running one, and must be in the tree. If the data cannot be
    /// used, the result says why and nothing is changed. Otherwise its `data` and `message` name
    /// the saved nodes and properties that the level no longer has a place for. Do not call it in a physics callback.
    #[func(gd_self)]
    pub fn restore(
        _this: Gd<Self>,
        root: NodeArgument,
        data: Variant,
    ) -> Option<Gd<KitSaveResult>> {
        let root = checked_root(root).or_report("KitSaves.restore")?;
        let name = GString::from(&root.get_name());
        Some(match persist::restore(&root, &data) {
            Ok(left_out) => {
                KitSaveResult::with_message(&persist::summary(&left_out), left_out.to_variant())
            }
            Err(error) => KitSaveResult::without_data(Action::Restore, &name, Err(error)),
        })
    }

    /// See [method KitSaveSubsystem.save].
    #[func(gd_self)]
    pub fn save(this: Gd<Self>, slot: GString, data: Variant) -> Option<Gd<KitSaveResult>> {
        KitSaveSubsystem::save(default_of(this)?, slot, data)
    }

    /// See [method KitSaveSubsystem.save_async].
    #[func(gd_self)]
    pub fn save_async(this: Gd<Self>, slot: GString, data: Variant) -> Option<Gd<KitSaveTask>> {
        KitSaveSubsystem::save_async(default_of(this)?, slot, data)
    }

    /// See [method KitSaveSubsystem.save_with_preview].
    #[func(gd_self)]
    pub fn save_with_preview(
        this: Gd<Self>,
        slot: GString,
        data: Variant,
        summary: Variant,
        thumbnail: Option<Gd<Image>>,
    ) -> Option<Gd<KitSaveResult>> {
        KitSaveSubsystem::save_with_preview(default_of(this)?, slot, data, summary, thumbnail)
    }

    /// See [method KitSaveSubsystem.save_with_preview_async].
    #[func(gd_self)]
    pub fn save_with_preview_async(
        this: Gd<Self>,
        slot: GString,
        data: Variant,
        summary: Variant,
        thumbnail: Option<Gd<Image>>,
    ) -> Option<Gd<KitSaveTask>> {
        KitSaveSubsystem::save_with_preview_async(default_of(this)?, slot, data, summary, thumbnail)
    }

    /// See [method KitSaveSubsystem.load].
    #[func(gd_self)]
    pub fn load(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveResult>> {
        KitSaveSubsystem::load(default_of(this)?, slot)
    }

    /// See [method KitSaveSubsystem.load_async].
    #[func(gd_self)]
    pub fn load_async(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveTask>> {
        KitSaveSubsystem::load_async(default_of(this)?, slot)
    }

    /// See [method KitSaveSubsystem.delete].
    #[func(gd_self)]
    pub fn delete(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveResult>> {
        KitSaveSubsystem::delete(default_of(this)?, slot)
    }

    /// See [method KitSaveSubsystem.delete_async].
    #[func(gd_self)]
    pub fn delete_async(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveTask>> {
        KitSaveSubsystem::delete_async(default_of(this)?, slot)
    }

    /// See [method KitSaveSubsystem.exists].
    #[func(gd_self)]
    pub fn exists(this: Gd<Self>, slot: GString) -> bool {
        default_of(this).is_some_and(|subsystem| KitSaveSubsystem::exists(subsystem, slot))
    }

    /// See [method KitSaveSubsystem.list_slots].
    #[func(gd_self)]
    pub fn list_slots(this: Gd<Self>) -> PackedStringArray {
        let slots = default_of(this).map(KitSaveSubsystem::list_slots);
        slots.unwrap_or_default()
    }

    /// See [method KitSaveSubsystem.list_slots_async].
    #[func(gd_self)]
    pub fn list_slots_async(this: Gd<Self>) -> Option<Gd<KitSaveTask>> {
        KitSaveSubsystem::list_slots_async(default_of(this)?)
    }

    /// See [method KitSaveSubsystem.slot_info_async].
    #[func(gd_self)]
    pub fn slot_info_async(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveTask>> {
        KitSaveSubsystem::slot_info_async(default_of(this)?, slot)
    }

    /// See [method KitSaveSubsystem.slot_path].
    #[func(gd_self)]
    pub fn slot_path(this: Gd<Self>, slot: GString) -> GString {
        let path = default_of(this).map(|subsystem| subsystem.bind().slot_path(slot));
        path.unwrap_or_default()
    }

    /// See [method KitSaveSubsystem.slot_info].
    #[func(gd_self)]
    pub fn slot_info(this: Gd<Self>, slot: GString) -> Option<Gd<KitSlotInfo>> {
        KitSaveSubsystem::slot_info(default_of(this)?, slot)
    }

    /// See [method KitSaveSubsystem.add_migration].
    #[func(gd_self)]
    pub fn add_migration(this: Gd<Self>, from_version: i64, migration: Callable) {
        if let Some(mut subsystem) = default_of(this) {
            subsystem.bind_mut().add_migration(from_version, migration);
        }
    }

    /// See [method KitSaveSubsystem.register_class].
    #[func(gd_self)]
    pub fn register_class(
        this: Gd<Self>,
        script: Option<Gd<Script>>,
        #[opt(default = "")] name: GString,
    ) {
        if let Some(mut subsystem) = default_of(this) {
            subsystem.bind_mut().register_class(script, name);
        }
    }

    /// See [method KitSaveSubsystem.redirect_resource].
    #[func(gd_self)]
    pub fn redirect_resource(this: Gd<Self>, old_path: GString, new_path: GString) {
        if let Some(mut subsystem) = default_of(this) {
            subsystem.bind_mut().redirect_resource(old_path, new_path);
        }
    }
}

pub(super) fn default_of(saves: Gd<KitSaves>) -> Option<Subsystem> {
    saves.bind().get_default_subsystem()
}

fn checked_root(root: NodeArgument) -> Result<Gd<Node>, Misuse> {
    require_main_thread()?;
    root.node()
        .filter(|root| root.is_inside_tree())
        .ok_or_else(|| {
            Misuse::new(
                "the root is null, freed or outside the tree",
                "Pass a level that has been added to it",
            )
        })
}
