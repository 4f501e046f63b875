//! Seeking, fleeing, wandering and flocking.

use ferrokit_world::{Character, MotionMode, RigidBody, SteeringMode, TargetLost};

use super::*;

fn steered(world: &mut World, place: Vec2, change: impl FnOnce(&mut Steering)) -> Entity {
    let parts = parts![walker(8.0), with(Steering::default(), change)];
    world.spawn(&parts, place).unwrap()
}

fn floating() -> Character {
    with(Character::default(), |it| {
        it.motion_mode = MotionMode::Floating
    })
}

#[test]
fn mover_body_and_character_speed_up_cruise_and_come_to_rest_alike() {
    let vehicles: [Template; 4] = [
        Motion::default().into(),
        RigidBody::default().into(),
        kinematic(Vec2::ZERO).into(),
        floating().into(),
    ];
    for vehicle in vehicles {
        let (mut world, goal) = (space(), at(240.0, 180.0));
        let seek = with(Steering::default(), |it| {
            (it.target_position, it.acceleration) = (goal, 200.0)
        });
        let entity =
            (world.spawn(&[vehicle, circle(5.0).into(), seek.into()], Vec2::ZERO)).unwrap();
        run(&mut world, 90);
        // Half a second at half the speed, and one at the whole.
        assert_near_point(position(&world, entity), goal.normalize() * 125.0, 1.0);
        assert!(!steering(&world, entity).is_target_reached());
        run(&mut world, 180);
        let rest = position(&world, entity);
        assert!(rest.distance(goal) <= 8.0 && steering(&world, entity).is_target_reached());
        run(&mut world, 30);
        assert_near_point(position(&world, entity), rest, 0.01);
    }
}

#[test]
fn body_that_has_arrived_falls_asleep_and_wakes_for_a_new_target() {
    let mut world = earth();
    floor(&mut world);
    let seek = with(Steering::default(), |it| {
        (it.target_position, it.acceleration) = (at(50.0, -10.0), 3000.0)
    });
    let upright = with(RigidBody::default(), |it| it.fixed_rotation = true);
    let entity = (world.spawn(&parts![upright, circle(10.0), seek], at(0.0, -10.0))).unwrap();
    run(&mut world, 180);
    assert!(body(&world, entity).sleeping);
    (world.edit(entity, |it: &mut Steering| it.target_position.x = -50.0)).unwrap();
    run(&mut world, 120);
    assert_near(position(&world, entity).x, -50.0, 8.0);
}

#[test]
fn disabled_target_is_lost_until_it_is_enabled_again() {
    let mut world = space();
    let prey = world.spawn(&[], at(100.0, 0.0)).unwrap();
    let hunter = steered(&mut world, Vec2::ZERO, |it| it.target = Some(prey));
    world.set_enabled(prey, false).unwrap();
    run(&mut world, 10);
    assert_eq!(position(&world, hunter), Vec2::ZERO);
    world.set_enabled(prey, true).unwrap();
    run(&mut world, 90);
    assert!(steering(&world, hunter).is_target_reached());
}

#[test]
fn character_that_a_script_walks_is_not_moved_twice() {
    let mut world = space();
    let seek = with(Steering::default(), |it| {
        (it.target_position.x, it.acceleration) = (1e4, 0.0)
    });
    let entity = (world.spawn(&parts![floating(), circle(5.0), seek], Vec2::ZERO)).unwrap();
    for _ in 0..61 {
        world.move_and_slide(entity).unwrap();
        run(&mut world, 1);
    }
    assert_near(position(&world, entity).x, 100.0, 0.01);
}

#[test]
fn grounded_character_falls_and_walks_along_the_floor() {
    let mut world = earth();
    floor(&mut world);
    let seek = with(Steering::default(), |it| {
        it.target_position = at(200.0, -150.0)
    });
    let entity = (world.spawn(
        &parts![Character::default(), circle(5.0), seek],
        at(0.0, -50.0),
    ))
    .unwrap();
    run(&mut world, 600);
    assert_near_point(position(&world, entity), at(200.0, -5.0), 1.0);
}

#[test]
fn it_reacts_to_a_target_only_within_sight() {
    let mut world = space();
    let player = world.spawn(&[], Vec2::ZERO).unwrap();
    let [coward, coin] =
        [(SteeringMode::Flee, 50.0), (SteeringMode::Seek, -150.0)].map(|(mode, x)| {
            steered(&mut world, at(x, 0.0), |it| {
                (it.mode, it.target, it.sight_radius) = (mode, Some(player), 100.0)
            })
        });
    run(&mut world, 90);
    assert_near_point(position(&world, coward), at(105.0, 0.0), 2.0);
    assert_eq!(position(&world, coin), at(-150.0, 0.0));
    assert!(steering(&world, coin).is_target_lost());
    world.set_position(player, at(-60.0, 0.0)).unwrap();
    run(&mut world, 90);
    assert!(steering(&world, coin).is_target_reached());
}

#[test]
fn each_way_to_take_the_loss_of_a_target_does_what_it_says() {
    use TargetLost::*;
    let mut world = space();
    let prey = world.spawn(&[], at(1e4, 0.0)).unwrap();
    let [stop, go, wander, end] = [
        (Stop, 0.0),
        (KeepGoing, 20.0),
        (Wander, 300.0),
        (Despawn, -20.0),
    ]
    .map(|(lost, y)| {
        steered(&mut world, at(0.0, y), |it| {
            (it.target, it.on_target_lost) = (Some(prey), lost)
        })
    });
    run(&mut world, 30);
    let velocity = motion(&world, go).velocity;
    world.despawn(prey).unwrap();
    run(&mut world, 90);
    assert_eq!(motion(&world, stop).velocity, Vec2::ZERO);
    assert_eq!(motion(&world, go).velocity, velocity);
    assert_near(motion(&world, wander).velocity.length(), 100.0, 1.0);
    assert!(motion(&world, wander).velocity.distance(velocity) > 3.0);
    assert!(!world.contains(end));
    assert_eq!(steering(&world, stop).target, None);

    (world.edit(stop, |it: &mut Steering| {
        it.target_position = at(0.0, -50.0)
    }))
    .unwrap();
    run(&mut world, 90);
    assert!(steering(&world, stop).is_target_reached());
}

#[test]
fn homing_shot_takes_the_nearest_target_and_then_the_next() {
    let mut world = space();
    let enemy = with(walker(6.0), |it| {
        (it.collision_layer, it.velocity.y) = (4, 30.0)
    });
    let enemies = [300.0, -100.0].map(|x| spawn(&mut world, enemy.clone(), at(x, 0.0)));
    let homing = with(Steering::default(), |it| {
        (it.target_mask, it.arrive_radius, it.max_speed) = (4, 0.0, 300.0)
    });
    let shot = with(walker(2.0), |it| it.collision_mask = 4);
    world.spawn(&parts![shot, homing], Vec2::ZERO).unwrap();
    let mut killed = Vec::new();
    for _ in 0..200 {
        for event in run(&mut world, 1) {
            killed.push(event.contact.other.entity);
            world.despawn(event.contact.other.entity).unwrap();
        }
    }
    assert_eq!(killed, [enemies[1], enemies[0]]);
}

#[test]
fn group_comes_to_rest_round_its_target_and_sets_out_again() {
    let (mut world, mut dice) = (space(), Dice::new(2));
    let flag = world.spawn(&[], at(300.0, 0.0)).unwrap();
    let group = Vec::from_iter(
        (0..80).map(|_| steered(&mut world, dice.point(200.0), |it| it.target = Some(flag))),
    );
    for goal in [at(300.0, 0.0), at(300.0, 500.0)] {
        world.set_position(flag, goal).unwrap();
        run(&mut world, 600);
        let before = Vec::from_iter(group.iter().map(|it| position(&world, *it)));
        run(&mut world, 60);
        for (member, place) in group.iter().zip(before) {
            assert!(steering(&world, *member).is_target_reached());
            assert_near_point(position(&world, *member), place, 0.5);
            assert!(place.distance(goal) < 150.0, "{place}");
        }
    }
}

#[test]
fn flier_on_another_layer_passes_over_a_group_that_has_arrived() {
    let (mut world, mut dice) = (space(), Dice::new(5));
    for _ in 0..80 {
        steered(&mut world, dice.point(100.0), |_| {});
    }
    run(&mut world, 300);
    let wings = with(walker(8.0), |it| it.collision_layer = 1 << 9);
    let flier = (world.spawn(&parts![wings, Steering::default()], at(300.0, 0.0))).unwrap();
    run(&mut world, 240);
    assert!(position(&world, flier).length() <= 8.0);
}

#[test]
fn horde_that_never_arrives_does_not_squeeze_itself_into_a_point() {
    let (mut world, mut dice) = (space(), Dice::new(3));
    let horde = Vec::from_iter(
        (0..400).map(|_| steered(&mut world, dice.point(300.0), |it| it.arrive_radius = 0.0)),
    );
    run(&mut world, 300);
    let within = |radius| {
        horde
            .iter()
            .filter(|it| position(&world, **it).length() < radius)
            .count()
    };
    // Packed without overlap, 35 fit there.
    assert!((35..100).contains(&within(50.0)), "{}", within(50.0));
    assert_eq!(within(200.0), 400);
}

#[test]
fn wanderers_go_their_own_ways_and_stay_near_home() {
    let mut world = space();
    let wanderer = with(Steering::default(), |it| {
        (it.mode, it.sight_radius) = (SteeringMode::Wander, 200.0)
    });
    let mut parts = parts![Motion::default(), wanderer];
    let group = world
        .spawn_batch(&mut parts, &[Vec2::ZERO; 50], |_| {})
        .unwrap();
    run(&mut world, 600);
    let velocities = group.iter().map(|it| motion(&world, *it).velocity);
    assert!(
        velocities
            .clone()
            .all(|it| (it.length() - 100.0).abs() < 1.0)
    );
    assert!((velocities.sum::<Vec2>() / 50.0).length() < 35.0);
    assert!(
        group
            .iter()
            .all(|it| position(&world, *it).length() < 270.0)
    );
}

#[test]
fn alignment_gives_a_flock_one_heading_and_cohesion_keeps_it_together() {
    let measure = |alignment, cohesion| {
        let (mut world, mut dice) = (space(), Dice::new(4));
        let flock = Vec::from_iter((0..40).map(|_| {
            steered(&mut world, dice.point(80.0), |it| {
                (it.mode, it.neighbor_radius) = (SteeringMode::Wander, 150.0);
                (it.alignment, it.cohesion) = (alignment, cohesion);
            })
        }));
        run(&mut world, 240);
        let mean =
            |of: &dyn Fn(Entity) -> Vec2| flock.iter().map(|it| of(*it)).sum::<Vec2>() / 40.0;
        let centre = mean(&|it| position(&world, it));
        let spread = mean(&|it| (position(&world, it) - centre).abs());
        (
            mean(&|it| motion(&world, it).velocity).length(),
            spread.length(),
        )
    };
    let (alone, aligned, gathered) = (measure(0.0, 0.0), measure(1.0, 0.0), measure(0.0, 1.0));
    assert!(alone.0 < 40.0 && aligned.0 > 90.0, "{alone:?} {aligned:?}");
    assert!(gathered.1 < alone.1 / 2.0, "{alone:?} {gathered:?}");
}
