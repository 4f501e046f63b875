//! The stores that are open, so that each takes its place in the order of the calls on its slot.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};

use ferrokit_save::queue::Lane;
use ferrokit_save::slot::Slot;
use godot::prelude::*;

use super::KitSaveStore;
use crate::runtime::exit::{ExitStage, at_exit};
use crate::runtime::frame;
use crate::save::KitSaveSubsystem;

/// How many stores stay open while the game does not hold them.
const RECENT: usize = 32;

#[derive(Default)]
struct Registry {
    /// Some of these have been freed.
    open: BTreeMap<Lane, Vec<InstanceId>>,
    /// How many lanes were left when those of freed stores were last removed.
    swept: usize,
    /// The last one opened first.
    recent: VecDeque<Gd<KitSaveStore>>,
    is_hooked: bool,
    is_closed: bool,
}

thread_local! {
    static REGISTRY: RefCell<Registry> = RefCell::default();
}

/// Whether the game is exiting, so that no store has a later frame to write in.
pub(super) fn is_closed() -> bool {
    REGISTRY.with_borrow(|it| it.is_closed) || frame::has_stopped()
}

pub(super) fn find(
    subsystem: &Gd<KitSaveSubsystem>,
    place: &Slot,
    name: &GString,
) -> Option<Gd<KitSaveStore>> {
    let is_it =
        |it: &Gd<KitSaveStore>| it.bind().subsystem == *subsystem && it.bind().slot == *name;
    on(place).into_iter().find(is_it)
}

/// Notes that a store was opened, for the first time or again.
pub(super) fn add(store: &Gd<KitSaveStore>) {
    let (lane, id, is_closed) = (store.bind().place.lane(), store.instance_id(), is_closed());
    let oldest = REGISTRY.with_borrow_mut(|registry| {
        let ids = registry.open.entry(lane).or_default();
        ids.retain(|it| *it != id && it.lookup_validity());
        ids.push(id);
        if registry.open.len() > 2 * registry.swept + RECENT {
            registry
                .open
                .retain(|_, ids| ids.iter().any(|it| it.lookup_validity()));
            registry.swept = registry.open.len();
        }
        if is_closed {
            return None;
        }
        if !std::mem::replace(&mut registry.is_hooked, true) {
            at_exit(ExitStage::BeforeTreeExits, close);
        }
        registry.recent.retain(|it| it != store);
        registry.recent.push_front(store.clone());
        registry.recent.remove(RECENT)
    });
    if let Some(mut oldest) = oldest.filter(|it| it.get_reference_count() == 1) {
        KitSaveStore::start_last_write(&mut oldest);
    }
}

/// Begins the writes that are due on a slot, which the caller is about to use.
pub(in crate::save) fn start_pending(slot: &Slot) {
    on(slot).iter_mut().for_each(KitSaveStore::start_write);
}

/// Like [`start_pending`], for every slot.
pub(in crate::save) fn start_all() {
    all().iter_mut().for_each(KitSaveStore::start_write);
}

/// Begins the last writes, before the game exits or a phone pauses it.
pub(in crate::save) fn write_all() {
    all().iter_mut().for_each(KitSaveStore::start_last_write);
}

/// Has the stores of a slot read it again when they are next used.
pub(in crate::save) fn note_replaced(slot: &Slot) {
    on(slot)
        .iter_mut()
        .for_each(|it| it.bind_mut().upkeep.note_replaced());
}

pub(in crate::save) fn is_any_due() -> bool {
    all().iter().any(|it| it.bind().upkeep.is_due())
}

fn close() {
    let _recent = REGISTRY.with_borrow_mut(|registry| {
        registry.is_closed = true;
        std::mem::take(&mut registry.recent)
    });
    write_all();
}

fn on(slot: &Slot) -> Vec<Gd<KitSaveStore>> {
    REGISTRY.with_borrow(|it| match it.open.is_empty() {
        true => Vec::new(),
        false => living(it.open.get(&slot.lane()).into_iter().flatten()),
    })
}

fn all() -> Vec<Gd<KitSaveStore>> {
    REGISTRY.with_borrow(|it| living(it.open.values().flatten()))
}

fn living<'a>(ids: impl Iterator<Item = &'a InstanceId>) -> Vec<Gd<KitSaveStore>> {
    ids.filter_map(|it| Gd::try_from_instance_id(*it).ok())
        .collect()
}
