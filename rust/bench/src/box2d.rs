//! A scene in Box2D, with the step, the substeps, the sleep rule and the threads that Ferrokit has.

use std::ffi::c_void;

use boxdd_sys::ffi::*;
use ferrokit_world::{Collider, RigidBody, Settings, Vec2};

use crate::scenes::{Block, CHARACTER_HEIGHT, CHARACTER_RADIUS, DRUM_SPEED, SIZE, Scene};
use crate::{DELTA, Engine};

/// The characters' own layer, which their moves pass over.
const CHARACTERS: u64 = 2;

const UPRIGHT: b2Rot = b2Rot { c: 1.0, s: 0.0 };

const CAPSULE: b2Capsule = b2Capsule {
    center1: b2Vec2 {
        x: 0.0,
        y: CHARACTER_RADIUS - CHARACTER_HEIGHT / 2.0,
    },
    center2: b2Vec2 {
        x: 0.0,
        y: CHARACTER_HEIGHT / 2.0 - CHARACTER_RADIUS,
    },
    radius: CHARACTER_RADIUS,
};

/// Its world is never destroyed, so each of its ids stays valid.
pub struct Box2d {
    world: b2WorldId,
    bodies: Vec<b2BodyId>,
    /// Each is a kinematic body, which pushes others as a Ferrokit character does, and a velocity.
    characters: Vec<(b2BodyId, Vec2)>,
}

fn to(Vec2 { x, y }: Vec2) -> b2Vec2 {
    b2Vec2 { x, y }
}

fn from(b2Vec2 { x, y }: b2Vec2) -> Vec2 {
    Vec2 { x, y }
}

impl Box2d {
    pub fn new(scene: &Scene, threads: u8) -> Self {
        let settings = Settings::default();
        // SAFETY: each definition starts as Box2D's default and outlives the call that reads it, and
        // each id comes from the world that is made here.
        unsafe {
            b2SetLengthUnitsPerMeter(settings.pixels_per_meter);
            let world = b2CreateWorld(&b2WorldDef {
                gravity: to(settings.gravity),
                workerCount: threads.into(),
                ..b2DefaultWorldDef()
            });
            let body = |type_, position, enable_sleep| {
                b2CreateBody(
                    world,
                    &b2BodyDef {
                        type_,
                        position: to(position),
                        enableSleep: enable_sleep,
                        sleepThreshold: RigidBody::default().sleep_threshold,
                        ..b2DefaultBodyDef()
                    },
                )
            };
            let mut shape = b2DefaultShapeDef();
            shape.material.friction = Collider::default().friction;
            shape.density = if scene.is_round {
                4.0 / std::f32::consts::PI
            } else {
                1.0
            } / (SIZE * SIZE);
            let add_block = |body, Block { centre, size }| {
                b2CreatePolygonShape(
                    body,
                    &shape,
                    &b2MakeOffsetBox(size.x / 2.0, size.y / 2.0, to(centre), UPRIGHT),
                );
            };

            let ground = body(b2BodyType_b2_staticBody, Vec2::ZERO, true);
            scene.walls.iter().for_each(|wall| add_block(ground, *wall));
            if !scene.drum.is_empty() {
                let drum = body(b2BodyType_b2_kinematicBody, Vec2::ZERO, false);
                b2Body_SetAngularVelocity(drum, DRUM_SPEED);
                scene.drum.iter().for_each(|wall| add_block(drum, *wall));
            }
            let mut bodies = Vec::new();
            for position in &scene.bodies {
                let (own, centre) = (
                    body(b2BodyType_b2_dynamicBody, *position, scene.can_sleep),
                    Vec2::ZERO,
                );
                if scene.is_round {
                    b2CreateCircleShape(
                        own,
                        &shape,
                        &b2Circle {
                            center: to(centre),
                            radius: SIZE / 2.0,
                        },
                    );
                } else {
                    add_block(
                        own,
                        Block {
                            centre,
                            size: Vec2::splat(SIZE),
                        },
                    );
                }
                bodies.push(own);
            }
            for &(own, other) in &scene.pins {
                let mut pin = b2DefaultRevoluteJointDef();
                (pin.base.bodyIdA, pin.base.bodyIdB) =
                    (other.map_or(ground, |it| bodies[it]), bodies[own]);
                pin.base.localFrameA.p =
                    to(scene.bodies[own] - other.map_or(Vec2::ZERO, |it| scene.bodies[it]));
                b2CreateRevoluteJoint(world, &pin);
            }

            shape.filter.categoryBits = CHARACTERS;
            let character = |position: &Vec2| {
                let own = body(b2BodyType_b2_kinematicBody, *position, true);
                b2CreateCapsuleShape(own, &shape, &CAPSULE);
                (own, Vec2::ZERO)
            };
            let characters = scene.characters.iter().map(character).collect();
            Self {
                world,
                bodies,
                characters,
            }
        }
    }
}

/// # Safety
///
/// `found` is valid, and `planes` points to a list that nothing else uses meanwhile.
unsafe extern "C" fn note_plane(
    _: b2ShapeId,
    found: *const b2PlaneResult,
    planes: *mut c_void,
) -> bool {
    // SAFETY: the caller vouches for both pointers.
    let (plane, planes) = unsafe { ((*found).plane, &mut *planes.cast::<Vec<b2CollisionPlane>>()) };
    planes.push(b2CollisionPlane {
        plane,
        pushLimit: f32::MAX,
        push: 0.0,
        clipVelocity: true,
    });
    true
}

impl Engine for Box2d {
    fn step(&mut self, walking_speed: f32) {
        let (settings, mut planes) = (Settings::default(), Vec::<b2CollisionPlane>::new());
        // SAFETY: the ids are valid, `note_plane` is given its list, and the counts are that list's.
        unsafe {
            let filter = b2QueryFilter {
                maskBits: !CHARACTERS,
                ..b2DefaultQueryFilter()
            };
            for (body, velocity) in &mut self.characters {
                *velocity = Vec2::new(walking_speed, velocity.y + settings.gravity.y * DELTA);
                let mut position = from(b2Body_GetPosition(*body));
                let target = position + *velocity * DELTA;
                // Box2D's way to move and slide: collide, solve and cast, until it gets no further.
                for _ in 0..4 {
                    planes.clear();
                    b2World_CollideMover(
                        self.world,
                        to(position),
                        &CAPSULE,
                        filter,
                        Some(note_plane),
                        (&raw mut planes).cast(),
                    );
                    let motion = b2SolvePlanes(
                        to(target - position),
                        planes.as_mut_ptr(),
                        planes.len() as i32,
                    )
                    .translation;
                    let free = from(motion)
                        * b2World_CastMover(self.world, to(position), &CAPSULE, motion, filter);
                    position += free;
                    if free.length() < 0.1 {
                        break;
                    }
                }
                *velocity = from(b2ClipVector(
                    to(*velocity),
                    planes.as_ptr(),
                    planes.len() as i32,
                ));
                b2Body_SetTargetTransform(
                    *body,
                    b2Transform {
                        p: to(position),
                        q: UPRIGHT,
                    },
                    DELTA,
                    true,
                );
            }
            b2World_Step(self.world, DELTA, settings.solver_iterations as i32);
        }
    }

    fn positions(&self) -> Vec<Vec2> {
        let all = self
            .bodies
            .iter()
            .chain(self.characters.iter().map(|it| &it.0));
        // SAFETY: the ids are valid.
        all.map(|it| from(unsafe { b2Body_GetPosition(*it) }))
            .collect()
    }

    fn awake_count(&self) -> usize {
        // SAFETY: the id is valid.
        unsafe { b2World_GetAwakeBodyCount(self.world) as usize }
    }
}
