//! Characters on floors, slopes, seams and platforms.

mod ground;
mod riding;

use ferrokit_world::{
    CapsuleCollider, ChainCollider, Character, Entity, Event, MotionMode, Phase, PlatformOnLeave,
    PolygonCollider, Template, Transform, Vec2, World,
};
use proptest::prelude::*;

use crate::support::*;

/// Each is 20 wide, and reaches 10 below its centre.
fn shapes() -> [Template; 3] {
    let capsule = with(CapsuleCollider::default(), |it| it.offset.y = -5.0);
    parts![rectangle(20.0, 20.0), circle(10.0), capsule]
}

struct Player {
    world: World,
    entity: Entity,
    events: Vec<Event>,
}

impl Player {
    /// Spawns it with its feet just above `feet`, and lets it land.
    fn new(mut world: World, shape: Template, feet: Vec2) -> Self {
        let parts = [Character::default().into(), shape];
        let entity = world.spawn(&parts, feet - at(0.0, 11.0)).unwrap();
        let mut player = Self {
            world,
            entity,
            events: Vec::new(),
        };
        player.walk(0.0, 15);
        player
    }

    fn boxy(world: World, feet: Vec2) -> Self {
        Self::new(world, rectangle(20.0, 20.0).into(), feet)
    }

    fn state(&self) -> Character {
        self.world.get(self.entity).unwrap()
    }

    fn edit(&mut self, change: impl FnOnce(&mut Character)) {
        self.world.edit(self.entity, change).unwrap();
    }

    fn feet(&self) -> Vec2 {
        position(&self.world, self.entity) + at(0.0, 10.0)
    }

    /// Moves as Godot's script template does, with no gravity while on a floor.
    fn act(&mut self, speed: f32) {
        self.edit(|it| {
            it.velocity.x = speed;
            if !it.is_on_floor() {
                it.velocity.y += GRAVITY * DELTA;
            }
        });
        self.world.move_and_slide(self.entity).unwrap();
    }

    /// Walks for a step with gravity, on a floor too.
    fn press(&mut self, speed: f32) -> bool {
        if self.state().is_on_floor() {
            self.edit(|it| it.velocity.y += GRAVITY * DELTA);
        }
        self.walk(speed, 1)
    }

    /// Tells whether it stayed on a floor.
    fn walk(&mut self, speed: f32, steps: usize) -> bool {
        let mut stayed = true;
        for _ in 0..steps {
            self.act(speed);
            self.events.extend(run(&mut self.world, 1));
            stayed &= self.state().is_on_floor();
        }
        stayed
    }
}

fn level() -> World {
    let mut world = earth();
    floor(&mut world);
    world
}

fn block(world: &mut World, points: &[Vec2]) -> Entity {
    let polygon = with(PolygonCollider::default(), |it| it.points = points.to_vec());
    world.spawn(&parts![polygon], Vec2::ZERO).unwrap()
}

fn ledge() -> Template {
    with(rectangle(200.0, 10.0), |it| {
        (it.one_way, it.offset.y) = (true, 5.0)
    })
    .into()
}

#[test]
fn lands_and_rests_on_a_floor() {
    for shape in shapes() {
        let mut player = Player::new(level(), shape, at(0.0, -20.0));
        assert!(player.walk(0.0, 30));
        assert_near_point(player.feet(), at(0.0, -0.08), 0.01);
        assert_eq!(
            (player.state().floor_normal, player.state().velocity),
            (Vec2::NEG_Y, Vec2::ZERO)
        );
        assert_eq!(phases(&player.events), [Phase::Started]);
    }
}

#[test]
fn wall_and_ceiling_take_their_share_of_the_velocity() {
    for shape in shapes() {
        let mut world = level();
        let wall = world
            .spawn(&parts![rectangle(20.0, 400.0)], at(60.0, 0.0))
            .unwrap();
        world
            .spawn(&parts![rectangle(400.0, 20.0)], at(0.0, -70.0))
            .unwrap();
        let mut player = Player::new(world, shape, Vec2::ZERO);
        assert!(player.walk(300.0, 20));
        let state = player.state();
        assert_eq!(
            (state.wall, state.wall_normal, state.velocity),
            (Some(wall), Vec2::NEG_X, Vec2::ZERO)
        );
        assert_near(player.feet().x, 40.0, 0.1);

        player.edit(|it| it.velocity.y = -90_000.0);
        player.walk(300.0, 1);
        assert!(player.state().is_on_ceiling() && !player.state().is_on_floor());
        assert_eq!(player.state().velocity, Vec2::ZERO);
    }
}

#[test]
fn seams_never_catch_it() {
    for shape in shapes() {
        for origin in [0.0, 30_000.3] {
            let mut world = earth();
            for index in -2..60 {
                world
                    .spawn(
                        &parts![rectangle(16.0, 16.0)],
                        origin + at(index as f32 * 16.0, 8.0),
                    )
                    .unwrap();
            }
            let mut player = Player::new(world, shape.clone(), Vec2::splat(origin));
            for _ in 0..200 {
                player.edit(|it| it.velocity.y += 50.0);
                let from = player.feet();
                assert!(player.walk(187.0, 1) && !player.state().is_on_wall());
                assert_near_point(player.feet() - from, at(187.0 * DELTA, 0.0), 0.02);
            }
        }
    }
}

#[test]
fn follows_a_hill_up_and_down_at_speed() {
    let hill = [
        at(50.0, 0.0),
        at(150.0, -100.0),
        at(200.0, -100.0),
        at(400.0, 0.0),
    ];
    for shape in shapes() {
        for (speed, is_chain) in [(120.0, false), (600.0, false), (300.0, true)] {
            let mut world = level();
            if is_chain {
                let chain = with(ChainCollider::default(), |it| {
                    (it.points, it.one_sided) = (hill.to_vec(), true)
                });
                world.spawn(&parts![chain], Vec2::ZERO).unwrap();
            } else {
                block(&mut world, &hill);
            }
            let mut player = Player::new(world, shape.clone(), Vec2::ZERO);
            let steps = (36_000.0 / speed) as usize;
            assert!(player.walk(speed, steps), "{shape:?} took off at {speed}");
            assert!(player.feet().x > 420.0);
            assert!(player.walk(-speed, steps), "{shape:?} took off at -{speed}");
            assert!(player.feet().x < 40.0);
        }
    }
}

#[test]
fn stands_still_on_a_slope_unless_told_to_slide() {
    let mut world = level();
    block(
        &mut world,
        &[at(-400.0, 0.0), at(400.0, -600.0), at(400.0, 0.0)],
    );
    let mut player = Player::new(world, circle(10.0).into(), at(0.0, -305.0));
    let start = player.feet();
    let press = |player: &mut Player| {
        for _ in 0..60 {
            player.edit(|it| it.velocity.y += GRAVITY * DELTA);
            assert!(player.walk(0.0, 1));
        }
    };
    press(&mut player);
    assert_near_point(player.feet(), start, 0.01);
    assert_near_point(player.state().floor_normal, at(-0.6, -0.8), 1e-4);

    player.edit(|it| it.floor_constant_speed = true);
    for speed in [100.0, -100.0] {
        let from = player.feet();
        player.walk(speed, 60);
        assert_near(player.feet().distance(from), 100.0, 0.5);
    }
    player.edit(|it| (it.floor_constant_speed, it.floor_stop_on_slope) = (false, false));
    press(&mut player);
    assert!(player.feet().x < start.x - 5.0);
}

#[test]
fn cannot_climb_a_steep_slope() {
    for shape in shapes() {
        let mut world = level();
        block(
            &mut world,
            &[at(50.0, 0.0), at(150.0, -150.0), at(150.0, 0.0)],
        );
        let mut player = Player::new(world, shape, Vec2::ZERO);
        assert!(player.walk(400.0, 60) && player.state().is_on_wall());
        player.edit(|it| it.velocity.y = -300.0);
        player.walk(400.0, 90);
        assert!(player.state().is_on_floor());
        assert_near(player.feet().y, 0.0, 0.2);
    }
}

#[test]
fn snaps_down_only_steps_within_its_snap_length() {
    for (length, stays) in [(1.0, false), (5.0, true)] {
        let mut world = level();
        world
            .spawn(&parts![rectangle(40.0, 8.0)], Vec2::ZERO)
            .unwrap();
        let mut player = Player::boxy(world, at(0.0, -4.0));
        player.edit(|it| it.floor_snap_length = length);
        assert_eq!(player.walk(400.0, 20), stays);
    }
}

#[test]
fn jumps_up_through_a_one_way_platform_and_drops_back() {
    let line = with(ChainCollider::default(), |it| {
        (it.one_way, it.points) = (true, vec![at(-99.0, 0.0), at(0.0, 0.0), at(99.0, 0.0)])
    });
    for platform in [ledge(), line.into()] {
        for shape in shapes() {
            let mut world = level();
            world
                .spawn(std::slice::from_ref(&platform), at(0.0, -50.0))
                .unwrap();
            let mut player = Player::new(world, shape, Vec2::ZERO);
            // The first jump falls a few pixels short.
            for (speed, rest) in [(295.0, 0.0), (400.0, -50.0)] {
                player.edit(|it| it.velocity.y = -speed);
                player.walk(0.0, 70);
                assert_near_point(player.feet(), at(0.0, rest), 0.1);
            }
            player
                .world
                .edit(player.entity, |it: &mut Transform| it.position.y += 1.0)
                .unwrap();
            player.walk(0.0, 40);
            assert_near(player.feet().y, 0.0, 0.1);
        }
    }
}

#[test]
fn platform_carries_it_whatever_moves_the_platform() {
    for way in ["velocity", "write before", "write after"] {
        for speed in [at(120.0, 0.0), at(-60.0, -400.0), at(0.0, 400.0)] {
            let mut world = earth();
            let platform = world
                .spawn(&[kinematic(Vec2::ZERO).into(), ledge()], Vec2::ZERO)
                .unwrap();
            let mut player = Player::boxy(world, Vec2::ZERO);
            let shift = |world: &mut World, now| {
                if now == way {
                    world
                        .edit(platform, |it: &mut Transform| it.position += speed * DELTA)
                        .unwrap();
                }
            };
            if way == "velocity" {
                player
                    .world
                    .edit(platform, |it| *it = kinematic(speed))
                    .unwrap();
            }
            for _ in 0..40 {
                shift(&mut player.world, "write before");
                player.act(0.0);
                shift(&mut player.world, "write after");
                assert_eq!(run(&mut player.world, 1), [], "{way} {speed}");
                assert!(player.state().is_on_floor());
                assert_near_point(player.feet(), position(&player.world, platform), 0.1);
            }
            assert_near_point(player.state().platform_velocity, speed, 0.1);
        }
    }
}

#[test]
fn rising_one_way_platform_catches_it() {
    for height in 0..8 {
        let mut world = earth();
        let platform = world
            .spawn(
                &[kinematic(at(0.0, -500.0)).into(), ledge()],
                at(0.0, 200.0 + height as f32),
            )
            .unwrap();
        let mut player = Player::boxy(world, Vec2::ZERO);
        player.walk(0.0, 30);
        assert_eq!(player.state().floor, Some(platform));
    }
}

#[test]
fn jump_keeps_the_platforms_velocity_as_asked() {
    use PlatformOnLeave::*;
    for (mode, kept) in [
        (AddVelocity, at(50.0, 30.0)),
        (AddUpwardVelocity, at(50.0, 0.0)),
        (DoNothing, Vec2::ZERO),
    ] {
        let mut world = earth();
        world
            .spawn(&[kinematic(at(50.0, 30.0)).into(), ledge()], Vec2::ZERO)
            .unwrap();
        let mut player = Player::boxy(world, Vec2::ZERO);
        player.edit(|it| (it.platform_on_leave, it.velocity.y) = (mode, -300.0));
        player.walk(0.0, 1);
        assert_near_point(player.state().velocity, at(0.0, -300.0) + kept, 0.1);
    }
}

#[test]
fn turning_platform_carries_it_round() {
    let mut world = earth();
    let wheel = with(kinematic(Vec2::ZERO), |it| it.angular_velocity = 0.2);
    world
        .spawn(&parts![wheel, circle(200.0)], Vec2::ZERO)
        .unwrap();
    let mut player = Player::new(world, circle(10.0).into(), at(0.0, -200.0));
    let from = position(&player.world, player.entity);
    assert!(player.walk(0.0, 60));
    assert_near(
        from.angle_to(position(&player.world, player.entity)),
        0.2,
        0.02,
    );
}

#[test]
fn platform_neither_carries_it_through_a_wall_nor_along_a_teleport() {
    let mut world = earth();
    let platform = world
        .spawn(&[kinematic(at(60.0, 0.0)).into(), ledge()], Vec2::ZERO)
        .unwrap();
    world
        .spawn(&parts![rectangle(2.0, 80.0)], at(41.0, -45.0))
        .unwrap();
    let mut player = Player::boxy(world, Vec2::ZERO);
    player.walk(0.0, 60);
    assert_near(player.feet().x, 30.0, 0.1);
    player.world.teleport(platform, at(-900.0, 0.0)).unwrap();
    assert!(!player.walk(0.0, 5));
    assert_near(player.feet().x, 30.0, 0.1);
}

#[test]
fn moving_wall_pushes_it_and_a_falling_ball_does_not() {
    let mut player = Player::boxy(level(), Vec2::ZERO);
    let dropped = ball(&mut player.world, at(0.0, -100.0), Vec2::ZERO);
    player.walk(0.0, 90);
    assert_near_point(player.feet(), Vec2::ZERO, 0.1);
    assert_near(position(&player.world, dropped).y, -30.0, 1.0);
    player.world.despawn(dropped).unwrap();

    player
        .world
        .spawn(
            &parts![kinematic(at(60.0, 0.0)), rectangle(20.0, 80.0)],
            at(-30.0, 0.0),
        )
        .unwrap();
    assert!(player.walk(0.0, 60));
    assert_near(player.feet().x, 50.0, 1.5);
}

#[test]
fn trips_sensors_and_passes_other_layers() {
    let mut player = Player::boxy(level(), Vec2::ZERO);
    let coin = player
        .world
        .spawn(
            &parts![with(circle(5.0), |it| it.sensor = true)],
            at(50.0, -10.0),
        )
        .unwrap();
    let ghost = with(circle(30.0), |it| {
        (it.collision_layer, it.collision_mask) = (2, 2)
    });
    player.world.spawn(&parts![ghost], at(80.0, -10.0)).unwrap();
    player.events.clear();
    player.walk(120.0, 60);
    assert_near(player.feet().x, 120.0, 0.01);
    assert_eq!(phases(&player.events), [Phase::Started, Phase::Ended]);
    assert_eq!(player.events[0].contact.collider.entity, coin);
}

#[test]
fn floating_character_slides_along_everything_for_the_given_delta() {
    let mut player = Player::boxy(level(), Vec2::ZERO);
    player.edit(|it| (it.motion_mode, it.velocity) = (MotionMode::Floating, at(100.0, 100.0)));
    player.world.set_delta(0.5).unwrap();
    assert!(player.world.move_and_slide(player.entity).unwrap());
    assert!(player.state().is_on_wall() && !player.state().is_on_floor());
    assert_near_point(player.feet(), at(70.7, 0.0), 0.1);
    assert_eq!(player.state().velocity, at(100.0, 100.0));
    assert_refused(player.world.set_delta(f32::NAN), "delta");
}

#[test]
fn up_direction_turns_the_ceiling_into_a_floor() {
    let mut player = Player::boxy(level(), Vec2::ZERO);
    player.edit(|it| (it.up_direction, it.velocity.y) = (at(0.0, 3.0), 50.0));
    player.walk(0.0, 1);
    assert!(player.state().is_on_ceiling() && !player.state().is_on_floor());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn never_enters_a_wall_and_replays_exactly(
        shape in 0..3usize,
        rocks in prop::collection::vec((-250.0..250.0f32, -150.0..-60.0f32, -3.0..3.0f32), 0..12),
        inputs in prop::collection::vec((-3000.0..3000.0f32, -2000.0..500.0f32), 12),
    ) {
        let mut world = level();
        let room = vec![at(-300.0, 9.0), at(-200.0, -200.0), at(300.0, -250.0), at(250.0, 9.0)];
        world.spawn(&parts![with(ChainCollider::default(), |it| it.points = room)], Vec2::ZERO).unwrap();
        for (x, y, rotation) in rocks {
            world.spawn(&parts![with(rectangle(50.0, 12.0), |it| it.rotation = rotation)], at(x, y)).unwrap();
        }
        let Template::Native(probe) = &shapes()[shape] else { unreachable!() };
        let mut player = Player::new(world, shapes()[shape].clone(), Vec2::ZERO);
        let snapshot = player.world.snapshot().unwrap();
        let mut checksums = Vec::new();
        for is_checked in [true, false] {
            for (speed, jump) in &inputs {
                player.edit(|it| it.velocity.y = *jump);
                for _ in 0..6 {
                    player.walk(*speed, 1);
                    if is_checked {
                        let place = player.world.transform(player.entity).unwrap();
                        let found = player.world.overlap_shape(&**probe, place, Default::default());
                        prop_assert_eq!(found.unwrap(), [player.entity]);
                        prop_assert!(place.position.abs().max_element() < 300.0);
                    }
                }
            }
            checksums.push(player.world.checksum());
            player.world.restore(&snapshot).unwrap();
        }
        prop_assert_eq!(checksums[0], checksums[1]);
    }
}
