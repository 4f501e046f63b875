//! A horde in a maze that is dug, played again from its snapshots with other things cached.

use ferrokit_world::{FlowField, PathFollow, SteeringMode, TypeKey};

use super::fields::follow;
use super::*;

const FRAMES: usize = 100;

fn start() -> World {
    let (mut world, mut dice) = (space(), Dice::new(5));
    // So large that a wave takes several steps.
    let field = with(FlowField::default(), |it| {
        (it.cell_size, it.radius) = (8.0, 400.0)
    });
    let player = (world.spawn(
        &parts![field, kinematic(at(-40.0, 25.0)), circle(6.0)],
        tile(9, 1),
    ))
    .unwrap();
    build(&mut world, MAZE);
    for index in 0..40 {
        let steering = with(follow(player), |it| match index % 5 {
            0 => (it.mode, it.alignment, it.cohesion) = (SteeringMode::Wander, 1.0, 0.5),
            1 => (it.target, it.target_mask) = (None, 4),
            _ => {}
        });
        let parts = parts![walker([3.0, 9.0][index % 2]), steering];
        world
            .spawn(&parts, tile(1, 1 + index % 5) + dice.point(4.0))
            .unwrap();
    }
    world
}

fn play(world: &mut World, frame: usize) -> (u64, usize) {
    let mut dice = Dice::new(frame as u64);
    let shot = with(solid(2.0, dice.point(900.0), SolidResponse::Bounce), |it| {
        (it.collision_layer, it.collision_mask, it.max_hits) = (4, 3, 4)
    });
    spawn(world, shot, tile(5, 1));
    if frame % 7 == 3 {
        let blocks = Vec::from_iter(world.entities(TypeKey::of::<ferrokit_world::BoxCollider>()));
        world.despawn(blocks[dice.below(blocks.len())]).unwrap();
        spawn(world, rectangle(20.0, 6.0), tile(5, 3) + dice.point(90.0));
    }
    let events = run(world, 1).len();
    (world.checksum(), events)
}

#[test]
fn horde_plays_the_same_from_any_snapshot() {
    let mut world = start();
    let frame = |frame| (world.snapshot().unwrap(), play(&mut world, frame));
    let (snapshots, outcomes): (Vec<_>, Vec<_>) = (0..FRAMES).map(frame).unzip();
    for first in [61, 2, 37, 38, 80, 11] {
        let mut other = space();
        other.restore(&through_bytes(&snapshots[first])).unwrap();
        world.restore(&snapshots[first]).unwrap();
        for (frame, outcome) in outcomes.iter().enumerate().skip(first).take(20) {
            assert_eq!(
                play(&mut world, frame),
                *outcome,
                "frame {frame}, from {first}"
            );
            assert_eq!(
                play(&mut other, frame),
                *outcome,
                "frame {frame}, from the bytes of {first}"
            );
        }
    }
}

#[test]
fn horde_plays_the_same_with_nobody_listening() {
    let (mut heard, mut unheard) = (start(), start());
    unheard.set_listening(false);
    for frame in 0..FRAMES {
        assert_eq!(
            play(&mut heard, frame).0,
            play(&mut unheard, frame).0,
            "frame {frame}"
        );
    }
}

#[test]
fn path_finishes_again_after_a_restore() {
    let mut world = space();
    let follow = with(super::paths::corner(), |it: &mut PathFollow| {
        (it.r#loop, it.progress) = (false, 199.0)
    });
    let entity = spawn(&mut world, follow, Vec2::ZERO);
    let snapshot = world.snapshot().unwrap();
    for _ in 0..2 {
        world.restore(&snapshot).unwrap();
        run(&mut world, 1);
        assert_eq!(world.finished_paths(), [entity]);
    }
}
