//! What is known of one tile layer, and the colliders that follow from it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ferrokit_world::level::{Affine2, Cell, Cells, Chunk, Terrain, Tile, fit_components};
use ferrokit_world::{
    AnyComponent, ChunkCollider, Collider, ComponentRef, Entity, Error, TileMapBody, World,
};
use godot::classes::{TileMapLayer, TileSet};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::runtime_data;
use super::scanner::Scanner;
use super::tile_set::{self, Polygons};
use crate::world::hosting::value::to_vec2;
use crate::world::level::{Mirror, Subscription, locate};

pub(super) struct Layer {
    pub node: Gd<TileMapLayer>,
    pub mirror: Mirror,
    pub cells: Cells,
    scanner: Scanner,
    set: SetState,
    /// The polygons of the cells whose data the layer's script changes.
    runtime_polygons: FxHashMap<Cell, Polygons>,
    /// The chunks that its script has yet to be asked about.
    unasked: BTreeSet<Chunk>,
    /// The chunks whose `colliders` are out of date.
    unbuilt: BTreeSet<Chunk>,
    colliders: BTreeMap<Chunk, Vec<ChunkCollider>>,
    /// The entity that is known to have the `colliders`, or none of them if the layer was disabled.
    fitted: Option<(Entity, bool)>,
    /// The first collider that was refused when any were last fitted.
    refusal: Result<(), Error>,
}

/// What is known of the layer's `TileSet`.
#[derive(Default)]
struct SetState {
    subscription: Option<Subscription>,
    has_changed: Arc<AtomicBool>,
    /// The material of each physics layer, since the set emits nothing when one is replaced.
    materials: Vec<Option<InstanceId>>,
    polygons: FxHashMap<Tile, Polygons>,
    /// Where some cells are, which tells whether the set's shape, layout or size has changed.
    layout: [Vector2; 3],
}

impl Layer {
    pub fn new(node: Gd<TileMapLayer>, mirror: Mirror) -> Self {
        let mut scanner = Scanner::default();
        let cells = Cells::new(scanner.scan(&node, &Cells::default()));
        Self {
            node,
            mirror,
            scanner,
            set: SetState::default(),
            runtime_polygons: FxHashMap::default(),
            unasked: cells.chunks().collect(),
            unbuilt: cells.chunks().collect(),
            cells,
            colliders: BTreeMap::new(),
            fitted: None,
            refusal: Ok(()),
        }
    }

    /// Catches up with the layer's cells. The entity stays as it is.
    pub fn read_cells(&mut self) {
        for (cell, tile) in self.scanner.scan(&self.node, &self.cells) {
            if self.cells.set(cell, tile) {
                self.runtime_polygons.remove(&cell);
                self.unasked.insert(Cells::chunk_of(cell));
                self.unbuilt.insert(Cells::chunk_of(cell));
            }
        }
    }

    /// Catches up with the layer's set. A change of its looks alone rebuilds nothing.
    pub fn read_set(&mut self) {
        let (set, known) = (self.node.get_tile_set(), &mut self.set);
        let is_another = set.as_ref().map(Gd::instance_id)
            != known.subscription.as_ref().map(Subscription::resource);
        let materials = Vec::from_iter(set.iter().flat_map(tile_set::materials));
        let has_changed = known.has_changed.swap(false, Ordering::Relaxed);
        if !has_changed && !is_another && materials == known.materials {
            return;
        }
        known.materials = materials;
        if is_another {
            let flag = known.has_changed.clone();
            let raise = move || flag.store(true, Ordering::Relaxed);
            known.subscription = set.clone().map(|it| Subscription::new(it.upcast(), raise));
        }
        let is_unchanged = set.is_some_and(|set| {
            let probes = [Vector2i::ZERO, Vector2i::RIGHT, Vector2i::DOWN];
            let layout = probes.map(|cell| self.node.map_to_local(cell));
            let is_current =
                |(tile, old): (&Tile, &Polygons)| *old == tile_set::own_polygons(&set, *tile);
            std::mem::replace(&mut known.layout, layout) == layout
                && !is_another
                && known.polygons.iter().all(is_current)
        });
        if !is_unchanged {
            known.polygons.clear();
            self.unbuilt.extend(self.cells.chunks());
        }
        self.ask_again();
    }

    /// Has the layer's script asked about every cell once more.
    pub fn ask_again(&mut self) {
        if runtime_data::is_used(&self.node) || !self.runtime_polygons.is_empty() {
            self.unasked.extend(self.cells.chunks());
        }
    }

    /// The cells that the layer's script is to be asked about.
    pub fn take_unasked(&mut self) -> Vec<(Cell, Tile)> {
        let chunks = std::mem::take(&mut self.unasked);
        if chunks.is_empty() {
            return Vec::new();
        }
        if !runtime_data::is_used(&self.node) {
            let dropped = self.runtime_polygons.drain();
            (self.unbuilt).extend(dropped.map(|(cell, _)| Cells::chunk_of(cell)));
            return Vec::new();
        }
        (chunks.into_iter().flat_map(|it| self.cells.within(it))).collect()
    }

    pub fn note_answers(&mut self, answers: Vec<(Cell, Option<Polygons>)>) {
        for (cell, new) in answers {
            let old = match &new {
                Some(new) => self.runtime_polygons.insert(cell, new.clone()),
                None => self.runtime_polygons.remove(&cell),
            };
            self.unbuilt
                .extend((old != new).then(|| Cells::chunk_of(cell)));
        }
    }

    /// After a restore, nothing is known of the entity's colliders.
    pub fn invalidate(&mut self) {
        self.fitted = None;
    }

    /// Brings the entity in line with what was read. Adds to `spare` what has to be removed from it.
    pub fn fit(
        &mut self,
        world: &mut World,
        world_node: &Gd<Node2D>,
        spare: &mut Vec<ComponentRef>,
    ) -> Result<(), Error> {
        let Some(matrix) = locate(world_node, self.node.clone().upcast()) else {
            return Ok(());
        };
        if self.mirror.move_to(world, matrix) {
            self.unbuilt.extend(self.cells.chunks());
        }
        let entity = match self.mirror.entity(world) {
            Some(entity) => entity,
            None => self.mirror.spawn(world, TileMapBody::default().into())?,
        };
        let is_kinematic = self.node.is_using_kinematic_bodies();
        let placed = self.mirror.fit_body(world, entity, is_kinematic, spare);

        let state = (entity, self.node.is_enabled());
        let is_known = self.fitted.replace(state) == Some(state);
        if !is_known || !self.unbuilt.is_empty() {
            let changed = std::mem::take(&mut self.unbuilt);
            let built = changed.iter().map(|chunk| self.build(*chunk));
            let built = built.fold(Ok(()), Result::and);
            let chunks = is_known.then_some(&changed);
            self.refusal = built.and(self.fit_chunks(world, state, chunks, spare));
        }
        placed.and(self.refusal.clone())
    }

    /// Fits the colliders of some chunks, or of all.
    fn fit_chunks(
        &self,
        world: &mut World,
        (entity, is_enabled): (Entity, bool),
        only: Option<&BTreeSet<Chunk>>,
        spare: &mut Vec<ComponentRef>,
    ) -> Result<(), Error> {
        let empty = |chunk: &Chunk| (*chunk, Vec::new());
        let mut chunks: BTreeMap<_, _> = match only {
            Some(chunks) => chunks.iter().map(empty).collect(),
            None => self.colliders.keys().map(empty).collect(),
        };
        for (component, part) in world.parts(entity)? {
            let collider = part.typed().and_then(|it| it.cast::<ChunkCollider>());
            if let Some(chunk) = collider.map(|it| [it.chunk_x as i32, it.chunk_y as i32])
                && only.is_none_or(|only| only.contains(&chunk))
            {
                chunks.entry(chunk).or_default().push(component);
            }
        }
        let fitted = chunks.into_iter().map(|(chunk, old)| {
            let new = self.colliders.get(&chunk).filter(|_| is_enabled);
            let new = new.into_iter().flatten().map(|it| it as &dyn AnyComponent);
            fit_components(world, entity, old, new, spare)
        });
        fitted.fold(Ok(()), Result::and)
    }

    /// Welds the chunk's polygons into a collider for each kind of surface.
    fn build(&mut self, chunk: Chunk) -> Result<(), Error> {
        self.colliders.remove(&chunk);
        let Some(set) = self.node.get_tile_set() else {
            return Ok(());
        };
        let (terrains, all_fit) = self.weld(&set, chunk, self.mirror.skew());
        let colliders = terrains
            .into_iter()
            .map(|(base, _, terrain)| ChunkCollider {
                base,
                points: terrain.into_pieces(),
                chunk_x: chunk[0].into(),
                chunk_y: chunk[1].into(),
            });
        let colliders = Vec::from_iter(colliders.filter(|it| !it.points.is_empty()));
        if !colliders.is_empty() {
            self.colliders.insert(chunk, colliders);
        }
        let far = || {
            Error::bad_value(
                "tiles",
                "within a million pixels of the layer's origin",
                "further",
            )
        };
        all_fit.then_some(()).ok_or_else(far)
    }

    /// As in Godot, each row of one-way tiles is a platform of its own.
    fn weld(
        &mut self,
        set: &Gd<TileSet>,
        chunk: Chunk,
        skew: Affine2,
    ) -> (Vec<(Collider, Option<f32>, Terrain)>, bool) {
        let (mut terrains, mut all_fit) = (Vec::new(), true);
        for (cell, tile) in self.cells.within(chunk) {
            let own = self.set.polygons.entry(tile);
            let own = own.or_insert_with(|| tile_set::own_polygons(set, tile));
            let polygons = self.runtime_polygons.get(&cell).unwrap_or(own);
            let centre = to_vec2(self.node.map_to_local(Vector2i::from_array(cell)));
            for polygon in polygons.iter() {
                let row = polygon.surface.one_way.then_some(centre.y);
                let is_home = |it: &(Collider, _, _)| it.1 == row && it.0 == polygon.surface;
                let index = terrains.iter().position(is_home).unwrap_or_else(|| {
                    terrains.push((polygon.surface.clone(), row, Terrain::new(skew)));
                    terrains.len() - 1
                });
                let terrain: &mut Terrain = &mut terrains[index].2;
                all_fit &= terrain.add(polygon.points.iter().map(|it| *it + centre));
            }
        }
        (terrains, all_fit)
    }
}
