//! Plays random changes on a store and on a plain list, which must agree after each one.

use std::collections::BTreeSet;
use std::sync::Arc;

use ferrokit_ecs::declare::{DataClass, DataField, Hint, Integer, ValueType};
use ferrokit_ecs::{
    Addend, Asset, Class, Component, ComponentRef, Decoder, Encoder, Entity, Error, Hosted,
    Placement, Query, Result, Snapshot, Store, Template, TypeKey, Value, component,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

component! {
    /// A transform.
    #[class("Spot")]
    struct Spot { number: i64 = 0 }
}

impl Placement for Spot {
    type Transform = Self;

    fn transform(&self) -> &Self {
        self
    }
}

component! {
    /// One of which an entity can have several.
    #[class("Shape", repeatable())]
    struct Shape { number: i64 = 0 }
}

component! {
    /// One that extends another.
    #[class("Ring")]
    struct Ring: Shape {}
}

component! {
    /// One of which an entity can have one.
    #[class("Tag")]
    struct Tag { number: i64 = 0 }
}

const DATA: TypeKey = TypeKey(1 << 63);
const HEIR: TypeKey = TypeKey(1 << 63 | 1);
const OBJECT: TypeKey = TypeKey(1 << 63 | 2);

fn declare(
    key: TypeKey,
    parent: Option<&'static Class>,
    fields: &[(&str, ValueType, Value)],
) -> &'static Class {
    let field = |(name, value_type, default): &(&str, _, Value)| DataField {
        name: (*name).to_owned(),
        value_type: *value_type,
        default: default.clone(),
        hint: Hint::None,
        offset: None,
    };
    let (name, fields) = (
        format!("Data{}", key.0 & 0xFF),
        fields.iter().map(field).collect(),
    );
    DataClass {
        name,
        key,
        parent,
        fields,
        size: None,
    }
    .declare()
    .unwrap()
}

fn data_class(key: TypeKey) -> &'static Class {
    let fields = [
        ("number", ValueType::Int(Integer::I64), Value::Int(0)),
        ("text", ValueType::Text, Value::Text(String::new())),
        ("flag", ValueType::Bool, Value::Bool(true)),
    ];
    declare(key, (key == HEIR).then(|| data_class(DATA)), &fields)
}

/// The kinds of component, of which the last is the host's.
const KINDS: usize = 6;

fn class_of(kind: usize) -> Option<&'static Class> {
    [
        Shape::class(),
        Ring::class(),
        Tag::class(),
        data_class(DATA),
        data_class(HEIR),
    ]
    .get(kind)
    .copied()
}

fn key_of(kind: usize) -> TypeKey {
    class_of(kind).map_or(OBJECT, Class::key)
}

fn counts_as(kind: usize, other: usize) -> bool {
    kind == other || (kind, other) == (1, 0) || (kind, other) == (4, 3)
}

fn object(number: i64) -> Hosted {
    Hosted {
        object: Asset::new(number as u64, ()),
        types: [OBJECT].into(),
    }
}

/// Each component holds a number that no other has had.
fn template(kind: usize, number: i64) -> Template {
    let Some(class) = class_of(kind) else {
        return Template::Hosted(object(number));
    };
    let mut component = class.instantiate();
    component.set_field(0, Value::Int(number)).unwrap();
    if class.is_data() {
        component
            .set_field(1, Value::Text(format!("{kind}")))
            .unwrap();
    }
    Template::Native(component)
}

struct Numbers;

impl Encoder for Numbers {
    fn asset(&mut self, asset: &Asset) -> Result<Vec<u8>> {
        Ok(asset.id().to_le_bytes().into())
    }

    fn hosted(&mut self, _: ComponentRef, hosted: &Hosted) -> Result<Vec<u8>> {
        Encoder::asset(self, &hosted.object)
    }

    fn data_class(&mut self, class: &'static Class) -> Result<Vec<u8>> {
        Ok(class.key().0.to_le_bytes().into())
    }
}

impl Decoder for Numbers {
    fn asset(&mut self, bytes: &[u8]) -> Result<Asset> {
        Ok(Asset::new(
            u64::from_le_bytes(bytes.try_into().unwrap()),
            (),
        ))
    }

    fn hosted(&mut self, _: ComponentRef, bytes: &[u8]) -> Result<Hosted> {
        Ok(object(Decoder::asset(self, bytes)?.id() as i64))
    }

    fn data_class(&mut self, bytes: &[u8]) -> Result<&'static Class> {
        Ok(data_class(TypeKey(u64::from_le_bytes(
            bytes.try_into().unwrap(),
        ))))
    }
}

#[derive(Clone)]
struct Modelled {
    entity: Entity,
    uuid: uuid::Uuid,
    name: String,
    parts: Vec<(ComponentRef, usize, i64)>,
    parent: Option<Entity>,
    is_enabled: bool,
}

/// The entity, its parent, and so on.
fn line(model: &[Modelled], entity: Entity) -> impl Iterator<Item = &Modelled> {
    let find = |entity: Entity| model.iter().find(|it| it.entity == entity);
    std::iter::successors(find(entity), move |it| find(it.parent?))
}

impl Modelled {
    fn first(&self, kind: usize) -> Option<usize> {
        self.parts.iter().position(|it| counts_as(it.1, kind))
    }

    fn matches(&self, (with, without): &(Vec<usize>, Vec<usize>)) -> bool {
        let has = |kind: &usize| self.first(*kind).is_some();
        with.iter().all(has) && !without.iter().any(has)
    }
}

#[derive(Debug, Clone)]
enum Change {
    Spawn(Vec<usize>, usize),
    Despawn(usize, usize),
    Add(usize, usize),
    Remove(usize, usize),
    Rename(usize, u8),
    SetParent(usize, Option<usize>),
    Switch(usize, usize, bool),
    AddToAll(usize),
    Ask(Vec<usize>, Vec<usize>, bool),
    Snapshot(bool),
    Restore,
}

fn any_change() -> impl Strategy<Value = Change> {
    let (kinds, any_index) = (|| prop::collection::vec(0..KINDS, 0..3), || 0..1000_usize);
    prop_oneof![
        4 => (kinds(), 1..40_usize).prop_map(|(kinds, count)| Change::Spawn(kinds, count)),
        4 => (any_index(), 1..50_usize).prop_map(|(at, count)| Change::Despawn(at, count)),
        4 => (any_index(), 0..KINDS).prop_map(|(at, kind)| Change::Add(at, kind)),
        4 => (any_index(), any_index()).prop_map(|(at, part)| Change::Remove(at, part)),
        2 => (any_index(), 0..3_u8).prop_map(|(at, name)| Change::Rename(at, name)),
        4 => (any_index(), prop::option::weighted(0.8, any_index())).prop_map(|(at, to)| Change::SetParent(at, to)),
        4 => (any_index(), 1..8_usize, any::<bool>()).prop_map(|(at, count, on)| Change::Switch(at, count, on)),
        1 => (0..KINDS - 1).prop_map(Change::AddToAll),
        6 => (kinds(), kinds(), prop::bool::weighted(0.1)).prop_map(|(a, b, keeps)| Change::Ask(a, b, keeps)),
        1 => any::<bool>().prop_map(Change::Snapshot),
        1 => Just(Change::Restore),
    ]
}

type Kinds = (Vec<usize>, Vec<usize>);

#[derive(Default)]
struct Game {
    store: Store<Spot>,
    model: Vec<Modelled>,
    ever: Vec<Entity>,
    queries: Vec<(Query, Kinds, Option<Vec<Entity>>)>,
    saved: Option<(Snapshot<Spot>, Vec<Modelled>, u64)>,
    numbers: i64,
}

impl Game {
    fn template(&mut self, kind: usize) -> Template {
        self.numbers += 1;
        template(kind, self.numbers)
    }

    fn spawn(&mut self, kinds: &[usize]) -> Option<Entity> {
        let first = self.numbers + 1;
        let templates: Vec<_> = kinds.iter().map(|kind| self.template(*kind)).collect();
        let spot = self.store.check_spawn(&templates, 1).ok()?;
        let entity = self.store.spawn(&templates, spot, None);
        let handles = self.store.parts(entity).unwrap().map(|it| it.0);
        let parts = handles
            .zip(kinds)
            .zip(first..)
            .map(|((it, kind), number)| (it, *kind, number))
            .collect();
        let (uuid, name) = (self.store.uuid(entity).unwrap(), String::new());
        self.model.push(Modelled {
            entity,
            uuid,
            name,
            parts,
            parent: None,
            is_enabled: true,
        });
        self.ever.push(entity);
        Some(entity)
    }

    fn apply(&mut self, change: Change) {
        let count = self.model.len();
        match change {
            Change::Spawn(kinds, count) => {
                let batch: Vec<_> = (0..count).filter_map(|_| self.spawn(&kinds)).collect();
                if count % 8 == 0 {
                    let query = Query::among(batch.clone()).without([key_of(2)]);
                    self.queries.push((query, (vec![], vec![2]), Some(batch)));
                }
            }
            Change::Despawn(at, most) => {
                for left in (1..=count).rev().take(most) {
                    let entity = self.model.remove(at * left / 7 % left).entity;
                    for orphan in self.model.iter_mut().filter(|it| it.parent == Some(entity)) {
                        self.store.set_parent(orphan.entity, None);
                        orphan.parent = None;
                    }
                    self.store.despawn(entity);
                }
            }
            Change::Add(at, kind) if count > 0 => {
                let (template, own) = (self.template(kind), &mut self.model[at % count]);
                let is_second = (2..5).contains(&kind) && own.parts.iter().any(|it| it.1 == kind);
                assert_eq!(
                    self.store.check_add(own.entity, &template).is_err(),
                    is_second
                );
                if !is_second {
                    own.parts
                        .push((self.store.add(own.entity, &template), kind, self.numbers));
                }
            }
            Change::Remove(at, part) if count > 0 && !self.model[at % count].parts.is_empty() => {
                let parts = &mut self.model[at % count].parts;
                let (component, ..) = parts.remove(part % parts.len());
                self.store.remove(component).unwrap();
                assert_eq!(self.store.remove(component), Err(Error::RemovedComponent));
            }
            Change::Rename(at, length) if count > 0 => {
                let own = &mut self.model[at % count];
                own.name = "n".repeat(length.into());
                self.store.set_name(own.entity, &own.name).unwrap();
            }
            Change::SetParent(at, to) if count > 0 => {
                // Among a few, so that families grow deep.
                let pick = |at: usize| self.model[at % count.min(12)].entity;
                let (entity, parent) = (pick(at), to.map(pick));
                let is_circle =
                    parent.is_some_and(|it| line(&self.model, it).any(|it| it.entity == entity));
                let checked = parent.map_or(Ok(()), |it| self.store.check_parent(entity, it));
                assert_eq!(checked.err(), is_circle.then_some(Error::CircleOfParents));
                if !is_circle {
                    let local = Spot { number: at as i64 };
                    self.store.set_parent(entity, parent.map(|it| (it, local)));
                    self.model[at % count.min(12)].parent = parent;
                }
            }
            Change::Switch(at, most, is_enabled) if count > 0 => {
                for at in (at..).step_by(7).take(most) {
                    let own = &mut self.model[at % if at % 2 == 0 { count } else { count.min(12) }];
                    own.is_enabled = is_enabled;
                    self.store.set_enabled(own.entity, is_enabled);
                }
            }
            Change::AddToAll(kind) => self.add_to_all(kind),
            Change::Ask(with, without, keeps) => {
                let keys = |kinds: &[usize]| Vec::from_iter(kinds.iter().map(|it| key_of(*it)));
                let query = Query::new(keys(&with)).without(keys(&without));
                self.queries.push((query, (with, without), None));
                self.compare();
                self.queries
                    .truncate(self.queries.len() - usize::from(!keeps));
            }
            Change::Snapshot(through_data) => {
                let mut snapshot = self.store.snapshot();
                if through_data {
                    let find = |name: &str| (0..3).filter_map(class_of).find(|it| it.name == name);
                    snapshot = Snapshot::decode(
                        snapshot.encode(&mut Numbers).unwrap(),
                        find,
                        &mut Numbers,
                    )
                    .unwrap();
                }
                self.saved = Some((snapshot, self.model.clone(), self.store.checksum()));
            }
            Change::Restore => {
                if let Some((snapshot, model, checksum)) = &self.saved {
                    self.store
                        .restore(snapshot, Spot::clone, |_, it| it.clone());
                    self.model.clone_from(model);
                    assert_eq!(self.store.checksum(), *checksum);
                }
            }
            _ => {}
        }
    }

    fn add_to_all(&mut self, kind: usize) {
        let (class, mut query) = (
            class_of(kind).unwrap(),
            Query::new([key_of(kind)]).with_disabled(),
        );
        let addend = Addend::Value(Value::Int(1 << 40));
        let rows = self.store.rows(&mut query);
        if let Some(sums) = self.store.add_column(&rows, class, 0, &addend).unwrap() {
            self.store
                .write_column(&rows, class, 0, |row| sums[row].clone())
                .unwrap();
        }
        let mut expected = Vec::new();
        for own in &mut self.model {
            if let Some(first) = own.first(kind) {
                own.parts[first].2 += 1 << 40;
                expected.push(Value::Int(own.parts[first].2));
            }
        }
        let mut found = Vec::new();
        self.store
            .read_column(&rows, class, 0, |it| found.push(it))
            .unwrap();
        assert_eq!(found, expected);
    }

    fn compare(&mut self) {
        let Self { store, model, .. } = self;
        assert!(
            store
                .entities_with_disabled(TypeKey::ANY)
                .eq(model.iter().map(|it| it.entity))
        );
        let is_active = |own: &&Modelled| {
            own.is_enabled && (own.parent).is_none_or(|it| line(model, it).all(|it| it.is_enabled))
        };
        let active = Vec::from_iter(model.iter().filter(is_active));
        assert!((store.entities(TypeKey::ANY)).eq(active.iter().map(|it| it.entity)));
        let shapes = active.iter().flat_map(|own| {
            let shapes = own.parts.iter().filter(|it| it.1 == 0);
            shapes.map(|it| (own.entity.slot, it.2))
        });
        let mut view = store.columns.view_mut::<Shape>();
        let passed = view.iter_mut().map(|(slot, it)| (slot, it.number));
        assert_eq!(BTreeSet::from_iter(passed), BTreeSet::from_iter(shapes));
        for own in model.iter().filter(|it| it.parent.is_some()) {
            let parent = own.parent.unwrap();
            assert_eq!(
                store.hierarchy.depth(own.entity.slot),
                line(model, parent).count()
            );
            let siblings = model.iter().filter(|it| it.parent == own.parent);
            assert_eq!(
                store.children(parent),
                Ok(siblings.map(|it| it.entity).collect())
            );
        }
        assert_eq!(
            self.ever.iter().filter(|it| store.contains(**it)).count(),
            model.len()
        );
        for (own, place) in model.iter().zip(1..) {
            assert_eq!(store.find_by_uuid(own.uuid), Some(own.entity));
            assert_eq!(store.parent(own.entity), Ok(own.parent));
            assert_eq!(store.is_enabled(own.entity), Ok(own.is_enabled));
            assert_eq!(store.spawn_number(own.entity), Some(place));
            assert!(
                store
                    .parts(own.entity)
                    .unwrap()
                    .map(|it| it.0)
                    .eq(own.parts.iter().map(|it| it.0))
            );
            for &(component, kind, number) in &own.parts {
                match store.part(component).unwrap().unwrap().hosted() {
                    Some(hosted) => assert_eq!(hosted.object.id(), number as u64),
                    None => assert_eq!(store.field(component, 0), Ok(Value::Int(number))),
                }
                if (3..5).contains(&kind) {
                    assert_eq!(
                        store.field(component, 1),
                        Ok(Value::Text(format!("{kind}")))
                    );
                }
            }
            let shape = own.parts.iter().find(|it| it.1 == 0).map(|it| it.2);
            assert_eq!(
                store
                    .columns
                    .view::<Shape>()
                    .get(own.entity.slot)
                    .map(|it| it.number),
                shape
            );
        }
        for name in ["n", "nn"] {
            assert_eq!(
                store.find_by_name(name),
                model.iter().find(|it| it.name == name).map(|it| it.entity)
            );
        }
        for (query, kinds, among) in &mut self.queries {
            let expected: Vec<_> = (model
                .iter()
                .filter(|it| it.matches(kinds))
                .map(|it| it.entity))
            .filter(|it| among.as_ref().is_none_or(|among| among.contains(it)))
            .collect();
            assert_eq!(*store.rows(&mut query.with_disabled()), expected);
            let mut expected = expected;
            expected.retain(|it| store.is_active(it.slot));
            assert_eq!(store.row_count(query), expected.len());
            assert_eq!(*store.rows(query), expected);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(24) })]

    #[test]
    fn store_agrees_with_a_plain_list(changes in prop::collection::vec(any_change(), 200..300)) {
        let mut game = Game::default();
        for change in changes {
            game.apply(change);
            game.compare();
        }
    }
}

#[test]
fn rows_are_listed_again_only_when_one_joins_or_leaves() {
    let mut game = Game::default();
    let (tagged, mut query) = (game.spawn(&[2]).unwrap(), Query::new([key_of(2)]));
    let rows = game.store.rows(&mut query);
    game.spawn(&[0]);
    game.store.add(tagged, &template(3, 0));
    assert!(Arc::ptr_eq(
        &rows,
        &game.store.rows(&mut Query::new([key_of(2)]))
    ));
    game.spawn(&[2]);
    assert_eq!(game.store.rows(&mut query).len(), 2);
}

#[test]
fn redeclared_class_keeps_the_fields_that_remain_also_in_an_older_snapshot() {
    let (key, int) = (TypeKey(1 << 63 | 10), ValueType::Int(Integer::I64));
    let old = declare(
        key,
        None,
        &[("gone", int, Value::Int(1)), ("kept", int, Value::Int(2))],
    );
    let mut store = Store::<Spot>::default();
    let entity = store.spawn(
        &[Template::Native(old.instantiate())],
        Spot::default(),
        None,
    );
    let component = store.require(entity, old).unwrap();
    store.set_field(component, 1, Value::Int(i64::MAX)).unwrap();
    let snapshot = store.snapshot();

    let new = declare(
        key,
        Some(declare(TypeKey(1 << 63 | 11), None, &[])),
        &[
            ("kept", int, Value::Int(2)),
            ("new", ValueType::Text, Value::Text("a".into())),
        ],
    );
    store.redeclare(new);
    for _ in 0..2 {
        assert_eq!(store.field(component, 0), Ok(Value::Int(i64::MAX)));
        assert_eq!(store.field(component, 1), Ok(Value::Text("a".into())));
        assert_eq!(store.count(new.parent.unwrap().key()), 1);
        store.restore(&snapshot, Spot::clone, |_, it| it.clone());
    }
}

#[test]
fn sums_follow_gdscript_and_one_that_does_not_fit_changes_no_row() {
    let fields = [
        ("small", ValueType::Int(Integer::I8), Value::Int(3)),
        ("rate", ValueType::Double, Value::Float(-0.5)),
        (
            "large",
            ValueType::Int(Integer::I64),
            Value::Int((1 << 60) + 1),
        ),
        ("place", ValueType::Vector, Value::Vector((1.0, 2.0).into())),
    ];
    let class = declare(TypeKey(1 << 63 | 20), None, &fields);
    let mut store = Store::<Spot>::default();
    for _ in 0..2 {
        let template = Template::Native(class.instantiate());
        store.spawn(&[template], Spot::default(), None);
    }
    let rows = store.rows(&mut Query::new([class.key()]));
    store
        .write_column(&rows, class, 0, |row| Value::Int([3, 120][row]))
        .unwrap();
    let mut add = |field, addend| {
        let (is_done, mut values) = (
            store.add_column(&rows, class, field, &addend).is_ok(),
            Vec::new(),
        );
        store
            .read_column(&rows, class, field, |it| values.push(it.to_string()))
            .unwrap();
        (is_done, values.join(" "))
    };
    assert_eq!(
        add(0, Addend::Value(Value::Int(8))),
        (false, "3 120".into())
    );
    assert_eq!(
        add(0, Addend::Value(Value::Float(f64::NAN))),
        (false, "3 120".into())
    );
    assert_eq!(add(0, Addend::Field(3, 1.0)), (false, "3 120".into()));
    assert_eq!(add(0, Addend::Field(1, 7.0)), (true, "0 116".into()));
    assert_eq!(add(1, Addend::Field(0, 0.25)), (true, "-0.5 28.5".into()));
    assert_eq!(
        add(2, Addend::Field(0, 2.0)),
        (true, "1152921504606846977 1152921504606847209".into())
    );
    assert_eq!(
        add(3, Addend::Field(3, 0.5)),
        (true, "(1.5, 3.0) (1.5, 3.0)".into())
    );
}
