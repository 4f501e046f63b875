//! Entities, their components, and queries.

use ferrokit_world::{
    BoxCollider, CircleCollider, Collider, Component, ComponentRef, Entity, Error, Motion,
    RigidBody, Sprite, Template, Transform, TypeKey, Value, Vec2, World, component,
};

use crate::support::*;

component! {
    /// Names another entity, as a joint does.
    #[class("Follower")]
    pub struct Follower {
        /// Whom it follows.
        leader: Option<Entity> = None,
        /// How closely.
        distance: f32 = 0.0,
    }
}

fn following(leader: Entity) -> Follower {
    with(Follower::default(), |it| it.leader = Some(leader))
}

#[test]
fn spawn_adds_the_templates_transform_to_the_position() {
    let mut world = World::new();
    let given = Transform {
        position: at(1.0, 2.0),
        rotation: 0.5,
        scale: at(2.0, -3.0),
    };
    let entity = world.spawn(&parts![given], at(10.0, 20.0)).unwrap();
    assert_eq!(
        world.transform(entity),
        Ok(Transform {
            position: at(11.0, 22.0),
            ..given
        })
    );
    assert_eq!(world.parts(entity).unwrap().count(), 0);
}

#[test]
fn entities_are_found_by_uuid_and_the_oldest_by_name() {
    let mut world = World::new();
    let [old, young] = [(); 2].map(|()| world.spawn(&[], Vec2::ZERO).unwrap());
    let uuid = world.uuid(old).unwrap();
    assert_eq!(uuid.get_version_num(), 4);
    assert_eq!(world.find_by_uuid(uuid), Some(old));
    assert_eq!(
        world.spawn_with_uuid(&[], uuid),
        Err(Error::UuidTaken(uuid))
    );
    for entity in [young, old] {
        world.set_name(entity, "orc").unwrap();
    }
    assert_eq!(world.find_by_name("orc"), Some(old));

    world.despawn(old).unwrap();
    assert_eq!(
        (world.find_by_uuid(uuid), world.find_by_name("orc")),
        (None, Some(young))
    );
    world.set_name(young, "").unwrap();
    assert_eq!(
        (world.find_by_name("orc"), world.find_by_name("")),
        (None, None)
    );
    let again = world.spawn_with_uuid(&[], uuid).unwrap();
    assert_eq!(world.find_by_uuid(uuid), Some(again));
}

#[test]
fn stale_and_foreign_handles_reach_nothing() {
    let (mut world, mut other_world) = (World::new(), World::new());
    let dead = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    let its_body = find::<RigidBody>(&world, dead);
    world.despawn(dead).unwrap();
    let heir = ball(&mut world, Vec2::ONE, Vec2::ZERO);
    let foreign = ball(&mut other_world, Vec2::ZERO, Vec2::ZERO);
    let before = world.checksum();
    for entity in [dead, foreign] {
        assert_eq!(entity.slot(), heir.slot());
        assert_eq!(world.despawn(entity), Err(Error::DeadEntity));
        assert_eq!(world.teleport(entity, Vec2::ZERO), Err(Error::DeadEntity));
        assert_eq!(world.set_name(entity, "x"), Err(Error::DeadEntity));
        assert_eq!(
            world.add(entity, &circle(1.0).into()),
            Err(Error::DeadEntity)
        );
        assert_eq!(world.apply_torque(entity, 1.0), Err(Error::DeadEntity));
        assert_eq!(
            world.remove(entity.transform()),
            Err(Error::RemovedComponent)
        );
    }
    assert_eq!(
        world.set_field(its_body, 1, Value::Float(2.0)),
        Err(Error::RemovedComponent)
    );
    assert_eq!(world.checksum(), before);
}

#[test]
fn handle_of_a_removed_component_does_not_reach_its_successor() {
    let mut world = World::new();
    let entity = world.spawn(&parts![Sprite::default()], Vec2::ZERO).unwrap();
    let first = find::<Sprite>(&world, entity);
    world.remove(first).unwrap();
    assert_eq!(
        world.get::<Sprite>(entity),
        Err(Error::Missing("KitSprite2D"))
    );
    let second = world.add(entity, &Sprite::default().into()).unwrap();
    assert_eq!(world.get_at::<Sprite>(first), Err(Error::RemovedComponent));
    assert_eq!(world.get_at::<Sprite>(second), Ok(Sprite::default()));
}

#[test]
fn only_colliders_repeat_and_bases_and_transforms_cannot_be_added() {
    let mut world = World::new();
    let parts = parts![
        circle(1.0),
        Motion::default(),
        rectangle(2.0, 2.0),
        circle(3.0)
    ];
    let entity = world.spawn(&parts, Vec2::ZERO).unwrap();
    assert_eq!(
        world
            .find_all(entity, TypeKey::of::<Collider>())
            .unwrap()
            .count(),
        3
    );
    world
        .remove(find::<CircleCollider>(&world, entity))
        .unwrap();
    assert_eq!(world.get::<CircleCollider>(entity).unwrap().radius, 3.0);

    let mut add = |template: Template| world.add(entity, &template).unwrap_err();
    assert_eq!(
        add(Motion::default().into()),
        Error::Duplicate("KitMotion2D")
    );
    assert_eq!(
        add(Transform::default().into()),
        Error::Duplicate("KitTransform2D")
    );
    assert_eq!(
        add(Collider::default().into()),
        Error::Abstract("KitCollider2D")
    );
    assert_eq!(
        world.remove(entity.transform()),
        Err(Error::TransformRequired)
    );
    let twice = parts![Sprite::default(), Sprite::default()];
    assert_eq!(
        world.spawn(&twice, Vec2::ZERO),
        Err(Error::Duplicate("KitSprite2D"))
    );
}

#[test]
fn batch_with_one_bad_position_spawns_nothing() {
    let mut world = World::new();
    let positions = [Vec2::ZERO, Vec2::NAN];
    assert_refused(
        world.spawn_batch(&mut parts![circle(1.0)], &positions, |_| {}),
        "position",
    );
    assert_eq!(world.entity_count(), 0);
}

#[test]
fn entity_field_takes_only_the_living_and_outlasts_its_target() {
    let (mut world, mut other_world) = (World::new(), World::new());
    let leader = world.spawn(&[], Vec2::ZERO).unwrap();
    assert_refused(
        other_world.spawn(&parts![following(leader)], Vec2::ZERO),
        "leader",
    );
    let follower = world.spawn(&parts![following(leader)], Vec2::ZERO).unwrap();
    world.despawn(leader).unwrap();
    world.spawn(&[], Vec2::ZERO).unwrap();

    world
        .edit(follower, |it: &mut Follower| it.distance = 5.0)
        .unwrap();
    write::<Follower>(&mut world, follower, "distance", Value::Float(6.0)).unwrap();
    assert!(!world.contains(world.get::<Follower>(follower).unwrap().leader.unwrap()));
    let dead = Value::Entity(Some(leader));
    assert_refused(
        write::<Follower>(&mut world, follower, "leader", dead),
        "leader",
    );
}

#[test]
fn column_is_written_whole_or_not_at_all() {
    let mut world = World::new();
    let rows = [circle(1.0).into(), BoxCollider::default().into()]
        .map(|it| world.spawn(&[it], Vec2::ZERO).unwrap());
    let class = Collider::class();
    let (friction, _) = class.find_field("friction").unwrap();
    world
        .write_column(&rows, class, friction, |row| Value::Int(row as i64 + 1))
        .unwrap();
    let refused = world.write_column(&rows, class, friction, |row| Value::Int(-(row as i64)));
    assert_refused(refused, "friction");

    let mut column = Vec::new();
    world
        .read_column(&rows, class, friction, |it| column.push(it))
        .unwrap();
    assert_eq!(column, [Value::Float(1.0), Value::Float(2.0)]);
    let missing = world.read_column(&rows, Sprite::class(), 0, drop);
    assert_eq!(missing, Err(Error::Missing("KitSprite2D")));
}

#[test]
fn pinned_world_refuses_whatever_would_move_a_component() {
    let mut world = World::new();
    let motion = Template::from(Motion::default());
    let templates = [motion.clone()];
    let entity = world.spawn(&templates, Vec2::ZERO).unwrap();
    let part = world.require(entity, Motion::class()).unwrap();
    let snapshot = world.snapshot().unwrap();

    let pin = world.pin_records();
    let bare = world.spawn_bare(&templates, &[Vec2::ONE]).unwrap()[0];
    let promised = ComponentRef::promise(bare);
    let refusals = [
        world.spawn(&templates, Vec2::ZERO).err(),
        (world.spawn_batch(&mut templates.clone(), &[Vec2::ZERO], |_| {})).err(),
        world.add(bare, &motion).err(),
        world.remove(part).err(),
        world.despawn(entity).err(),
        world.restore(&snapshot).err(),
        world.step(0.1).err(),
    ];
    assert!(refusals.iter().all(|it| *it == Some(Error::Pinned)));
    assert_eq!(world.count(Motion::class().key()), 1);

    drop(pin);
    world.add_promised(promised, &motion).unwrap();
    assert_eq!(world.require(bare, Motion::class()), Ok(promised));
}
