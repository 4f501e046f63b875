//! What joints bear: their limits, springs, reactions and breaking, and a car on wheels.

use ferrokit_world::{
    Component, Entity, FixedJoint, Joint, PinJoint, RigidBody, SliderJoint, SpringJoint, Template,
    TypeKey, Value, Vec2, WheelJoint, World,
};

use crate::flight::turning;
use crate::support::*;

fn number<T: Component>(world: &mut World, entity: Entity, method: &str) -> f32 {
    match call::<T>(world, entity, method, &[]) {
        Ok(Value::Float(number)) => number as f32,
        other => panic!("{other:?}"),
    }
}

fn reaction(world: &mut World, entity: Entity) -> Vec2 {
    match call::<Joint>(world, entity, "get_reaction_force", &[]) {
        Ok(Value::Vector(force)) => force,
        other => panic!("{other:?}"),
    }
}

fn weighing(mass: f32) -> RigidBody {
    with(RigidBody::default(), |it| it.mass = mass)
}

#[test]
fn pin_stops_at_any_limits() {
    let mut dice = Dice::new(3);
    for round in 0..48 {
        let mut limit = || [180.0, 179.0, dice.between(5.0, 180.0)][dice.below(3)].to_radians();
        let limits = [-limit(), limit()];
        let (side, by_motor) = (round % 2, round % 4 < 2);
        let speed = dice.between(3.0, 90.0) * limits[side].signum();
        let pin = with(PinJoint::default(), |it| {
            [it.angular_limit_lower, it.angular_limit_upper] = limits;
            (it.angular_limit_enabled, it.motor_enabled) = (true, by_motor);
            (it.motor_target_velocity, it.motor_max_torque) = (speed, 50_000.0);
        });
        let mut world = space();
        let own = with(RigidBody::default(), |it| it.angular_velocity = speed);
        let parts = parts![own, rectangle(80.0, 10.0), pin];
        let arm = world.spawn(&parts, Vec2::ZERO).unwrap();
        assert_near(turning(&mut world, arm, 90, 0.0), limits[side], 0.02);
        assert_near(
            number::<PinJoint>(&mut world, arm, "get_angle"),
            limits[side],
            0.02,
        );

        let back =
            |it: &mut PinJoint| (it.motor_enabled, it.motor_target_velocity) = (true, -speed);
        world.edit(arm, back).unwrap();
        let turned = turning(&mut world, arm, 150, 0.0);
        assert_near(turned, limits[1 - side] - limits[side], 0.04);
    }
}

#[test]
fn spring_loses_only_what_its_damping_takes() {
    let mut dice = Dice::new(8);
    for round in 0..24 {
        let (mass, pace) = (dice.between(0.1, 30.0), dice.between(4.0, 40.0));
        let decay = if round % 2 == 0 {
            0.0
        } else {
            dice.between(0.1, 0.5)
        };
        let mut world = space();
        let settings = with(world.settings(), |it| {
            it.solver_iterations = 2 + dice.below(7) as i64
        });
        world.set_settings(settings).unwrap();
        let spring = with(SpringJoint::default(), |it| {
            (it.rest_length, it.stiffness, it.damping) =
                (100.0, mass * pace * pace, 2.0 * mass * decay)
        });
        let parts = parts![weighing(mass), circle(10.0), spring];
        let weight = world.spawn(&parts, at(0.0, 150.0)).unwrap();
        run(&mut world, 240);
        let swing = at(
            position(&world, weight).y - 100.0,
            velocity(&world, weight).y / pace,
        );
        let expected = 50.0 * (-decay * 4.0_f32).exp();
        assert_near(swing.length(), expected, expected * 0.1);
    }
}

#[test]
fn net_of_undamped_springs_of_any_stiffness_stays_bounded() {
    for stiffness in [1e2, 1e4, 3e4, 1e5, 1e7, 1e9] {
        let (mut world, mut dice) = (space(), Dice::new(2));
        let mut knots = Vec::<Entity>::new();
        for index in 0..16_usize {
            let above = index.checked_sub(4);
            let ties = [above, index.checked_sub(1).filter(|_| index % 4 > 0)];
            let spring = |other: usize| {
                Template::from(with(SpringJoint::default(), |it| {
                    (it.other, it.stiffness, it.damping) = (Some(knots[other]), stiffness, 0.0);
                    it.anchor = at(3.0, 2.0);
                }))
            };
            let mut parts = Vec::from(parts![dynamic(dice.point(20.0)), circle(5.0)]);
            parts.extend(ties.into_iter().flatten().map(spring));
            let place = at((index % 4) as f32, (index / 4) as f32) * 100.0;
            knots.push(world.spawn(&parts, place).unwrap());
        }
        let energy = |world: &World| -> f32 {
            (knots.iter().map(|it| velocity(world, *it).length_squared())).sum()
        };
        let first = energy(&world);
        run(&mut world, 600);
        assert!(
            energy(&world) < first * 1.2,
            "{stiffness}: {} from {first}",
            energy(&world)
        );
    }
}

#[test]
fn joint_at_rest_bears_the_weight() {
    for break_force in [0.0, 1e8] {
        let base = with(Joint::default(), |it| it.break_force = break_force);
        let aside = with(base.clone(), |it| it.anchor = at(-30.0, 12.0));
        let above = with(base.clone(), |it| it.other_anchor = at(0.0, -50.0));
        let joints: [Template; 6] = [
            FixedJoint {
                base: aside.clone(),
            }
            .into(),
            with(PinJoint::default(), |it| {
                (it.base, it.angular_limit_enabled) = (aside.clone(), true)
            })
            .into(),
            with(SliderJoint::default(), |it| {
                (it.base, it.axis, it.limit_enabled) = (aside, at(1.0, 1.0), true)
            })
            .into(),
            with(SpringJoint::default(), |it| {
                (it.base, it.damping) = (above.clone(), 15.0)
            })
            .into(),
            with(SpringJoint::default(), |it| {
                (it.base, it.stiffness, it.damping, it.max_length) = (above, 0.0, 0.0, 60.0)
            })
            .into(),
            with(WheelJoint::default(), |it| it.base = base).into(),
        ];
        for (kind, joint) in joints.into_iter().enumerate() {
            let mut world = earth();
            let parts = [weighing(3.0).into(), circle(10.0).into(), joint];
            let load = world.spawn(&parts, Vec2::ZERO).unwrap();
            assert_eq!(reaction(&mut world, load), Vec2::ZERO);
            run(&mut world, 400);
            let force = reaction(&mut world, load);
            assert!(
                force.distance(at(0.0, -3.0 * GRAVITY)) < 45.0,
                "kind {kind}: {force}"
            );
        }
    }
}

/// Links of 1 kg that hang from the world, the highest first.
fn chain(world: &mut World, break_forces: &[f32]) -> Vec<Entity> {
    let mut links = Vec::new();
    for (index, break_force) in break_forces.iter().enumerate() {
        let pin = with(PinJoint::default(), |it| {
            (it.other, it.anchor.y, it.break_force) = (links.last().copied(), -15.0, *break_force)
        });
        let parts = parts![RigidBody::default(), circle(10.0), pin];
        links.push(world.spawn(&parts, at(0.0, index as f32 * 30.0)).unwrap());
    }
    links
}

#[test]
fn each_link_of_a_chain_bears_those_below_it() {
    let mut world = earth();
    let links = chain(&mut world, &[1e8; 5]);
    run(&mut world, 25);
    for (index, link) in links.into_iter().enumerate() {
        let weight = (5 - index) as f32 * GRAVITY;
        assert_near_point(reaction(&mut world, link), at(0.0, -weight), weight * 0.02);
    }
}

#[test]
fn chain_breaks_at_the_link_that_is_too_weak() {
    for delta in [DELTA, 1.0] {
        let mut world = earth();
        let links = chain(&mut world, &[12_000.0, 0.0, 2500.0, 4000.0, 0.0]);
        let (weak, mut broken) = (find::<Joint>(&world, links[2]), Vec::new());
        for _ in 0..(1.0 / delta).round() as usize {
            world.step(delta).unwrap();
            broken.extend_from_slice(world.broken_joints());
        }
        assert_eq!(broken, [weak]);
        assert!(!world.has(links[2], TypeKey::of::<Joint>()));
        assert_near(position(&world, links[1]).y, 30.0, 0.5);
        assert!(position(&world, links[2]).y > 450.0);
    }
}

#[test]
fn blow_breaks_a_joint_whenever_in_the_step_it_lands() {
    let mut dice = Dice::new(4);
    for round in 0..80 {
        let (mut world, is_strong) = (space(), round % 2 == 0);
        let restitution = if round % 4 < 2 { 0.0 } else { 0.5 };
        // A ball of 2 kg at 300 px/s is stopped, or thrown back, within a step or two.
        let force = 2.0 * 300.0 * (1.0 + restitution) / DELTA;
        let weld = with(FixedJoint::default(), |it| {
            it.break_force = force * if is_strong { 1.2 } else { 0.45 }
        });
        let parts = parts![weighing(5.0), rectangle(20.0, 100.0), weld];
        let board = world.spawn(&parts, Vec2::ZERO).unwrap();
        let own = with(weighing(2.0), |it| it.linear_velocity.x = 300.0);
        let shape = with(circle(10.0), |it| it.restitution = restitution);
        (world.spawn(&parts![own, shape], at(dice.between(-60.0, -40.0), 0.0))).unwrap();
        run(&mut world, 20);
        assert_eq!(
            world.has(board, TypeKey::of::<Joint>()),
            is_strong,
            "round {round}"
        );
    }
}

#[test]
fn friction_on_a_dragged_block_is_the_force_of_its_rope() {
    for swaps in [false, true] {
        let mut world = earth();
        if swaps {
            floor(&mut world);
        }
        let tractor = (world.spawn(&parts![kinematic(at(50.0, 0.0))], at(100.0, -10.0))).unwrap();
        let rope = with(SpringJoint::default(), |it| {
            (it.other, it.break_force, it.max_length) = (Some(tractor), 1e8, 100.0);
            (it.stiffness, it.damping) = (0.0, 0.0);
        });
        let parts = parts![weighing(4.0), rectangle(80.0, 20.0), rope];
        let block = world.spawn(&parts, at(0.0, -10.0)).unwrap();
        if !swaps {
            floor(&mut world);
        }
        run(&mut world, 60);
        assert_near_point(reaction(&mut world, block), at(2.0 * GRAVITY, 0.0), 40.0);
    }
}

#[test]
fn ball_bounces_off_a_light_board_that_a_joint_or_the_floor_holds() {
    for is_welded in [false, true] {
        let mut world = space();
        let mut parts = Vec::from(parts![weighing(0.5), rectangle(100.0, 10.0)]);
        match is_welded {
            true => parts.push(FixedJoint::default().into()),
            false => _ = floor(&mut world),
        }
        world.spawn(&parts, at(0.0, -5.0)).unwrap();
        let shape = with(circle(10.0), |it| it.restitution = 0.8);
        let own = (world.spawn(&parts![dynamic(at(0.0, 200.0)), shape], at(20.0, -60.0))).unwrap();
        run(&mut world, 30);
        assert_near_point(velocity(&world, own), at(0.0, -160.0), 5.0);
    }
}

#[test]
fn car_sags_on_its_springs_and_drives_at_the_speed_of_its_rims() {
    for speed in [10.0, -30.0, 80.0] {
        let mut world = earth();
        (world.spawn(&parts![rectangle(100_000.0, 100.0)], at(0.0, 50.0))).unwrap();
        let parts = parts![weighing(4.0), rectangle(120.0, 16.0)];
        let car = world.spawn(&parts, at(0.0, -45.0)).unwrap();
        let wheels = [-50.0, 50.0].map(|x| {
            let axle = with(WheelJoint::default(), |it| {
                (it.other, it.damping) = (Some(car), 30.0)
            });
            let tyre = with(circle(15.0), |it| it.friction = 1.0);
            (world.spawn(&parts![RigidBody::default(), tyre, axle], at(x, -15.0))).unwrap()
        });
        run(&mut world, 120);
        for wheel in wheels {
            let sag = 2.0 * GRAVITY / 200.0;
            assert_near(
                number::<WheelJoint>(&mut world, wheel, "get_travel"),
                -sag,
                0.2,
            );
            let drive = |it: &mut WheelJoint| {
                (
                    it.motor_enabled,
                    it.motor_target_velocity,
                    it.motor_max_torque,
                ) = (true, speed, 15_000.0)
            };
            world.edit(wheel, drive).unwrap();
        }
        run(&mut world, 360);
        // A wheel that spins fast sinks in a little, and rolls on a smaller radius.
        let radius = -position(&world, wheels[0]).y;
        assert_near(radius, 15.0, 0.2 + speed.abs() * 0.03);
        assert_near(velocity(&world, car).x / speed, radius.midpoint(15.0), 0.15);
        assert_near(
            position(&world, wheels[1]).x - position(&world, car).x,
            50.0,
            1.0,
        );
    }
}
