//! Followers of a flow field.

use std::collections::VecDeque;

use ferrokit_world::{ChainCollider, Character, FlowField, MotionMode, RigidBody, SteeringMode};

use super::*;

pub(super) fn follow(target: Entity) -> Steering {
    with(Steering::default(), |it| {
        (it.mode, it.target, it.max_speed) = (SteeringMode::FollowField, Some(target), 200.0);
        it.acceleration = 3000.0;
    })
}

fn follower(world: &mut World, target: Entity, radius: f32, place: Vec2) -> Entity {
    let mover = solid(radius, Vec2::ZERO, SolidResponse::Slide);
    world.spawn(&parts![mover, follow(target)], place).unwrap()
}

/// How many steps pass until it arrives, if it does.
fn arrival(world: &mut World, entity: Entity, most: usize) -> Option<usize> {
    (0..most).find(|_| {
        run(world, 1);
        steering(world, entity).is_target_reached()
    })
}

/// A search from square to square tells who can arrive, and by when.
#[test]
fn followers_arrive_in_random_mazes_if_there_is_a_way() {
    const SIDE: usize = 14;
    for seed in 0..8 {
        let (mut world, mut dice) = (space(), Dice::new(seed));
        let is_edge = |it: usize| it == 0 || it == SIDE - 1;
        let mut square =
            |x, y| match (x, y) != (7, 7) && (is_edge(x) || is_edge(y) || dice.below(3) == 0) {
                true => '#',
                false => ' ',
            };
        let rows =
            Vec::from_iter((0..SIDE).map(|y| String::from_iter((0..SIDE).map(|x| square(x, y)))));
        let blocks = build(&mut world, &Vec::from_iter(rows.iter().map(String::as_str)));
        let is_free = |x: usize, y: usize| rows[y].as_bytes()[x] == b' ';
        let (mut squares, mut queue) = ([[None; SIDE]; SIDE], VecDeque::from([(7, 7, 0)]));
        while let Some((x, y, distance)) = queue.pop_front() {
            if is_free(x, y) && squares[y][x].is_none() {
                squares[y][x] = Some(distance);
                let next = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
                queue.extend(next.map(|(x, y)| (x, y, distance + 1)));
            }
        }

        let cell_size = [16.0, 32.0, 13.0, 8.0][seed as usize % 4];
        let field = with(FlowField::default(), |it| {
            (it.cell_size, it.radius) = (cell_size, 300.0)
        });
        let goal = spawn(&mut world, field, tile(7, 7) + dice.point(2.0));
        let starts = (0..SIDE * SIDE)
            .map(|it| (it % SIDE, it / SIDE))
            .filter(|(x, y)| is_free(*x, *y));
        let followers = Vec::from_iter(starts.map(|(x, y)| {
            let radius = [0.0, 5.0, 12.0][dice.below(3)];
            (
                follower(&mut world, goal, radius, tile(x, y) + dice.point(3.0)),
                radius,
                squares[y][x],
            )
        }));
        for step in 0..420 {
            run(&mut world, 1);
            for (entity, radius, distance) in &followers {
                let (place, has_arrived) = (
                    position(&world, *entity),
                    steering(&world, *entity).is_target_reached(),
                );
                assert!(step % 10 > 0 || clearance(&world, &blocks, place) >= *radius);
                // A square takes 9.6 steps.
                let is_due = distance.is_some_and(|it: usize| step >= it * 12 + 30);
                assert!(
                    has_arrived || !is_due,
                    "seed {seed}: one of {radius} is at {place} in step {step}"
                );
                assert!(!has_arrived || distance.is_some());
            }
        }
    }
}

#[test]
fn way_through_the_open_is_nearly_straight() {
    for degrees in [0.0, 10.0, 22.5, 45.0, 200.0_f32] {
        let mut world = space();
        let goal = spawn(&mut world, FlowField::default(), at(5.0, 3.0));
        let entity = follower(
            &mut world,
            goal,
            4.0,
            Vec2::from_angle(degrees.to_radians()) * 600.0,
        );
        let steps = arrival(&mut world, entity, 400).unwrap();
        assert!(steps <= 185, "{steps} steps at {degrees}°");
    }
}

#[test]
fn large_follower_takes_the_long_way_round_a_narrow_gap() {
    let mut world = space();
    build(&mut world, &["", "", "", "#### ####"]);
    let goal = spawn(&mut world, FlowField::default(), tile(4, 6));
    let [small, large] = [14.0, 20.0].map(|it| follower(&mut world, goal, it, tile(4, 0)));
    assert!(arrival(&mut world, small, 70).is_some());
    assert!(!steering(&world, large).is_target_reached());
    assert!(arrival(&mut world, large, 120).is_some());
}

#[test]
fn thin_wall_that_divides_cells_is_walked_round_from_either_side() {
    let mut world = space();
    let points = vec![at(-150.0, -97.0), at(150.0, 103.0)];
    spawn(
        &mut world,
        with(ChainCollider::default(), |it| it.points = points),
        Vec2::ZERO,
    );
    let goal = spawn(&mut world, FlowField::default(), at(20.0, -30.0));
    for x in -4..=4 {
        let x = x as f32 * 21.0;
        let entity = follower(&mut world, goal, 1.0, at(x, x / 1.5 + 5.0));
        assert!(
            arrival(&mut world, entity, 140).is_some(),
            "from {x}, it is at {}",
            position(&world, entity)
        );
    }
}

#[test]
fn field_keeps_up_with_its_entity_and_with_the_walls() {
    let mut world = space();
    let blocks = build(&mut world, MAZE);
    let goal = (world.spawn(&parts![FlowField::default(), circle(4.0)], tile(9, 5))).unwrap();
    let entity = follower(&mut world, goal, 3.0, tile(5, 5));
    run(&mut world, 20);
    assert!(
        position(&world, entity).x < tile(4, 5).x,
        "it sets out the long way"
    );
    let door = blocks.iter().find(|it| it.1 == tile(6, 5)).unwrap().0;
    world.despawn(door).unwrap();
    assert!(arrival(&mut world, entity, 80).is_some());

    spawn(&mut world, rectangle(TILE, TILE), tile(6, 5));
    world.set_position(goal, tile(5, 5)).unwrap();
    assert!(arrival(&mut world, entity, 360).is_some_and(|it| it > 200));
}

#[test]
fn bodies_and_characters_find_the_way_too() {
    let floating = with(Character::default(), |it| {
        it.motion_mode = MotionMode::Floating
    });
    let upright = with(RigidBody::default(), |it| it.fixed_rotation = true);
    for vehicle in [Template::from(floating), upright.into()] {
        for shape in [Template::from(circle(10.0)), rectangle(18.0, 18.0).into()] {
            let mut world = space();
            build(&mut world, MAZE);
            let goal = spawn(&mut world, FlowField::default(), tile(9, 5));
            let entity =
                (world.spawn(&[vehicle.clone(), shape, follow(goal).into()], tile(1, 1))).unwrap();
            assert!(
                arrival(&mut world, entity, 400).is_some(),
                "at {}",
                position(&world, entity)
            );
        }
    }
}

#[test]
fn follower_beyond_the_field_heads_straight_for_it() {
    let mut world = space();
    let goal = spawn(
        &mut world,
        with(FlowField::default(), |it| it.radius = 50.0),
        Vec2::ZERO,
    );
    let entity = follower(&mut world, goal, 4.0, at(300.0, 0.0));
    assert!(arrival(&mut world, entity, 100).is_some());
}
