//! Curves, corners and crates.

use ferrokit_world::{BoxCollider, RigidBody};

use super::*;

/// Adds a curve that runs to the right as a chain, a one-sided chain, or the top of a polygon.
fn lay(world: &mut World, mut points: Vec<Vec2>, kind: usize) {
    if kind < 2 {
        let chain = with(ChainCollider::default(), |it| {
            (it.points, it.one_sided) = (points, kind == 1)
        });
        world.spawn(&parts![chain], Vec2::ZERO).unwrap();
    } else {
        points.extend([points[points.len() - 1], points[0]].map(|it| it.with_y(2000.0)));
        block(world, &points);
    }
}

#[test]
fn walks_over_random_curves_without_a_stall_or_a_hop() {
    let mut dice = Dice::new(2);
    for round in 0..90 {
        let (length, wave) = (dice.between(2.0, 30.0), dice.between(25.0, 120.0));
        let height = wave * dice.between(0.05, 0.95);
        let xs = (0..(700.0 / length) as usize).map(|it| it as f32 * length);
        let curve = xs.map(|x| at(x, height * ((x / wave).cos() - 1.0)));
        let mut world = earth();
        lay(
            &mut world,
            [at(-100.0, 0.0)].into_iter().chain(curve).collect(),
            round % 3,
        );
        let mut player = Player::new(world, shapes()[round / 3 % 3].clone(), at(-50.0, 0.0));
        let speed = dice.between(60.0, 900.0);
        player.edit(|it| it.floor_constant_speed = round % 5 == 0);
        while player.feet().x < 600.0 {
            let from = player.feet();
            let stayed = if round % 2 == 0 {
                player.press(speed)
            } else {
                player.walk(speed, 1)
            };
            let pace = (player.feet().x - from.x) / (speed * DELTA);
            assert!(
                stayed && !player.state().is_on_wall(),
                "round {round} at {from}"
            );
            assert!(
                (0.45..1.02).contains(&pace),
                "round {round} at {from}: {pace}"
            );
        }
    }
}

#[test]
fn creeps_up_a_slope_at_any_speed() {
    let mut world = level();
    block(
        &mut world,
        &[at(-400.0, 0.0), at(400.0, -600.0), at(400.0, 0.0)],
    );
    let mut player = Player::new(world, circle(10.0).into(), at(0.0, -305.0));
    let start = player.feet();
    assert!((0..60).all(|_| player.press(2.0)));
    assert_near(player.feet().x - start.x, 2.0 * 0.64, 0.05);
}

#[test]
fn stays_on_a_wall_however_gently_it_presses() {
    for shape in shapes() {
        for speed in [0.01, 1.0, 30.0] {
            let mut world = level();
            world
                .spawn(&parts![rectangle(20.0, 400.0)], at(21.0, 0.0))
                .unwrap();
            let mut player = Player::new(world, shape.clone(), Vec2::ZERO);
            player.walk(100.0, 2);
            for _ in 0..30 {
                assert!(player.press(speed) && player.state().is_on_wall());
            }
            assert!(player.press(0.0) && !player.state().is_on_wall());
        }
    }
}

#[test]
fn ceiling_that_slopes_down_to_the_floor_stops_it() {
    for shape in shapes() {
        for run in [110.0, 300.0, 1500.0] {
            let mut world = level();
            block(
                &mut world,
                &[at(0.0, -100.0), at(run, -100.0), at(run, 0.0)],
            );
            let mut player = Player::new(world, shape.clone(), Vec2::ZERO);
            player.walk(900.0, 100);
            let stop = player.feet();
            for _ in 0..10 {
                assert!(player.press(300.0) && player.state().is_on_ceiling());
                assert_eq!(player.state().velocity, Vec2::ZERO);
                assert_near_point(player.feet(), stop, 0.01);
            }
        }
    }
}

#[test]
fn slides_down_a_steep_slope_that_it_presses_against() {
    let mut world = earth();
    block(
        &mut world,
        &[at(-400.0, 800.0), at(400.0, -800.0), at(400.0, 800.0)],
    );
    let mut player = Player::new(world, circle(10.0).into(), at(-11.3, 11.0));
    player.edit(|it| it.velocity = Vec2::ZERO);
    player.walk(600.0, 2);
    for _ in 0..20 {
        let from = player.feet();
        assert!(!player.walk(600.0, 1) && player.feet().y > from.y + 0.3);
    }
}

#[test]
fn floating_character_stops_at_a_wall_that_it_meets_nearly_head_on() {
    for (degrees, least, way) in [
        (14.0, 15.0, 0.0),
        (17.0, 15.0, 100.0),
        (14.0, 0.0, 100.0),
        (0.0, 0.0, 0.0),
    ] {
        let mut player = Player::boxy(level(), Vec2::ZERO);
        player.edit(|it| {
            it.motion_mode = MotionMode::Floating;
            it.wall_min_slide_angle = f32::to_radians(least);
            it.velocity = Vec2::from_angle(f32::to_radians(90.0 - degrees)) * 6000.0;
        });
        player.world.move_and_slide(player.entity).unwrap();
        assert_near(player.feet().x, way, 0.1);
    }
}

#[test]
fn comes_out_on_top_of_ground_that_is_made_of_pieces() {
    let mut dice = Dice::new(3);
    for round in 0..120 {
        let mut world = earth();
        let cell = |index: usize| at((index % 12) as f32 - 6.0, (index / 12) as f32 + 0.5) * 16.0;
        let tiles = (0..72).map(|index| with(rectangle(16.0, 16.0), |it| it.offset = cell(index)));
        let tiles: Vec<Template> = tiles.map(Template::from).collect();
        // Out of one entity it finds its way from deeper down.
        let deepest = if round % 2 == 0 { 35.0 } else { 19.0 };
        for entity in tiles.chunks(if round % 2 == 0 { 72 } else { 1 }) {
            world.spawn(entity, Vec2::ZERO).unwrap();
        }
        let feet = at(dice.between(-20.0, 20.0), dice.between(2.0, deepest));
        let player = Player::new(world, shapes()[round / 2 % 3].clone(), feet);
        assert!(player.state().is_on_floor(), "round {round}");
        assert_near(player.feet().y, 0.0, 0.1);
        assert_near(player.feet().x, feet.x, 12.0);
    }
}

#[test]
fn slide_collisions_tell_what_it_met_and_survive_a_restore() {
    let mut world = earth();
    let floor = floor(&mut world);
    let wall = parts![kinematic(at(0.0, -6.0)), rectangle(20.0, 400.0)];
    let wall = world.spawn(&wall, at(23.0, 0.0)).unwrap();
    let mut player = Player::boxy(world, Vec2::ZERO);
    player.press(300.0);
    let met = player
        .world
        .slide_collisions(player.entity)
        .unwrap()
        .to_vec();
    let [first, second] = met[..] else {
        panic!("{met:?}")
    };
    assert_eq!((first.collider.entity, first.normal), (floor, Vec2::NEG_Y));
    assert_eq!((second.collider.entity, second.normal), (wall, Vec2::NEG_X));
    assert_eq!(
        second.own_collider,
        find::<BoxCollider>(&player.world, player.entity)
    );
    assert_near_point(second.point, at(13.0, -10.0), 0.2);
    assert_near_point(second.travel, at(2.92, 0.0), 0.01);
    assert_near_point(second.remainder, at(2.08, 0.0), 0.01);
    assert_near_point(second.collider_velocity, at(0.0, -6.0), 0.01);

    let snapshot = through_bytes(&player.world.snapshot().unwrap());
    player.walk(0.0, 1);
    assert_eq!(player.world.slide_collisions(player.entity).unwrap(), []);
    player.world.restore(&snapshot).unwrap();
    assert_eq!(player.world.slide_collisions(player.entity).unwrap(), met);
}

#[test]
fn pushes_a_crate_as_its_force_and_the_friction_say() {
    // The friction is 490 for each kilogram.
    for (force, mass, way) in [
        (0.0, 1.0, 0.0),
        (400.0, 1.0, 0.0),
        (1100.0, 2.0, 30.0),
        (1e6, 2.0, 96.0),
    ] {
        let mut world = level();
        let parts = parts![
            with(RigidBody::default(), |it| it.mass = mass),
            rectangle(40.0, 20.0)
        ];
        let pushed = world.spawn(&parts, at(30.1, -10.0)).unwrap();
        let mut player = Player::boxy(world, Vec2::ZERO);
        player.edit(|it| it.push_force = force);
        for _ in 0..60 {
            // It speeds up, as many games have it do.
            let speed = (player.state().velocity.x + 50.0).min(100.0);
            assert!(player.press(speed) && velocity(&player.world, pushed).x < 101.0);
        }
        assert_near(position(&player.world, pushed).x - 30.1, way, 6.0);
        assert_near(
            position(&player.world, pushed).x - player.feet().x,
            30.0,
            2.5,
        );
    }
}
