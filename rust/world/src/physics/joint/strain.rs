//! Measures the joints that can break, and breaks them.
//!
//! Rapier keeps only a joint's impulse in the last substep, and a blow is mostly over by then. So
//! that is only a first guess. What it leaves unexplained of a body's change in momentum is handed
//! on from joint to joint, towards whatever holds them all.

use glam::Vec2;
use rapier2d::prelude::{ImpulseJointHandle, IntegrationParameters, RigidBodyHandle};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::rows::{Hold, last_impulse, rows_of};
use crate::physics::State;
use crate::physics::bounce::solved_blow;
use crate::{ComponentRef, RigidBody, Store};

/// The dynamic bodies that joints tie together, and each joint's impulse on its second body.
#[derive(Default)]
struct Network {
    bodies: Vec<RigidBodyHandle>,
    impulses: FxHashMap<ImpulseJointHandle, Vec2>,
}

impl State {
    /// Call it after one of Rapier's steps, while the components still hold the old velocities.
    /// Gives the joints that broke, which hold nothing from now on.
    pub(in crate::physics) fn strain_joints(
        &mut self,
        store: &Store,
        parameters: &IntegrationParameters,
    ) -> Vec<ComponentRef> {
        let upkeep = self.joint_links.upkeep.iter();
        let breakable = upkeep.filter(|(_, it)| it.break_force > 0.0);
        let (mut impulses, mut broken) = (FxHashMap::default(), Vec::new());
        for key in Vec::from_iter(breakable.map(|(key, _)| *key)) {
            let handle = ImpulseJointHandle::from_raw_parts(key.0, key.1);
            if !impulses.contains_key(&handle) {
                let mut network = self.network_of(handle, parameters);
                self.balance(store, &mut network, parameters.dt);
                impulses.extend(network.impulses);
            }
            if let Some(impulse) = impulses.get(&handle)
                && let Some(upkeep) = self.joint_links.upkeep.get_mut(&key)
            {
                upkeep.force = Some(*impulse / parameters.dt);
                if impulse.length() / parameters.dt > upkeep.break_force {
                    upkeep.break_force = 0.0;
                    self.leaving_joints.push(handle);
                    broken.push(upkeep.joint);
                }
            }
        }
        broken
    }

    /// It is empty if the joint sleeps.
    fn network_of(&self, joint: ImpulseJointHandle, parameters: &IntegrationParameters) -> Network {
        let moves =
            |it: &RigidBodyHandle| self.bodies[*it].is_dynamic() && !self.bodies[*it].is_sleeping();
        let ends = self.joints.get(joint).map(|it| [it.body1(), it.body2()]);
        let mut network = Network::default();
        let mut open = Vec::from_iter(ends.into_iter().flatten().find(moves));
        let mut seen = FxHashSet::from_iter(open.iter().copied());
        while let Some(body) = open.pop() {
            network.bodies.push(body);
            for (first, second, handle, joint) in self.joints.attached_joints(body) {
                let substeps = parameters.num_solver_iterations as f32;
                (network.impulses.entry(handle))
                    .or_insert_with(|| last_impulse(joint, &self.bodies) * substeps);
                let ends = [first, second].into_iter().filter(moves);
                open.extend(ends.filter(|it| seen.insert(*it)));
            }
        }
        network
    }

    fn balance(&self, store: &Store, network: &mut Network, delta: f32) {
        // How many joints lie between each body and what holds it. With nothing, any body will do.
        let mut depths = FxHashMap::<RigidBodyHandle, u32>::default();
        let is_held = |body: &&RigidBodyHandle| {
            (self.firm_joints(**body)).any(|(_, other, _)| !self.bodies[other].is_dynamic())
        };
        let mut order = Vec::from_iter(network.bodies.iter().filter(is_held).copied());
        depths.extend(order.iter().map(|it| (*it, 1)));
        let (mut next, mut rest) = (0, network.bodies.iter());
        loop {
            while let Some(&body) = order.get(next) {
                next += 1;
                for (_, other, _) in self.firm_joints(body) {
                    if self.bodies[other].is_dynamic() && !depths.contains_key(&other) {
                        depths.insert(other, depths[&body] + 1);
                        order.push(other);
                    }
                }
            }
            let Some(root) = rest.find(|it| !depths.contains_key(it)) else {
                break;
            };
            depths.insert(*root, 1);
            order.push(*root);
        }

        for body in order.into_iter().rev() {
            let mut missing = self.impulse_from_joints(store, body, delta);
            for (_, second, handle, _) in self.joints.attached_joints(body) {
                let impulse = network.impulses.get(&handle).copied().unwrap_or_default();
                missing -= if second == body { impulse } else { -impulse };
            }
            let depth = |it| depths.get(&it).copied().unwrap_or_default();
            let inward: SmallVec<[_; 2]> = (self.firm_joints(body))
                .filter(|(_, other, _)| depth(*other) < depth(body))
                .collect();
            for (handle, _, sign) in &inward {
                *network.impulses.entry(*handle).or_default() +=
                    missing * *sign / inward.len() as f32;
            }
        }
    }

    /// The joints of a body that can pass on a blow, which a spring cannot. Each comes with its other
    /// end, and with 1 if the body is its second one or else -1.
    fn firm_joints(
        &self,
        body: RigidBodyHandle,
    ) -> impl Iterator<Item = (ImpulseJointHandle, RigidBodyHandle, f32)> {
        let joints = self.joints.attached_joints(body);
        joints.filter_map(move |(first, second, handle, joint)| {
            let rows = rows_of(joint, &self.bodies);
            let is_firm = (rows.iter()).any(|it| matches!(it.hold, Hold::Lock | Hold::Stop));
            is_firm.then_some(match second == body {
                true => (handle, first, 1.0),
                false => (handle, second, -1.0),
            })
        })
    }

    /// What is left of a body's change in momentum once gravity, forces and contacts have had their part.
    fn impulse_from_joints(&self, store: &Store, handle: RigidBodyHandle, delta: f32) -> Vec2 {
        let body = &self.bodies[handle];
        let before = (store.columns.view::<RigidBody>().get(body.user_data as u32))
            .map_or(Vec2::ZERO, |it| it.linear_velocity);
        let undamped = body.linvel() * (1.0 + delta * body.linear_damping());
        let mut impulse = (undamped - before - self.acceleration(body) * delta) * body.mass();
        for pair in self.pairs_of(handle) {
            let bounced = self.blows.get(&[pair.collider1, pair.collider2]);
            let blow = solved_blow(pair).impulse + bounced.map_or(Vec2::ZERO, |it| it.impulse);
            match self.colliders[pair.collider2].parent() == Some(handle) {
                true => impulse -= blow,
                false => impulse += blow,
            }
        }
        impulse
    }
}
