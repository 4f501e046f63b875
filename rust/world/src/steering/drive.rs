//! One step of all steered entities: what each sees, what it wants, and how it gets that.

use glam::Vec2;

use super::company::{Company, Standing, flocks};
use super::heading::{arrival_speed, note_progress, wander};
use super::{Fields, Steering, SteeringMode, TargetLost};
use crate::collision::Layers;
use crate::declare::MAX_MAGNITUDE;
use crate::physics::Physics;
use crate::walls::Walls;
use crate::{Character, ComponentRef, Entity, Motion, MotionMode, RigidBody, Store, TypeKey};

/// In seconds: how long an entity that found no target waits before it looks again.
const SEARCH_INTERVAL: f32 = 0.1;

/// In px/s: a body at rest trembles by less than this.
const LEAST_CHANGE: f32 = 0.01;

/// The component whose velocity is steered.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Vehicle {
    Mover,
    Body,
    Character,
}

/// What a steered entity is up to in this step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Errand {
    Approach,
    Flee,
    Wander,
    Stop,
    Coast,
}

/// A steered entity during a step.
pub(super) struct Agent {
    pub slot: u32,
    pub position: Vec2,
    pub velocity: Vec2,
    pub vehicle: Vehicle,
    /// The radius with which it meets walls.
    pub size: f32,
    /// The radius with which it keeps its distance from its like, or 0 if it passes through them.
    pub personal_space: f32,
    /// Decides who is its like. A mover makes room for those that share a layer with it.
    pub layers: Layers,
    pub errand: Errand,
    /// Its target's slot, unless it has only a place to go to.
    pub target: Option<u32>,
    pub goal: Vec2,
    /// The slot of the entity whose flow field it follows.
    pub field: Option<u32>,
    /// Which way it must go to get to its goal, and how far.
    pub direction: Vec2,
    pub distance: f32,
    /// Whether it is at its goal, without the help of a neighbour.
    pub is_there: bool,
}

/// What is left for the world to do after [`steer_all`].
#[derive(Default)]
pub(crate) struct Orders {
    /// The characters that no script has moved.
    pub walkers: Vec<Entity>,
    /// The transforms of the entities that are to be despawned.
    pub ended: Vec<ComponentRef>,
}

/// The entities whose turn it is to look for a target, each with its mask and how far it sees.
pub(crate) fn lost_seekers(store: &mut Store, delta: f32) -> Vec<(Entity, u32, f32)> {
    let steerings = store.columns.view::<Steering>();
    let position = |slot: u32| store.placements[slot as usize].transform.position;
    let is_lost = |(slot, it): &(u32, &Steering)| {
        let is_seen = |target: Entity| {
            is_present(store, target) && it.sees(position(*slot), position(target.slot))
        };
        it.target_mask != 0 && !it.target.is_some_and(is_seen)
    };
    let lost = Vec::from_iter(steerings.iter().filter(is_lost).map(|(slot, _)| slot));
    let mut steerings = store.columns.view_mut::<Steering>();
    let due = lost.into_iter().filter_map(|slot| {
        let steering = steerings.get_mut(slot)?;
        steering.search_wait -= delta;
        (steering.search_wait < delta / 2.0).then(|| {
            steering.search_wait = SEARCH_INTERVAL;
            let sight = Some(steering.sight_radius).filter(|it| *it > 0.0);
            (
                store.entities.at(slot),
                steering.target_mask,
                sight.unwrap_or(f32::INFINITY),
            )
        })
    });
    due.collect()
}

fn is_present(store: &Store, target: Entity) -> bool {
    store.contains(target) && store.is_active(target.slot)
}

/// Changes the velocities of all steered entities.
pub(crate) fn steer_all(
    store: &mut Store,
    physics: &mut Physics,
    walls: &mut Walls,
    fields: &mut Fields,
) -> Orders {
    let mut orders = Orders::default();
    let mut agents = find_agents(store, physics);
    look_at_targets(store, &mut agents, &mut orders);
    fields.guide(store, walls, &mut agents);
    let (company, pulls) = (Company::of(&agents), flocks(store, &agents));

    let delta = physics.delta();
    let mut steerings = store.columns.view_mut::<Steering>();
    let mut limits = Vec::with_capacity(agents.len());
    for (index, agent) in agents.iter().enumerate() {
        let steering = steerings.get_mut(agent.slot).expect("it is steered");
        let is_stalled = note_progress(steering, agent, delta);
        steering.has_arrived = match company.standing(index, agent, steering.arrive_radius) {
            Standing::Apart => false,
            Standing::AtTheBack => steering.has_arrived || is_stalled,
            Standing::Arrived => true,
        };
        let (top_speed, pull) = (steering.max_speed * steering.speed_scale, pulls.get(index));
        let along = |direction: Vec2| {
            pull.map_or(direction, |it| (direction + *it).normalize_or(direction))
        };
        let wanted = match agent.errand {
            Errand::Approach if !steering.has_arrived => {
                let speed = arrival_speed(steering, agent.distance, delta).min(top_speed);
                along(agent.direction) * speed * company.room_ahead(index)
            }
            Errand::Approach | Errand::Stop => Vec2::ZERO,
            Errand::Flee => along(-agent.direction.normalize_or(Vec2::X)) * top_speed,
            Errand::Wander => along(wander(steering, agent, delta)) * top_speed,
            Errand::Coast => agent.velocity,
        };
        let most = Some(steering.acceleration * delta).filter(|it| *it > 0.0);
        let needs_walk = !std::mem::take(&mut steering.was_walked);
        limits.push((wanted, most.unwrap_or(f32::INFINITY), needs_walk));
    }
    drive(store, physics, &agents, &limits, &mut orders);
    orders
}

/// The steered entities that have something to steer, in spawn order.
fn find_agents(store: &Store, physics: &Physics) -> Vec<Agent> {
    let columns = &store.columns;
    let (characters, bodies) = (columns.view::<Character>(), columns.view::<RigidBody>());
    let motions = columns.view::<Motion>();
    let agent = |slot: u32| {
        let transform = &store.placements[slot as usize].transform;
        let solid = |vehicle, velocity| {
            let (size, reach, layers) = extent(store, physics, slot);
            (vehicle, velocity, size, reach, layers)
        };
        let (vehicle, velocity, size, personal_space, layers) =
            match (characters.get(slot), bodies.get(slot)) {
                (Some(character), _) => solid(Vehicle::Character, character.velocity),
                (_, Some(body)) => solid(Vehicle::Body, body.linear_velocity),
                _ => {
                    let motion = motions.get(slot)?;
                    let [size, space] = [motion.hit_radius, motion.separation_radius]
                        .map(|it| transform.scaled(it));
                    let layer = motion.collision_layer;
                    let layers = Layers { layer, mask: layer };
                    (Vehicle::Mover, motion.velocity, size, space, layers)
                }
            };
        Some(Agent {
            slot,
            position: transform.position,
            velocity,
            vehicle,
            size,
            personal_space,
            layers,
            errand: Errand::Stop,
            target: None,
            goal: Vec2::ZERO,
            field: None,
            direction: Vec2::ZERO,
            distance: 0.0,
            is_there: false,
        })
    };
    let mut agents = Vec::with_capacity(store.count(TypeKey::of::<Steering>()));
    agents.extend(store.slots(TypeKey::of::<Steering>()).filter_map(agent));
    agents
}

/// Half the width or the height of an entity's solid colliders, whichever is more, how far
/// from it another's may be when they touch, and the layers of them all.
fn extent(store: &Store, physics: &Physics, slot: u32) -> (f32, f32, Layers) {
    let solid = physics
        .state
        .targets_of(store, slot)
        .filter(|it| !it.is_sensor);
    let place = store.placements[slot as usize].transform.position;
    let none = Layers { layer: 0, mask: 0 };
    solid.fold((0.0, 0.0, none), |(size, reach, mut layers), it| {
        layers.layer |= it.layers.layer;
        layers.mask |= it.layers.mask;
        let offset = it.pose.translation.distance(place);
        let half = it.shape.compute_local_aabb().half_extents().max_element();
        let radius = it.shape.compute_local_bounding_sphere().radius;
        (size.max(offset + half), reach.max(offset + radius), layers)
    })
}

/// Finds where each one's target is, and picks its errand.
fn look_at_targets(store: &mut Store, agents: &mut [Agent], orders: &mut Orders) {
    let steerings = store.columns.view::<Steering>();
    let state = |it: &Agent| {
        let target = steerings.get(it.slot)?.target?;
        Some((store.contains(target), is_present(store, target)))
    };
    let states = Vec::from_iter(agents.iter().map(state));
    let mut steerings = store.columns.view_mut::<Steering>();
    for ((index, agent), state) in (0..).zip(agents).zip(states) {
        let steering = steerings.get_mut(agent.slot).expect("it is steered");
        if !std::mem::replace(&mut steering.is_started, true) {
            let [x, y] = agent.position.to_array().map(f32::to_bits);
            steering.dice = 0x9E37_79B9_u32.wrapping_mul(index) ^ x ^ y.rotate_left(16);
        } else if steering.target_position != steering.last_target_position {
            (steering.target_gone, steering.has_arrived) = (false, false);
        }
        match (steering.target, state) {
            (Some(target), Some((true, _))) => {
                agent.target = Some(target.slot);
                steering.target_position = store.placements[target.slot()].transform.position;
                steering.target_gone = false;
            }
            (Some(_), _) => (steering.target, steering.target_gone) = (None, true),
            (None, _) => {}
        }
        (agent.goal, steering.last_target_position) =
            (steering.target_position, steering.target_position);
        (agent.direction, agent.distance) = (agent.goal - agent.position).normalize_and_length();
        if agent.distance == 0.0 {
            agent.direction = Vec2::ZERO;
        }

        let is_there = state.map_or(steering.target_mask == 0, |(_, is_present)| is_present);
        let is_seen =
            is_there && !steering.target_gone && steering.sees(agent.position, agent.goal);
        steering.is_lost = !is_seen && steering.mode != SteeringMode::Wander;
        if is_seen {
            steering.search_wait = 0.0;
        }
        agent.errand = match (steering.mode, is_seen, steering.on_target_lost) {
            (SteeringMode::Wander, ..) | (_, false, TargetLost::Wander) => Errand::Wander,
            (SteeringMode::Flee, true, _) => Errand::Flee,
            (_, true, _) => Errand::Approach,
            (_, false, TargetLost::Stop) => Errand::Stop,
            (_, false, TargetLost::KeepGoing) => Errand::Coast,
            (_, false, TargetLost::Despawn) => {
                orders.ended.push(store.entities.at(agent.slot).transform());
                Errand::Coast
            }
        };
        if agent.errand == Errand::Approach {
            agent.field = agent
                .target
                .filter(|_| steering.mode == SteeringMode::FollowField);
            // Its neighbours may push one that has arrived a little way out again.
            let allowance = if steering.has_arrived {
                agent.personal_space / 2.0
            } else {
                0.0
            };
            let radius = steering.arrive_radius;
            agent.is_there = radius > 0.0 && agent.distance <= radius + allowance;
        }
    }
}

/// Brings each velocity closer to the wanted one, by no more than the most.
fn drive(
    store: &mut Store,
    physics: &mut Physics,
    agents: &[Agent],
    wishes: &[(Vec2, f32, bool)],
    orders: &mut Orders,
) {
    let toward = |from: Vec2, to: Vec2, most: f32| {
        let limit = Vec2::splat(MAX_MAGNITUDE);
        from.move_towards(to, most).clamp(-limit, limit)
    };
    let mut motions = store.columns.view_mut::<Motion>();
    for (agent, (wanted, most, _)) in agents.iter().zip(wishes) {
        if let Some(motion) = motions
            .get_mut(agent.slot)
            .filter(|_| agent.vehicle == Vehicle::Mover)
        {
            motion.velocity = toward(agent.velocity, *wanted, *most);
        }
    }
    let (gravity, delta) = (physics.state.settings.gravity, physics.delta());
    let others = agents
        .iter()
        .zip(wishes)
        .filter(|it| it.0.vehicle != Vehicle::Mover);
    for (
        &Agent {
            slot,
            velocity,
            vehicle,
            ..
        },
        &(mut wanted, most, needs_walk),
    ) in others
    {
        if vehicle == Vehicle::Body {
            let new = toward(velocity, wanted, most);
            // Any write would wake it.
            if new.distance(velocity) > LEAST_CHANGE {
                let body = store.columns.view_mut::<RigidBody>().into_mut(slot);
                let body = body.expect("it is a body");
                (body.linear_velocity, body.sleeping) = (new, false);
                physics.body_changed(store, slot);
            }
            continue;
        }
        let character = store.columns.view_mut::<Character>().into_mut(slot);
        let character = character.expect("it is a character");
        let (up, mut fall) = (character.up_direction.normalize_or_zero(), Vec2::ZERO);
        if character.motion_mode == MotionMode::Grounded
            && up != Vec2::ZERO
            && gravity != Vec2::ZERO
        {
            wanted = wanted.reject_from_normalized(up) + velocity.project_onto_normalized(up);
            fall = gravity * if needs_walk { delta } else { 0.0 };
        }
        let new = toward(velocity, wanted, most);
        character.velocity = toward(new, new + fall, f32::INFINITY);
        orders
            .walkers
            .extend(needs_walk.then(|| store.entities.at(slot)));
    }
}
