//! Layers, sensors and collision events.

use ferrokit_world::Phase::{Ended, Started};
use ferrokit_world::{
    BodyType, BoxCollider, CircleCollider, Collider, Entity, Event, RigidBody, Value, Vec2, World,
};

use crate::support::*;

fn sensor(world: &mut World, position: Vec2) -> Entity {
    let parts = parts![with(rectangle(40.0, 40.0), |it| it.sensor = true)];
    world.spawn(&parts, position).unwrap()
}

/// Despawns an entity the way that a host does, and gives the events of that.
fn part_with(world: &mut World, entity: Entity) -> Vec<Event> {
    let events = std::iter::from_fn(|| world.next_parting(entity.transform())).collect();
    world.despawn(entity).unwrap();
    events
}

#[test]
fn body_is_stopped_only_by_what_its_own_mask_holds() {
    for (balls, floors, lands) in [
        ((1, 2), (2, 0), true),
        ((1, 0), (2, 1), false),
        ((0, 1 << 31), (1 << 31, 0), true),
        ((1, 1), (2, 2), false),
        ((1, 0), (1, 0), false),
    ] {
        let mut world = earth();
        let (floor, ball) = (
            floor(&mut world),
            ball(&mut world, at(0.0, -30.0), Vec2::ZERO),
        );
        for (entity, layers) in [(ball, balls), (floor, floors)] {
            let join = |it: &mut Collider| (it.collision_layer, it.collision_mask) = layers;
            world.edit(entity, join).unwrap();
        }
        let events = run(&mut world, 40);
        assert_eq!(
            position(&world, ball).y < 0.0,
            lands,
            "{balls:?} {floors:?}"
        );
        assert_eq!(events.len(), usize::from(lands));
    }
}

#[test]
fn mask_follows_a_change_of_the_body_type() {
    let mut world = earth();
    let floor = world
        .spawn(
            &parts![RigidBody::default(), rectangle(900.0, 20.0)],
            Vec2::ZERO,
        )
        .unwrap();
    let ghost = parts![
        RigidBody::default(),
        with(circle(5.0), |it| it.collision_mask = 0)
    ];
    // A kinematic body reports what it looks for, though that does not stop it.
    for (body_type, count) in [
        (BodyType::Static, 0),
        (BodyType::Kinematic, 2),
        (BodyType::Static, 0),
    ] {
        world
            .edit(floor, |it: &mut RigidBody| it.body_type = body_type)
            .unwrap();
        let ghost = world.spawn(&ghost, at(0.0, -30.0)).unwrap();
        assert_eq!(run(&mut world, 40).len(), count);
        assert!(position(&world, ghost).y > 150.0);
    }
}

#[test]
fn contact_tells_point_normal_and_velocity_from_the_younger_side() {
    for restitution in [0.0, 1.0] {
        let mut world = space();
        let floor = floor(&mut world);
        let ball = ball(&mut world, at(70.0, -58.0), at(0.0, 300.0));
        world
            .edit(ball, |it: &mut Collider| it.restitution = restitution)
            .unwrap();
        let Event { phase, contact } = run(&mut world, 15)[0];
        assert_eq!(phase, Started);
        assert_eq!(contact.collider, find::<CircleCollider>(&world, ball));
        assert_eq!(contact.other, find::<BoxCollider>(&world, floor));
        assert_near_point(contact.point, at(70.0, 0.0), 3.0);
        assert_near_point(contact.normal, Vec2::NEG_Y, 1e-4);
        assert_near_point(contact.relative_velocity, at(0.0, 300.0), 0.1);
    }
}

#[test]
fn contact_with_an_older_body_is_seen_from_the_wall() {
    let mut world = space();
    let ball = ball(&mut world, at(0.0, -58.0), at(0.0, 300.0));
    floor(&mut world);
    let contact = run(&mut world, 15)[0].contact;
    assert_eq!(contact.other.entity, ball);
    assert_near_point(contact.normal, Vec2::Y, 1e-4);
    assert_near_point(contact.relative_velocity, at(0.0, -300.0), 0.1);
}

#[test]
fn sensor_reports_what_passes_and_stops_nothing() {
    for speed in [300.0, 20_000.0] {
        let mut world = space();
        sensor(&mut world, at(100.0, 0.0));
        let ball = ball(&mut world, Vec2::ZERO, at(speed, 0.0));
        assert_eq!(phases(&run(&mut world, 60)), [Started, Ended], "at {speed}");
        assert_eq!(velocity(&world, ball), at(speed, 0.0));
    }
}

#[test]
fn static_sensor_sees_a_static_collider_come_and_go() {
    let mut world = space();
    sensor(&mut world, Vec2::ZERO);
    let post = world.spawn(&parts![circle(5.0)], Vec2::ZERO).unwrap();
    assert_eq!(phases(&run(&mut world, 3)), [Started]);
    world.teleport(post, at(100.0, 0.0)).unwrap();
    assert_eq!(phases(&run(&mut world, 3)), [Ended]);
}

#[test]
fn kinematic_body_reports_static_and_kinematic_colliders() {
    let mut world = space();
    world.spawn(&parts![circle(10.0)], at(50.0, 0.0)).unwrap();
    world
        .spawn(&parts![kinematic(Vec2::ZERO), circle(10.0)], at(150.0, 0.0))
        .unwrap();
    world
        .spawn(&parts![kinematic(at(200.0, 0.0)), circle(10.0)], Vec2::ZERO)
        .unwrap();
    assert_eq!(
        phases(&run(&mut world, 60)),
        [Started, Ended, Started, Ended]
    );
}

#[test]
fn falling_asleep_ends_no_contact() {
    let mut world = earth();
    floor(&mut world);
    sensor(&mut world, at(0.0, -35.0));
    let ball = ball(&mut world, at(0.0, -10.0), Vec2::ZERO);
    assert_eq!(phases(&run(&mut world, 120)), [Started, Started]);
    assert!(body(&world, ball).sleeping);
}

#[test]
fn despawning_ends_each_contact_once() {
    let mut world = earth();
    let floor = floor(&mut world);
    let balls = [0.0, 50.0].map(|x| ball(&mut world, at(x, -10.0), Vec2::ZERO));
    run(&mut world, 5);
    let events = part_with(&mut world, floor);
    let sides: Vec<_> = events
        .iter()
        .map(|it| (it.phase, it.contact.collider.entity))
        .collect();
    assert_eq!(sides, balls.map(|ball| (Ended, ball)));
    assert_eq!(run(&mut world, 5), []);
}

/// Despawns an entity at the first event, and notes all events.
struct Despawner(World, Entity, Vec<Event>);

impl ferrokit_world::Stages for Despawner {
    type Error = ferrokit_world::Error;

    fn world(&mut self) -> Result<impl std::ops::DerefMut<Target = World>, Self::Error> {
        Ok(&mut self.0)
    }

    fn deliver(&mut self, event: Event) -> Result<(), Self::Error> {
        self.2.push(event);
        self.2.extend(part_with(&mut self.0, self.1));
        Ok(())
    }

    fn remove(&mut self, doomed: ferrokit_world::ComponentRef) -> Result<(), Self::Error> {
        self.0.despawn(doomed.entity)
    }
}

#[test]
fn despawning_in_a_handler_drops_the_events_that_were_still_to_come() {
    let mut world = space();
    sensor(&mut world, at(-25.0, 0.0));
    sensor(&mut world, at(25.0, 0.0));
    let ball = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    let mut handler = Despawner(world, ball, Vec::new());
    ferrokit_world::step(&mut handler, DELTA).unwrap();
    assert_eq!(phases(&handler.2), [Started, Ended]);
}

#[test]
fn switching_a_collider_off_and_on_ends_and_starts_its_contact() {
    let mut world = space();
    let zone = sensor(&mut world, Vec2::ZERO);
    ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    assert_eq!(phases(&run(&mut world, 60)), [Started]);
    for (disabled, phase) in [(true, Ended), (false, Started)] {
        write::<Collider>(&mut world, zone, "disabled", Value::Bool(disabled)).unwrap();
        assert_eq!(phases(&run(&mut world, 60)), [phase]);
    }
    for (layer, phase) in [(2, Ended), (1, Started)] {
        let join = |it: &mut Collider| (it.collision_layer, it.collision_mask) = (layer, layer);
        world.edit(zone, join).unwrap();
        assert_eq!(phases(&run(&mut world, 60)), [phase]);
    }
}

#[test]
fn late_listener_hears_ends_but_not_the_starts_that_it_missed() {
    let mut world = World::new();
    floor(&mut world);
    let [leaving, dying] = [0.0, 50.0].map(|x| ball(&mut world, at(x, -10.0), Vec2::ZERO));
    assert_eq!(run(&mut world, 5), []);
    world.set_listening(true);
    assert_eq!(phases(&part_with(&mut world, dying)), [Ended]);
    assert_eq!(run(&mut world, 5), []);
    world.teleport(leaving, at(0.0, -500.0)).unwrap();
    assert_eq!(phases(&run(&mut world, 5)), [Ended]);
}

#[test]
fn contact_that_ended_unheard_can_start_again() {
    let mut world = earth();
    floor(&mut world);
    let ball = ball(&mut world, at(0.0, -10.0), Vec2::ZERO);
    assert_eq!(phases(&run(&mut world, 5)), [Started]);
    world.set_listening(false);
    world.teleport(ball, at(0.0, -50.0)).unwrap();
    run(&mut world, 5);
    world.set_listening(true);
    assert_eq!(phases(&run(&mut world, 30)), [Started]);
}

#[test]
fn floor_keeps_its_contacts_when_a_crowd_arrives() {
    let mut world = earth();
    let floor = floor(&mut world);
    let gone = [0.0, 50.0].map(|x| ball(&mut world, at(x, -200.0), Vec2::ZERO));
    let [staying, leaving] = [-50.0, -100.0].map(|x| ball(&mut world, at(x, -10.0), Vec2::ZERO));
    assert_eq!(phases(&run(&mut world, 5)), [Started, Started]);
    let places = Vec::from_iter((0..1500).map(|it| at(it as f32 * 6.0, -4.0)));
    let mut parts = parts![RigidBody::default(), circle(2.0)];
    world.spawn_batch(&mut parts, &places, |_| {}).unwrap();
    gone.into_iter().for_each(|it| world.despawn(it).unwrap());
    world.teleport(leaving, at(-100.0, -500.0)).unwrap();

    let events = run(&mut world, 12);
    assert_eq!(
        (events[0].phase, events[0].contact.collider.entity),
        (Ended, leaving)
    );
    assert_eq!(phases(&events[1..]), [Started; 1500]);
    assert_eq!(world.contacts(floor).unwrap().len(), 1501);
    assert_near(position(&world, staying).y, -10.0, 0.5);
}
