//! Gives the data class of a script, and follows the edits that are made while the game runs.
//!
//! Godot does not announce that it has compiled a script anew. So each script is compared with what
//! it was: before a step, and wherever its fields are looked up.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use ferrokit_world::{Class, TypeKey};
use godot::classes::{Engine, Os, Script};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::data_type::DataType;
use super::script::{is_data, key_of, lineage};
use crate::runtime::Misuse;
use crate::world::hosting::handle::DATA_CLASS;
use crate::world::hosting::host::Host;
use crate::world::hosting::script::{Language, script_named};

/// A script as it was when it was last read.
struct Reading {
    script: Gd<Script>,
    /// Its source and that of its bases, which is quick to compare. An inner class has none.
    sources: Vec<(Gd<Script>, GString)>,
    /// This takes microseconds to compare, so it is done once a frame at most, where a source lacks.
    properties: Array<VarDictionary>,
    compares_properties: bool,
    compared_in_frame: Cell<u64>,
    /// What is wrong with it since an edit. Its entities keep the columns from before.
    refusal: Option<Misuse>,
}

thread_local! {
    static READINGS: RefCell<FxHashMap<TypeKey, Rc<Reading>>> = RefCell::default();
}

pub fn forget() {
    READINGS.take();
}

impl Reading {
    fn find(key: TypeKey) -> Option<Rc<Self>> {
        READINGS.with_borrow(|readings| readings.get(&key).cloned())
    }

    fn all() -> Vec<Rc<Self>> {
        READINGS.with_borrow(|readings| readings.values().cloned().collect())
    }

    fn record(script: &Gd<Script>, refusal: Option<Misuse>) {
        let with_source = |it: Gd<Script>| (it.clone(), it.get_source_code());
        let (lacking, sources): (Vec<_>, _) = lineage(script)
            .map(with_source)
            .partition(|it| it.1.is_empty());
        let reading = Rc::new(Self {
            script: script.clone(),
            sources,
            properties: script.get_script_property_list(),
            compares_properties: !lacking.is_empty() && Os::singleton().is_debug_build(),
            compared_in_frame: Cell::new(u64::MAX),
            refusal,
        });
        let _old = READINGS.with_borrow_mut(|readings| readings.insert(key_of(script), reading));
    }

    fn is_outdated(&self) -> bool {
        let is_new_frame = || {
            let frame = Engine::singleton().get_process_frames();
            self.compared_in_frame.replace(frame) != frame
        };
        (self.sources.iter()).any(|(script, source)| script.get_source_code() != *source)
            || (self.compares_properties && is_new_frame() && self.has_other_properties())
    }

    fn has_other_properties(&self) -> bool {
        self.script.get_script_property_list() != self.properties
    }
}

/// The class that a script declares now, or `None` for a script that does not extend `KitData`.
pub fn data_class(script: &Gd<Script>) -> Result<Option<&'static Class>, Misuse> {
    Ok(data_type(script)?.map(|it| it.class))
}

/// The data class with this `class_name`, or that of the C# struct with this name.
pub fn data_class_named(name: &str) -> Result<Option<&'static Class>, Misuse> {
    match Language::registered().and_then(|it| (it.struct_named)(name)) {
        Some(class) => Ok(Some(class)),
        None => script_named(name).map_or(Ok(None), |script| data_class(&script)),
    }
}

/// Like [`data_class`], with the rest that is known of it.
pub fn data_type(script: &Gd<Script>) -> Result<Option<Arc<DataType>>, Misuse> {
    let key = key_of(script);
    if DataType::find(key).is_none() {
        return is_data(script).then(|| read(script)).transpose();
    }
    follow_edit(key, false);
    match Reading::find(key).and_then(|it| it.refusal.clone()) {
        Some(refusal) => Err(refusal),
        None => Ok(DataType::find(key)),
    }
}

/// The newest version of any class. `is_suspected` looks harder, after a field was not found.
pub fn current_class(class: &'static Class, is_suspected: bool) -> &'static Class {
    if !class.is_data() {
        return class;
    }
    follow_edit(class.key(), is_suspected);
    DataType::find(class.key()).map_or(class, |it| it.class)
}

/// Takes over the edits of all scripts.
pub fn follow_data_edits() {
    if Reading::all().iter().any(|it| it.is_outdated()) {
        read_all_again();
    }
}

fn follow_edit(key: TypeKey, is_suspected: bool) {
    let is_edited =
        |it: Rc<Reading>| it.is_outdated() || (is_suspected && it.has_other_properties());
    if Reading::find(key).is_some_and(is_edited) {
        read_all_again();
    }
}

fn read(script: &Gd<Script>) -> Result<Arc<DataType>, Misuse> {
    let base = script.get_base_script().map(|it| data_class(&it));
    let data_type = DataType::declare(script, base.transpose()?.flatten())?;
    Reading::record(script, None);
    for host in Host::all() {
        if let Ok(mut world) = host.world() {
            world.redeclare(data_type.class);
        }
    }
    Ok(data_type)
}

/// An edit of one script also changes those that extend it, or take a default from it.
fn read_all_again() {
    // A world that is running Rust code cannot change its columns. The next look finds the edit.
    if Host::all().iter().any(|host| host.world().is_err()) {
        return;
    }
    let mut readings = Reading::all();
    readings.sort_by_cached_key(|it| lineage(&it.script).count());
    // First, so that an initializer which uses a data class does not start this again.
    readings
        .iter()
        .for_each(|it| Reading::record(&it.script, None));
    for old in readings {
        if let Err(refusal) = read(&old.script) {
            Reading::record(&old.script, Some(refusal.clone()));
            if old.refusal.as_ref() != Some(&refusal) {
                refusal.report(DATA_CLASS);
            }
        }
    }
}
