//! Rigid bodies and colliders, kept in step with Rapier.
//!
//! The components hold the truth. A write is passed on to Rapier at once, and a step copies back
//! the bodies that were awake, so sleeping ones cost nothing.

mod body;
mod collider;
mod debug;
mod hooks;
mod joint;
mod link;
mod one_way;
mod outcome;
mod shape;
mod step;
mod terrain;
mod threads;

use rapier2d::prelude::*;
use serde::{Deserialize, Serialize};

pub use body::{BodyType, RigidBody};
pub use collider::{
    BoxCollider, CapsuleCollider, ChainCollider, CircleCollider, Collider, PolygonCollider,
};
pub use debug::DebugLine;
pub use joint::{FixedJoint, Joint, PinJoint, SliderJoint, SpringJoint};
pub use terrain::{Terrain, TileMapBody};
pub use threads::join_threads;

pub(crate) use hooks::Tag;
pub(crate) use link::{BodyLink, is_solid};
pub(crate) use one_way::lands_on;
pub(crate) use shape::build_shape;

use crate::Entity;
use crate::cast::SlotIndex;
use crate::entity::Link;

/// All of the physics that a snapshot keeps.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub islands: IslandManager,
    pub broad_phase: BroadPhaseBvh,
    pub narrow_phase: NarrowPhase,
    pub bodies: RigidBodySet,
    pub colliders: ColliderSet,
    pub joints: ImpulseJointSet,
    ties: joint::Ties,
    /// Rapier's note of a removed joint does not survive serializing. So joints, and the bodies that
    /// have any, stay in it until the next step begins.
    leaving_joints: Vec<ImpulseJointHandle>,
    leaving_bodies: Vec<RigidBodyHandle>,
    /// The length of the running or last step, once there has been one.
    delta: Option<f32>,
    /// The bodies that were awake after the last step.
    awake: Vec<RigidBodyHandle>,
    /// The bodies with a force that lasts until the end of the next step.
    forced: Vec<RigidBodyHandle>,
    /// The kinematic entities whose body has yet to slide to their transform.
    sliding: Vec<Entity>,
    /// Whether Rapier has removals to digest, even if no body is left.
    has_removals: bool,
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
            ties: self.ties.clone(),
            leaving_joints: self.leaving_joints.clone(),
            leaving_bodies: self.leaving_bodies.clone(),
            awake: self.awake.clone(),
            forced: self.forced.clone(),
            sliding: self.sliding.clone(),
            ..*self
        }
    }
}

#[derive(Default)]
pub(crate) struct Physics {
    pub state: State,
    /// The entities whose colliders are not where the broad phase has them.
    pub stale: SlotIndex,
    /// 0 picks a number for each step.
    pub threads: usize,
    pipeline: PhysicsPipeline,
    ccd: CCDSolver,
    // Rapier asks for these two, which stay empty.
    multibodies: MultibodyJointSet,
    soft_bodies: SoftBodySet,
}

impl Physics {
    /// Takes a component's collider or joint out of Rapier.
    pub fn unlink(&mut self, link: Link) {
        let State {
            islands,
            bodies,
            colliders,
            ..
        } = &mut self.state;
        match link {
            Link::None => {}
            Link::Collider(handle) => {
                // Waking the body's island now would leave its members' `sleeping` fields behind.
                // The next step wakes it, and copies them back.
                colliders.remove(handle, islands, bodies, &mut self.soft_bodies, false);
                self.state.has_removals = true;
            }
            Link::Joint(handle) => self.state.leaving_joints.push(handle),
        }
    }

    /// Takes a body out of the simulation, with its colliders.
    fn retire_body(&mut self, handle: RigidBodyHandle) {
        if self.state.joints.attached_joints(handle).next().is_none() {
            return self.remove_body(handle);
        }
        for collider in self.state.bodies[handle].colliders().to_vec() {
            self.unlink(Link::Collider(collider));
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

    /// Goes on from a saved state, with none of the caches that Rapier built for the old one.
    pub fn restore(&mut self, state: State, stale: &[u32]) {
        *self = Self {
            state,
            threads: self.threads,
            ..Self::default()
        };
        stale.iter().for_each(|slot| self.stale.touch(*slot));
    }
}
