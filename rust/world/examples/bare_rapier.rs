//! The baseline of the physics benchmarks: Rapier alone, with no ECS, engine or drawing.
//!
//! `bare_rapier SCENE THREADS STEPS` prints the mean milliseconds of a step. Each line of the scene
//! is `wall`, `box` or `ball`, then a centre and a size.

use std::error::Error;
use std::time::Instant;

use rapier2d::prelude::*;

/// The same as the extension's.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [scene, threads, steps] = &arguments[..] else {
        return Err("usage: bare_rapier SCENE THREADS STEPS".into());
    };
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::new(0.0, 980.0);
    world.integration_parameters.length_unit = 100.0;
    world
        .physics_pipeline
        .configure_thread_pool(threads.parse()?)?;

    for line in std::fs::read_to_string(scene)?.lines() {
        let (kind, numbers) = line.split_once(' ').ok_or("a line has no numbers")?;
        let numbers: Vec<f32> = numbers
            .split(' ')
            .map(str::parse)
            .collect::<Result<_, _>>()?;
        let [x, y, width, height] = numbers[..].try_into()?;
        let body = match kind {
            "wall" => RigidBodyBuilder::fixed(),
            _ => RigidBodyBuilder::dynamic().can_sleep(false),
        };
        let collider = match kind {
            "ball" => ColliderBuilder::ball(width / 2.0),
            _ => ColliderBuilder::cuboid(width / 2.0, height / 2.0),
        };
        world.insert(body.translation(Vector::new(x, y)), collider.mass(1.0));
    }

    let (steps, start) = (steps.parse::<u32>()?, Instant::now());
    (0..steps).for_each(|_| world.step());
    println!("{}", (start.elapsed() / steps).as_secs_f64() * 1000.0);
    Ok(())
}
