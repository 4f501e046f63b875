//! Sheets, `SpriteFrames` and flashes.

use ferrokit_world::{AnyComponent, Value};

use super::*;

/// The frame after each tenth of a second.
fn frames(change: impl FnOnce(&mut Sprite)) -> Vec<u32> {
    let mut world = studio();
    let entity = sprite(&mut world, 1, Vec2::ZERO, |it| {
        (it.hframes, it.vframes, it.fps) = (2, 2, 10.0);
        change(it);
    });
    let next = |_| {
        run(&mut world, 6);
        let sprite: Sprite = world.get(entity).unwrap();
        sprite.check().unwrap();
        sprite.frame
    };
    (0..6).map(next).collect()
}

#[test]
fn animation_loops_stops_or_keeps_to_its_range() {
    assert_eq!(frames(|_| {}), [1, 2, 3, 0, 1, 2]);
    assert_eq!(frames(|it| it.fps = 0.0), [0; 6]);
    assert_eq!(frames(|it| it.looping = false), [1, 2, 3, 3, 3, 3]);
    assert_eq!(
        frames(|it| (it.animation_start, it.animation_length) = (1, 2)),
        [2, 1, 2, 1, 2, 1]
    );
    assert_eq!(frames(|it| it.fps = 130.0), [1, 2, 3, 0, 1, 2]);
}

#[test]
fn animation_never_reaches_a_frame_that_a_write_would_refuse() {
    let most = 16384 * 16384;
    let far = |it: &mut Sprite| {
        (it.animation_start, it.animation_length, it.frame) = (most, most, 2 * most - 2)
    };
    assert_eq!(frames(far)[..2], [2 * most - 1, most]);
}

#[test]
fn animation_starts_when_fps_is_written() {
    let mut world = studio();
    let entity = sprite(&mut world, 1, Vec2::ZERO, |it| it.hframes = 4);
    run(&mut world, 3);
    write::<Sprite>(&mut world, entity, "fps", Value::Int(60)).unwrap();
    run(&mut world, 3);
    assert_eq!(world.get::<Sprite>(entity).unwrap().frame, 3);
}

#[test]
fn playing_sheet_is_within_its_run_before_any_step() {
    let mut world = studio();
    let entity = sprite(&mut world, 1, Vec2::ZERO, |it| {
        (it.hframes, it.fps, it.animation_start, it.animation_length) = (16, 10.0, 8, 4)
    });
    assert_eq!(frame(&world, entity), 8);
    write::<Sprite>(&mut world, entity, "animation_start", Value::Int(12)).unwrap();
    assert_eq!(frame(&world, entity), 12);
}

#[test]
fn sheet_finishes_once_and_goes_on_when_it_is_rewound() {
    let mut world = studio();
    let entity = sprite(&mut world, 1, Vec2::ZERO, |it| {
        (it.hframes, it.fps, it.looping) = (2, 10.0, false)
    });
    assert_eq!(finishes(&mut world, 40), [(12, entity, String::new())]);
    write::<Sprite>(&mut world, entity, "frame", Value::Int(0)).unwrap();
    assert_eq!(finishes(&mut world, 40).len(), 1);
    world.play(entity, "").unwrap();
    assert_eq!(finishes(&mut world, 40), [(12, entity, String::new())]);
}

fn frame(world: &World, entity: Entity) -> u32 {
    world.get::<Sprite>(entity).unwrap().frame
}

fn actor(world: &mut World, animation: &str) -> Entity {
    sprite(world, 1, Vec2::ZERO, |it| {
        it.extras.sprite_frames = Asset::new(5, ());
        it.extras.animation = animation.into();
    })
}

/// Each finished animation, with the number of its step.
fn finishes(world: &mut World, steps: usize) -> Vec<(usize, Entity, String)> {
    let mut all = Vec::new();
    for step in 1..=steps {
        run(world, 1);
        let finished = world.finished_animations().iter();
        all.extend(finished.map(|(entity, name)| (step, *entity, name.to_string())));
    }
    all
}

#[test]
fn frames_show_for_their_durations_in_either_direction() {
    for (speed, expected) in [
        (1.0, [21, 22, 22, 22, 23, 23]),
        (-1.0, [23, 22, 22, 22, 21, 21]),
    ] {
        let mut world = studio();
        let entity = actor(&mut world, "walk");
        write::<Sprite>(&mut world, entity, "speed_scale", Value::Float(speed)).unwrap();
        world.play(entity, "hit").unwrap();
        let pages = expected.map(|_| (draw(&mut world)[0].page, run(&mut world, 6)).0);
        assert_eq!(pages, expected);
    }
}

#[test]
fn one_long_step_ends_where_many_short_ones_do() {
    let mut world = studio();
    let entity = actor(&mut world, "walk");
    world.step(7.15).unwrap();
    assert_eq!(frame(&world, entity), 71 % 3);
}

#[test]
fn animations_finish_in_spawn_order_and_play_starts_only_a_finished_one_over() {
    let mut world = studio();
    let gone = actor(&mut world, "hit");
    let actors = [actor(&mut world, "hit"), actor(&mut world, "hit")];
    world.despawn(gone).unwrap();
    run(&mut world, 10);
    world.play(actors[0], "hit").unwrap();
    assert_eq!(
        finishes(&mut world, 60),
        actors.map(|it| (20, it, "hit".to_owned()))
    );
    assert!(!world.get::<Sprite>(actors[0]).unwrap().extras.playing);
    world.play(actors[1], "hit").unwrap();
    assert_eq!(
        finishes(&mut world, 60),
        [(30, actors[1], "hit".to_owned())]
    );
}

#[test]
fn unknown_animation_is_refused_with_the_known_ones_but_a_spawn_takes_the_first() {
    let mut world = studio();
    let entity = actor(&mut world, "default");
    let before = world.get::<Sprite>(entity).unwrap();
    assert_eq!(&*before.extras.animation, "hit");
    let error = world.play(entity, "fly").unwrap_err().to_string();
    assert!(
        error.contains(r#"("hit", "walk"), but is "fly""#),
        "{error}"
    );
    assert!(write::<Sprite>(&mut world, entity, "animation", Value::Text("fly".into())).is_err());
    assert_eq!(world.get(entity), Ok(before));
}

#[test]
fn flash_holds_then_fades_and_never_reaches_the_next_sprite_in_its_slot() {
    let mut world = studio();
    let entity = sprite(&mut world, 1, Vec2::ZERO, |_| {});
    let strength = |world: &mut World, steps| (run(world, steps), draw(world)[0].flash.0[3]).1;
    world.flash(entity, Color::WHITE, 8.0 * DELTA).unwrap();
    for (steps, expected) in [(0, 1.0), (4, 1.0), (2, 0.5), (2, 0.0)] {
        assert_near(strength(&mut world, steps), expected, 1e-4);
    }
    world.flash(entity, Color::WHITE, 1.0).unwrap();
    world.despawn(entity).unwrap();
    sprite(&mut world, 1, Vec2::ZERO, |_| {});
    assert_eq!(strength(&mut world, 0), 0.0);
}

#[test]
fn disabled_sprite_keeps_its_frame_and_its_flash() {
    let mut world = studio();
    let entity = actor(&mut world, "walk");
    world.flash(entity, Color::WHITE, 0.3).unwrap();
    run(&mut world, 7);
    let before = draw(&mut world);
    world.set_enabled(entity, false).unwrap();
    run(&mut world, 301);
    assert_eq!(draw(&mut world), []);
    world.set_enabled(entity, true).unwrap();
    assert_eq!(draw(&mut world), before);
}

#[test]
fn rarely_used_fields_cost_a_sprite_one_pointer() {
    assert_eq!(size_of::<Sprite>(), 88);
}
