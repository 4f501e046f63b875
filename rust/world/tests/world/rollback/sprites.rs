//! Animations and flashes go on after a restore as they did the first time.

use ferrokit_world::{Asset, Color, Sprite, Vec2, World};

use crate::sprites::{draw, studio};
use crate::support::*;

#[test]
fn replay_shows_and_finishes_the_same_frames() {
    let mut world = studio();
    let sprite = with(Sprite::default(), |it| {
        it.extras.sprite_frames = Asset::new(5, ())
    });
    let actors = [(); 3].map(|()| world.spawn(&parts![sprite.clone()], Vec2::ZERO).unwrap());
    let play = |world: &mut World, steps: std::ops::Range<usize>| {
        let step = |step: usize| {
            if step.is_multiple_of(13) {
                world
                    .play(actors[step % 3], ["walk", "hit"][step % 2])
                    .unwrap();
                world.flash(actors[step % 2], Color::WHITE, 0.4).unwrap();
            }
            run(world, 1);
            (
                world.checksum(),
                world.finished_animations().to_vec(),
                draw(world),
            )
        };
        Vec::from_iter(steps.map(step))
    };
    play(&mut world, 0..20);
    let snapshot = world.snapshot().unwrap();
    let first = play(&mut world, 20..120);
    assert!(first.iter().any(|(_, finished, _)| !finished.is_empty()));
    world.restore(&through_bytes(&snapshot)).unwrap();
    assert_eq!(play(&mut world, 20..120), first);
}
