//! Keeps one entity in line with each tile layer of a world, and rewinds the layers' cells.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ferrokit_world::level::{LayerEdits, Tile};
use ferrokit_world::{Entity, TileMapBody, TypeKey, Uuid};
use godot::classes::TileMapLayer;
use godot::prelude::*;

use super::layer::Layer;
use super::{KitTileMapCollider2D, runtime_data};
use crate::runtime::{Misuse, OrReport};
use crate::world::hosting::Host;
use crate::world::level::{self, Mirror};

/// A world's layers, in the order in which they came.
#[derive(Default)]
struct Layers(RefCell<Vec<Rc<Entry>>>);

pub(super) struct Entry {
    owner: Gd<KitTileMapCollider2D>,
    layer: RefCell<Layer>,
    /// Whether the layer's script is being asked for its tile data.
    is_asking: Cell<bool>,
    /// Whether it may have other tile data than it had then.
    pub has_news: Cell<bool>,
}

fn all(host: &Host) -> Vec<Rc<Entry>> {
    host.extension::<Layers>().0.borrow().clone()
}

pub(super) fn find(host: &Host, owner: InstanceId) -> Option<Rc<Entry>> {
    (all(host).into_iter()).find(|entry| entry.owner.instance_id_unchecked() == owner)
}

/// The layer's script is not asked before the first step, since it may not be ready yet.
pub(super) fn add(
    host: &Host,
    owner: Gd<KitTileMapCollider2D>,
    node: Gd<TileMapLayer>,
) -> Result<(), Misuse> {
    let mirror = Mirror::new(host, &node.clone().upcast());
    let entry = Rc::new(Entry {
        owner,
        layer: RefCell::new(Layer::new(node, mirror)),
        is_asking: Cell::new(false),
        has_news: Cell::new(false),
    });
    host.extension::<Layers>()
        .0
        .borrow_mut()
        .push(entry.clone());
    entry.layer.borrow_mut().read_set();
    entry.fit(host)
}

pub(super) fn remove(host: &Host, owner: InstanceId) -> Result<(), Misuse> {
    let Some(entry) = find(host, owner) else {
        return Ok(());
    };
    let layers = host.extension::<Layers>();
    layers.0.borrow_mut().retain(|it| !Rc::ptr_eq(it, &entry));
    Mirror::release(host, entry.uuid())
}

/// Runs before each step.
pub(in crate::world) fn follow_all(host: &Host) -> Result<(), Misuse> {
    for entry in all(host) {
        if entry.is_in(host) {
            (entry.update(host, entry.follows_edits())).or_report("KitTileMapCollider2D");
        }
    }
    let in_use = all(host).iter().map(|entry| entry.uuid()).collect();
    level::remove_strays(host, TypeKey::of::<TileMapBody>(), in_use)
}

/// How the layers differ from what they were when they were added. The world stays as it is.
pub(in crate::world) fn edits(host: &Host) -> LayerEdits {
    let edits = |entry: Rc<Entry>| (entry.uuid(), entry.current().cells.edits());
    all(host).into_iter().map(edits).collect()
}

/// Gives the layers that `saved` names those edits, after a restore or a load. The entities follow
/// in the next step, as they would have after the edits were saved.
pub(in crate::world) fn rewind(host: &Host, saved: &LayerEdits) {
    for entry in all(host) {
        entry.layer.borrow_mut().invalidate();
        let Some((_, edits)) = saved.iter().find(|(uuid, _)| *uuid == entry.uuid()) else {
            continue;
        };
        let mut layer = entry.current();
        let changes = layer.cells.way_to(edits);
        for (cell, Tile(numbers)) in &changes {
            let [source, x, y, alternative] = numbers.map(i32::from);
            (layer.node.set_cell_ex(Vector2i::from_array(*cell)))
                .source_id(source)
                .atlas_coords(Vector2i::new(x, y))
                .alternative_tile(alternative)
                .done();
        }
        if !changes.is_empty() {
            layer.read_cells();
        }
    }
}

impl Entry {
    fn uuid(&self) -> Uuid {
        self.layer.borrow().mirror.uuid
    }

    fn follows_edits(&self) -> bool {
        self.owner.bind().follow_edits
    }

    /// The game's code may have taken its node away.
    fn is_in(&self, host: &Host) -> bool {
        let found = find(host, self.owner.instance_id_unchecked());
        found.is_some_and(|entry| std::ptr::eq(&*entry, self))
    }

    /// The layer, with the edits that its node follows.
    fn current(&self) -> std::cell::RefMut<'_, Layer> {
        let mut layer = self.layer.borrow_mut();
        if self.follows_edits() {
            layer.read_cells();
        }
        layer
    }

    pub fn entity(&self, host: &Host) -> Result<Option<Entity>, Misuse> {
        Ok(self.layer.borrow().mirror.entity(&*host.world()?))
    }

    pub fn update(&self, host: &Host, reads_cells: bool) -> Result<(), Misuse> {
        if reads_cells {
            self.layer.borrow_mut().read_cells();
        }
        self.layer.borrow_mut().read_set();
        if !self.is_asking.replace(true) {
            scopeguard::defer! { self.is_asking.set(false) }
            self.ask(host);
        }
        if self.is_in(host) {
            self.fit(host)
        } else {
            Ok(())
        }
    }

    fn ask(&self, host: &Host) {
        let mut layer = self.layer.borrow_mut();
        if self.has_news.take() {
            layer.ask_again();
        }
        let (cells, node) = (layer.take_unasked(), layer.node.clone());
        drop(layer);
        if !cells.is_empty()
            && let Some(set) = node.get_tile_set()
        {
            let answers = host.callback(|| runtime_data::ask(&node, &set, cells));
            self.layer.borrow_mut().note_answers(answers);
        }
    }

    fn fit(&self, host: &Host) -> Result<(), Misuse> {
        let Some(world_node) = level::world_node(host)? else {
            return Ok(());
        };
        let mut spare = Vec::new();
        let refusal = {
            let mut layer = self.layer.borrow_mut();
            let outcome = layer.fit(&mut *host.world()?, &world_node, &mut spare);
            let node = layer.node.clone().upcast();
            layer.mirror.judge(&node, outcome)
        };
        level::remove_each(host, spare)?;
        refusal.map_or(Ok(()), Err)
    }
}
