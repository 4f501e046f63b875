//! Movers among walls, steering, flow fields and paths.

mod fields;
mod hits;
mod paths;
mod replays;
mod steering;
mod walls;

use ferrokit_world::{Entity, Motion, SolidResponse, Steering, Template, Vec2, World};

use crate::support::*;

/// In pixels: the side of a square of [`build`].
const TILE: f32 = 32.0;

/// A mover that the first layer stops, and that hits nothing.
fn solid(radius: f32, velocity: Vec2, on_solid: SolidResponse) -> Motion {
    Motion {
        velocity,
        hit_radius: radius,
        collision_layer: 2,
        collision_mask: 0,
        solid_mask: 1,
        on_solid,
        ..Motion::default()
    }
}

/// One of a crowd, which slides along walls.
fn walker(radius: f32) -> Motion {
    with(solid(radius, Vec2::ZERO, SolidResponse::Slide), |it| {
        it.separation_radius = radius
    })
}

fn spawn(world: &mut World, component: impl Into<Template>, place: Vec2) -> Entity {
    world.spawn(&[component.into()], place).unwrap()
}

fn motion(world: &World, entity: Entity) -> Motion {
    world.get(entity).unwrap()
}

fn steering(world: &World, entity: Entity) -> Steering {
    world.get(entity).unwrap()
}

/// The centre of a square of [`build`].
fn tile(x: usize, y: usize) -> Vec2 {
    (at(x as f32, y as f32) + 0.5) * TILE
}

/// Spawns a block for each `#`, and gives those with their centres.
fn build(world: &mut World, rows: &[&str]) -> Vec<(Entity, Vec2)> {
    let mut blocks = Vec::new();
    for (y, row) in rows.iter().enumerate() {
        for (x, _) in row.match_indices('#') {
            blocks.push((spawn(world, rectangle(TILE, TILE), tile(x, y)), tile(x, y)));
        }
    }
    blocks
}

/// How far a point is from the nearest of those blocks that are left.
fn clearance(world: &World, blocks: &[(Entity, Vec2)], point: Vec2) -> f32 {
    let left = blocks.iter().filter(|it| world.contains(it.0));
    let gaps = left.map(|(_, centre)| ((point - *centre).abs() - TILE / 2.0).max(Vec2::ZERO));
    gaps.map(Vec2::length).fold(f32::MAX, f32::min)
}

const MAZE: &[&str] = &[
    "###########",
    "#   #     #",
    "# # # ### #",
    "# #   #   #",
    "# ##### ###",
    "#     #   #",
    "###########",
];
