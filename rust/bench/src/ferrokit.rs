//! A scene in Ferrokit's world, with the default settings.

use ferrokit_world::{
    BodyType, BoxCollider, CapsuleCollider, Character, CircleCollider, Entity, PinJoint, Result,
    RigidBody, Template, Vec2, World,
};

use crate::scenes::{Block, CHARACTER_HEIGHT, CHARACTER_RADIUS, DRUM_SPEED, SIZE, Scene};
use crate::{DELTA, Engine};

pub struct Ferrokit {
    world: World,
    bodies: Vec<Entity>,
    characters: Vec<Entity>,
}

fn with<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut component = T::default();
    change(&mut component);
    component
}

fn rectangle(Block { centre, size }: Block) -> Template {
    with(|it: &mut BoxCollider| (it.offset, it.size) = (centre, size)).into()
}

impl Ferrokit {
    pub fn new(scene: &Scene, threads: u8) -> Result<Self> {
        let (mut world, centre) = (World::new(), Vec2::ZERO);
        world.set_threads(threads.into())?;
        for wall in &scene.walls {
            world.spawn(&[rectangle(Block { centre, ..*wall })], wall.centre)?;
        }
        if !scene.drum.is_empty() {
            let body = with(|it: &mut RigidBody| {
                (it.body_type, it.angular_velocity) = (BodyType::Kinematic, DRUM_SPEED)
            });
            let parts = scene
                .drum
                .iter()
                .copied()
                .map(rectangle)
                .chain([body.into()]);
            world.spawn(&Vec::from_iter(parts), centre)?;
        }

        let shape = match scene.is_round {
            true => with(|it: &mut CircleCollider| it.radius = SIZE / 2.0).into(),
            false => rectangle(Block {
                centre,
                size: Vec2::splat(SIZE),
            }),
        };
        let body = with(|it: &mut RigidBody| it.can_sleep = scene.can_sleep);
        let bodies = world.spawn_batch(&mut [body.into(), shape], &scene.bodies, |_| {})?;
        for (own, other) in &scene.pins {
            let pin = with(|it: &mut PinJoint| it.other = other.map(|it| bodies[it]));
            world.add(bodies[*own], &pin.into())?;
        }

        let capsule = with(|it: &mut CapsuleCollider| {
            (it.radius, it.height) = (CHARACTER_RADIUS, CHARACTER_HEIGHT)
        });
        let mut parts = [Character::default().into(), capsule.into()];
        let characters = world.spawn_batch(&mut parts, &scene.characters, |_| {})?;
        Ok(Self {
            world,
            bodies,
            characters,
        })
    }

    fn try_step(&mut self, walking_speed: f32) -> Result<()> {
        let fall = self.world.settings().gravity.y * DELTA;
        for entity in &self.characters {
            let walk =
                |it: &mut Character| it.velocity = Vec2::new(walking_speed, it.velocity.y + fall);
            self.world.edit(*entity, walk)?;
            self.world.move_and_slide(*entity)?;
        }
        self.world.step(DELTA).map(drop)
    }
}

impl Engine for Ferrokit {
    fn step(&mut self, walking_speed: f32) {
        self.try_step(walking_speed).expect("the scene is valid");
    }

    fn positions(&self) -> Vec<Vec2> {
        let all = self.bodies.iter().chain(&self.characters);
        all.map(|it| {
            self.world
                .transform(*it)
                .expect("none is despawned")
                .position
        })
        .collect()
    }

    fn awake_count(&self) -> usize {
        self.world.awake_count()
    }
}
