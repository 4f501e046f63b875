//! A scripted level that uses every feature, and the hash of all that moves and happens in it.
//!
//! Unlike a checksum, the hash does not depend on how components are declared or stored. So only a
//! change of the simulation may pin it anew, in a commit that says why.

use std::hash::Hasher;

use ferrokit_world::declare::register_script;
use ferrokit_world::level::Terrain;
use ferrokit_world::{
    CapsuleCollider, ChainCollider, Character, ChunkCollider, Contact, Context, Entity, Facing,
    Filter, FixedJoint, FlowField, Motion, MotionMode, NativeScript, Phase, PinJoint,
    PolygonCollider, Result, RigidBody, Script, SliderJoint, SolidResponse, SpringJoint, Sprite,
    Steering, SteeringMode, Template, Transform, TypeKey, Vec2, World, component,
};
use twox_hash::XxHash64;

use crate::support::*;

const STEPS: usize = 600;

/// Every platform must give this.
const GOLDEN: u64 = 17_982_803_901_214_257_870;

component! {
    /// Jumps off whatever it meets, until it has no jumps left.
    #[class("Hopper")]
    struct Hopper: Script {
        /// How many are left.
        jumps: u32 = 4,
    }
}

impl NativeScript for Hopper {
    fn on_update(&mut self, context: &mut Context, _: f32) -> Result<()> {
        context.world.apply_torque(context.entity, 300.0)
    }

    fn on_collision_started(&mut self, context: &mut Context, contact: &Contact) -> Result<()> {
        match self.jumps.checked_sub(1) {
            Some(left) => self.jumps = left,
            None => context.despawn(),
        }
        (context.world).apply_central_impulse(context.entity, contact.normal * 250.0)
    }
}

struct Level {
    world: World,
    lift: Entity,
    walker: Entity,
    flier: Entity,
    /// A child that is switched off and on.
    shield: Entity,
    /// Each entity that there has been, so that events can name it by its index.
    cast: Vec<Entity>,
    hash: XxHash64,
    events: usize,
    sights: usize,
}

impl Level {
    fn new(threads: i64) -> Self {
        register_script::<Hopper>();
        let mut world = earth();
        world.set_threads(threads).unwrap();
        build_ground(&mut world);
        build_bodies(&mut world);
        build_joints(&mut world);
        let mut spawn = |parts: &[Template], x, y| world.spawn(parts, at(x, y)).unwrap();
        let floating = with(Character::default(), |it| {
            it.motion_mode = MotionMode::Floating
        });
        let sheet = with(Sprite::default(), |it| (it.hframes, it.fps) = (6, 11.0));
        let lift = spawn(
            &parts![kinematic(Vec2::ZERO), rectangle(90.0, 10.0)],
            -500.0,
            -30.0,
        );
        let walker = spawn(
            &parts![Character::default(), CapsuleCollider::default(), sheet],
            -500.0,
            -60.0,
        );
        let flier = spawn(&parts![floating, circle(8.0)], 300.0, -200.0);
        build_crowd(&mut world, flier);
        let shield = build_family(&mut world);
        Self {
            cast: world.entities(TypeKey::ANY).collect(),
            world,
            lift,
            walker,
            flier,
            shield,
            hash: XxHash64::with_seed(0),
            events: 0,
            sights: 0,
        }
    }

    fn spawn(&mut self, parts: &[Template], position: Vec2) {
        self.cast.push(self.world.spawn(parts, position).unwrap());
    }

    fn act(&mut self, step: usize) {
        let sway = if step % 240 < 120 { 1.0 } else { -1.0 };
        let world = &mut self.world;
        let rise = |it: &mut RigidBody| it.linear_velocity = at(10.0, -25.0) * sway;
        world.edit(self.lift, rise).unwrap();
        let walk = |it: &mut Character| {
            let jumps = step % 90 == 80 && it.is_on_floor();
            it.velocity.x = if step < 60 { 0.0 } else { 110.0 };
            it.velocity.y += if jumps { -380.0 } else { GRAVITY * DELTA };
        };
        world.edit(self.walker, walk).unwrap();
        let fly = |it: &mut Character| it.velocity = at(150.0 * sway, 70.0);
        world.edit(self.flier, fly).unwrap();
        for character in [self.walker, self.flier] {
            world.move_and_slide(character).unwrap();
        }

        world.set_enabled(self.shield, sway > 0.0).unwrap();

        let spread = (step % 7) as f32;
        if step.is_multiple_of(5) {
            let shot = with(Motion::default(), |it| {
                (it.velocity, it.angular_velocity) = (at(420.0, spread * 25.0), 3.0);
                (it.lifetime, it.hit_radius) = (2.0, 3.0);
            });
            self.spawn(&parts![shot], at(-450.0, -120.0));
        }
        if step.is_multiple_of(20) {
            let creep = with(Motion::default(), |it| {
                (it.velocity, it.lifetime) = (at(-20.0 - spread * 6.0, 0.0), 4.0);
                (it.hit_radius, it.separation_radius) = (8.0, 10.0);
            });
            self.spawn(&parts![creep], at(0.0, -90.0 + spread));
        }
        if step.is_multiple_of(75) {
            let hopper = parts![RigidBody::default(), circle(7.0), Hopper::default()];
            self.spawn(&hopper, at(spread * 30.0, -260.0));
        }
        self.disturb(step);
    }

    /// Edits the crates as a game does while they move.
    fn disturb(&mut self, step: usize) {
        let world = &mut self.world;
        let Some(target) = world.find_by_name(&format!("crate {}", step / 60)) else {
            return;
        };
        let grown = with(world.transform(target).unwrap(), |it| it.scale *= 1.3);
        match (step % 60, step / 60 % 6) {
            (30, 0) => world.apply_impulse_at(target, at(90.0, -300.0), at(4.0, 0.0)),
            (30, 1) => world.teleport(target, at(-100.0, -300.0)),
            (30, 2) => world.add(target, &circle(16.0).into()).map(drop),
            (30, 3) => world.set_transform(target, grown),
            (30, 4) => world.remove(find::<RigidBody>(world, target)),
            (30, _) => world.despawn(target),
            (..10, _) => world.apply_central_force(target, at(400.0, 0.0)),
            _ => Ok(()),
        }
        .unwrap();
    }

    fn play(&mut self, step: usize) {
        self.act(step);
        for event in self.world.step(DELTA).unwrap() {
            let contact = event.contact;
            self.hash.write(&[(event.phase == Phase::Started).into()]);
            self.note(contact.collider.entity, &[contact.point, contact.normal]);
            self.note(contact.other.entity, &[contact.relative_velocity]);
            self.events += 1;
        }
        for entity in Vec::from_iter(self.world.entities(TypeKey::ANY)) {
            let place = self.world.transform(entity).unwrap();
            let frame = self.world.get::<Sprite>(entity).map_or(0, |it| it.frame);
            self.note(entity, &[place.position, at(place.rotation, frame as f32)]);
        }
        self.look(at(step as f32 * 1.5 - 500.0, -150.0));
    }

    fn look(&mut self, from: Vec2) {
        let (world, filter, down) = (&mut self.world, Filter::default(), at(30.0, 200.0));
        let place = with(Transform::default(), |it| it.position = from);
        let hits = [
            world.raycast(from, from + down, filter).unwrap(),
            world.cast_shape(&circle(6.0), place, down, filter).unwrap(),
        ];
        let mut around = world
            .overlap_shape(&rectangle(80.0, 200.0), place, filter)
            .unwrap();
        around.extend(world.overlap_point(from + at(0.0, 140.0), filter).unwrap());
        around.extend(world.nearest(from, 120.0, filter).unwrap());
        self.sights += around.len() + hits.iter().flatten().count();
        for hit in hits.into_iter().flatten() {
            self.note(hit.collider.entity, &[hit.point, hit.normal]);
        }
        around.into_iter().for_each(|entity| self.note(entity, &[]));
    }

    fn note(&mut self, entity: Entity, vectors: &[Vec2]) {
        let index = self.cast.iter().position(|it| *it == entity).unwrap();
        self.hash.write(&(index as u32).to_le_bytes());
        for number in vectors.iter().flat_map(Vec2::to_array) {
            self.hash.write(&number.to_le_bytes());
        }
    }
}

fn build_ground(world: &mut World) {
    floor(world);
    let chunk = |cells: &[(f32, f32)], one_way| {
        let mut terrain = Terrain::default();
        for (column, row) in cells {
            let origin = at(column * 32.0, row * -16.0 - 16.0);
            let corners = [at(0.0, 0.0), at(32.0, 0.0), at(32.0, 16.0), at(0.0, 16.0)];
            assert!(terrain.add(corners.map(|it| it + origin)));
        }
        with(ChunkCollider::default(), |it| {
            (it.points, it.one_way) = (terrain.into_pieces(), one_way);
        })
    };
    let tiles = parts![
        chunk(&[(0.0, 0.0), (1.0, 0.0), (1.0, 1.0)], false),
        chunk(&[(3.0, 2.0)], true)
    ];
    world.spawn(&tiles, at(-340.0, 0.0)).unwrap();
    let hill = with(ChainCollider::default(), |it| {
        it.points = vec![
            at(0.0, 0.0),
            at(80.0, -30.0),
            at(120.0, -30.0),
            at(170.0, 0.0),
        ];
    });
    world.spawn(&parts![hill], at(120.0, 0.0)).unwrap();
    let gate = with(rectangle(40.0, 300.0), |it| it.sensor = true);
    world.spawn(&parts![gate], at(-150.0, -150.0)).unwrap();
}

fn build_bodies(world: &mut World) {
    for number in 0..10 {
        let place = at(
            (number % 4) as f32 * 22.0 - 60.0,
            (number / 4) as f32 * -21.0 - 11.0,
        );
        let parts = parts![RigidBody::default(), rectangle(20.0, 20.0)];
        let entity = world.spawn(&parts, place).unwrap();
        world.set_name(entity, &format!("crate {number}")).unwrap();
    }
    let hook = with(PolygonCollider::default(), |it| {
        it.points = vec![at(0.0, 0.0), at(30.0, 0.0), at(8.0, 8.0), at(0.0, 30.0)];
    });
    let bouncy = with(circle(9.0), |it| (it.restitution, it.friction) = (0.8, 0.1));
    let ghost = with(circle(9.0), |it| {
        (it.collision_layer, it.collision_mask) = (2, 2)
    });
    let fast = with(dynamic(at(-4000.0, 900.0)), |it| it.continuous = true);
    let damped = with(dynamic(at(60.0, 0.0)), |it| {
        (it.linear_damp, it.gravity_scale, it.mass_from_density) = (1.0, 0.4, true);
    });
    for (parts, x) in [
        (parts![RigidBody::default(), hook], 170.0),
        (parts![RigidBody::default(), bouncy], -230.0),
        (parts![RigidBody::default(), ghost], -40.0),
        (parts![fast, circle(3.0)], 600.0),
        (parts![damped, CapsuleCollider::default()], 60.0),
    ] {
        world.spawn(&parts, at(x, -160.0)).unwrap();
    }
}

fn build_joints(world: &mut World) {
    let mut hang = |x, joint: Template| {
        let parts = [
            RigidBody::default().into(),
            rectangle(30.0, 8.0).into(),
            joint,
        ];
        world.spawn(&parts, at(x, -120.0)).unwrap()
    };
    let limited = with(PinJoint::default(), |it| {
        (it.anchor, it.angular_limit_enabled) = (at(-40.0, 0.0), true);
    });
    let arm = hang(420.0, limited.into());
    hang(
        455.0,
        with(FixedJoint::default(), |it| it.other = Some(arm)).into(),
    );
    let driven = with(PinJoint::default(), |it| {
        (it.motor_enabled, it.motor_target_velocity) = (true, 4.0);
    });
    hang(340.0, driven.into());
    let rail = with(SliderJoint::default(), |it| {
        (it.axis, it.limit_enabled) = (at(0.6, 0.8), true);
    });
    hang(520.0, rail.into());
    let spring = with(SpringJoint::default(), |it| it.anchor = at(10.0, 0.0));
    hang(620.0, spring.into());
}

fn build_crowd(world: &mut World, prey: Entity) {
    world.add(prey, &FlowField::default().into()).unwrap();
    let mover = with(Motion::default(), |it| {
        (it.collision_layer, it.collision_mask, it.solid_mask) = (4, 0, 1);
        (it.hit_radius, it.separation_radius) = (5.0, 5.0);
        it.face_velocity = Facing::Turn;
    });
    for number in 0..16 {
        let steering = with(Steering::default(), |it| match number % 2 {
            0 => (it.mode, it.target) = (SteeringMode::FollowField, Some(prey)),
            _ => (it.mode, it.alignment, it.cohesion) = (SteeringMode::Wander, 1.0, 0.5),
        });
        let place = at(number as f32 * 3.0 - 400.0, -40.0);
        (world.spawn(&parts![mover.clone(), steering], place)).unwrap();
    }
    let grenade = with(mover, |it| {
        (it.velocity, it.acceleration) = (at(90.0, -50.0), at(0.0, 400.0));
        (it.damping, it.on_solid) = (0.3, SolidResponse::Bounce);
    });
    world.spawn(&parts![grenade], at(60.0, -200.0)).unwrap();
}

/// A rolling body with a collider on a lopsided arm, which it gives.
fn build_family(world: &mut World) -> Entity {
    let wheel = ball(world, at(700.0, -40.0), at(-120.0, 0.0));
    let arm = world.spawn_child(wheel, &[], at(4.0, 0.0)).unwrap();
    let lopsided = with(Transform::default(), |it| it.scale = at(1.5, 0.8));
    world.set_local_transform(arm, lopsided).unwrap();
    let spin = with(Motion::default(), |it| it.angular_velocity = 2.0);
    (world.spawn_child(arm, &parts![spin, circle(4.0)], at(8.0, 0.0))).unwrap()
}

/// The hash of the whole run. With `is_restored`, the world goes through bytes now and then.
fn hash(threads: i64, is_restored: bool) -> u64 {
    let mut level = Level::new(threads);
    for step in 0..STEPS {
        level.play(step);
        if is_restored && step % 37 == 0 {
            let snapshot = through_bytes(&level.world.snapshot().unwrap());
            level.world.restore(&snapshot).unwrap();
        }
    }
    assert_eq!(level.world.take_script_failures(), []);
    assert!(
        level.events > 300 && level.sights > STEPS,
        "too little happened"
    );
    level.hash.finish()
}

#[test]
fn scripted_level_gives_the_pinned_hash() {
    assert_eq!(hash(1, false), GOLDEN);
}

#[test]
fn threads_and_restores_do_not_change_the_hash() {
    assert_eq!(hash(2, true), hash(1, false));
}
