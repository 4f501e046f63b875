//! One collision object, and its entity.

use ferrokit_world::level::{Affine2, fit_components};
use ferrokit_world::{
    Collider, ComponentRef, Entity, ForceZone, NodeBody, Result, Transform, TypeKey, World,
};
use godot::classes::CollisionObject2D;
use godot::prelude::*;

use super::survey::{Glance, Presence, Survey};
use super::{figures, zone};
use crate::world::level::{Mirror, locate};

const SMALLEST_SCALE: f32 = 1e-3;

pub(super) struct Followed {
    pub node: Gd<CollisionObject2D>,
    /// The `KitNodeColliders2D` through which it came.
    pub scope: InstanceId,
    pub mirror: Mirror,
    pub survey: Survey,
    pub glance: Option<Glance>,
    /// Whether it had an entity when it was last followed.
    pub has_entity: bool,
    /// Whether it has ever overridden gravity or damping. Until then a zone on its entity is the game's.
    pub decides_zone: bool,
    /// Whether the entity's colliders are known to match the survey.
    pub is_fitted: bool,
    /// How many nodes came before it.
    pub order: u64,
    /// The step until which it is surveyed each time, because it has changed.
    pub lively_until: u64,
    /// How many snapshots had been taken when its entity last changed.
    pub changed_in: u64,
    /// The first collider that was refused when they were last fitted.
    pub refusal: Result<()>,
}

impl Followed {
    pub fn looks_the_same(&self) -> bool {
        (self.glance.as_ref()).is_some_and(|glance| glance.still_holds(&self.node))
    }

    /// What looking at it costs, in calls of the engine and roughly.
    pub fn weight(&self) -> usize {
        self.survey.owners.len().max(1)
    }

    /// Its entity, and where that is.
    pub fn state(&self, world: &World) -> Option<(Entity, Transform)> {
        let entity = self.mirror.entity(world)?;
        Some((entity, world.transform(entity).ok()?))
    }

    /// Brings the entity in line with the survey. Adds to `spare` what has to be removed.
    pub fn fit(
        &mut self,
        world: &mut World,
        world_node: &Gd<Node2D>,
        spare: &mut Vec<ComponentRef>,
    ) -> Result<()> {
        let entity = self.mirror.entity(world);
        self.has_entity = false;
        let matrix = locate(world_node, self.node.clone().upcast());
        // A node that a tween shrinks to nothing is no mistake.
        let has_size = |it: &Affine2| {
            let axes = [it.x_axis, it.y_axis];
            !axes.iter().any(|axis| axis.length() < SMALLEST_SCALE)
        };
        let is_present = self.survey.presence != Presence::Absent;
        let Some(matrix) = matrix.filter(|it| is_present && has_size(it)) else {
            spare.extend(entity.map(Entity::transform));
            return Ok(());
        };
        self.is_fitted &= !self.mirror.move_to(world, matrix) && entity.is_some();
        let entity = entity.map_or_else(|| self.spawn(world), Ok)?;
        self.has_entity = true;
        let is_kinematic = self.survey.presence == Presence::Kinematic;
        let placed = self.mirror.fit_body(world, entity, is_kinematic, spare);
        if !std::mem::replace(&mut self.is_fitted, true) {
            self.refusal = self.fit_colliders(world, entity, spare);
        }
        self.decides_zone |= self.survey.zone.is_some();
        if self.decides_zone {
            self.fit_zone(world, entity, matrix, spare)?;
        }
        placed.and(self.refusal.clone())
    }

    fn fit_zone(
        &self,
        world: &mut World,
        entity: Entity,
        matrix: Affine2,
        spare: &mut Vec<ComponentRef>,
    ) -> Result<()> {
        let (old, scale) = (
            world.get(entity).unwrap_or_default(),
            world.transform(entity)?.scale,
        );
        let new = (self.survey.zone.as_ref()).map(|it| zone::place(it, matrix, scale, &old));
        let component = world.find(entity, TypeKey::of::<ForceZone>())?;
        fit_components(
            world,
            entity,
            component,
            new.as_ref().map(|it| it as _),
            spare,
        )
    }

    fn spawn(&self, world: &mut World) -> Result<Entity> {
        let entity = self.mirror.spawn(world, NodeBody::default().into())?;
        // A name that Godot has made up differs from run to run, and would change the checksum.
        let name = Some(self.node.get_name().to_string()).filter(|it| !it.contains('@'));
        world.set_name(entity, &name.unwrap_or_default())?;
        Ok(entity)
    }

    fn fit_colliders(
        &self,
        world: &mut World,
        entity: Entity,
        spare: &mut Vec<ComponentRef>,
    ) -> Result<()> {
        let Survey { base, owners, .. } = &self.survey;
        let of_owner = |owner| figures::colliders(owner, self.mirror.skew(), base);
        let new = Vec::from_iter(owners.iter().flat_map(of_owner));
        let old = Vec::from_iter(world.find_all(entity, TypeKey::of::<Collider>())?);
        let fit = new.iter().flatten().map(|it| &**it);
        fit_components(world, entity, old, fit, spare)?;
        new.into_iter().try_for_each(|it| it.map(drop))
    }
}
