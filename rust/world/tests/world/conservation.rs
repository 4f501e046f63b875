//! Random bodies against what physics conserves, and against the solids in their way.

use std::f32::consts::PI;

use ferrokit_world::{
    BodyType, CapsuleCollider, ChainCollider, Collider, Entity, PolygonCollider, RigidBody,
    Template, Transform, Value, Vec2, World,
};

use crate::support::*;

/// `FERROKIT_SEED=7` plays other scenes.
fn seeds(count: u64) -> impl Iterator<Item = (u64, Dice)> {
    let first = std::env::var("FERROKIT_SEED").map_or(0, |it| it.parse::<u64>().unwrap() * count);
    (first..first + count).map(|seed| (seed, Dice::new(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15))))
}

/// Runs a check for each seed, and lists all that fail.
#[track_caller]
fn for_seeds(count: u64, check: impl Fn(&mut Dice) -> Result<(), String>) {
    let failure = |(seed, mut dice)| Some(format!("seed {seed}: {}", check(&mut dice).err()?));
    let failures = Vec::from_iter(seeds(count).filter_map(failure));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

fn direction(dice: &mut Dice) -> Vec2 {
    Vec2::from_angle(dice.between(-PI, PI))
}

/// A shape of any kind that reaches at most `size` from its entity, around which it is symmetric.
fn any_shape(dice: &mut Dice, size: f32, change: impl FnOnce(&mut Collider)) -> Template {
    let base = with(Collider::default(), change);
    let (long, short) = (size * 0.7, size * dice.between(0.2, 0.7));
    match dice.below(5) {
        0 => with(circle(size), |it| it.base = base).into(),
        1 => with(rectangle(long * 2.0, short * 2.0), |it| it.base = base).into(),
        2 => CapsuleCollider {
            base,
            radius: short,
            height: size * 2.0,
        }
        .into(),
        kind => {
            // A hexagon, or one that is pinched to a concave waist.
            let waist = if kind == 3 { size } else { short / 2.0 };
            let half = [at(long, -short), at(long, short), at(0.0, waist)];
            let points = half.into_iter().chain(half.map(|it| -it)).collect();
            PolygonCollider { base, points }.into()
        }
    }
}

fn turned(angle: f32) -> Template {
    with(Transform::default(), |it| it.rotation = angle).into()
}

fn inertia(world: &mut World, entity: Entity) -> f32 {
    match call::<RigidBody>(world, entity, "get_inertia", &[]) {
        Ok(Value::Float(inertia)) => inertia as f32,
        other => panic!("{other:?}"),
    }
}

/// The sums over some bodies. The energy includes that of their height.
struct Totals {
    momentum: Vec2,
    energy: f32,
}

fn totals(world: &mut World, entities: &[Entity]) -> Totals {
    let (mut momentum, mut energy) = (Vec2::ZERO, 0.0);
    for entity in entities {
        let it = body(world, *entity);
        momentum += it.linear_velocity * it.mass;
        energy += it.mass * it.linear_velocity.length_squared() / 2.0
            + inertia(world, *entity) * it.angular_velocity.powi(2) / 2.0
            - it.mass * world.settings().gravity.dot(position(world, *entity));
    }
    Totals { momentum, energy }
}

/// Bodies on a grid around the origin, each flying roughly at it.
fn swarm(
    world: &mut World,
    dice: &mut Dice,
    speed: f32,
    mut surface: impl FnMut(&mut Dice) -> (f32, f32),
) -> Vec<Entity> {
    let continuous = speed > 600.0;
    let spawn = |cell: usize| {
        let place = at((cell % 3) as f32 - 1.0, (cell / 3) as f32 - 1.0) * 70.0 + dice.point(5.0);
        let aim = (dice.point(20.0) - place).normalize() * dice.between(0.2, 1.0) * speed;
        let body = with(dynamic(aim), |it| {
            (it.mass, it.continuous) = (dice.between(0.6, 3.0).powi(3), continuous);
            it.angular_velocity = dice.between(-5.0, 5.0);
        });
        let (values, size) = (surface(dice), dice.between(8.0, 25.0));
        let shape = any_shape(dice, size, |it| (it.restitution, it.friction) = values);
        let parts = [body.into(), shape, turned(dice.between(-PI, PI))];
        world.spawn(&parts, place).unwrap()
    };
    (0..9).map(spawn).collect()
}

/// Four walls around a square room that reaches this far from the origin.
fn room(world: &mut World, dice: &mut Dice, reach: f32) {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| at(x, y));
    if dice.below(3) == 0 {
        let chain = with(ChainCollider::default(), |it| {
            (it.points, it.closed) = (corners.map(|it| it * reach).into(), true)
        });
        world.spawn(&parts![chain], Vec2::ZERO).unwrap();
        return;
    }
    let thickness = dice.between(1.0, 30.0);
    for side in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
        let size = side.abs() * thickness + side.perp().abs() * (reach + thickness) * 2.0;
        let place = side * (reach + thickness / 2.0);
        (world.spawn(&parts![rectangle(size.x, size.y)], place)).unwrap();
    }
}

fn any_surface(dice: &mut Dice) -> (f32, f32) {
    let restitution = [0.0, 1.0, dice.between(0.0, 1.0)][dice.below(3)];
    (restitution, [0.0, dice.between(0.0, 1.5)][dice.below(2)])
}

#[test]
fn collisions_keep_the_momentum_and_never_add_energy() {
    for_seeds(50, |dice| {
        let mut world = space();
        let speed = [30.0, 300.0, 3000.0][dice.below(3)];
        let bodies = swarm(&mut world, dice, speed, any_surface);
        let first = totals(&mut world, &bodies);
        let mut least = first.energy;
        for step in 0..150 {
            run(&mut world, 1);
            let Totals { momentum, energy } = totals(&mut world, &bodies);
            require(energy <= least + first.energy * 0.005, || {
                format!("at {speed} px/s, step {step} took the energy from {least} to {energy}")
            })?;
            least = least.min(energy);
            // What falls asleep loses the little momentum that it had.
            let is_kept = momentum.distance(first.momentum) < speed * 0.01;
            let sleeps = bodies.iter().any(|it| body(&world, *it).sleeping);
            require(is_kept || sleeps, || {
                format!("the momentum went from {} to {momentum}", first.momentum)
            })?;
        }
        Ok(())
    });
}

#[test]
fn bodies_in_a_room_stay_inside_and_never_gain_energy() {
    for_seeds(100, |dice| {
        let mut world = earth();
        room(&mut world, dice, 150.0);
        let speed = [100.0, 1000.0, 10_000.0, 100_000.0][dice.below(4)];
        let bodies = swarm(&mut world, dice, speed, any_surface);
        let weight: f32 = bodies.iter().map(|it| body(&world, *it).mass).sum::<f32>() * GRAVITY;
        let first = totals(&mut world, &bodies).energy + weight * 150.0;
        for step in 0..240 {
            run(&mut world, 1);
            let energy = totals(&mut world, &bodies).energy + weight * 150.0;
            require(energy <= first * 1.02, || {
                format!("at {speed} px/s, the energy grew from {first} to {energy} by step {step}")
            })?;
            let mut places = bodies.iter().map(|it| position(&world, *it));
            if let Some(place) = places.find(|it| it.abs().max_element() > 165.0) {
                return Err(format!("at {speed} px/s, one is at {place} in step {step}"));
            }
        }
        Ok(())
    });
}

#[test]
fn capsule_that_stands_nearly_upright_stays_on_the_floor() {
    for tilt in (3..12).flat_map(|digits| [1.0, -1.0].map(|sign| sign * 0.1_f32.powi(digits))) {
        let mut world = earth();
        floor(&mut world);
        let upright = with(dynamic(Vec2::ZERO), |it| it.fixed_rotation = true);
        let capsule = with(ferrokit_world::CapsuleCollider::default(), |it| {
            it.rotation = tilt
        });
        let entity = world
            .spawn(&parts![upright, capsule], at(0.0, -15.0))
            .unwrap();
        run(&mut world, 30);
        assert_near(position(&world, entity).y, -15.0, 0.6);
    }
}

#[test]
fn elastic_bodies_without_friction_keep_their_energy() {
    // A corner that a bounce swings into something within the same step is stopped, and loses some.
    for_seeds(25, |dice| {
        let mut world = space();
        let speed = dice.between(50.0, 400.0);
        let bodies = swarm(&mut world, dice, speed, |_| (1.0, 0.0));
        let first = totals(&mut world, &bodies).energy;
        run(&mut world, 120);
        let kept = totals(&mut world, &bodies).energy / first;
        require((0.85..1.005).contains(&kept), || {
            format!("{kept} of the energy is left at {speed} px/s")
        })
    });
}

#[test]
fn two_balls_part_by_their_restitution() {
    for_seeds(75, |dice| {
        let (mut world, way) = (space(), direction(dice));
        let speed = 10.0_f32.powf(dice.between(0.7, 4.5));
        let restitution = dice.between(0.0, 1.0);
        let share = dice.between(0.0, 1.0);
        let masses = [(); 2].map(|()| 10.0_f32.powf(dice.between(-1.5, 2.5)));
        let radii = [(); 2].map(|()| dice.between(2.0, 40.0));
        let gap = speed * DELTA * dice.between(1.0, 4.0);
        let continuous = dice.below(3);
        let balls = [0, 1].map(|side| {
            let velocity = way * speed * [share, share - 1.0][side];
            let body = with(dynamic(velocity), |it| {
                (it.mass, it.continuous, it.can_sleep) = (masses[side], continuous != side, false)
            });
            let shape = with(circle(radii[side]), |it| it.restitution = restitution);
            let place = way * [-radii[0] - gap, radii[1]][side];
            world.spawn(&parts![body, shape], place).unwrap()
        });
        let events = run(&mut world, 8);
        let parting = (velocity(&world, balls[1]) - velocity(&world, balls[0])).dot(way);
        require((parting - restitution * speed).abs() < speed * 0.01, || {
            format!("they met at {speed} and part at {parting}, with {restitution}")
        })?;
        let expected = (1.0 + restitution) * speed / (masses[0].recip() + masses[1].recip());
        let impulse = events.first().map_or(0.0, |it| it.contact.impulse);
        require((impulse - expected).abs() < expected * 0.02, || {
            format!("the impulse is {impulse} and not {expected}, at {speed} px/s")
        })
    });
}

#[test]
fn flat_landing_rebounds_straight_up_by_the_restitution() {
    for_seeds(25, |dice| {
        let mut world = earth();
        floor(&mut world);
        let size = at(dice.between(4.0, 150.0), dice.between(4.0, 150.0));
        let (height, restitution) = (dice.between(50.0, 2000.0), dice.between(0.4, 1.0));
        let base = with(Collider::default(), |it| it.restitution = restitution);
        let half = [size / 2.0, size * at(-0.5, 0.5)];
        let shape: Template = match dice.below(3) {
            0 => with(rectangle(size.x, size.y), |it| it.base = base).into(),
            1 => {
                let points = half.into_iter().chain(half.map(|it| -it)).collect();
                PolygonCollider { base, points }.into()
            }
            _ => CapsuleCollider {
                base: with(base, |it| it.rotation = PI / 2.0),
                radius: size.y / 2.0,
                height: size.x + size.y,
            }
            .into(),
        };
        let place = at(dice.between(-500.0, 500.0), -height - size.y / 2.0);
        let block = (world.spawn(&[RigidBody::default().into(), shape], place)).unwrap();
        for rising in [true, false] {
            (0..300).find(|_| {
                run(&mut world, 1);
                (velocity(&world, block).y < 0.0) == rising
            });
        }
        let rebound = -position(&world, block).y - size.y / 2.0;
        let (expected, spin) = (
            height * restitution.powi(2),
            body(&world, block).angular_velocity,
        );
        // It may sink in by what it falls in a step before it turns round.
        let tolerance = 2.0 + (2.0 * GRAVITY * height).sqrt() * DELTA * (1.0 - restitution.powi(2));
        require(
            (rebound - expected).abs() < tolerance && spin.abs() < 0.05,
            || format!("{size} came back to {rebound} and not {expected}, spinning at {spin}"),
        )
    });
}

#[test]
fn blow_runs_through_a_row_of_elastic_balls() {
    for_seeds(25, |dice| {
        let (mut world, way) = (space(), direction(dice));
        let (count, radius) = (3 + dice.below(10), dice.between(8.0, 30.0));
        let gap = [0.0, dice.between(0.0, 2.0), dice.between(0.0, 20.0)][dice.below(3)];
        let speed = 10.0_f32.powf(dice.between(1.7, 3.7));
        let shape = with(circle(radius), |it| {
            (it.restitution, it.friction) = (1.0, 0.0)
        });
        // On a line along an axis, where rounding cannot start a ball off to the side.
        let way = [Vec2::X, Vec2::NEG_Y][usize::from(way.x < 0.0)];
        let spawn = |index: usize| {
            let velocity = if index == 0 { way * speed } else { Vec2::ZERO };
            let body = with(dynamic(velocity), |it| {
                it.continuous = speed > radius * 60.0
            });
            let along = index as f32 * (radius * 2.0 + gap) - if index == 0 { 9.0 } else { 0.0 };
            (world.spawn(&parts![body, shape.clone()], way * along)).unwrap()
        };
        let balls = Vec::from_iter((0..count).map(spawn));
        run(&mut world, 30 + count * 12);
        let speeds = Vec::from_iter(balls.iter().map(|it| velocity(&world, *it).dot(way)));
        let is_right = |(index, it): (usize, &f32)| {
            (it - if index == count - 1 { speed } else { 0.0 }).abs() < speed * 0.02
        };
        require(speeds.iter().enumerate().all(is_right), || {
            format!("with gaps of {gap}, {speed} became {speeds:?}")
        })
    });
}

#[test]
fn continuous_body_never_passes_a_moving_wall() {
    for_seeds(100, |dice| {
        let (mut world, angle) = (space(), dice.between(-PI, PI));
        let way = Vec2::from_angle(angle);
        let speeds = [(); 2].map(|()| [0.0, 10.0_f32.powf(dice.between(2.5, 4.3))][dice.below(2)]);
        let (kind, flags) = (dice.below(3), dice.below(3));
        let restitution = [0.0, 0.7][dice.below(2)];
        let wall = with(dynamic(way * speeds[0]), |it| {
            (it.continuous, it.fixed_rotation) = (flags != 0, true);
            it.mass = dice.between(0.5, 50.0);
            if kind > 0 {
                it.body_type = BodyType::Kinematic;
            }
            if kind == 2 {
                it.linear_velocity = Vec2::ZERO;
            }
        });
        let shape = rectangle(dice.between(1.0, 30.0), 4000.0);
        let start = way * -(50.0 + (speeds[0] + speeds[1]) * DELTA * dice.between(1.0, 3.0));
        let wall = (world.spawn(&[wall.into(), shape.into(), turned(angle)], start)).unwrap();
        let own = with(dynamic(way * -speeds[1] + dice.point(100.0)), |it| {
            (it.continuous, it.angular_velocity) = (flags != 1, dice.between(-10.0, 10.0))
        });
        let size = dice.between(2.0, 25.0);
        let shape = any_shape(dice, size, |it| it.restitution = restitution);
        let parts = [own.into(), shape, turned(dice.between(-PI, PI))];
        let own = world.spawn(&parts, Vec2::ZERO).unwrap();
        for step in 0..20 {
            if kind == 2 {
                let next = position(&world, wall) + way * speeds[0] * DELTA;
                world.set_position(wall, next).unwrap();
            }
            run(&mut world, 1);
            let lead = (position(&world, own) - position(&world, wall)).dot(way);
            require(lead > 0.0, || {
                format!("a wall of kind {kind} was passed in step {step}, at {speeds:?}")
            })?;
        }
        Ok(())
    });
}

#[test]
fn flipper_hits_a_continuous_ball_at_any_speed() {
    for_seeds(50, |dice| {
        let mut world = space();
        let spin = dice.between(5.0, 60.0);
        let flipper = with(kinematic(Vec2::ZERO), |it| {
            (it.angular_velocity, it.custom_center_of_mass) = (spin, true)
        });
        let blade = with(rectangle(200.0, 6.0), |it| it.offset.x = 100.0);
        world.spawn(&parts![flipper, blade], Vec2::ZERO).unwrap();
        let (reach, angle) = (dice.between(40.0, 190.0), dice.between(0.5, 2.5));
        let own = with(RigidBody::default(), |it| it.continuous = true);
        let parts = parts![own, circle(dice.between(2.0, 10.0))];
        let ball = (world.spawn(&parts, Vec2::from_angle(angle) * reach)).unwrap();
        run(&mut world, (angle / spin / DELTA) as usize + 3);
        let speed = velocity(&world, ball).length();
        require(speed > spin * reach * 0.8, || {
            format!("a blade at {} px/s gave the ball {speed}", spin * reach)
        })
    });
}

#[test]
fn continuous_bodies_that_miss_each_other_fly_on() {
    for_seeds(50, |dice| {
        let (mut world, way) = (space(), direction(dice));
        let (speed, gap) = (dice.between(500.0, 20_000.0), dice.between(1.0, 5.0));
        let starts =
            [1.0, -1.0].map(|side| (way * -300.0 + way.perp() * (10.0 + gap / 2.0)) * side);
        let velocities = [way * speed, way * -speed * dice.between(0.0, 1.0)];
        let balls = [0, 1].map(|side| {
            let body = with(dynamic(velocities[side]), |it| it.continuous = true);
            (world.spawn(&parts![body, circle(10.0)], starts[side])).unwrap()
        });
        run(&mut world, 60);
        let off = position(&world, balls[0]).distance(starts[0] + velocities[0]);
        require(off < 1.0, || format!("it is {off} px off at {speed} px/s"))
    });
}
