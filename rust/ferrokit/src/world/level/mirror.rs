//! The tie between one of Godot's nodes and the entity that mirrors it.

use ferrokit_world::level::{Affine2, Place, fit_body, uuids_for};
use ferrokit_world::{AnyComponent, ComponentRef, Entity, Error, Template, Transform, Uuid, World};
use godot::classes::CanvasItem;
use godot::prelude::*;

use super::remove_each;
use crate::runtime::Misuse;
use crate::world::hosting::value::to_vec2;
use crate::world::hosting::{Host, SourceNodes};

pub struct Mirror {
    pub uuid: Uuid,
    place: Place,
    /// What was refused is reported once, not on every step.
    was_refused: bool,
}

impl Mirror {
    /// Starts with no entity, unless a restore has left one for a node at the same path.
    pub fn new(host: &Host, node: &Gd<Node>) -> Self {
        let (sources, path) = (host.extension::<SourceNodes>(), lasting_path(host, node));
        let uuid = uuids_for(&path).find(|uuid| sources.claim(*uuid, node.instance_id()));
        Self {
            uuid: uuid.expect("there is no end of UUIDs"),
            place: Place::default(),
            was_refused: false,
        }
    }

    /// Despawns the entity. Its last contacts still lead to the node.
    pub fn release(host: &Host, uuid: Uuid) -> Result<(), Misuse> {
        scopeguard::defer! { host.extension::<SourceNodes>().release(uuid) }
        let entity = host.world()?.find_by_uuid(uuid);
        remove_each(host, entity.map(Entity::transform))
    }

    pub fn entity(&self, world: &World) -> Option<Entity> {
        world.find_by_uuid(self.uuid)
    }

    /// Takes note of where the node is, and tells whether its [`skew`](Self::skew) has changed.
    pub fn move_to(&mut self, world: &World, matrix: Affine2) -> bool {
        let entity = self.entity(world);
        let transform = entity.and_then(|it| world.transform(it).ok());
        let old = Place {
            transform: transform.unwrap_or_default(),
            shear: self.place.shear,
        };
        self.place = old.moved_to(matrix);
        if !self.place.shear.is_finite() {
            self.place.shear = old.shear;
        }
        self.place.shear != old.shear
    }

    /// What the entity's colliders must have built in.
    pub fn skew(&self) -> Affine2 {
        self.place.skew()
    }

    /// Spawns the entity, with no colliders yet.
    pub fn spawn(&self, world: &mut World, marker: Template) -> Result<Entity, Error> {
        let transform = Some(self.place.transform).filter(|it| it.check().is_ok());
        let transform: Transform = transform.unwrap_or_default();
        world.spawn_with_uuid(&[transform.into(), marker], self.uuid)
    }

    /// Puts the entity where the node is. Adds to `spare` what has to be removed from it.
    pub fn fit_body(
        &self,
        world: &mut World,
        entity: Entity,
        is_kinematic: bool,
        spare: &mut Vec<ComponentRef>,
    ) -> Result<(), Error> {
        fit_body(world, entity, self.place.transform, is_kinematic, spare)
    }

    /// The error to report for an attempt to follow the node, unless the last one failed too.
    pub fn judge(&mut self, node: &Gd<Node>, outcome: Result<(), Error>) -> Option<Misuse> {
        let is_news = !std::mem::replace(&mut self.was_refused, outcome.is_err());
        let error = outcome.err().filter(|_| is_news)?;
        Some(Misuse::new(
            format_args!("{} cannot be followed, since {error}", node.get_path()),
            "Give the node and its shapes places, sizes and scales that a collider can have",
        ))
    }
}

pub fn to_affine(transform: Transform2D) -> Affine2 {
    let [x, y, origin] = [transform.a, transform.b, transform.origin].map(to_vec2);
    Affine2::from_cols(x, y, origin)
}

/// Takes the node's space into the world's. Gives `None` while the world has no size.
pub fn locate(world: &Gd<Node2D>, node: Gd<CanvasItem>) -> Option<Affine2> {
    // Going through global space would let the world's own place round that of a node below it.
    let (mut item, mut matrix) = (node.clone(), node.get_transform());
    while let Some(parent) = item.get_parent().filter(|_| !item.is_set_as_top_level()) {
        if parent.instance_id() == world.instance_id() {
            return Some(to_affine(matrix));
        }
        let Ok(parent) = parent.try_cast() else { break };
        item = parent;
        matrix = item.get_transform() * matrix;
    }
    let frame = Some(world.get_global_transform());
    let frame = frame.filter(|it| it.is_finite() && it.determinant() != 0.0)?;
    Some(to_affine(frame.affine_inverse() * matrix))
}

/// The way to a node from the world, or from where their branches part. A node that Godot has named
/// goes by its index, since such a name depends on all that ran before.
fn lasting_path(host: &Host, node: &Gd<Node>) -> String {
    let world = host.node().map(Gd::upcast::<Node>);
    let mut steps = Vec::new();
    for node in std::iter::successors(Some(node.clone()), |it| it.get_parent()) {
        match &world {
            Some(world) if node == *world => break,
            Some(world) if node.is_ancestor_of(world) => {
                steps.push("..".to_owned());
                break;
            }
            _ => steps.push(match node.get_name().to_string() {
                name if name.contains('@') => {
                    format!("@{}", node.get_index_ex().include_internal(false).done())
                }
                name => name,
            }),
        }
    }
    steps.reverse();
    steps.join("/")
}
