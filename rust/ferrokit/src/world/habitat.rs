//! All that streaming takes from a world: where its entities are, and a way to put some away and back.

use std::rc::Rc;

use ferrokit_world::declare::ValueType;
use ferrokit_world::level::is_mirror;
use ferrokit_world::{Entity, Joint, Motion, Script, TypeKey, Uuid, Value, World};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hosting::{Callback, DespawnReason, Host, WorldId};
pub(crate) use super::mark::Mark;
use super::query::Selection;
use super::{KitEntity2D, KitQuery, KitWorld2D, entity_node, scene};
use crate::runtime::{Misuse, as_array, as_dictionary, streamed};

/// A world that is alive.
#[derive(Clone)]
pub(crate) struct Habitat(Rc<Host>);

/// Names a world without keeping it alive.
#[derive(Clone, Copy)]
pub(crate) struct HabitatId(WorldId);

/// What an entity belongs to.
pub(crate) enum Keeper {
    /// It was spawned by code.
    Nobody,
    Node(InstanceId),
    /// It stands for a tile layer or one of Godot's bodies.
    Mirror,
}

/// The entities that a streamer may put away.
pub(crate) struct Filter(Option<Selection>);

impl HabitatId {
    pub fn open(self) -> Option<Habitat> {
        Host::find(self.0).ok().map(Habitat)
    }
}

impl Filter {
    pub fn of(query: Option<&Gd<KitQuery>>) -> Self {
        // An entity that waits for its chunk is disabled meanwhile.
        let widened = |it: &Gd<KitQuery>| {
            let query = it.bind();
            query
                .selection
                .narrowed(&[], |it| Ok(it.with_disabled()))
                .ok()
        };
        Self(query.and_then(widened))
    }
}

impl Habitat {
    /// The nearest world above a node, or else the only one in the tree, unless a chunk holds that.
    pub fn around(node: &Gd<Node>) -> Option<Self> {
        let host = KitWorld2D::host_around(node).ok()?;
        let is_streamed = streamed::streamer_of(&host.node()?.upcast()).is_some();
        (!is_streamed).then_some(Self(host))
    }

    pub fn id(&self) -> HabitatId {
        HabitatId(self.0.id)
    }

    pub fn global_transform(&self) -> Transform2D {
        (self.0.node()).map_or(Transform2D::IDENTITY, |it| it.get_global_transform())
    }

    /// The later of `mark` and the end of the world's last `from_data` or `load_scene`.
    pub fn or_last_load(&self, mark: Mark) -> Mark {
        let load = entity_node::last_load(&self.0);
        load.filter(|it| it.0.serial > mark.0.serial)
            .unwrap_or(mark)
    }

    fn read<R: Default>(&self, read: impl FnOnce(&World) -> R) -> R {
        self.0.world().map(|it| read(&it)).unwrap_or_default()
    }

    pub fn contains(&self, entity: Entity) -> bool {
        self.read(|it| it.contains(entity)) && !self.0.is_leaving(entity)
    }

    pub fn uuid(&self, entity: Entity) -> Option<Uuid> {
        self.read(|it| it.uuid(entity).ok())
    }

    pub fn rank(&self, entity: Entity) -> u32 {
        self.read(|it| it.contains(entity).then(|| it.rank(entity.transform()).0))
            .unwrap_or(u32::MAX)
    }

    /// Relative to the world's node.
    pub fn position(&self, entity: Entity) -> Option<Vector2> {
        let position = self.read(|it| it.transform(entity).ok())?.position;
        Some(Vector2::new(position.x, position.y))
    }

    /// Up to `count` entities in spawn order, each with its position, after `skipped` others.
    pub fn positions(&self, skipped: usize, count: usize) -> Vec<(Entity, Vector2)> {
        self.read(|world| {
            let entities = world.entities_with_disabled(TypeKey::ANY);
            let located = |entity| {
                let position = world.transform(entity).ok()?.position;
                Some((entity, Vector2::new(position.x, position.y)))
            };
            (entities.skip(skipped).take(count).filter_map(located)).collect()
        })
    }

    pub fn spawned_since(&self, mark: Mark) -> Vec<Entity> {
        let spawned = self.read(|it| it.spawned_since(mark.0));
        spawned.into_iter().map(|it| it.entity).collect()
    }

    /// The entity of a `KitEntity2D`, if it has one in this world.
    pub fn entity_of(&self, node: &Gd<Node>) -> Option<Entity> {
        entity_node::entity_in(&node.clone().try_cast().ok()?, &self.0)
    }

    /// Whether a node is a `KitEntity2D` of this world whose entity was despawned.
    pub fn has_lost_entity(&self, node: &Gd<Node>) -> bool {
        (node.clone().try_cast()).is_ok_and(|it| entity_node::has_lost_entity(&it, &self.0))
    }

    pub fn keeper(&self, entity: Entity) -> Keeper {
        match self.0.nodes.find(entity) {
            Some(node) => Keeper::Node(node.instance_id()),
            None if self.read(|it| is_mirror(it, entity)) => Keeper::Mirror,
            None => Keeper::Nobody,
        }
    }

    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.read(|it| it.parent(entity).ok().flatten())
    }

    pub fn children(&self, entity: Entity) -> Vec<Entity> {
        self.read(|it| it.children(entity).unwrap_or_default())
    }

    /// Whether it was spawned by code, has no parent, will not end by itself, and passes the filter.
    pub fn is_free(&self, entity: Entity, filter: &Filter) -> bool {
        let is_lasting = |world: &World| {
            let motion = TypeKey::of::<Motion>();
            !world.has(entity, motion)
                || world
                    .get::<Motion>(entity)
                    .is_ok_and(|it| it.lifetime <= 0.0)
        };
        let passes = |it: &Selection| it.contains(&self.0, entity) == Ok(true);
        self.contains(entity)
            && self.parent(entity).is_none()
            && self.read(is_lasting)
            && matches!(self.keeper(entity), Keeper::Nobody)
            && filter.0.as_ref().is_none_or(passes)
    }

    /// Whether spawning it again would give the same values, as far as can be told.
    pub fn is_repeatable(&self, entity: Entity) -> bool {
        let creators = self.0.scripts(entity, Callback::Create.key());
        creators.is_ok_and(|it| it.is_empty())
            && !self.read(|it| it.has(entity, TypeKey::of::<Script>()))
    }

    /// The entities at the other ends of each entity's joints, and of the joints that end at it.
    pub fn joints(&self) -> FxHashMap<Entity, Vec<Entity>> {
        self.read(|world| {
            let (mut joined, key) = (FxHashMap::<_, Vec<_>>::default(), TypeKey::of::<Joint>());
            for entity in world.entities_with_disabled(key) {
                let joints = world.find_all(entity, key).into_iter().flatten();
                for other in joints.filter_map(|it| world.get_at::<Joint>(it).ok()?.other) {
                    joined.entry(entity).or_default().push(other);
                    joined.entry(other).or_default().push(entity);
                }
            }
            joined
        })
    }

    /// The entities that the fields and variables of these refer to.
    pub fn mentions(&self, entities: &[Entity]) -> Vec<Entity> {
        let (mut found, mut has_scripts) = (Vec::new(), false);
        self.read(|world| {
            let parts = entities.iter().filter_map(|it| world.parts(*it).ok());
            for (component, part) in parts.flatten() {
                has_scripts |= part.hosted().is_some();
                let Ok(values) = world.read(component) else {
                    continue;
                };
                for (index, field) in values.dyn_class().fields.iter().enumerate() {
                    if field.value_type == ValueType::Entity
                        && let Value::Entity(Some(other)) = values.field(index)
                    {
                        found.push(other);
                    }
                }
            }
        });
        if has_scripts && let Ok(data) = self.write(entities, |_| false) {
            found.extend(self.named_in(data.to_variant()));
        }
        found
    }

    fn named_in(&self, data: Variant) -> Vec<Entity> {
        let (mut waiting, mut found) = (vec![data], Vec::new());
        while let Some(value) = waiting.pop() {
            match value.get_type() {
                VariantType::STRING => found.extend(self.with_uuid(&value)),
                VariantType::ARRAY => {
                    waiting.extend(as_array(&value).iter().flat_map(AnyArray::iter_shared));
                }
                VariantType::DICTIONARY => {
                    let entries = as_dictionary(&value);
                    let entries = entries.iter().flat_map(AnyDictionary::iter_shared);
                    waiting.extend(entries.flat_map(<[Variant; 2]>::from));
                }
                _ => {}
            }
        }
        found
    }

    fn with_uuid(&self, uuid: &Variant) -> Option<Entity> {
        let uuid = Uuid::parse_str(&uuid.to_string()).ok()?;
        self.read(|it| it.find_by_uuid(uuid))
    }

    /// Just these entities, which are in spawn order, in the form of `KitQuery.to_data`. One that
    /// only its node has disabled, or that `is_frozen`, is written as enabled.
    pub fn write(
        &self,
        entities: &[Entity],
        is_frozen: impl Fn(Entity) -> bool,
    ) -> Result<VarDictionary, Misuse> {
        let is_on = |it| is_frozen(it) || entity_node::is_switched_off(&self.0, it);
        scene::write_part(&self.0, entities, is_on)
    }

    /// Adds what [`write`](Self::write) gave. `nodes` get the entities with these UUIDs in place of
    /// their own, and those without a UUID lose theirs. Gives a message about what was left out.
    pub fn wake(
        &self,
        data: Option<&VarDictionary>,
        nodes: &[(Gd<Node>, Option<Uuid>)],
    ) -> Result<String, String> {
        let cast = |(node, uuid): &(Gd<Node>, _)| {
            let node = node.is_instance_valid().then(|| node.clone())?;
            Some((node.try_cast::<KitEntity2D>().ok()?, *uuid))
        };
        let nodes = Vec::from_iter(nodes.iter().filter_map(cast));
        let gone = nodes.iter().filter(|it| it.1.is_none());
        let gone = Vec::from_iter(gone.map(|it| it.0.clone()));
        let emptied = self.quietly(|| entity_node::Load::of_part(&self.0, Vec::new(), gone));
        (emptied.and_then(|it| it.announce(&self.0))).map_err(|it| it.to_string())?;
        let Some(data) = data else {
            return Ok(String::new());
        };
        // A restored snapshot, or the world's own data, may have brought a copy back.
        let copies = scene::uuids_in(data).into_iter();
        self.despawn(&Vec::from_iter(copies.filter_map(|it| self.with_uuid(&it))));
        let hand_over = |entities: &[Entity]| {
            let index_of = |uuid| entities.iter().position(|it| self.uuid(*it) == uuid);
            let heir = |(node, uuid): &(Gd<KitEntity2D>, _)| Some((index_of(*uuid)?, node.clone()));
            let heirs = nodes.iter().filter_map(heir).collect();
            let mut load =
                self.quietly(|| entity_node::Load::of_part(&self.0, heirs, Vec::new()))?;
            load.hand_over(&self.0, entities, true).map(|()| load)
        };
        match scene::wake_part(&self.0, data, &hand_over) {
            Ok(outcome) => outcome.map_err(|it| it.to_string()),
            Err(misuse) => Err(misuse.to_string()),
        }
    }

    /// Despawns entities for the reason `DESPAWN_REASON_LOAD`. A child that a node keeps stays.
    pub fn despawn(&self, entities: &[Entity]) {
        self.quietly(|| {
            for entity in entities {
                let below = self.read(|it| it.subtree(*entity).unwrap_or_default());
                for kept in below.into_iter().filter(|it| it != entity) {
                    if self.0.nodes.find(kept).is_some() {
                        self.0.world().map(|mut it| it.set_parent(kept, None)).ok();
                    }
                }
                if self.contains(*entity) {
                    let remove = || self.0.remove(entity.transform());
                    self.0.despawning_for(DespawnReason::Load, remove).ok();
                }
            }
        });
    }

    /// Runs something that despawns entities, and takes back what their `_on_destroy` spawns, as a
    /// load does. Otherwise each crossing would leave more debris.
    pub fn quietly<R>(&self, act: impl FnOnce() -> R) -> R {
        let mark = Mark::now();
        let result = act();
        let spawned = FxHashSet::from_iter(self.spawned_since(mark));
        for entity in &spawned {
            if self.contains(*entity) && matches!(self.keeper(*entity), Keeper::Nobody) {
                self.0.changing(|| self.0.discard(*entity)).ok();
            }
        }
        result
    }

    pub fn is_enabled(&self, entity: Entity) -> bool {
        self.read(|it| it.is_enabled(entity) == Ok(true))
    }

    /// It does nothing to an entity that is gone.
    pub fn set_enabled(&self, entity: Entity, is_enabled: bool) {
        self.0.set_enabled(entity, is_enabled).ok();
    }
}
