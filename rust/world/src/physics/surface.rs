//! What a collider's surface is like: its material, and how it moves.

use glam::Vec2;
use rapier2d::prelude as rapier;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Collider, Physics, Tag};
use crate::{Asset, Store};

/// The values of Godot's `PhysicsMaterial`.
///
/// A world with no host finds one inside the [`Asset`] of [`Collider::physics_material`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// How much it resists sliding. A pair uses the smaller one. Default: 1.
    pub friction: f32,
    /// Makes a pair use this friction, or the larger one if both are rough.
    pub rough: bool,
    /// How much of the speed of an impact comes back. A pair uses the sum, up to 1.
    pub bounce: f32,
    /// Takes `bounce` away from that sum instead.
    pub absorbent: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            friction: 1.0,
            rough: false,
            bounce: 0.0,
            absorbent: false,
        }
    }
}

impl Material {
    /// Godot's setters check nothing, so a value may be anything.
    fn within_range(self) -> Self {
        let within = |value: f32, most| match value.is_nan() {
            true => 0.0,
            false => value.clamp(0.0, most),
        };
        Self {
            friction: within(self.friction, 100.0),
            bounce: within(self.bounce, 100.0),
            ..self
        }
    }
}

/// All of a surface that Rapier's collider does not hold.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Surface {
    /// The friction of its material, negative if that is rough.
    material_friction: Option<f32>,
    /// Negative if it is absorbent.
    restitution: f32,
    restitution_threshold: f32,
    speed: f32,
    linear_velocity: Vec2,
    angular_velocity: f32,
}

impl Surface {
    fn of(collider: &Collider) -> Self {
        Self {
            material_friction: None,
            restitution: collider.restitution,
            restitution_threshold: collider.restitution_threshold,
            speed: collider.surface_speed,
            linear_velocity: collider.constant_linear_velocity,
            angular_velocity: collider.constant_angular_velocity,
        }
    }

    fn with(self, material: Material) -> Self {
        let signed = |value: f32, is_negative| if is_negative { -value } else { value };
        Self {
            material_friction: Some(signed(material.friction, material.rough)),
            restitution: signed(material.bounce, material.absorbent),
            ..self
        }
    }

    fn velocity(&self, origin: Vec2, point: Vec2, normal: Vec2) -> Vec2 {
        self.linear_velocity
            + (point - origin).perp() * self.angular_velocity
            + normal.perp() * self.speed
    }

    /// Whether it can throw off what touches it.
    fn is_springy(&self) -> bool {
        self.restitution > 0.0 || self.linear_velocity != Vec2::ZERO || self.angular_velocity != 0.0
    }

    /// Rapier cannot reuse the contacts of a hooked pair, so a surface has a hook only for these.
    fn changes_friction(&self) -> bool {
        self.material_friction.is_some()
            || (self.speed, self.angular_velocity) != (0.0, 0.0)
            || self.linear_velocity != Vec2::ZERO
    }
}

impl Collider {
    /// How fast its surface moves by itself at `point`, where `normal` points out of it. `origin` is
    /// the position of its entity.
    pub fn surface_velocity(&self, origin: Vec2, point: Vec2, normal: Vec2) -> Vec2 {
        Surface::of(self).velocity(origin, point, normal)
    }
}

/// The surfaces that are not plain, by their colliders' serials.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Surfaces {
    by_serial: FxHashMap<u64, Surface>,
    springy: usize,
}

impl Surfaces {
    /// Whether anything in the world can bounce.
    pub fn has_springy(&self) -> bool {
        self.springy > 0
    }

    pub fn count(&self) -> usize {
        self.by_serial.len()
    }

    /// The serials of the colliders that can throw off what touches them, in no certain order.
    pub fn springy(&self) -> impl Iterator<Item = u64> {
        let springy = self.by_serial.iter().filter(|(_, it)| it.is_springy());
        springy.map(|(serial, _)| *serial)
    }

    pub fn remove(&mut self, serial: u64) {
        if !self.by_serial.is_empty()
            && let Some(old) = self.by_serial.remove(&serial)
        {
            self.springy -= usize::from(old.is_springy());
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.by_serial.shrink_to_fit();
    }

    fn set(&mut self, serial: u64, surface: Surface) {
        self.remove(serial);
        if surface != Surface::default() {
            self.springy += usize::from(surface.is_springy());
            self.by_serial.insert(serial, surface);
        }
    }

    /// The surfaces of two colliders that meet.
    #[inline]
    pub fn pair<'a>(&self, colliders: [&'a rapier::Collider; 2]) -> SurfacePair<'a> {
        let of = |it| self.by_serial.get(&Tag::of(it).serial).copied();
        SurfacePair {
            colliders,
            surfaces: colliders.map(|it| of(it).unwrap_or_default()),
        }
    }
}

/// How two surfaces act on each other.
pub(super) struct SurfacePair<'a> {
    colliders: [&'a rapier::Collider; 2],
    surfaces: [Surface; 2],
}

impl SurfacePair<'_> {
    pub fn is_springy(&self) -> bool {
        self.surfaces.iter().any(Surface::is_springy)
    }

    /// The restitution for an impact of this speed.
    pub fn restitution(&self, speed: f32) -> f32 {
        let [a, b] = &self.surfaces;
        if speed < a.restitution_threshold.min(b.restitution_threshold) {
            0.0
        } else if self.has_material() {
            (a.restitution + b.restitution).clamp(0.0, 1.0)
        } else {
            a.restitution.max(b.restitution)
        }
    }

    /// How fast the first surface moves against the second by itself. `normal` points out of the first.
    pub fn velocity(&self, bodies: &rapier::RigidBodySet, point: Vec2, normal: Vec2) -> Vec2 {
        let of = |side: usize, normal| {
            let body = self.colliders[side].parent();
            let origin = body.map_or(Vec2::ZERO, |it| bodies[it].translation());
            self.surfaces[side].velocity(origin, point, normal)
        };
        of(0, normal) - of(1, -normal)
    }

    /// Gives a manifold the pair's friction, and its speed along the surface.
    pub fn rub(&self, bodies: &rapier::RigidBodySet, manifold: &mut rapier::ModifiableManifold) {
        if !self.surfaces.iter().any(Surface::changes_friction) {
            return;
        }
        if self.has_material() {
            let friction = |side: usize| {
                (self.surfaces[side].material_friction).unwrap_or(self.colliders[side].friction())
            };
            *manifold.friction = friction(0).min(friction(1)).abs();
        }
        let normal = *manifold.normal;
        for contact in manifold.solver_contacts.iter_mut() {
            let velocity = self.velocity(bodies, contact.anchor1, normal);
            contact.tangent_velocity = velocity.reject_from_normalized(normal);
        }
    }

    fn has_material(&self) -> bool {
        (self.surfaces.iter()).any(|it| it.material_friction.is_some())
    }
}

/// The materials that colliders use, as they were last read. It is no part of a snapshot.
pub(super) struct Materials {
    read: fn(&Asset) -> Material,
    known: FxHashMap<u64, (Asset, Material)>,
    /// How many more may become known before those that nothing uses are dropped. `None` after a
    /// restore, when none is known.
    allowance: Option<usize>,
}

impl Default for Materials {
    fn default() -> Self {
        Self {
            read: |asset| asset.get().copied().unwrap_or_default(),
            known: FxHashMap::default(),
            allowance: None,
        }
    }
}

impl Materials {
    /// The same reader, with nothing known.
    pub fn emptied(&self) -> Self {
        Self {
            read: self.read,
            ..Self::default()
        }
    }

    fn surface_of(&mut self, collider: &Collider) -> Surface {
        let (surface, asset) = (Surface::of(collider), &collider.physics_material);
        if *asset == Asset::NONE {
            return surface;
        }
        let (_, material) = self.known.entry(asset.id()).or_insert_with(|| {
            self.allowance = self.allowance.and_then(|it| it.checked_sub(1));
            (asset.clone(), (self.read)(asset).within_range())
        });
        surface.with(*material)
    }

    fn is_current(&self, colliders: usize) -> bool {
        let is_same = |(asset, old): &(Asset, Material)| (self.read)(asset).within_range() == *old;
        self.allowance.is_some()
            && self.known.len() <= colliders * 2
            && self.known.values().all(is_same)
    }
}

impl Physics {
    pub fn set_material_reader(&mut self, read: fn(&Asset) -> Material) {
        self.materials = Materials {
            read,
            ..Materials::default()
        };
    }

    /// Passes on the surface of a collider whose twin has just been configured.
    pub(super) fn link_surface(&mut self, serial: u64, settings: &Collider) {
        let (surface, state) = (self.materials.surface_of(settings), &mut self.state);
        state.surfaces.set(serial, surface);
        if surface.changes_friction() {
            let twin = &mut state.colliders[state.collider_links[&serial]];
            twin.set_active_hooks(
                twin.active_hooks() | rapier::ActiveHooks::MODIFY_SOLVER_CONTACTS,
            );
        }
    }

    /// Passes on what has changed in the materials. While nothing has, it costs one read of each.
    pub(super) fn follow_materials(&mut self, store: &Store) {
        let (state, materials) = (&mut self.state, &mut self.materials);
        if materials.is_current(state.surfaces.by_serial.len()) {
            return;
        }
        *materials = materials.emptied();
        let surfaces = state.surfaces.by_serial.iter();
        let mut users: Vec<_> = surfaces
            .filter(|(_, surface)| surface.material_friction.is_some())
            .map(|(serial, surface)| (state.collider_links[serial], *surface))
            .collect();
        users.sort_unstable_by_key(|(handle, _)| handle.into_raw_parts());
        for (handle, old) in &users {
            let tag = Tag::of(&state.colliders[*handle]);
            let settings = store.get_at::<Collider>(tag.component(store));
            let new = settings.map_or(*old, |it| materials.surface_of(&it));
            if new != *old {
                state.surfaces.set(tag.serial, new);
                state.refresh_contacts(*handle);
            }
        }
        materials.allowance = Some(users.len().max(16));
    }
}
