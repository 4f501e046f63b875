//! The run-time description of a component.

use std::any::Any;
use std::fmt::{self, Debug};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::record::Layout;
use super::{AnyComponent, Component, Place, RecordList, Rules, TypedList, Value, ValueType};
use crate::{ComponentRef, Error, Result, TypeKey};

/// One field of a component.
#[derive(Debug, Clone)]
pub struct Field {
    /// Its name in every language but C#.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// What it holds.
    pub value_type: ValueType,
    /// What it accepts.
    pub rules: Rules,
}

/// One argument of a [`Method`].
#[derive(Debug)]
pub struct Parameter {
    /// Its name.
    pub name: &'static str,
    /// What it takes.
    pub value_type: ValueType,
    /// What a caller that leaves it out means.
    pub default: Option<Value>,
}

/// Something that scripts can ask of a component that is in a world.
#[derive(Debug)]
pub struct Method {
    /// Its name.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// Its arguments.
    pub parameters: Vec<Parameter>,
    /// What it gives, if anything.
    pub returns: Option<ValueType>,
    /// Checks the arguments, of which none may be left out, and runs it on a component that is
    /// alive. It takes the world for which the method was declared.
    pub call: fn(&mut dyn Any, ComponentRef, &[Value]) -> Result<Value>,
}

/// How the components of a class are made and kept.
pub(crate) enum Storage {
    /// As a Rust type. Each such class has a small number of its own.
    Typed {
        number: usize,
        instantiate: fn() -> Box<dyn AnyComponent>,
        new_list: fn() -> Box<dyn TypedList>,
    },
    Records(TypeKey, Layout),
}

/// A component type, as [`component!`](crate::component) or a [`DataClass`](super::DataClass) declared it.
pub struct Class {
    /// The name that scripts and files use.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// The class that it extends.
    pub parent: Option<&'static Class>,
    /// Its fields, starting with its parent's.
    pub fields: Vec<Field>,
    /// Its methods, without its parent's.
    pub methods: Vec<Method>,
    /// Whether it is only a base for other classes.
    pub is_abstract: bool,
    /// Whether an entity can have several.
    pub is_repeatable: bool,
    /// How many fields at the end are [relative](Self::relative_fields).
    relative_count: usize,
    pub(crate) storage: Storage,
}

/// The options of `#[class(…)]`.
impl Class {
    /// It is only a base for other classes.
    pub fn abstract_base(self) -> Self {
        Self {
            is_abstract: true,
            ..self
        }
    }

    /// An entity can have several, also of the classes that extend it.
    pub fn repeatable(self) -> Self {
        Self {
            is_repeatable: true,
            ..self
        }
    }

    /// For a store's transform: gives each field a twin with this name and help text, which stands
    /// for the same thing relative to the entity's parent. A twin is no member of the struct. Outside
    /// a store there is no parent, so there it is another name for its field.
    #[doc(hidden)]
    pub fn relative_fields(mut self, twins: &[(&'static str, &'static str)]) -> Self {
        assert_eq!(twins.len(), self.fields.len(), "each field has one twin");
        for (index, &(name, doc)) in twins.iter().enumerate() {
            let original = self.fields[index].clone();
            self.fields.push(Field {
                name,
                doc,
                ..original
            });
        }
        self.relative_count = twins.len();
        self
    }
}

impl Class {
    /// A component of this class with every field at its default.
    pub fn instantiate(&'static self) -> Box<dyn AnyComponent> {
        match &self.storage {
            Storage::Typed { instantiate, .. } => instantiate(),
            Storage::Records(..) => {
                let mut template = RecordList::new(self);
                template.push_default();
                Box::new(template)
            }
        }
    }

    /// What queries know it by.
    #[inline]
    pub fn key(&'static self) -> TypeKey {
        match self.storage {
            Storage::Typed { .. } => TypeKey(std::ptr::from_ref(self).addr() as u64),
            Storage::Records(key, _) => key,
        }
    }

    /// Whether it was declared while the game runs, as a [`DataClass`](super::DataClass).
    #[inline]
    pub fn is_data(&self) -> bool {
        self.layout().is_some()
    }

    #[inline]
    pub(crate) fn layout(&self) -> Option<&Layout> {
        match &self.storage {
            Storage::Typed { .. } => None,
            Storage::Records(_, layout) => Some(layout),
        }
    }

    /// Where a data class keeps a field.
    pub(crate) fn place(&self, field: usize) -> Option<Place> {
        self.layout()?.places.get(field).copied()
    }

    /// Every type that its components count as.
    pub(crate) fn keys(&'static self) -> Arc<[TypeKey]> {
        let data = self.is_data().then_some(TypeKey::DATA);
        self.lineage().map(Self::key).chain(data).collect()
    }

    pub(super) fn with_storage(name: &'static str, doc: &'static str, storage: Storage) -> Self {
        Self {
            name,
            doc,
            parent: None,
            fields: Vec::new(),
            methods: Vec::new(),
            is_abstract: false,
            is_repeatable: false,
            relative_count: 0,
            storage,
        }
    }

    /// Itself, its parent, and so on.
    pub fn lineage(&'static self) -> impl Iterator<Item = &'static Class> {
        std::iter::successors(Some(self), |class| class.parent)
    }

    /// Whether it is `T` or extends it.
    pub fn is<T: Component>(&'static self) -> bool {
        self.lineage().any(|class| class == T::class())
    }

    /// The fields that scripts and files see, with their indices.
    pub fn public_fields(&self) -> impl Iterator<Item = (usize, &Field)> {
        self.fields
            .iter()
            .enumerate()
            .filter(|(_, field)| !field.rules.internal)
    }

    /// The public fields that hold a value of their own, and so are all that a copy or a file needs.
    pub fn stored_fields(&self) -> impl Iterator<Item = (usize, &Field)> {
        self.public_fields()
            .take_while(|(index, _)| *index < self.stored_count())
    }

    /// How many of its fields, from the first on, hold a value of their own.
    #[inline]
    pub fn stored_count(&self) -> usize {
        self.fields.len() - self.relative_count
    }

    /// For a field that is relative to the entity's parent, the index of its twin that is not.
    #[inline]
    pub fn absolute_twin(&self, index: usize) -> Option<usize> {
        (index.checked_sub(self.stored_count())).filter(|it| *it < self.relative_count)
    }

    /// The public fields that it adds to its parent's.
    pub fn own_fields(&self) -> impl Iterator<Item = (usize, &Field)> {
        let inherited = self.parent.map_or(0, Self::stored_count);
        self.public_fields()
            .filter(move |(index, _)| *index >= inherited)
    }

    /// The public field with this name, and its index.
    pub fn find_field(&self, name: &str) -> Option<(usize, &Field)> {
        self.public_fields().find(|(_, field)| field.name == name)
    }
}

/// What the declaration macro calls.
#[doc(hidden)]
impl Class {
    pub fn new<T: Component>(name: &'static str, doc: &'static str) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let storage = Storage::Typed {
            number: COUNT.fetch_add(1, Ordering::Relaxed),
            instantiate: || Box::new(T::default()),
            new_list: || Box::new(Vec::<T>::new()),
        };
        Self::with_storage(name, doc, storage)
    }

    pub fn extends(self, parent: &'static Class) -> Self {
        Self {
            parent: Some(parent),
            fields: parent.fields[..parent.stored_count()].to_vec(),
            is_repeatable: parent.is_repeatable,
            ..self
        }
    }

    pub fn field(mut self, field: Field) -> Self {
        self.fields.push(field);
        self
    }

    /// Reads a field that is no member of the struct.
    #[cold]
    pub fn twin_field(component: &dyn AnyComponent, index: usize) -> Value {
        let twin = component.dyn_class().absolute_twin(index);
        twin.map_or(Value::Nil, |it| component.field(it))
    }

    /// Writes a field that is no member of the struct.
    #[cold]
    pub fn set_twin_field(
        component: &mut dyn AnyComponent,
        index: usize,
        value: Value,
    ) -> Result<()> {
        let class = component.dyn_class();
        let Some(twin) = class.absolute_twin(index) else {
            let expected = format!("one of {}", class.name);
            return Err(Error::bad_value("field", expected, index));
        };
        component.set_field(twin, value).map_err(|mut error| {
            if let Error::BadValue { name, .. } = &mut error {
                *name = class.fields[index].name;
            }
            error
        })
    }

    pub fn fields_of(mut self, other: &Class) -> Self {
        self.fields.extend_from_slice(&other.fields);
        self
    }

    pub fn method(mut self, method: Method) -> Self {
        self.methods.push(method);
        self
    }
}

impl PartialEq for Class {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
