//! Classes that are declared while the game runs.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::class::Storage;
use super::record::{Layout, Place, plain_size};
use super::{Class, Field, Hint, Rules, Value, ValueType};
use crate::{Error, Result, TypeKey};

/// One field of a [`DataClass`].
#[derive(Debug, Clone)]
pub struct DataField {
    /// Its name.
    pub name: String,
    /// What it holds. An enum is an int here.
    pub value_type: ValueType,
    /// What it starts as.
    pub default: Value,
    /// How the inspector shows it.
    pub hint: Hint,
    /// Where in the record it lies, if the host has laid that out.
    pub offset: Option<usize>,
}

/// The declaration of a component that is nothing but fields, such as a script's or a C# struct's.
///
/// Each component is one record of bytes. Text, points and assets lie beside it. An entity takes
/// 16 bytes: its serial, which is 0 for none, and then its slot. Floats take any value, also an
/// infinite one.
///
/// ```
/// use ferrokit_ecs::declare::{DataClass, DataField, Hint, Integer, ValueType};
/// use ferrokit_ecs::{TypeKey, Value};
///
/// let points = DataField {
///     name: "points".into(),
///     value_type: ValueType::Int(Integer::U8),
///     default: Value::Int(3),
///     hint: Hint::None,
///     offset: None,
/// };
/// let (name, key) = ("Health".into(), TypeKey(1 << 63));
/// let class = DataClass { name, key, parent: None, fields: vec![points], size: None }.declare()?;
/// let mut health = class.instantiate();
/// assert!(health.set_field(0, Value::Int(256)).is_err());
/// assert_eq!(health.field(0), Value::Int(3));
/// # Ok::<(), ferrokit_ecs::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct DataClass {
    /// Its name.
    pub name: String,
    /// What queries know it by. Its highest bit must be set.
    pub key: TypeKey,
    /// The data class that it extends.
    pub parent: Option<&'static Class>,
    /// Its fields, starting with its parent's.
    pub fields: Vec<DataField>,
    /// The bytes of a record, if the host has laid that out.
    pub size: Option<usize>,
}

/// Every declaration of each key, the newest last. A class lives for good, so an equal one is not made twice.
fn declared() -> MutexGuard<'static, FxHashMap<TypeKey, Vec<&'static Class>>> {
    static DECLARED: LazyLock<Mutex<FxHashMap<TypeKey, Vec<&'static Class>>>> =
        LazyLock::new(Mutex::default);
    DECLARED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets go of the defaults of all data classes, which may hold the host's assets. Call it while the
/// host can still free those.
pub fn forget_data_defaults() {
    let classes: Vec<_> = declared().values().flatten().copied().collect();
    for layout in classes.into_iter().filter_map(Class::layout) {
        layout.set_defaults(Vec::new());
    }
}

impl Class {
    /// The newest declaration with its key, which for a Rust class is itself.
    pub(crate) fn newest(&'static self) -> &'static Self {
        let find = || declared().get(&self.key())?.last().copied();
        self.is_data().then(find).flatten().unwrap_or(self)
    }
}

impl DataClass {
    /// Checks it, and gives its class. Declaring it again gives the same class, with the new defaults.
    pub fn declare(self) -> Result<&'static Class> {
        let (places, size) = self.lay_out()?;
        let class = self.intern(places, size);
        let mut probe = class.instantiate();
        for (index, field) in self.fields.iter().enumerate() {
            probe.set_field(index, field.default.clone())?;
        }
        let defaults = self.fields.into_iter().map(|it| it.default).collect();
        (class.layout().expect("it is a data class")).set_defaults(defaults);
        Ok(class)
    }

    fn lay_out(&self) -> Result<(Vec<Place>, usize)> {
        let refuse = |expected, found: &str| Err(Error::bad_value("fields", expected, found));
        let inherited = self.parent.map_or(&[][..], |parent| &parent.fields);
        if self.fields.len() < inherited.len()
            || !inherited.iter().zip(&self.fields).all(is_declared_by)
        {
            return refuse("the parent's and then its own", &self.name);
        }
        let (mut places, mut end, mut beside) = (Vec::new(), 0_usize, 0);
        for field in &self.fields {
            if matches!(field.value_type, ValueType::Enum(_)) {
                return refuse("ints in place of enums", &field.name);
            }
            let Some(size) = plain_size(field.value_type) else {
                places.push(Place::Beside(beside));
                beside += 1;
                continue;
            };
            let next = end.next_multiple_of(size.next_power_of_two().min(8));
            let offset = field.offset.unwrap_or(next);
            end = end.max(offset.saturating_add(size));
            places.push(Place::Record(offset));
        }
        match self.size {
            Some(size) if size < end => refuse("within the record", &self.name),
            size => Ok((places, size.unwrap_or(end.next_multiple_of(4)))),
        }
    }

    fn intern(&self, places: Vec<Place>, size: usize) -> &'static Class {
        let mut declared = declared();
        let versions = declared.entry(self.key).or_default();
        let is_equal = |it: &&'static Class| {
            (it.name, it.parent) == (&self.name, self.parent)
                && (it.layout()).is_some_and(|it| (&it.places, it.size) == (&places, size))
                && it.fields.iter().zip(&self.fields).all(is_declared_by)
                && (it.fields.iter().zip(&self.fields)).all(|(a, b)| a.rules.hint == b.hint)
        };
        if let Some(index) = versions.iter().position(is_equal) {
            versions[index..].rotate_left(1);
            return versions[versions.len() - 1];
        }
        let field = |it: &DataField| Field {
            name: it.name.clone().leak(),
            doc: "",
            value_type: it.value_type,
            rules: Rules::NONE.shown_as(it.hint),
        };
        let storage = Storage::Records(self.key, Layout::new(places, size));
        let mut class = Class::with_storage(self.name.clone().leak(), "", storage);
        (class.parent, class.fields) = (self.parent, self.fields.iter().map(field).collect());
        let class = &*Box::leak(Box::new(class));
        versions.push(class);
        class
    }
}

fn is_declared_by((field, declared): (&Field, &DataField)) -> bool {
    (field.name, field.value_type) == (&declared.name, declared.value_type)
}
