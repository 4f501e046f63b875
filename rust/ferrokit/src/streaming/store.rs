//! What is kept of the things that are not in the game.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ferrokit_schedule::chunks::Cell;
use ferrokit_world::Uuid;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::key;
use super::place::Place;

/// Which parent a sleeper wakes under.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Seat {
    /// The one that its scene gives it.
    Home,
    /// The streamer, since it has walked out of its chunk. Back in that chunk, it goes home.
    Guest,
    /// The node with this key, where the game has put it.
    Under(String),
}

/// What has become of a `KitEntity2D`'s entity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Held {
    Unchanged,
    Despawned,
    /// It is among the bundle's entities.
    Saved(Uuid),
}

/// A member that is not in the game.
#[derive(Clone)]
pub(super) struct Sleeper {
    pub key: String,
    /// The file of its source, unless that is a chunk.
    pub scene: Option<String>,
    pub is_pooled: bool,
    pub seat: Seat,
    /// Unless it has that of its scene.
    pub name: Option<String>,
    /// Unless its properties tell.
    pub place: Option<Place>,
    /// Its properties, as in a level's capture.
    pub state: VarDictionary,
    pub entity: Held,
}

/// What sleeps and wakes in one step.
#[derive(Clone, Default)]
pub(super) struct Bundle {
    /// Parents come first.
    pub sleepers: Vec<Sleeper>,
    pub entities: Option<VarDictionary>,
}

/// What sleeps in one cell.
#[derive(Clone, Default)]
pub(super) struct Record {
    /// By their numbers, which rise.
    pub bundles: BTreeMap<u64, Rc<Bundle>>,
    /// The parts of the chunk's scene that have spawned something as they entered, by their keys.
    /// That is kept from then on, so what they spawn the next time is taken back.
    pub filled: BTreeSet<String>,
    numbers: FxHashMap<String, u64>,
}

#[derive(Clone, Default)]
pub(super) struct Store {
    pub records: BTreeMap<Cell, Record>,
    /// The nodes that their scenes must not bring back: they are gone, or sleep somewhere else.
    pub absent: BTreeSet<String>,
    pub last_spawn: i64,
    last_bundle: u64,
    /// The added scenes whose roots sleep.
    asleep: BTreeSet<i64>,
}

impl Store {
    pub fn put(&mut self, cell: Cell, bundle: Bundle) {
        if bundle.sleepers.is_empty() && bundle.entities.is_none() {
            return;
        }
        self.last_bundle += 1;
        let record = self.records.entry(cell).or_default();
        for Sleeper { key, seat, .. } in &bundle.sleepers {
            record.numbers.insert(key.clone(), self.last_bundle);
            if key::split(key).1.is_empty() {
                self.asleep.extend(key::spawn(key));
            } else if *seat != Seat::Home {
                self.absent.insert(key.clone());
            }
        }
        record.bundles.insert(self.last_bundle, Rc::new(bundle));
    }

    /// The cell in which a node waits for code to build it again.
    pub fn waiting_in(&self, key: &str) -> Option<Cell> {
        let mut records = self.records.iter();
        let (cell, _) = records.find(|(_, it)| it.numbers.contains_key(key))?;
        (!self.absent.contains(key)).then_some(*cell)
    }

    /// The caller drops the bundle outside its borrow, since that can run a script.
    pub fn take(&mut self, cell: Cell, number: u64) -> Option<Rc<Bundle>> {
        let record = self.records.get_mut(&cell)?;
        let bundle = record.bundles.remove(&number)?;
        for Sleeper { key, .. } in &bundle.sleepers {
            record.numbers.remove(key);
            self.absent.remove(key);
            if let Some(number) = key::spawn(key).filter(|_| key::split(key).1.is_empty()) {
                self.asleep.remove(&number);
            }
        }
        if record.bundles.is_empty() && record.filled.is_empty() {
            self.records.remove(&cell);
        }
        Some(bundle)
    }

    pub fn bundle(&self, cell: Cell, number: u64) -> Option<Rc<Bundle>> {
        self.records.get(&cell)?.bundles.get(&number).cloned()
    }

    pub fn bundles(&self, cell: Cell) -> impl Iterator<Item = (u64, &Bundle)> {
        let bundles = self
            .records
            .get(&cell)
            .into_iter()
            .flat_map(|it| &it.bundles);
        bundles.map(|(number, bundle)| (*number, &**bundle))
    }

    /// The number of the bundle in which a node sleeps in this cell.
    pub fn find(&self, cell: Cell, key: &str) -> Option<u64> {
        self.records.get(&cell)?.numbers.get(key).copied()
    }

    /// Notes that a node was freed. What is known of the nodes of an added scene goes with its root.
    pub fn bury(&mut self, key: &str, is_root_awake: bool) {
        let is_orphan =
            key::spawn(key).is_some_and(|it| !is_root_awake && !self.asleep.contains(&it));
        match key::split(key) {
            (_, "") if key::spawn(key).is_some() => {
                // '0' follows '/'.
                let within = format!("{key}/")..format!("{key}0");
                self.absent.extract_if(within, |_| true).for_each(drop);
            }
            (_, path) if path.is_empty() || is_orphan => {}
            _ => _ = self.absent.insert(key.to_owned()),
        }
    }
}
