//! Zones with a gravity, a drag or a buoyancy of their own.

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::prelude::{ColliderHandle, RigidBody as RapierBody, RigidBodyHandle};
use serde::{Deserialize, Serialize};

use super::force::Load;
use super::{Physics, State};
use crate::collision::{Convex, Layers};
use crate::{AnyComponent, Component, Store, TypeKey, Value};

component! {
    /// Pulls, slows and floats the dynamic bodies that are inside the entity's sensors.
    ///
    /// It makes wind, a planet or water. It acts on the bodies that the sensors' masks hold, and the
    /// effects of several zones add up. Its directions turn with the entity.
    #[class("KitForceZone2D")]
    pub struct ForceZone {
        /// How strongly it pulls. A body's [member KitRigidBody2D.gravity_scale] applies to it too.
        #[field(group("Gravity"), unit("px/s²"))]
        gravity: f32 = 0.0,
        /// Where it pulls to, unless [member gravity_point] is on. Its length does not matter.
        gravity_direction: Vec2 = Vec2::Y,
        /// Pulls towards [member gravity_point_center], as a planet does.
        gravity_point: bool = false,
        /// That point, relative to the entity.
        #[field(unit("px"))]
        gravity_point_center: Vec2 = Vec2::ZERO,
        /// The distance from that point at which the pull is [member gravity]. At twice the distance it
        /// is a quarter. With 0 it is the same everywhere.
        #[field(at_least(0.0), unit("px"))]
        gravity_point_unit_distance: f32 = 0.0,
        /// Turns the world's gravity off inside it.
        replace_gravity: bool = false,
        /// Adds to a body's own [member KitRigidBody2D.linear_damp].
        #[field(group("Damping"), range(0.0, 1e6))]
        linear_damp: f32 = 0.0,
        /// Adds to a body's own [member KitRigidBody2D.angular_damp].
        #[field(range(0.0, 1e6))]
        angular_damp: f32 = 0.0,
        /// The velocity towards which [member linear_damp] brings a body, as a current or a wind does.
        #[field(unit("px/s"))]
        flow_velocity: Vec2 = Vec2::ZERO,
        /// Fills it with a fluid, of which a square metre weighs this much. A body is lifted by the
        /// weight of what it displaces, and damped by how far it is under. At 100 pixels a metre, a
        /// box of 20 × 20 px and 1 kg floats from 25 on.
        #[field(group("Buoyancy"), range(0.0, 1e6), unit("kg/m²"))]
        fluid_density: f32 = 0.0,
    }
}

/// A zone's sensor as the last step found it. When that changes, the bodies in it must wake.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Footprint {
    fields: Vec<Value>,
    pose: Pose,
    area: Aabb,
    mask: u32,
}

/// A zone where it is now.
struct Placed {
    settings: ForceZone,
    pose: Pose,
    scale: Vec2,
}

impl Placed {
    fn gravity_at(&self, point: Vec2) -> Vec2 {
        let it = &self.settings;
        if !it.gravity_point {
            let direction = (it.gravity_direction * self.scale.signum()).normalize_or_zero();
            return self.pose.rotation * direction * it.gravity;
        }
        let way = self.pose * (it.gravity_point_center * self.scale) - point;
        // Closer than a tenth of the unit, the pull would fling a body away within one step.
        let nearness = match it.gravity_point_unit_distance {
            0.0 => 1.0,
            unit => (unit / way.length()).min(10.0),
        };
        way.normalize_or_zero() * it.gravity * nearness * nearness
    }
}

/// A collider of a dynamic body whose bounds reach into a zone's sensor.
#[derive(Clone, Copy)]
struct Visit {
    body: RigidBodyHandle,
    zone: usize,
    sensor: ColliderHandle,
    collider: ColliderHandle,
}

/// The zones of one step, and who may be in them.
#[derive(Default)]
pub(super) struct Zones {
    zones: Vec<Placed>,
    /// By body, and then by zone.
    visits: Vec<Visit>,
}

impl Zones {
    pub fn holds_a_sleeper(&self, state: &State) -> bool {
        (self.visits.iter()).any(|it| state.bodies[it.body].is_sleeping())
    }

    /// What they do to each awake body during a step of this length.
    pub fn loads(&self, state: &State, delta: f32) -> Vec<(RigidBodyHandle, Load)> {
        let bodies = self.visits.chunk_by(|a, b| a.body == b.body);
        let awake = bodies.filter(|it| !state.bodies[it[0].body].is_sleeping());
        (awake.filter_map(|it| Some((it[0].body, self.load(state, it, delta)?)))).collect()
    }

    fn load(&self, state: &State, visits: &[Visit], delta: f32) -> Option<Load> {
        let body = &state.bodies[visits[0].body];
        let (mass, world) = (body.mass(), state.settings.gravity);
        // The mean of its places in the substeps. With the pull at the first, an orbit would widen.
        let lead = (1.0 - 1.0 / state.settings.solver_iterations as f32) / 2.0;
        let midway = body.center_of_mass() + body.linvel() * delta * lead;
        let (mut pull, mut replaces, mut is_inside) = (Vec2::ZERO, false, false);
        // The fluid that it displaces: its mass, and that times its place from the centre of mass.
        let (mut displaced, mut moment) = (0.0, Vec2::ZERO);
        let (mut drag, mut current, mut angular_drag) = (0.0, Vec2::ZERO, 0.0);
        for visits in visits.chunk_by(|a, b| a.zone == b.zone) {
            let zone = &self.zones[visits[0].zone];
            let it = &zone.settings;
            let overlaps = |visit: &Visit| {
                let [a, b] = [visit.collider, visit.sensor].map(|it| state.placed(it));
                Convex::shapes_overlap(a, b)
            };
            if !visits.iter().any(overlaps) {
                continue;
            }
            let mut share = 1.0;
            if it.fluid_density > 0.0 {
                let (area, own_moment) = submerged(state, body, visits, delta);
                let density = it.fluid_density / state.settings.pixels_per_meter.powi(2);
                displaced += area * density;
                moment += own_moment * density;
                // A cork has to push aside more than its own mass, or it would shoot out.
                share = (area / state.solid_area(body)).max(area * density / mass);
            }
            is_inside = true;
            pull += zone.gravity_at(midway);
            replaces |= it.replace_gravity;
            drag += it.linear_damp * share;
            current += zone.pose.rotation * it.flow_velocity * it.linear_damp * share;
            angular_drag += it.angular_damp * share;
        }

        let gravity = (pull + if replaces { Vec2::ZERO } else { world }) * body.gravity_scale();
        let mut force = (gravity - world * body.gravity_scale()) * mass - gravity * displaced;
        let mut torque = -moment.perp_dot(gravity);
        // Drag goes by the velocity at the end of the step, so that no strength overshoots.
        let velocity = body.linvel() + (state.acceleration(body) + force / mass) * delta;
        force += (current - velocity * drag) * mass / (1.0 + drag * delta);
        let inertia = body.mass_properties().effective_angular_inertia();
        let spin = body.angvel() * inertia + (body.user_torque() + torque) * delta;
        torque -= spin * angular_drag / (1.0 + angular_drag * delta);
        (is_inside && force.is_finite() && torque.is_finite()).then_some(Load { force, torque })
    }
}

/// The area of a body that is inside one zone, and that times its place from the centre of mass.
///
/// It is measured where the body is about to be. Where it is now, a float would bob ever higher.
fn submerged(state: &State, body: &RapierBody, visits: &[Visit], delta: f32) -> (f32, Vec2) {
    let ahead = body.predict_position_using_velocity(delta / 2.0);
    let centre = ahead * body.local_center_of_mass();
    let (mut area, mut moment) = (0.0, Vec2::ZERO);
    for visit in visits {
        let (collider, (fluid, place)) =
            (&state.colliders[visit.collider], state.placed(visit.sensor));
        let pose = ahead * collider.position_wrt_parent().copied().unwrap_or_default();
        for own in Convex::all(collider.shape(), pose, &fluid.compute_aabb(&place)) {
            Convex::pieces(fluid, place, &own.bounds(), &mut |piece| {
                if let Some((part, middle)) = own.shared_area(&piece) {
                    area += part;
                    moment += (middle - centre) * part;
                }
            });
        }
    }
    (area, moment)
}

impl State {
    /// A collider's shape, and where its body has it.
    pub(super) fn placed(&self, handle: ColliderHandle) -> (&dyn rapier2d::prelude::Shape, Pose) {
        let collider = &self.colliders[handle];
        let parent = collider.parent().map(|it| *self.bodies[it].position());
        let local = collider.position_wrt_parent().copied().unwrap_or_default();
        (collider.shape(), parent.unwrap_or_default() * local)
    }

    fn solid_area(&self, body: &RapierBody) -> f32 {
        let colliders = body.colliders().iter().map(|it| &self.colliders[*it]);
        let solid = colliders.filter(|it| it.is_enabled() && !it.is_sensor());
        solid.map(|it| it.volume()).sum()
    }
}

impl Physics {
    /// Finds who is near the zones, and wakes those whose zone has come, gone or changed.
    pub(super) fn find_zones(&mut self, store: &Store) -> Zones {
        let (mut found, mut footprints) = (Zones::default(), Vec::new());
        for slot in store.slots(TypeKey::of::<ForceZone>()) {
            let Some(settings) = store.columns.view::<ForceZone>().get(slot).cloned() else {
                continue;
            };
            let sensors = self.state.colliders_of(store, slot).map(|it| it.1);
            let colliders = &self.state.colliders;
            let sensors =
                sensors.filter(|it| colliders[*it].is_sensor() && colliders[*it].is_enabled());
            for sensor in Vec::from_iter(sensors) {
                let (shape, pose) = self.state.placed(sensor);
                let footprint = Footprint {
                    fields: (0..ForceZone::FIELD_COUNT)
                        .map(|it| settings.field(it))
                        .collect(),
                    pose,
                    area: shape.compute_aabb(&pose),
                    mask: Layers::of(&self.state.colliders[sensor]).mask,
                };
                let inside = self.dynamic_colliders(store, &footprint.area, footprint.mask);
                let own = self.state.colliders[sensor].parent();
                let others = inside.into_iter().filter(|it| Some(it.0) != own);
                found.visits.extend(others.map(|(body, collider)| Visit {
                    body,
                    zone: found.zones.len(),
                    sensor,
                    collider,
                }));
                footprints.push(footprint);
            }
            let transform = store.placements[slot as usize].transform;
            found.zones.push(Placed {
                settings,
                pose: transform.pose(),
                scale: transform.scale,
            });
        }
        found.visits.sort_by_key(|it| it.body.into_raw_parts());

        let old = std::mem::take(&mut self.state.footprints);
        for (these, others) in [(&old, &footprints), (&footprints, &old)] {
            for (at, it) in these.iter().enumerate() {
                if others.get(at) == Some(it) || others.contains(it) {
                    continue;
                }
                for (body, _) in self.dynamic_colliders(store, &it.area, it.mask) {
                    (self.state.islands).wake_up(&mut self.state.bodies, body, true);
                }
            }
        }
        self.state.footprints = footprints;
        found
    }

    /// The solid colliders of dynamic bodies that are in a mask and near an area, by body.
    pub(super) fn dynamic_colliders(
        &mut self,
        store: &Store,
        area: &Aabb,
        mask: u32,
    ) -> Vec<(RigidBodyHandle, ColliderHandle)> {
        let (colliders, mut found) = (self.colliders(store), Vec::new());
        let state = &colliders.physics.state;
        let near = |bounds: &Aabb| bounds.intersects(area);
        colliders.search(near, |it| {
            let body = state.handle_of(it.component.entity.slot);
            if !it.is_sensor
                && it.layers.is_in(mask)
                && state.bodies[body].is_dynamic()
                && near(&it.shape.compute_aabb(&it.pose))
            {
                found.push((body, state.collider_links[&it.component.serial]));
            }
        });
        found.sort_unstable_by_key(|it| (it.0.into_raw_parts(), it.1.into_raw_parts()));
        found
    }
}
