//! Parents and children: where children are, and how they come and go.

mod bodies;

use ferrokit_world::{
    Component, Entity, Error, MAX_DEPTH, Motion, Transform, TypeKey, Value, Vec2, World,
};
use glam::Affine2;

use crate::support::*;

fn mover(velocity: Vec2, spin: f32) -> Motion {
    with(Motion::default(), |it| {
        (it.velocity, it.angular_velocity) = (velocity, spin);
    })
}

fn matrix(of: Transform) -> Affine2 {
    Affine2::from_scale_angle_translation(of.scale, of.rotation, of.position)
}

/// A transform that gives no skew, whatever is below it.
fn even_transform(dice: &mut Dice) -> Transform {
    let mut sign = || [1.0, 1.0, -1.0][dice.below(3)];
    Transform {
        scale: at(sign(), sign()) * dice.between(0.7, 1.4),
        position: dice.point(50.0),
        rotation: dice.between(-7.0, 7.0),
    }
}

/// An entity with a matrix relative to its parent, as a node has.
struct Modelled {
    entity: Entity,
    parent: Option<usize>,
    local: Affine2,
}

fn line(model: &[Modelled], index: Option<usize>) -> impl Iterator<Item = usize> {
    std::iter::successors(index, |it| model[*it].parent)
}

fn global(model: &[Modelled], index: Option<usize>) -> Affine2 {
    line(model, index).fold(Affine2::IDENTITY, |below, it| model[it].local * below)
}

#[test]
fn random_family_is_where_a_tree_of_matrices_is() {
    for seed in 0..20 {
        let (mut world, mut dice) = (World::new(), Dice::new(seed));
        let mut model = Vec::<Modelled>::new();
        for _ in 0..150 {
            let (place, count) = (even_transform(&mut dice), model.len());
            if count < 3 || dice.below(10) == 0 {
                let parent = (count > 0).then(|| dice.below(count));
                let entity = match parent {
                    Some(it) => world.spawn_child(model[it].entity, &parts![place], Vec2::ZERO),
                    None => world.spawn(&parts![place], Vec2::ZERO),
                };
                model.push(Modelled {
                    entity: entity.unwrap(),
                    parent,
                    local: matrix(place),
                });
                continue;
            }
            let (own, other) = (dice.below(count), dice.below(count));
            let (entity, above) = (model[own].entity, global(&model, model[own].parent));
            let is_circle = line(&model, Some(other)).any(|it| it == own);
            match dice.below(5) {
                0 => {
                    world.set_transform(entity, place).unwrap();
                    model[own].local = above.inverse() * matrix(place);
                }
                1 => {
                    world.set_local_transform(entity, place).unwrap();
                    model[own].local = matrix(place);
                }
                2 => {
                    world.teleport(entity, place.position).unwrap();
                    model[own].local.translation = above.inverse().transform_point2(place.position);
                }
                _ if is_circle => assert_eq!(
                    world.set_parent(entity, Some(model[other].entity)),
                    Err(Error::CircleOfParents)
                ),
                3 => {
                    let parent = Some(other).filter(|_| dice.below(4) > 0);
                    (world.set_parent(entity, parent.map(|it| model[it].entity))).unwrap();
                    model[own].local = global(&model, parent).inverse() * above * model[own].local;
                    model[own].parent = parent;
                }
                _ => {
                    (world.attach_to(entity, model[other].entity, place.position)).unwrap();
                    (model[own].parent, model[own].local.translation) =
                        (Some(other), place.position);
                }
            }
            for (index, own) in model.iter().enumerate() {
                let found = [
                    world.transform(own.entity),
                    world.local_transform(own.entity),
                ];
                for (found, due) in found
                    .into_iter()
                    .zip([global(&model, Some(index)), own.local])
                {
                    let found = matrix(found.unwrap());
                    assert!(
                        found.abs_diff_eq(due, 0.02),
                        "seed {seed}: {found} for {due}"
                    );
                }
            }
        }
    }
}

#[test]
fn turned_child_of_an_uneven_scale_keeps_the_origin_x_axis_and_area_of_a_node() {
    let (mut world, mut dice) = (World::new(), Dice::new(1));
    for _ in 0..200 {
        let [above, local] = [(); 2].map(|()| {
            with(even_transform(&mut dice), |it| {
                it.scale.y *= dice.between(0.2, 4.0)
            })
        });
        let parent = world.spawn(&parts![above], Vec2::ZERO).unwrap();
        let child = (world.spawn_child(parent, &parts![local], Vec2::ZERO)).unwrap();
        let (found, due) = (
            matrix(world.transform(child).unwrap()),
            matrix(above) * matrix(local),
        );
        assert_near_point(found.translation, due.translation, 1e-3);
        assert_near_point(found.x_axis, due.x_axis, 1e-3);
        assert_near(found.matrix2.determinant(), due.matrix2.determinant(), 1e-3);

        world.set_parent(child, None).unwrap();
        world.set_parent(child, Some(parent)).unwrap();
        assert!(matrix(world.local_transform(child).unwrap()).abs_diff_eq(matrix(local), 1e-3));
    }
}

#[test]
fn child_follows_in_the_step_that_moves_its_parent_and_keeps_its_very_offset() {
    let velocity = at(300.0, -70.0);
    let spinning = |body| {
        with(body, |it: &mut ferrokit_world::RigidBody| {
            it.angular_velocity = 2.0
        })
    };
    for engine in [
        mover(velocity, 2.0).into(),
        spinning(dynamic(velocity)).into(),
        spinning(kinematic(velocity)).into(),
    ] {
        let mut world = earth();
        let parent = (world.spawn(&[engine, circle(5.0).into()], Vec2::ZERO)).unwrap();
        let child = world.spawn_child(parent, &[], at(30.1, 0.0)).unwrap();
        let wheel = parts![mover(Vec2::ZERO, 1.0)];
        let grandchild = world.spawn_child(child, &wheel, at(0.0, 7.3)).unwrap();
        for step in 1..=90 {
            run(&mut world, 1);
            let above = matrix(world.transform(parent).unwrap());
            let due = above.transform_point2(at(30.1, 7.3));
            assert_near_point(position(&world, grandchild), due, 1e-3);
            let local = world.local_transform(grandchild).unwrap();
            assert_eq!(local.position, at(0.0, 7.3));
            assert_near(local.rotation, step as f32 * DELTA, 1e-3);
        }
        assert!(position(&world, parent).x > 400.0);
    }
}

#[test]
fn own_velocity_of_a_child_is_along_the_worlds_axes_and_adds_to_its_parents() {
    let turned = with(Transform::default(), |it| {
        (it.rotation, it.scale) = (1.0, at(2.0, 2.0))
    });
    for above in [
        mover(at(60.0, 0.0), 0.0).into(),
        dynamic(at(60.0, 0.0)).into(),
    ] {
        for own in [
            mover(at(0.0, 30.0), 0.0).into(),
            kinematic(at(0.0, 30.0)).into(),
        ] {
            let mut world = space();
            let engine = ferrokit_world::Template::clone(&above);
            let parent = world.spawn(&[engine, turned.into()], Vec2::ZERO).unwrap();
            let child = world.spawn_child(parent, &[own], Vec2::ZERO).unwrap();
            run(&mut world, 60);
            assert_near_point(position(&world, child), at(60.0, 30.0), 0.01);
        }
    }
}

#[test]
fn child_is_drawn_with_its_parent_at_every_fraction() {
    let mut world = World::new();
    let parent = (world.spawn(&parts![mover(at(600.0, 0.0), 0.0)], Vec2::ZERO)).unwrap();
    let mut children = vec![world.spawn_child(parent, &[], at(20.0, 5.0)).unwrap()];
    let sword = world.spawn(&[], at(900.0, 900.0)).unwrap();
    for tick in 0..10 {
        world.begin_tick();
        run(&mut world, 1);
        match tick {
            2 => children.push(world.spawn_child(parent, &[], at(20.0, 5.0)).unwrap()),
            3 => world.teleport(parent, at(-500.0, 80.0)).unwrap(),
            4 => {
                world.attach_to(sword, parent, at(20.0, 5.0)).unwrap();
                children.push(sword);
            }
            5 => (world.edit(parent, |it: &mut Transform| it.scale.x = -1.0)).unwrap(),
            6 => world.set_enabled(sword, false).unwrap(),
            8 => world.set_enabled(sword, true).unwrap(),
            _ => {}
        }
        for fraction in [0.0, 0.4, 1.0] {
            let above = matrix(world.blended_transform(parent, fraction).unwrap());
            for child in &children {
                let drawn = world.blended_transform(*child, fraction).unwrap().position;
                assert_near_point(drawn, above.transform_point2(at(20.0, 5.0)), 1e-3);
            }
        }
    }
}

#[test]
fn column_that_is_written_reads_back_whichever_of_parent_and_child_is_older() {
    let mut world = World::new();
    let rows = [(); 4].map(|()| world.spawn(&[], Vec2::ZERO).unwrap());
    world.set_parent(rows[0], Some(rows[1])).unwrap();
    world.set_parent(rows[1], Some(rows[3])).unwrap();
    let vector = |row: usize| Value::Vector(at(1.0 + row as f32, 2.0));
    let angle = |row: usize| Value::Float(row as f64 * 0.25);
    for name in [
        "position",
        "rotation",
        "scale",
        "local_position",
        "local_rotation",
        "local_scale",
    ] {
        let (class, mut found) = (Transform::class(), Vec::new());
        let value = |row| {
            if name.ends_with("rotation") {
                angle(row)
            } else {
                vector(row)
            }
        };
        let (field, _) = class.find_field(name).unwrap();
        world.write_column(&rows, class, field, value).unwrap();
        (world.read_column(&rows, class, field, |it| found.push(it))).unwrap();
        assert_eq!(found, Vec::from_iter((0..4).map(value)), "{name}");
    }
    let nowhere = Value::Vector(Vec2::NAN);
    let refused = write::<Transform>(&mut world, rows[0], "local_position", nowhere);
    assert_refused(refused, "local_position");
}

#[test]
fn family_that_shrinks_to_nothing_comes_back_as_it_was() {
    let mut world = space();
    let parent = (world.spawn(&parts![dynamic(Vec2::ZERO), circle(5.0)], at(9.0, 9.0))).unwrap();
    let local = with(Transform::default(), |it| it.rotation = 0.5);
    let parts = parts![local, rectangle(4.0, 8.0), mover(Vec2::ZERO, 0.0)];
    let child = world.spawn_child(parent, &parts, at(20.0, 0.0)).unwrap();
    let before = world.transform(child).unwrap();
    for scale in [Vec2::ZERO, Vec2::Y, Vec2::X, at(1e-30, 1e4), Vec2::ONE] {
        (world.edit(parent, |it: &mut Transform| it.scale = scale)).unwrap();
        run(&mut world, 2);
        let area = world.transform(child).unwrap().scale.element_product();
        assert_near(area, scale.element_product(), 1e-6);
    }
    assert_eq!(world.transform(child), Ok(before));
}

#[test]
fn body_that_rolls_while_it_shrinks_to_nothing_stays_on_the_floor_and_calm() {
    for shape in [circle(10.0).into(), rectangle(20.0, 20.0).into()] {
        let mut world = earth();
        floor(&mut world);
        let parts = [dynamic(at(100.0, 0.0)).into(), shape];
        let coin = world.spawn(&parts, at(0.0, -10.0)).unwrap();
        let sizes = (0..20).rev().chain([0; 60]).chain(0..=20).chain([20; 30]);
        for size in sizes {
            let scale = Vec2::splat(size as f32 / 20.0);
            (world.edit(coin, |it: &mut Transform| it.scale = scale)).unwrap();
            run(&mut world, 1);
            assert!(position(&world, coin).y < 1.0, "it sank at {scale}");
        }
        assert_near(position(&world, coin).y, -10.0, 5.0);
        assert!(
            velocity(&world, coin).length() < 200.0,
            "{:?}",
            body(&world, coin)
        );
    }
}

#[test]
fn despawn_and_a_lifetime_take_all_below_and_end_their_contacts() {
    for has_lifetime in [false, true] {
        let mut world = space();
        let stranger = ball(&mut world, at(50.0, 0.0), Vec2::ZERO);
        let top = world.spawn(&[], Vec2::ZERO).unwrap();
        let engine = with(Motion::default(), |it| it.lifetime = 3.0 * DELTA);
        let parent = world.spawn_child(top, &parts![engine], Vec2::ZERO).unwrap();
        let child = world.spawn_child(parent, &[], Vec2::ZERO).unwrap();
        let sensor = with(circle(5.0), |it| it.sensor = true);
        (world.spawn_child(child, &parts![sensor], at(50.0, 0.0))).unwrap();
        let mut events = run(&mut world, 1);
        if has_lifetime {
            events.extend(run(&mut world, 2));
            assert_eq!(events.len(), 2);
        } else {
            world.despawn(parent).unwrap();
        }
        assert_eq!(
            Vec::from_iter(world.entities(TypeKey::ANY)),
            [stranger, top]
        );
        assert_eq!(world.children(top), Ok(Vec::new()));
        assert_eq!(world.contacts(stranger), Ok(Vec::new()));
    }
}

#[test]
fn unfit_parent_is_refused_and_changes_nothing() {
    let (mut world, mut other_world) = (World::new(), World::new());
    let foreign = other_world.spawn(&[], Vec2::ZERO).unwrap();
    let [parent, dead] = [(); 2].map(|()| world.spawn(&[], Vec2::X).unwrap());
    let child = world.spawn_child(parent, &[], Vec2::Y).unwrap();
    world.despawn(dead).unwrap();
    let before = world.checksum();
    for (unfit, error) in [
        (parent, Error::CircleOfParents),
        (child, Error::CircleOfParents),
        (dead, Error::DeadParent),
        (foreign, Error::DeadParent),
    ] {
        assert_eq!(world.set_parent(parent, Some(unfit)), Err(error.clone()));
        assert_eq!(world.attach_to(parent, unfit, Vec2::ONE), Err(error));
    }
    assert_eq!(
        world.spawn_child(dead, &[], Vec2::ZERO),
        Err(Error::DeadParent)
    );
    assert_refused(world.attach_to(child, parent, Vec2::NAN), "offset");
    assert_eq!(world.checksum(), before);
}

#[test]
fn longest_chain_works_on_a_small_stack_and_takes_no_further_link() {
    let play = || {
        let mut world = World::new();
        let top = (world.spawn(&parts![mover(at(60.0, 0.0), 0.0)], Vec2::ZERO)).unwrap();
        let grow = |parent, _| world.spawn_child(parent, &[], Vec2::Y).unwrap();
        let end = (0..MAX_DEPTH).fold(top, grow);
        assert_eq!(world.spawn_child(end, &[], Vec2::Y), Err(Error::TooDeep));
        let above = world.spawn(&[], Vec2::ZERO).unwrap();
        assert_eq!(world.set_parent(top, Some(above)), Err(Error::TooDeep));

        world.set_enabled(top, false).unwrap();
        let (snapshot, checksum) = (through_bytes(&world.snapshot().unwrap()), world.checksum());
        world.despawn(top).unwrap();
        assert_eq!(world.entity_count(), 1);
        world.restore(&snapshot).unwrap();
        assert_eq!(world.checksum(), checksum);
        assert!(!world.is_active(end.slot));
        world.set_enabled(top, true).unwrap();
        run(&mut world, 1);
        assert_eq!(position(&world, end), at(1.0, MAX_DEPTH as f32));
    };
    let thread = std::thread::Builder::new().stack_size(128 << 10);
    thread.spawn(play).unwrap().join().unwrap();
}

#[test]
fn checksum_tells_parents_and_switches_apart() {
    let mut world = World::new();
    let [a, b, c] = [(); 3].map(|()| world.spawn(&[], Vec2::ZERO).unwrap());
    let mut sums = vec![world.checksum()];
    for parent in [a, b] {
        world.set_parent(c, Some(parent)).unwrap();
        sums.push(world.checksum());
    }
    for entity in [b, c] {
        world.set_enabled(entity, false).unwrap();
        sums.push(world.checksum());
    }
    assert_eq!(std::collections::BTreeSet::from_iter(&sums).len(), 5);
    world.set_parent(c, None).unwrap();
    for entity in [b, c] {
        world.set_enabled(entity, true).unwrap();
    }
    assert_eq!(world.checksum(), sums[0]);
}
