//! Lifts, stacks and conveyors.

use ferrokit_world::RigidBody;

use super::*;

/// A platform whose top is at its position, and one of four ways to move it.
struct Lift {
    entity: Entity,
    velocity: Vec2,
    way: usize,
}

impl Lift {
    fn new(world: &mut World, place: Vec2, one_way: bool, way: usize) -> Self {
        let deck = with(rectangle(200.0, 6.0), |it| {
            (it.one_way, it.offset.y) = (one_way, 3.0)
        });
        let parts = parts![deck, kinematic(Vec2::ZERO)];
        let entity = world
            .spawn(&parts[..if way == 3 { 1 } else { 2 }], place)
            .unwrap();
        let velocity = Vec2::ZERO;
        Self {
            entity,
            velocity,
            way,
        }
    }

    /// Runs a step in which the characters stand or fall.
    fn step(&self, world: &mut World, characters: &[Entity]) {
        let shift = |world: &mut World| {
            let shift = |it: &mut Transform| it.position += self.velocity * DELTA;
            world.edit(self.entity, shift).unwrap();
        };
        match self.way {
            0 => world
                .edit(self.entity, |it| *it = kinematic(self.velocity))
                .unwrap(),
            1 => {}
            _ => shift(world),
        }
        for character in characters {
            let fall = |it: &mut Character| it.velocity.y += GRAVITY * DELTA;
            world.edit(*character, fall).unwrap();
            world.move_and_slide(*character).unwrap();
        }
        if self.way == 1 {
            shift(world);
        }
        run(world, 1);
    }

    /// How far the bottom of something that reaches 10 below its centre is below the top.
    fn depth(&self, world: &World, entity: Entity) -> f32 {
        position(world, entity).y + 10.0 - position(world, self.entity).y
    }
}

fn character(world: &mut World, shape: Template, place: Vec2) -> Entity {
    world
        .spawn(&[Character::default().into(), shape], place)
        .unwrap()
}

#[test]
fn stack_rides_a_lift_together_in_any_order() {
    let mut dice = Dice::new(4);
    for round in 0..64 {
        let mut world = earth();
        let mut lift = Lift::new(&mut world, Vec2::ZERO, round % 2 == 0, round / 2 % 4);
        let mut heights = [-10.1, -30.2, -50.3];
        heights.rotate_left(dice.below(3));
        let stack =
            heights.map(|y| character(&mut world, rectangle(20.0, 20.0).into(), at(0.0, y)));
        let top = parts![RigidBody::default(), rectangle(20.0, 20.0)];
        let top = world.spawn(&top, at(0.0, -70.4)).unwrap();
        let goal = at(dice.between(-100.0, 100.0), dice.between(-500.0, 200.0));
        for step in 0..120 {
            lift.velocity = goal * (step as f32 / 40.0 - 0.5).clamp(0.0, 1.0);
            lift.step(&mut world, &stack);
        }
        for (entity, height) in stack.into_iter().zip(heights) {
            let offset = position(&world, entity) - position(&world, lift.entity);
            assert!(
                offset.distance(at(0.0, height)) < 0.5,
                "round {round}: {offset}"
            );
        }
        let offset = position(&world, top) - position(&world, lift.entity);
        assert!(
            offset.distance(at(0.0, -70.0)) < 3.0,
            "round {round}: the crate is at {offset}"
        );
    }
}

#[test]
fn neighbours_on_a_platform_do_not_hold_each_other_up() {
    for way in 0..4 {
        let mut world = earth();
        let mut lift = Lift::new(&mut world, Vec2::ZERO, false, way);
        let places = [at(0.0, -10.1), at(20.1, -10.1), at(-20.1, -10.1)];
        let row = places.map(|it| character(&mut world, circle(10.0).into(), it));
        lift.step(&mut world, &row);
        lift.velocity.x = 300.0;
        (0..30).for_each(|_| lift.step(&mut world, &row));
        for (entity, place) in row.into_iter().zip(places) {
            assert_near_point(position(&world, entity), place + at(150.0, 0.0), 0.2);
        }
    }
}

#[test]
fn one_way_lift_catches_it_and_keeps_it_until_it_drops_through() {
    let mut dice = Dice::new(5);
    for round in 0..240 {
        let mut world = earth();
        let mut lift = Lift::new(
            &mut world,
            at(0.0, dice.between(20.0, 200.0)),
            true,
            round % 4,
        );
        let hero = character(&mut world, shapes()[round % 3].clone(), Vec2::ZERO);
        let on_leave = [PlatformOnLeave::AddVelocity, PlatformOnLeave::DoNothing][dice.below(2)];
        world
            .edit(hero, |it: &mut Character| it.platform_on_leave = on_leave)
            .unwrap();
        lift.step(&mut world, &[hero]);
        lift.velocity.y = dice.between(-2500.0, 100.0);
        for step in 0..90 {
            if step >= 60 {
                lift.velocity = dice.point(900.0);
            }
            lift.step(&mut world, &[hero]);
            let depth = lift.depth(&world, hero);
            assert!(
                depth < 0.0 && (step < 59 || depth > -0.2),
                "round {round}, step {step}: {depth}"
            );
        }

        lift.velocity.y = dice.between(-600.0, 600.0);
        lift.step(&mut world, &[hero]);
        world
            .edit(hero, |it: &mut Transform| it.position.y += 1.0)
            .unwrap();
        for _ in 0..20 {
            lift.step(&mut world, &[hero]);
            assert!(
                !world.get::<Character>(hero).unwrap().is_on_floor(),
                "round {round}"
            );
            if lift.depth(&world, hero) > 26.0 {
                break;
            }
        }
        assert!(lift.depth(&world, hero) > 26.0, "round {round}");
    }
}

#[test]
fn one_way_seesaw_never_lets_it_through() {
    for shape in shapes() {
        for spin in [1.0, 6.0] {
            let mut world = earth();
            let seesaw = world
                .spawn(&[kinematic(Vec2::ZERO).into(), ledge()], Vec2::ZERO)
                .unwrap();
            let hero = character(&mut world, shape.clone(), at(60.0, -40.0));
            for step in 0..200 {
                let tilt = |it: &mut Transform| {
                    it.rotation = 0.6 * (step as f32 * DELTA * spin / 0.6).sin()
                };
                world.edit(seesaw, tilt).unwrap();
                world
                    .edit(hero, |it: &mut Character| it.velocity.y += GRAVITY * DELTA)
                    .unwrap();
                world.move_and_slide(hero).unwrap();
                run(&mut world, 1);
                let up =
                    Vec2::from_angle(world.transform(seesaw).unwrap().rotation).rotate(Vec2::NEG_Y);
                let place = position(&world, hero);
                assert!(
                    place.dot(up) > 8.0 || place.length() > 95.0,
                    "spin {spin}, step {step}: {place}"
                );
            }
        }
    }
}

#[test]
fn conveyor_carries_it_to_a_wall_and_gives_a_jump_its_speed() {
    for shape in shapes() {
        let mut world = earth();
        let belt = with(rectangle(2000.0, 20.0), |it| it.surface_speed = 120.0);
        world.spawn(&parts![belt], at(0.0, 10.0)).unwrap();
        world
            .spawn(&parts![rectangle(20.0, 20.0)], at(200.0, -10.0))
            .unwrap();
        let mut player = Player::new(world, shape, Vec2::ZERO);
        let start = player.feet();
        assert!(player.walk(-20.0, 60));
        assert_near_point(player.feet() - start, at(100.0, 0.0), 0.1);
        assert_near_point(player.state().platform_velocity, at(120.0, 0.0), 0.1);
        assert_near_point(player.state().real_velocity, at(100.0, 0.0), 0.1);
        assert!(player.walk(0.0, 60));
        assert_near(player.feet().x, 180.0, 0.1);
        player.edit(|it| it.velocity.y = -300.0);
        player.walk(0.0, 1);
        assert_near_point(player.state().velocity, at(120.0, -300.0), 0.1);
    }
}
