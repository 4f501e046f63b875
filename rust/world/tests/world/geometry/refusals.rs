//! Which shapes can be built, and that one which cannot changes nothing.

use ferrokit_world::{
    BoxCollider, ChainCollider, Collider, DebugLine, Filter, PolygonCollider, RigidBody, Transform,
    Value, Vec2, World,
};

use super::exact::*;
use crate::support::*;

#[test]
fn outline_is_refused_only_if_it_crosses_itself() {
    let (mut dice, mut world) = (Dice::new(1), World::new());
    for _ in 0..3000 {
        let points: Vec<_> = (0..3 + dice.below(5)).map(|_| dice.point(100.0)).collect();
        let edges = ring(&Vec::from_iter(points.iter().map(|it| it.as_dvec2())));
        let crosses = edges.iter().any(|a| edges.iter().any(|b| cross(*a, *b)));
        let polygon = with(PolygonCollider::default(), |it| it.points = points.clone());
        assert_eq!(
            world.spawn(&parts![polygon], Vec2::ZERO).is_err(),
            crosses,
            "{points:?}"
        );
    }
}

#[test]
fn outline_on_a_grid_is_refused_or_covers_what_it_winds_round() {
    let mut dice = Dice::new(2);
    for _ in 0..3000 {
        let count = 3 + dice.below(7);
        let points: Vec<_> = (0..count)
            .map(|_| at(dice.below(4) as f32, dice.below(4) as f32) * 10.0)
            .collect();
        let (mut world, polygon) = (
            World::new(),
            with(PolygonCollider::default(), |it| it.points = points.clone()),
        );
        let exact = Exact::of(&polygon, Transform::default());
        if world.spawn(&parts![polygon], Vec2::ZERO).is_ok() {
            for point in (0..20).map(|_| dice.point(16.0) + 15.0) {
                let (height, found) = (
                    exact.height(point.into()),
                    world.overlap_point(point, Filter::default()),
                );
                assert!(
                    height.abs() < 0.01 || found.unwrap().is_empty() == (height > 0.0),
                    "{points:?}"
                );
            }
        }
    }
}

#[test]
fn shape_that_a_scale_flattens_is_a_line_until_it_has_room_again() {
    // Turned, and then squeezed so much that `f32` puts its corners on one line.
    let flat = with(Transform::default(), |it| it.scale = at(1e4, 1e-5));
    let shard = with(PolygonCollider::default(), |it| {
        it.points = vec![at(0.0, 4.0), at(0.0, 8.0), at(0.1, 8.0)];
        it.rotation = std::f32::consts::FRAC_PI_2;
    });
    let mut world = World::new();
    let entity = world.spawn(&parts![shard.clone()], Vec2::ZERO).unwrap();
    let whole = DebugLine::all(&world, 1.0);
    let reach = |world: &mut World| {
        let hit = world.raycast(at(-1e6, 0.0), at(1.0, 0.0), Filter::default());
        hit.unwrap().map_or(0.0, |it| -it.point.x)
    };

    world.set_transform(entity, flat).unwrap();
    assert!((reach(&mut world) - 8e4).abs() < 1.0);
    world.set_transform(entity, Transform::default()).unwrap();
    assert_eq!(DebugLine::all(&world, 1.0), whole);

    world.despawn(entity).unwrap();
    let entity = world.spawn(&parts![flat, shard], Vec2::ZERO).unwrap();
    assert!((reach(&mut world) - 8e4).abs() < 1.0);
    world.set_transform(entity, Transform::default()).unwrap();
    assert_eq!(DebugLine::all(&world, 1.0), whole);
}

#[test]
fn disjoint_chain_needs_a_pair_of_different_points() {
    let mut world = World::new();
    let dots = with(ChainCollider::default(), |it| {
        it.points = vec![Vec2::X, Vec2::X, Vec2::Y]
    });
    let entity = world.spawn(&parts![dots], Vec2::ZERO).unwrap();
    assert_refused(
        write::<ChainCollider>(&mut world, entity, "disjoint", Value::Bool(true)),
        "points",
    );
    assert!(!world.get::<ChainCollider>(entity).unwrap().disjoint);
}

#[test]
fn any_size_and_scale_is_refused_or_steps_with_finite_numbers() {
    for seed in 0..1500 {
        let (mut dice, mut world) = (Dice::new(seed), earth());
        floor(&mut world);
        let size = magnitude(&mut dice, 1e-3, 7e5);
        let shape = ferrokit_world::Template::Native(collider(&mut dice, size, 9));
        let scale =
            [0; 2].map(|_| magnitude(&mut dice, 1.1e-5, 9e3) * pick(&mut dice, &[1.0, -1.0]));
        let place = with(Transform::default(), |it| {
            it.scale = at(scale[0], scale[dice.below(2)])
        });
        let body = with(RigidBody::default(), |it| {
            it.mass_from_density = seed % 2 == 0
        });
        if let Ok(entity) = world.spawn(&[place.into(), body.into(), shape], Vec2::ZERO) {
            run(&mut world, 4);
            let now = world.transform(entity).unwrap();
            assert!(
                now.position.is_finite() && now.rotation.is_finite(),
                "seed {seed}"
            );
            assert!(
                now.position != Vec2::ZERO || size * place.scale.abs().max_element() > 1e6,
                "seed {seed} is stuck"
            );
        }
    }
}

#[test]
fn body_has_the_mass_of_its_colliders_as_soon_as_they_change() {
    let mut world = space();
    let ship = world
        .spawn(
            &parts![with(RigidBody::default(), |it| it.mass_from_density = true)],
            Vec2::ZERO,
        )
        .unwrap();
    let blocks: Vec<_> = (0..10)
        .map(|_| world.add(ship, &rectangle(100.0, 100.0).into()).unwrap())
        .collect();
    world.remove(blocks[0]).unwrap();
    world
        .edit_at(blocks[1], |it: &mut Collider| it.density = 3.0)
        .unwrap();
    world
        .edit_at(blocks[2], |it: &mut BoxCollider| it.size.x = 200.0)
        .unwrap();
    world
        .restore(&through_bytes(&world.snapshot().unwrap()))
        .unwrap();
    let push = [Value::Vector(at(120.0, 0.0)), Value::Bool(true)];
    call::<RigidBody>(&mut world, ship, "apply_central_impulse", &push).unwrap();
    assert_near(velocity(&world, ship).x, 10.0, 1e-3);
}

#[test]
fn resting_body_follows_a_change_of_its_shape() {
    let ell = [(-10, -10), (0, -10), (0, 0), (10, 0), (10, 10), (-10, 10)]
        .map(|(x, y)| at(x as f32, y as f32));
    let ell = with(PolygonCollider::default(), |it| it.points = ell.to_vec());
    for shape in parts![rectangle(20.0, 20.0), circle(10.0), ell] {
        let mut world = earth();
        floor(&mut world);
        let upright = with(RigidBody::default(), |it| it.fixed_rotation = true);
        let body = world
            .spawn(&[upright.into(), shape], at(0.0, -10.0))
            .unwrap();
        for scale in [Vec2::ONE, at(2.0, 2.0), at(1.0, 0.5), at(0.7, 0.7)] {
            world
                .edit(body, |it: &mut Transform| it.scale = scale)
                .unwrap();
            run(&mut world, 60);
            assert_near(position(&world, body).y, -10.0 * scale.y, 0.6);
        }
    }
}
