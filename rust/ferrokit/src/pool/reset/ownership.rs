//! Which of the objects and containers that an instance holds are its own.
//!
//! Resetting what belongs to the game would destroy the game's data, so nothing is guessed. What is
//! older than the instance is the game's. What only the instance refers to is its own. Anything else
//! is in doubt, until another instance shows that it is shared.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use godot::classes::Resource;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::container::{SavedContainer, identity, is_container, reference_count};
use super::csharp::SavedFields;
use super::object::SavedObject;
use super::schema::Schemas;

/// An object or a container, for as long as it lives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Object(InstanceId),
    Container(u64),
}

impl Key {
    fn of(value: &Variant) -> Option<Self> {
        match value.get_type() {
            VariantType::OBJECT => value.object_id_unchecked().map(Self::Object),
            _ => is_container(value).then(|| Self::Container(identity(value))),
        }
    }
}

/// Says that an instance started with some data to which others refer too.
pub(super) struct Claim {
    /// Keeps the key from passing to other data.
    _data: Variant,
    /// A later instance started with the very same data.
    is_shared: Cell<bool>,
}

/// The claims of one pool's instances.
#[derive(Default)]
pub(super) struct Claims {
    claims: RefCell<FxHashMap<Key, Weak<Claim>>>,
}

impl Claims {
    fn find(&self, key: Key) -> Option<Rc<Claim>> {
        self.claims.borrow().get(&key)?.upgrade()
    }

    fn add(&self, data: Variant) -> Rc<Claim> {
        let key = Key::of(&data);
        let claim = Rc::new(Claim {
            _data: data,
            is_shared: Cell::new(false),
        });
        let mut claims = self.claims.borrow_mut();
        if claims.len() == claims.capacity() {
            claims.retain(|_, claim| claim.strong_count() > 0);
            let room = claims.len();
            claims.reserve(room);
        }
        claims.extend(key.map(|key| (key, Rc::downgrade(&claim))));
        claim
    }
}

pub(super) enum Data {
    Object(Box<SavedObject>),
    Container(SavedContainer),
}

impl Data {
    pub fn to_variant(&self) -> Variant {
        match self {
            Self::Object(saved) => saved.object.to_variant(),
            Self::Container(saved) => saved.container.clone(),
        }
    }

    /// An object that is freed by hand counts as having none.
    pub fn reference_count(&self) -> Option<u32> {
        match self {
            Self::Container(saved) => reference_count(&saved.container),
            Self::Object(saved) if !saved.object.instance_id_unchecked().is_ref_counted() => {
                Some(0)
            }
            Self::Object(saved) => {
                let counted = saved.object.clone().try_cast::<RefCounted>().ok()?;
                u32::try_from(counted.get_reference_count() - 1).ok()
            }
        }
    }

    fn held(&self) -> Box<dyn Iterator<Item = &Variant> + '_> {
        match self {
            Self::Object(saved) => Box::new(saved.held()),
            Self::Container(saved) => Box::new(saved.held().iter()),
        }
    }
}

/// Where an object or a container was first found.
#[derive(Clone, Copy)]
pub(super) enum Holder {
    Node(usize),
    Held(usize),
}

/// An object or a container that the instance started with, and that may be its own.
pub(super) struct Held {
    pub data: Data,
    pub holder: Holder,
    doubt: Option<Doubt>,
    /// How many of its references are the instance's, or the pool's.
    known_references: u32,
}

struct Doubt {
    claim: Rc<Claim>,
    /// The claim on the data to which others refer, if this is only a part of that.
    whole: Rc<Claim>,
    /// That data is an object that was made along with the instance.
    is_new_object: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Instance,
    Game,
    Unknown,
}

impl Held {
    /// `has_peers` says whether the pool has made another instance.
    pub fn owner(&self, has_peers: bool) -> Owner {
        match &self.doubt {
            None => Owner::Instance,
            Some(it) if it.claim.is_shared.get() || it.whole.is_shared.get() => Owner::Game,
            // It is no object that the first instance makes for all of them.
            Some(it) if it.is_new_object && has_peers => Owner::Instance,
            Some(_) => Owner::Unknown,
        }
    }
}

/// Everything that the nodes of one instance hold, holders before what they hold.
#[derive(Default)]
pub(super) struct Survey {
    pub held: Vec<Held>,
    pub csharp: Option<SavedFields>,
    /// Kept so that the evidence outlives the instance that made the claim.
    pub shared: Vec<Rc<Claim>>,
}

struct Walk<'a> {
    survey: Survey,
    root: InstanceId,
    schemas: &'a Schemas,
    claims: &'a Claims,
    /// The index in `held`, or `None` for what is not the instance's.
    visited: FxHashMap<Key, Option<usize>>,
}

impl Survey {
    /// The first of `nodes` is the root.
    pub fn of(nodes: &[SavedObject], schemas: &Schemas, claims: &Claims) -> Option<Self> {
        let mut walk = Walk {
            survey: Self::default(),
            root: nodes.first()?.object.instance_id_unchecked(),
            schemas,
            claims,
            visited: FxHashMap::default(),
        };
        for (at, node) in nodes.iter().enumerate() {
            node.held()
                .for_each(|value| walk.visit(value, Holder::Node(at)));
            if node.schema.is_csharp {
                walk.visit_fields(&node.object, Holder::Node(at));
            }
        }
        let mut at = 0;
        while let Some(held) = walk.survey.held.get(at) {
            let values = held.data.held().filter(|value| Key::of(value).is_some());
            let values: Vec<_> = values.cloned().collect();
            if let Data::Object(saved) = &held.data
                && saved.schema.is_csharp
            {
                walk.visit_fields(&saved.object.clone(), Holder::Held(at));
            }
            values
                .iter()
                .for_each(|value| walk.visit(value, Holder::Held(at)));
            at += 1;
        }
        walk.raise_doubts();
        Some(walk.survey)
    }
}

impl Walk<'_> {
    fn visit_fields(&mut self, object: &Gd<Object>, holder: Holder) {
        if self.survey.csharp.is_none() {
            self.survey.csharp = SavedFields::new();
        }
        let fields = self
            .survey
            .csharp
            .as_ref()
            .filter(|_| object.is_instance_valid());
        for value in fields.map(|it| it.add(object)).unwrap_or_default() {
            self.visit(&value, holder);
        }
    }

    fn visit(&mut self, value: &Variant, holder: Holder) {
        let Some(key) = Key::of(value) else {
            return;
        };
        if !self.visited.contains_key(&key) {
            let data = self.capture(key, value);
            let at = data.is_some().then_some(self.survey.held.len());
            self.visited.insert(key, at);
            self.survey.held.extend(data.map(|data| Held {
                data,
                holder,
                doubt: None,
                known_references: 1,
            }));
        }
        if let Some(at) = self.visited[&key] {
            // The holder's reference, and the one in the holder's saved values.
            self.survey.held[at].known_references += 2;
        }
    }

    fn capture(&mut self, key: Key, value: &Variant) -> Option<Data> {
        if let Some(claim) = self.claims.find(key) {
            claim.is_shared.set(true);
            self.survey.shared.push(claim);
            return None;
        }
        let Key::Object(id) = key else {
            return SavedContainer::capture(value).map(Data::Container);
        };
        // An id starts with a number that counts up, after the bit that marks a `RefCounted`.
        let age = |id: InstanceId| id.to_i64() & i64::MAX;
        (age(id) > age(self.root)).then_some(())?;
        let object = Gd::<Object>::try_from_instance_id(id).ok()?;
        let resource = object.clone().try_cast::<Resource>().ok();
        let is_loaded = resource.is_some_and(|it| !it.get_path().is_empty());
        // Ferrokit's objects, such as an entity's components, stand for data that is elsewhere.
        let is_handle = object.get_class().begins_with("Kit");
        if is_loaded || is_handle || object.is_class("Node") || object.is_class("Script") {
            return None;
        }
        let schema = self.schemas.of(&object);
        SavedObject::capture(object, schema, Vec::new()).map(|it| Data::Object(Box::new(it)))
    }

    fn raise_doubts(&mut self) {
        let is_referred_to = |held: &Held| {
            let count = held.data.reference_count();
            // The engine itself refers to its resources, from places that no property shows.
            let is_engines = matches!(&held.data, Data::Object(saved)
                if saved.object.is_class("Resource") && saved.object.get_script().is_none());
            !is_engines && count.is_none_or(|count| count > held.known_references)
        };
        let held = &mut self.survey.held;
        let is_object = |held: &Held| matches!(held.data, Data::Object(_));
        let mut wholes: Vec<_> = (0..held.len())
            .filter(|at| is_referred_to(&held[*at]))
            .collect();
        // Containers go first, since the doubt about them is the stronger one.
        wholes.sort_by_key(|at| is_object(&held[*at]));
        for start in wholes {
            let is_new_object = is_object(&held[start]);
            let (mut unvisited, mut whole) = (vec![start], None);
            while let Some(at) = unvisited.pop() {
                if held[at].doubt.is_some() {
                    continue;
                }
                let claim = self.claims.add(held[at].data.to_variant());
                held[at].doubt = Some(Doubt {
                    whole: whole.get_or_insert_with(|| claim.clone()).clone(),
                    claim,
                    is_new_object,
                });
                let index = |value| *self.visited.get(&Key::of(value)?)?;
                unvisited.extend(held[at].data.held().filter_map(index));
            }
        }
    }
}
