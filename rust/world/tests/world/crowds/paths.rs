//! Followers of a curve. The tests in Godot compare them with `PathFollow2D`.

use std::f32::consts::FRAC_PI_2;

use ferrokit_world::{Asset, Curve, Facing, PathFollow};

use super::*;

/// 100 px to the right, and then 100 px down.
pub(super) fn corner() -> PathFollow {
    let curve = Curve::through([Vec2::ZERO, at(100.0, 0.0), at(100.0, 100.0)]);
    with(PathFollow::default(), |it| it.curve = Asset::new(1, curve))
}

#[test]
fn follower_is_on_its_curve_from_its_spawn_and_after_each_write() {
    let mut world = space();
    let follow = with(corner(), |it| {
        (it.progress, it.v_offset, it.curve_offset) = (30.0, 5.0, at(0.0, 1000.0))
    });
    let follow = with(follow, |it| it.cubic_interp = false);
    let entity = spawn(&mut world, follow, at(-7.0, -7.0));
    assert_near_point(position(&world, entity), at(30.0, 1005.0), 0.01);
    (world.edit(entity, |it: &mut PathFollow| {
        (it.progress, it.speed_scale) = (120.0, 0.5)
    }))
    .unwrap();
    assert_near_point(position(&world, entity), at(95.0, 1020.0), 0.01);
    run(&mut world, 60);
    assert_near_point(position(&world, entity), at(95.0, 1070.0), 0.01);
    assert_near(world.transform(entity).unwrap().rotation, FRAC_PI_2, 1e-4);
}

#[test]
fn curve_of_a_child_is_relative_to_its_parent() {
    let mut world = space();
    let drifting = with(Motion::default(), |it| it.velocity = at(0.0, 60.0));
    let ship = spawn(&mut world, drifting, at(500.0, 0.0));
    let drone = (world.spawn_child(ship, &parts![corner()], Vec2::ZERO)).unwrap();
    assert_near_point(position(&world, drone), at(500.0, 0.0), 0.1);
    run(&mut world, 30);
    assert_near_point(position(&world, drone), at(550.0, 30.0), 0.1);
}

#[test]
fn end_of_a_path_is_announced_once_in_either_direction() {
    let mut world = space();
    let [forward, back, _looping] = [
        (false, 0.0, 400.0),
        (false, 100.0, -400.0),
        (true, 0.0, 400.0),
    ]
    .map(|it| {
        let follow = with(corner(), |own| (own.r#loop, own.progress, own.speed) = it);
        spawn(&mut world, follow, Vec2::ZERO)
    });
    let mut finished = Vec::new();
    for _ in 0..90 {
        run(&mut world, 1);
        finished.extend_from_slice(world.finished_paths());
    }
    assert_eq!(finished, [back, forward]);
    assert_near_point(position(&world, forward), at(100.0, 100.0), 1e-3);
}

#[test]
fn follower_hits_what_is_on_its_curve_but_nothing_as_it_starts_over() {
    let mut world = space();
    let on_curve = spawn(&mut world, circle(5.0), at(100.0, 50.0));
    spawn(&mut world, circle(5.0), at(50.0, 50.0));
    let hitter = with(Motion::default(), |it| it.hit_radius = 3.0);
    world.spawn(&parts![corner(), hitter], Vec2::ZERO).unwrap();
    let events = run(&mut world, 150);
    assert_eq!(
        Vec::from_iter(events.iter().map(|it| it.contact.other.entity)),
        [on_curve; 2]
    );
}

#[test]
fn follower_that_does_not_rotate_can_flip() {
    let mut world = space();
    let follow = with(corner(), |it| {
        (it.rotates, it.progress, it.speed) = (false, 90.0, -60.0)
    });
    let flipping = with(Motion::default(), |it| it.face_velocity = Facing::Flip);
    let entity = world.spawn(&parts![follow, flipping], Vec2::ZERO).unwrap();
    run(&mut world, 1);
    assert_eq!(world.transform(entity).unwrap().scale, at(-1.0, 1.0));
}

#[test]
fn curve_with_no_length_moves_nothing() {
    for places in [
        vec![],
        vec![Vec2::ONE],
        vec![Vec2::ONE; 3],
        vec![Vec2::ZERO, Vec2::NAN],
    ] {
        let mut world = space();
        let follow = with(corner(), |it| {
            it.curve = Asset::new(2, Curve::through(places))
        });
        let entity = spawn(&mut world, follow, at(5.0, 5.0));
        run(&mut world, 2);
        assert_eq!(position(&world, entity), at(5.0, 5.0));
    }
}
