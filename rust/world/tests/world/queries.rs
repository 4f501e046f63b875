//! Narrowed queries and watches, against a look at every entity.

use std::sync::LazyLock;

use ferrokit_world::declare::{DataClass, DataField, Hint, Integer, ValueType, register_script};
use ferrokit_world::{
    Change, Character, Class, CollisionWatch, Comparison, Component, Context, Entity, Joint,
    Motion, NativeScript, Phase, PinJoint, Query, Result, Script, Snapshot, SpringJoint, Sprite,
    Template, Transform, TypeKey, Value, Vec2, World, component,
};

use crate::support::*;

const POINTS: usize = 0;
const TARGET: usize = 1;

/// A data class with points and a target.
fn unit() -> &'static Class {
    static CLASS: LazyLock<&'static Class> = LazyLock::new(|| {
        let field = |name: &str, value_type, default| DataField {
            name: name.to_owned(),
            value_type,
            default,
            hint: Hint::None,
            offset: None,
        };
        let class = DataClass {
            name: "QueriedUnit".to_owned(),
            key: TypeKey(1 << 63 | 0x5155),
            parent: None,
            fields: vec![
                field("points", ValueType::Int(Integer::I64), Value::Int(5)),
                field("target", ValueType::Entity, Value::Entity(None)),
            ],
            size: None,
        };
        class.declare().unwrap()
    });
    &CLASS
}

fn a_unit() -> Template {
    Template::Native(unit().instantiate())
}

fn index_of(class: &Class, name: &str) -> usize {
    class.find_field(name).unwrap().0
}

fn field_of(world: &World, entity: Entity, class: &'static Class, field: usize) -> Option<Value> {
    let component = world.find(entity, class.key()).ok()??;
    world.field(component, field).ok()
}

fn all_that(world: &World, passes: impl Fn(Entity) -> bool) -> Vec<Entity> {
    world
        .entities(TypeKey::ANY)
        .filter(|it| passes(*it))
        .collect()
}

/// A world that is changed at random, in every way that moves an entity or writes a field.
struct Play {
    world: World,
    dice: Dice,
    snapshot: Snapshot,
}

impl Play {
    fn new(seed: u64) -> Self {
        let world = space();
        let mut play = Self {
            snapshot: world.snapshot().unwrap(),
            world,
            dice: Dice::new(seed),
        };
        (0..700).for_each(|_| play.spawn());
        play.snapshot = play.world.snapshot().unwrap();
        play
    }

    fn anyone(&mut self) -> Entity {
        let all = Vec::from_iter(self.world.entities_with_disabled(TypeKey::ANY));
        all[self.dice.below(all.len())]
    }

    /// One of the few entities that the others target.
    fn leader(&mut self) -> Entity {
        let mut all = self.world.entities_with_disabled(TypeKey::ANY);
        all.nth(self.dice.below(4)).unwrap()
    }

    fn spawn(&mut self) {
        let velocity = self.dice.point(400.0);
        let mover = with(Motion::default(), |it| {
            (it.velocity, it.separation_radius) = (velocity, 8.0);
        });
        let walker = with(Character::default(), |it| it.velocity = velocity);
        let mut parts = match self.dice.below(24) {
            0 => parts![dynamic(velocity), circle(4.0)].into(),
            1 => parts![kinematic(velocity), circle(4.0)].into(),
            2 => parts![walker, circle(4.0)].into(),
            3..10 => vec![mover.into()],
            10..14 => vec![Sprite::default().into()],
            _ => Vec::new(),
        };
        parts.extend((self.dice.below(5) > 0).then(a_unit));
        self.world.spawn(&parts, self.dice.point(600.0)).unwrap();
    }

    /// A change that the world refuses is as good as any.
    fn change(&mut self) {
        let (entity, other, leader) = (self.anyone(), self.anyone(), self.leader());
        let (point, number) = (self.dice.point(600.0), self.dice.below(9) as i64 - 3);
        let (world, target) = (&mut self.world, Value::Entity(Some(leader)));
        let units = Query::new([unit().key()]);
        let mut some = units.within(point, 150.0).unwrap();
        let own = world.require(entity, unit());
        let _ = match self.dice.below(18) {
            0 => return self.spawn(),
            1 => world.despawn(entity),
            2 => world.add(entity, &a_unit()).map(drop),
            3 => own.and_then(|it| world.remove(it)),
            4 => own.and_then(|it| world.set_field(it, TARGET, target)),
            5 => world.fill(&mut some, unit(), TARGET, target),
            6 => world.add_to(&mut some, unit(), POINTS, Value::Int(number)),
            7 => world.set_position(entity, point),
            8 => world.teleport(entity, point),
            9 => world.add_to(&mut some, Transform::class(), 0, Value::Vector(point / 9.0)),
            10 => world.set_parent(entity, Some(other)),
            11 => world.set_enabled(entity, number > 0),
            12 => (world.require(other, unit()))
                .and_then(|it| Ok(world.record(it)?.to_vec()))
                .and_then(|bytes| world.set_record(own?, &bytes)),
            13 if number < 0 => world.restore(&self.snapshot),
            13 => world.snapshot().map(|it| self.snapshot = it),
            _ => world.step(DELTA).map(drop),
        };
    }

    fn check_searches(&mut self) {
        let (point, radius) = (self.dice.point(600.0), self.dice.between(0.0, 300.0));
        let (corner, leader) = (self.dice.point(600.0), self.leader());
        let (world, units) = (&mut self.world, Query::new([unit().key()]));
        let points = |world: &World, it| match field_of(world, it, unit(), POINTS) {
            Some(Value::Int(points)) => Some(points),
            _ => None,
        };

        let mut near = units.within(point, radius).unwrap();
        let expected = all_that(world, |it| {
            points(world, it).is_some()
                && position(world, it).distance_squared(point) <= radius * radius
        });
        assert_eq!(*world.rows(&mut near), expected);
        assert_eq!(world.first(&mut near), expected.first().copied());
        let weakest = expected.iter().copied().min_by_key(|it| points(world, *it));
        let strongest = (expected.iter().copied().rev()).max_by_key(|it| points(world, *it));
        assert_eq!(world.min_by(&mut near, unit(), POINTS), Ok(weakest));
        assert_eq!(world.max_by(&mut near, unit(), POINTS), Ok(strongest));

        let kinds = [TypeKey::of::<Motion>(), TypeKey::of::<Sprite>()];
        let boxed = Query::new([]).with_any(kinds).within_rect(point, corner);
        let weak =
            (boxed.unwrap()).where_field(unit(), POINTS, Value::Float(5.5), Comparison::Less);
        let (least, most) = (point.min(corner), point.max(corner));
        let expected = all_that(world, |it| {
            let place = position(world, it);
            kinds.iter().any(|kind| world.has(it, *kind))
                && (place.cmpge(least) & place.cmplt(most)).all()
                && points(world, it).is_some_and(|it| it <= 5)
        });
        assert_eq!(*world.rows(&mut weak.unwrap()), expected);

        let target = Value::Entity(Some(leader));
        let followers = units.where_field(unit(), TARGET, target.clone(), Comparison::Equal);
        let expected = all_that(world, |it| {
            field_of(world, it, unit(), TARGET).as_ref() == Some(&target)
        });
        assert_eq!(*world.rows(&mut followers.unwrap()), expected);
    }
}

#[test]
fn narrowed_queries_find_what_a_look_at_every_entity_finds() {
    for seed in 0..4 {
        let mut play = Play::new(seed);
        for _ in 0..150 {
            for _ in 0..=play.dice.below(3) {
                play.change();
            }
            // An index is only sorted for a frame with many searches.
            for _ in 0..[1, 1, 12][play.dice.below(3)] {
                play.check_searches();
            }
        }
    }
}

#[test]
fn changes_of_a_watch_add_up_to_its_rows() {
    let mut play = Play::new(9);
    let units = Query::new([unit().key()]).without([TypeKey::of::<Sprite>()]);
    let hurt = units.where_field(unit(), POINTS, Value::Int(5), Comparison::NotEqual);
    let queries = [
        units.within(Vec2::ZERO, 300.0).unwrap(),
        hurt.unwrap(),
        units,
    ];
    let mut watched = queries.map(|mut query| {
        let known = play.world.rows(&mut query).to_vec();
        (play.world.watch(query.clone()), query, known)
    });
    let mut counts = [0; 3];
    for _ in 0..300 {
        (0..=play.dice.below(4)).for_each(|_| play.change());
        for ((watch, query, known), count) in watched.iter_mut().zip(&mut counts) {
            let rows = play.world.rows(query);
            let exits = known.iter().filter(|it| !rows.contains(it));
            let entries = rows.iter().filter(|it| !known.contains(it));
            let expected =
                (exits.copied().map(Change::Exited)).chain(entries.copied().map(Change::Entered));
            let changes = play.world.changes(watch);
            assert_eq!(changes, Vec::from_iter(expected));
            (*known, *count) = (rows.to_vec(), *count + changes.len());
        }
    }
    assert!(counts.iter().all(|it| *it > 50), "{counts:?}");
}

#[test]
fn search_sees_writes_to_records_that_are_still_lent() {
    let mut world = World::new();
    let [leader, follower] = [(); 2].map(|()| world.spawn(&[a_unit()], Vec2::ZERO).unwrap());
    let (mut units, target) = (Query::new([unit().key()]), Value::Entity(Some(leader)));
    let mut followers =
        (units.where_field(unit(), TARGET, target.clone(), Comparison::Equal)).unwrap();
    assert_eq!(world.row_count(&mut followers), 0);
    let rows = world.rows(&mut units);
    let (records, _loan) = world.records(&rows, unit()).unwrap();
    let place = &mut records.bytes[records.stride + unit().offset(TARGET).unwrap()..];
    assert!(ValueType::Entity.encode(&target, place));
    assert_eq!(*world.rows(&mut followers), [follower]);
}

component! {
    /// Targets the oldest entity from its first update on.
    #[class("Hunter")]
    pub struct Hunter: Script {
        /// Whom.
        prey: Option<Entity> = None,
    }
}

impl NativeScript for Hunter {
    fn on_update(&mut self, context: &mut Context, _: f32) -> Result<()> {
        self.prey = context.world.first(&mut Query::new([]));
        Ok(())
    }
}

#[test]
fn index_follows_a_native_scripts_own_writes() {
    register_script::<Hunter>();
    let mut world = World::new();
    let prey = world.spawn(&[], Vec2::ZERO).unwrap();
    let hunter = world.spawn(&parts![Hunter::default()], Vec2::ZERO).unwrap();
    let (field, value) = (index_of(Hunter::class(), "prey"), Value::Entity(Some(prey)));
    let mut hunters =
        (Query::new([]).where_field(Hunter::class(), field, value, Comparison::Equal)).unwrap();
    assert_eq!(world.row_count(&mut hunters), 0);
    run(&mut world, 1);
    assert_eq!(*world.rows(&mut hunters), [hunter]);
}

#[test]
fn condition_on_a_base_class_looks_at_the_first_component_of_any_kind() {
    let mut world = World::new();
    let [hook, wall] = [(); 2].map(|()| world.spawn(&[], Vec2::ZERO).unwrap());
    let pin = |other| with(PinJoint::default(), |it| it.other = Some(other));
    let spring = |other| with(SpringJoint::default(), |it| it.other = Some(other));
    let pinned = world.spawn(&parts![pin(hook)], Vec2::X).unwrap();
    let both = world
        .spawn(&parts![spring(wall), pin(hook)], Vec2::X)
        .unwrap();
    let sprung = world.spawn(&parts![spring(hook)], Vec2::X).unwrap();
    let (other, value) = (index_of(Joint::class(), "other"), Value::Entity(Some(hook)));
    let mut hanging =
        (Query::new([]).where_field(Joint::class(), other, value, Comparison::Equal)).unwrap();
    assert_eq!(*world.rows(&mut hanging), [pinned, sprung]);
    world.despawn(wall).unwrap();
    assert_eq!(*world.rows(&mut hanging), [pinned, both, sprung]);
    world.despawn_all(&mut hanging).unwrap();
    assert_eq!(world.entity_count(), 1);
}

#[test]
fn condition_or_area_that_makes_no_sense_is_refused() {
    let (mut world, mut all) = (World::new(), Query::new([]));
    let nobody = || Value::Entity(None);
    assert_refused(
        all.where_field(unit(), TARGET, nobody(), Comparison::Less),
        "field",
    );
    assert_refused(
        all.where_field(unit(), POINTS, nobody(), Comparison::Equal),
        "value",
    );
    assert_refused(
        all.where_field(unit(), 9, nobody(), Comparison::Equal),
        "field",
    );
    assert_refused(all.within(Vec2::NAN, 1.0), "point");
    assert_refused(all.within(Vec2::ZERO, -1.0), "radius");
    assert_refused(all.within_rect(Vec2::ZERO, Vec2::INFINITY), "rect");
    assert_refused(world.max_by(&mut all, unit(), TARGET), "field");
}

#[test]
fn collision_watch_passes_on_only_its_own_pairs_from_the_first_querys_side() {
    let mut world = space();
    let parts = [
        dynamic(at(300.0, 0.0)).into(),
        circle(10.0).into(),
        a_unit(),
    ];
    let own = world.spawn(&parts, Vec2::ZERO).unwrap();
    let sensor = with(circle(10.0), |it| it.sensor = true);
    world.spawn(&parts![sensor.clone()], at(50.0, 0.0)).unwrap();
    let coin = (world.spawn(&parts![sensor, Sprite::default()], at(150.0, 0.0))).unwrap();
    let coins = Query::new([TypeKey::of::<Sprite>()]);
    let mut watch = CollisionWatch::new(Query::new([unit().key()]), coins);
    let events = run(&mut world, 60);
    assert_eq!(events.len(), 4);
    let own_events = events
        .into_iter()
        .filter_map(|it| watch.filter(&mut world, it));
    let sides = own_events.map(|it| {
        (
            it.phase,
            it.contact.collider.entity,
            it.contact.other.entity,
        )
    });
    let expected = [(Phase::Started, own, coin), (Phase::Ended, own, coin)];
    assert_eq!(Vec::from_iter(sides), expected);
}
