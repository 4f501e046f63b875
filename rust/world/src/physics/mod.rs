//! Rigid bodies and colliders, kept in step with Rapier.
//!
//! The components hold the truth. A write is passed on to Rapier at once, and a step copies back
//! the bodies that were awake, so sleeping ones cost nothing.

mod advance;
pub(crate) mod body;
mod bounce;
mod collider;
mod continuous;
mod dispatcher;
mod flight;
mod force;
mod hooks;
mod hubs;
mod joint;
mod ledges;
mod link;
mod mount;
mod moves;
mod one_way;
mod outcome;
mod polygon;
mod presence;
mod repack;
mod rest;
mod seams;
mod search;
mod sensors;
mod shape;
mod stand_in;
mod step;
mod surface;
mod touching;
mod zone;

use std::collections::BTreeSet;

use rapier2d::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use body::{BodyType, RigidBody};
pub use collider::{
    BoundaryCollider, BoxCollider, CapsuleCollider, ChainCollider, CircleCollider, Collider,
    PolygonCollider,
};
pub use joint::{FixedJoint, Joint, PinJoint, SliderJoint, SpringJoint, WheelJoint};
pub use surface::Material;
pub use zone::ForceZone;

pub(crate) use collider::{LONGEST, SHORTEST};
pub(crate) use force::Push;
pub(crate) use hooks::Tag;
pub(crate) use joint::{check_partner, check_partner_value};
pub(crate) use mount::is_body_class;
pub(crate) use sensors::{Passing, Starts};
pub(crate) use shape::{build_shape, check_shape, is_shape_field, stretched_round};

use crate::collision::SlotIndex;
use crate::{ComponentRef, Entity, Settings, Store, threads};

/// In metres: shapes that are closer than this are in contact. Rapier's default is three times as
/// much, with which a body bumps into what it passes with a pixel to spare.
const CONTACT_MARGIN: f32 = 0.007;

/// All of the physics that a snapshot keeps.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub settings: Settings,
    pub islands: IslandManager,
    pub broad_phase: BroadPhaseBvh,
    pub narrow_phase: NarrowPhase,
    pub bodies: RigidBodySet,
    pub colliders: ColliderSet,
    pub joints: ImpulseJointSet,
    /// The twins of the components: of entities by slot, and of colliders by serial.
    body_links: FxHashMap<u32, link::BodyLink>,
    collider_links: FxHashMap<u64, ColliderHandle>,
    /// By slot, the entities that have no body of their own and are on that of an ancestor.
    mounts: FxHashMap<u32, mount::Mount>,
    joint_links: joint::JointLinks,
    surfaces: surface::Surfaces,
    seams: seams::Seams,
    stand_ins: stand_in::StandIns,
    /// The slots of the bodies whose colliders have changed since they were weighed.
    unweighed: Vec<u32>,
    /// Rapier's note of a removed joint does not survive serializing. So joints, and the bodies that
    /// have any, stay in it until the next step begins.
    leaving_joints: Vec<ImpulseJointHandle>,
    leaving_bodies: Vec<RigidBodyHandle>,
    /// The length of the running or last step, once there has been one.
    pub delta: Option<f32>,
    /// The bodies that were awake after the last step.
    pub awake: Vec<RigidBodyHandle>,
    /// Each sensor with each collider that it overlapped after the last step. Either may be gone.
    pub overlaps: Vec<(ComponentRef, ComponentRef)>,
    pub ledges: ledges::Ledges,
    /// The forces that last until the end of the next step.
    forces: Vec<(RigidBodyHandle, force::Load)>,
    /// The slots of the continuous bodies.
    continuous: BTreeSet<u32>,
    catches: Vec<continuous::Catch>,
    footprints: Vec<zone::Footprint>,
    /// The bounces of Rapier's last step.
    blows: FxHashMap<bounce::PairKey, bounce::Blow>,
    /// The length of a substep in that step.
    substep: f32,
    /// The kinematic entities whose body has yet to slide to their transform.
    sliding: Vec<Entity>,
    /// Whether Rapier has removals to digest, even if no body is left.
    has_removals: bool,
    /// The most bodies and colliders that the sets have held.
    room: usize,
    /// How many colliders there were at the last search for hubs.
    searched_for_hubs: usize,
    /// How many steps have run.
    steps: u64,
}

impl State {
    fn clone_without_contacts(&self) -> Self {
        Self {
            islands: self.islands.clone(),
            broad_phase: self.broad_phase.clone(),
            narrow_phase: NarrowPhase::new(),
            bodies: self.bodies.clone(),
            colliders: self.colliders.clone(),
            joints: self.joints.clone(),
            body_links: self.body_links.clone(),
            collider_links: self.collider_links.clone(),
            mounts: self.mounts.clone(),
            joint_links: self.joint_links.clone(),
            surfaces: self.surfaces.clone(),
            seams: self.seams.clone(),
            stand_ins: self.stand_ins.clone(),
            unweighed: self.unweighed.clone(),
            leaving_joints: self.leaving_joints.clone(),
            leaving_bodies: self.leaving_bodies.clone(),
            awake: self.awake.clone(),
            overlaps: self.overlaps.clone(),
            ledges: self.ledges.clone(),
            forces: self.forces.clone(),
            continuous: self.continuous.clone(),
            catches: self.catches.clone(),
            footprints: self.footprints.clone(),
            blows: self.blows.clone(),
            sliding: self.sliding.clone(),
            ..*self
        }
    }

    /// Has the next step find a collider's contacts anew, and wake what it touches. Rapier reuses the
    /// contacts of a pair that has hardly moved, unless a shape is new.
    fn refresh_contacts(&mut self, handle: ColliderHandle) {
        let collider = &mut self.colliders[handle];
        collider.set_shape(collider.shared_shape().clone());
    }
}

#[derive(Default)]
pub(crate) struct Physics {
    pub state: State,
    /// The entities whose colliders are not where the broad phase has them.
    pub stale: SlotIndex,
    /// 0 picks a number for each step.
    pub threads: usize,
    /// The joints that the last step broke.
    pub broken: Vec<ComponentRef>,
    /// Whether it links inactive entities too, as only a [rehearsal](Self::rehearse) does.
    takes_inactive: bool,
    materials: surface::Materials,
    sensors: sensors::SensorIndex,
    pipeline: PhysicsPipeline,
    ccd: CCDSolver,
    // Rapier asks for these two, which stay empty.
    multibodies: MultibodyJointSet,
    soft_bodies: SoftBodySet,
}

impl Physics {
    fn remove_collider(&mut self, handle: ColliderHandle) {
        self.remove_stand_in(handle);
        let state = &mut self.state;
        state.note_room();
        state.has_removals = true;
        // Waking the body's island now would leave its members' `sleeping` fields behind. The next
        // step wakes it, and copies them back.
        let (islands, bodies) = (&mut state.islands, &mut state.bodies);
        (state.colliders).remove(handle, islands, bodies, &mut self.soft_bodies, false);
    }

    /// Takes a body out of the simulation, with its colliders.
    fn retire_body(&mut self, handle: RigidBodyHandle) {
        if self.state.joints.attached_joints(handle).next().is_none() {
            return self.remove_body(handle);
        }
        for collider in self.state.bodies[handle].colliders().to_vec() {
            self.remove_collider(collider);
        }
        self.state.leaving_bodies.push(handle);
    }

    fn remove_leavers(&mut self) {
        for handle in std::mem::take(&mut self.state.leaving_joints) {
            self.state.joints.remove(handle, true);
        }
        for handle in std::mem::take(&mut self.state.leaving_bodies) {
            self.remove_body(handle);
        }
    }

    fn remove_body(&mut self, handle: RigidBodyHandle) {
        if !self.state.stand_ins.is_empty() {
            let colliders = self.state.bodies[handle].colliders().to_vec();
            (colliders.into_iter()).for_each(|it| self.remove_stand_in(it));
        }
        self.state.note_room();
        let State {
            islands,
            bodies,
            colliders,
            joints,
            ..
        } = &mut self.state;
        let (multibodies, soft_bodies) = (&mut self.multibodies, &mut self.soft_bodies);
        bodies.remove(
            handle,
            islands,
            colliders,
            joints,
            multibodies,
            soft_bodies,
            true,
        );
        self.state.has_removals = true;
    }

    /// Makes room for bodies with a collider each. Rapier can do that only for new sets.
    pub fn reserve(&mut self, count: usize) {
        let state = &mut self.state;
        if state.steps == 0 && state.bodies.is_empty() && !state.has_removals {
            state.bodies = RigidBodySet::with_capacity(count);
            state.colliders = ColliderSet::with_capacity(count);
        }
        state.body_links.reserve(count);
        state.collider_links.reserve(count);
    }

    /// Copies a state, which is most of a snapshot's or a restore's work, `meanwhile` doing the rest.
    pub fn copy<T>(state: &State, threads: usize, meanwhile: impl FnOnce() -> T) -> (State, T) {
        let pool = threads::pool(threads, state.bodies.len());
        // The contacts are about half of the work.
        let (narrow_phase, (rest, outcome)) = threads::beside(
            pool,
            || state.narrow_phase.clone(),
            || (state.clone_without_contacts(), meanwhile()),
        );
        let copy = State {
            narrow_phase,
            ..rest
        };
        (copy, outcome)
    }

    /// Goes on from a saved state, in a store that was restored with it.
    pub fn restore(&mut self, store: &mut Store, state: State, stale: &[u32]) {
        for slot in state.body_links.keys().chain(state.mounts.keys()) {
            store.placements[*slot as usize].has_body = true;
        }
        self.replace_state(state, stale);
    }

    /// Drops the caches that Rapier built for the old state too.
    fn replace_state(&mut self, state: State, stale: &[u32]) {
        *self = Self {
            sensors: sensors::SensorIndex::of(&state.colliders),
            state,
            threads: self.threads,
            materials: self.materials.emptied(),
            ..Self::default()
        };
        stale.iter().for_each(|slot| self.stale.touch(*slot));
    }
}
