//! A slot as keys and values that save themselves.
//!
//! This file has what a game calls. `upkeep` keeps a store and its file alike, and `registry` knows
//! the stores that are open.

#![allow(missing_docs, reason = "`#[var]` generates accessors without docs")]

mod registry;
mod upkeep;

use ferrokit_save::slot::Slot;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::obj::EngineEnum;
use godot::prelude::*;

pub(super) use registry::{is_any_due, note_replaced, start_all, start_pending, write_all};

use self::upkeep::Upkeep;
use super::result::Action;
use super::saves::default_of;
use super::serializer::SerializerKind;
use super::subsystem::{on_main_thread, require_free};
use super::{KitSaveResult, KitSaveSubsystem, KitSaves, postponed};
use crate::runtime::{Misuse, OrReport};

/// Any value, which godot-rust does not take as a default by itself.
#[derive(Debug, Clone, Default)]
pub struct Fallback(pub Variant);

impl GodotConvert for Fallback {
    type Via = Variant;

    fn godot_shape() -> GodotShape {
        Variant::godot_shape()
    }
}

impl ToGodot for Fallback {
    type Pass = ByValue;

    fn to_godot(&self) -> Variant {
        self.0.clone()
    }
}

impl FromGodot for Fallback {
    fn try_from_godot(value: Variant) -> Result<Self, ConvertError> {
        Ok(Self(value))
    }
}

// SAFETY: the one default is null.
unsafe impl godot::meta::GodotImmutable for Fallback {}

/// A slot as keys and values that save themselves, for settings, key bindings and records.
///
/// ```gdscript
/// var settings := Saves.open("settings")
/// var volume: float = settings.get_value("volume", 0.8)
/// settings.set_value("volume", 0.5)
/// ```
///
/// A change is written in the background soon after it is made, and before the game exits or a phone
/// pauses it. The slot is an ordinary save of a [Dictionary], with its subsystem's backups, migrations
/// and encryption. Call every method on the main thread.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KitSaveStore {
    /// The slot's name.
    #[var(no_set)]
    slot: GString,
    /// How the last reading of the slot ended; `ERR_FILE_NOT_FOUND` for a new store. After a failure
    /// the store is empty, and its writes do not destroy the file: see
    /// [method KitSaveSubsystem.list_kept].
    #[var(no_set)]
    load_result: Option<Gd<KitSaveResult>>,
    subsystem: Gd<KitSaveSubsystem>,
    /// Where the slot was when it was opened.
    place: Slot,
    values: VarDictionary,
    upkeep: Upkeep,
    base: Base<RefCounted>,
}

#[godot_api]
impl KitSaveStore {
    /// Emitted when [method set_value], [method erase_value] or [method clear] has changed a key.
    #[signal]
    pub fn value_changed(key: GString);

    /// Emitted when a write in the background fails, once until one has worked again. The store
    /// keeps its changes, and goes on trying. If nothing looks at the `result`, there is a warning.
    #[signal]
    pub fn write_failed(result: Gd<KitSaveResult>);

    /// The value of `key`, or `default` if it has none. An array, a dictionary or an object is the
    /// store's own: after changing it, pass it to [method set_value].
    #[func(gd_self)]
    pub fn get_value(
        mut this: Gd<Self>,
        key: GString,
        #[opt(default = Fallback::default())] default: Fallback,
    ) -> Variant {
        let value = Self::values(&mut this, "get_value").and_then(|it| it.get(&key));
        if value.as_ref().is_some_and(is_shared) {
            Self::note_lent(&mut this);
        }
        value.unwrap_or(default.0)
    }

    /// Gives `key` any value that a save can hold. As in a [ConfigFile], `null` erases the key.
    #[func(gd_self)]
    pub fn set_value(mut this: Gd<Self>, key: GString, value: Variant) {
        if value.is_nil() {
            return Self::erase(&mut this, &key, "set_value");
        }
        let checked = require_free().and_then(|()| Self::check(&this, &key, &value));
        let checked = checked.or_report("KitSaveStore.set_value");
        let Some(mut values) = checked.and_then(|()| Self::values(&mut this, "set_value")) else {
            return;
        };
        let is_same = |it: Variant| it.get_type() == value.get_type() && it == value;
        if is_shared(&value) || !values.get(&key).is_some_and(is_same) {
            values.set(&key, &value);
            this.bind_mut().upkeep.is_lent |= is_shared(&value);
            Self::note_change(&mut this, Some(&key));
            this.signals().value_changed().emit(&key);
        }
    }

    /// Whether `key` has a value.
    #[func(gd_self)]
    pub fn has_value(mut this: Gd<Self>, key: GString) -> bool {
        Self::values(&mut this, "has_value").is_some_and(|it| it.contains_key(&key))
    }

    /// Removes `key`, if it has a value.
    #[func(gd_self)]
    pub fn erase_value(mut this: Gd<Self>, key: GString) {
        Self::erase(&mut this, &key, "erase_value");
    }

    /// The keys that have a value, in the order in which they got their first.
    #[func(gd_self)]
    pub fn get_keys(mut this: Gd<Self>) -> PackedStringArray {
        Self::values(&mut this, "get_keys")
            .as_ref()
            .map(keys_of)
            .unwrap_or_default()
    }

    /// Removes every key.
    #[func(gd_self)]
    pub fn clear(mut this: Gd<Self>) {
        if let Some(mut values) = Self::values(&mut this, "clear") {
            let keys = keys_of(&values);
            values.clear();
            Self::note_change(&mut this, None);
            for key in keys.as_slice() {
                this.signals().value_changed().emit(key);
            }
        }
    }

    /// Writes what has changed, and returns once it is safely on disk.
    #[func(gd_self)]
    pub fn flush(mut this: Gd<Self>) -> Option<Gd<KitSaveResult>> {
        require_free().or_report("KitSaveStore.flush")?;
        let (outcome, slot) = (Self::write_now(&mut this), this.bind().slot.clone());
        Some(KitSaveResult::without_data(Action::Save, &slot, outcome))
    }
}

impl KitSaveStore {
    /// The store's own dictionary, as the slot now has it.
    fn values(this: &mut Gd<Self>, method: &str) -> Option<VarDictionary> {
        let report = |misuse: Misuse| misuse.report(&format!("KitSaveStore.{method}"));
        require_free().map_err(report).ok()?;
        Self::follow_file(this);
        Some(this.bind().values.clone())
    }

    fn erase(this: &mut Gd<Self>, key: &GString, method: &str) {
        let Some(mut values) = Self::values(this, method) else {
            return;
        };
        let was_there = values.remove(key).is_some();
        // A file that could not be read may have the key.
        if was_there || !this.bind().upkeep.is_read() {
            Self::note_change(this, Some(key));
        }
        if was_there {
            this.signals().value_changed().emit(key);
        }
    }

    /// One value that cannot be saved would fail every later write.
    fn check(this: &Gd<Self>, key: &GString, value: &Variant) -> Result<(), Misuse> {
        let subsystem = this.bind().subsystem.clone();
        match KitSaveSubsystem::setup(&subsystem) {
            Ok(setup) if !matches!(setup.serializer, SerializerKind::Script(_)) => {
                let entry = vdict! { key => value }.to_variant();
                let refusal = |error| Misuse::new(error, "Pass a value that a save can hold");
                postponed::to_value(&entry, &setup.classes)
                    .map(drop)
                    .map_err(refusal)
            }
            // A script's serializer has its own rules, and the write reports a wrong setting.
            _ => Ok(()),
        }
    }
}

#[godot_api(secondary)]
impl KitSaveSubsystem {
    /// Reads `slot` as a store of keys and values, which saves itself. A slot that does not exist yet
    /// gives an empty one. Every call for the slot gives the same store, so you need not keep it.
    #[func(gd_self)]
    pub fn open(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveStore>> {
        on_main_thread("open")?;
        let place = Self::folder(&this).and_then(|it| it.slot(&slot.to_string()));
        let refusal = |error| Misuse::new(error, "Correct the name or the subsystem's settings");
        let place = place.map_err(refusal).or_report("KitSaveSubsystem.open")?;
        let mut store = registry::find(&this, &place, &slot).unwrap_or_else(|| {
            Gd::from_init_fn(|base| KitSaveStore {
                slot,
                load_result: None,
                subsystem: this,
                place,
                values: VarDictionary::new(),
                upkeep: Upkeep::default(),
                base,
            })
        });
        registry::add(&store);
        KitSaveStore::read_unless_loaded(&mut store);
        Some(store)
    }
}

#[godot_api(secondary)]
impl KitSaves {
    /// See [method KitSaveSubsystem.open].
    #[func(gd_self)]
    pub fn open(this: Gd<Self>, slot: GString) -> Option<Gd<KitSaveStore>> {
        KitSaveSubsystem::open(default_of(this)?, slot)
    }
}

/// Whether the game can change the value that it holds, and so the store's.
fn is_shared(value: &Variant) -> bool {
    value.get_type().ord() >= VariantType::OBJECT.ord()
}

fn keys_of(values: &VarDictionary) -> PackedStringArray {
    let keys = values.keys_array();
    keys.iter_shared()
        .filter_map(|it| it.try_to_relaxed::<GString>().ok())
        .collect()
}
