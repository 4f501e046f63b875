//! What differs between two worlds, and how a rollback is drawn.

use ferrokit_world::{Aspect, Entity, RigidBody, Side, Value, Vec2, World};

use crate::support::*;

fn level() -> (World, Vec<Entity>) {
    let mut world = space();
    let balls = (0..5).map(|it| ball(&mut world, Vec2::new(it as f32 * 50.0, 0.0), Vec2::Y * 60.0));
    let balls = balls.collect();
    (world, balls)
}

fn copy_of(world: &World) -> World {
    let mut copy = World::new();
    copy.restore(&world.snapshot().unwrap()).unwrap();
    copy
}

fn places(this: &World, other: &World) -> Vec<(Option<(Side, Entity)>, &'static str)> {
    let name = |aspect| match aspect {
        Aspect::World(name) | Aspect::Entity(name) | Aspect::Field(_, name) => name,
        Aspect::Component(_) => "component",
    };
    let differences = this.diff(other).differences;
    Vec::from_iter(differences.iter().map(|it| (it.entity, name(it.aspect))))
}

#[test]
fn each_change_is_named_with_its_entity() {
    let (world, balls) = level();
    let mut other = copy_of(&world);
    other.despawn(balls[0]).unwrap();
    other.teleport(balls[1], Vec2::ONE).unwrap();
    other.set_name(balls[2], "third").unwrap();
    other.remove(find::<RigidBody>(&other, balls[3])).unwrap();
    let new = ball(&mut other, Vec2::ZERO, Vec2::ZERO);
    other.random().bits();
    let this = |index: usize, name| (Some((Side::This, balls[index])), name);
    let expected = [
        (None, "random state"),
        this(0, "alive"),
        this(1, "position"),
        this(2, "name"),
        this(3, "component"),
        (Some((Side::Other, new)), "alive"),
    ];
    assert_eq!(places(&world, &other), expected);
    let positions = [Vec2::new(50.0, 0.0), Vec2::ONE].map(Value::Vector);
    assert_eq!(world.diff(&other).differences[2].values, positions);
}

#[test]
fn worlds_that_were_built_alike_differ_exactly_when_their_checksums_do() {
    let ((mut one, ones), (mut other, others)) = (level(), level());
    let mut dice = Dice::new(1);
    for _ in 0..200 {
        let (index, kind) = (1 + dice.below(2), dice.below(3));
        for (world, balls) in [(&mut one, &ones), (&mut other, &others)] {
            let names = ["", "@Node@1", "@Node@22", "Shot~3", "a@1", "b~"];
            match (kind, dice.below(4) == 0) {
                (0, _) => world.set_name(balls[index], names[dice.below(6)]).unwrap(),
                (1, is_odd) => world.set_enabled(balls[index], !is_odd).unwrap(),
                (_, is_odd) => world
                    .set_parent(balls[index], is_odd.then_some(balls[0]))
                    .unwrap(),
            }
        }
        assert_eq!(
            places(&one, &other).is_empty(),
            one.checksum() == other.checksum()
        );
    }
}

#[test]
fn generated_names_are_outside_the_checksum() {
    let (mut world, balls) = level();
    let checksum = world.checksum();
    for (name, is_generated) in [
        ("@KitEntity2D@12", true),
        ("Shot~3", true),
        ("me@1", false),
        ("~", false),
    ] {
        world.set_name(balls[0], name).unwrap();
        assert_eq!(world.checksum() == checksum, is_generated, "{name}");
    }
}

#[test]
fn rollback_is_drawn_as_a_move_from_where_entities_were_shown() {
    let (mut world, balls) = level();
    let snapshot = world.snapshot().unwrap();
    run(&mut world, 4);
    world.begin_tick();
    let (shown, before) = (world.shown(), position(&world, balls[0]));
    world.restore(&snapshot).unwrap();
    world.teleport(balls[0], Vec2::new(-10.0, 0.0)).unwrap();
    let late = ball(&mut world, Vec2::new(0.0, 500.0), Vec2::Y * 60.0);
    run(&mut world, 4);
    let late_before = position(&world, late);
    world.blend_from(&shown);
    run(&mut world, 1);
    for (entity, start) in [(balls[0], before), (late, late_before)] {
        let halfway = world.blended_transform(entity, 0.5).unwrap().position;
        assert_near_point(halfway, start.midpoint(position(&world, entity)), 1e-4);
    }
}
