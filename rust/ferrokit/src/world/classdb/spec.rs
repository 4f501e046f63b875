//! The description of a class to register.

use std::sync::Arc;

use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};

use super::Instance;
use crate::runtime::Misuse;

/// A call's arguments: as many as the method has parameters, but of any type.
pub type Arguments<'a> = &'a [&'a Variant];

pub(super) type Handler<T> =
    Box<dyn Fn(&Instance<T>, Arguments, Answer) -> Result<(), Misuse> + Send + Sync>;

pub(super) type StaticHandler = Box<dyn Fn(Arguments, Answer) -> Result<(), Misuse> + Send + Sync>;

/// The type of a property, parameter or result.
#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Void,
    Any,
    Builtin(VariantType),
    Object(&'static str),
    /// Named as `Class.Enum`.
    Enum(String),
    ArrayOf(&'static str),
}

impl Type {
    pub fn variant_type(&self) -> VariantType {
        match self {
            Self::Void | Self::Any => VariantType::NIL,
            Self::Builtin(builtin) => *builtin,
            Self::Object(_) => VariantType::OBJECT,
            Self::Enum(_) => VariantType::INT,
            Self::ArrayOf(_) => VariantType::ARRAY,
        }
    }

    pub fn info(&self, name: &str) -> PropertyInfo {
        let mut info = PropertyInfo {
            variant_type: self.variant_type(),
            class_name: StringName::default(),
            property_name: name.into(),
            hint_info: PropertyHintInfo::none(),
            usage: PropertyUsageFlags::NONE,
        };
        match self {
            Self::Void | Self::Builtin(_) => {}
            Self::Any => info.usage = PropertyUsageFlags::NIL_IS_VARIANT,
            Self::Object(class) => info.class_name = (*class).into(),
            Self::Enum(name) => {
                info.class_name = name.into();
                info.usage = PropertyUsageFlags::CLASS_IS_ENUM;
            }
            Self::ArrayOf(class) => {
                info.hint_info = PropertyHintInfo {
                    hint: PropertyHint::ARRAY_TYPE,
                    hint_string: (*class).into(),
                };
            }
        }
        info
    }
}

#[derive(Clone)]
pub struct Parameter {
    pub name: &'static str,
    pub of: Type,
    /// A function, since a Variant cannot be shared between threads.
    pub default: Option<Arc<dyn Fn() -> Variant + Send + Sync>>,
}

impl Parameter {
    pub fn new(name: &'static str, of: Type) -> Self {
        Self {
            name,
            of,
            default: None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Signature {
    pub name: String,
    /// Empty for a method that the help leaves out.
    pub doc: &'static str,
    pub parameters: Vec<Parameter>,
    pub returns: Type,
}

/// The place for a method's result, which holds nil until then. Handing a Variant up through each
/// layer instead costs as much as the rest of a property's access.
pub(super) struct Answer<'a>(pub &'a mut Variant);

impl Answer<'_> {
    #[inline(always)]
    pub fn give(self, value: Variant) {
        // Dropping nil would call the engine for nothing.
        std::mem::forget(std::mem::replace(self.0, value));
    }
}

pub(super) enum Body<T> {
    Method(Handler<T>),
    Static(StaticHandler),
    /// One that scripts override.
    Virtual,
}

impl<T> Body<T> {
    pub fn of_static(
        handler: impl Fn(Arguments) -> Result<Variant, Misuse> + Send + Sync + 'static,
    ) -> Self {
        Self::Static(Box::new(move |arguments, answer| {
            handler(arguments).map(|value| answer.give(value))
        }))
    }
}

pub(super) struct Method<T> {
    pub signature: Signature,
    /// What its errors call it, such as `KitEntity.name`.
    pub label: String,
    pub body: Body<T>,
    pub stand_in: Option<fn(Arguments) -> Variant>,
}

pub struct Property {
    pub(super) name: &'static str,
    pub(super) doc: &'static str,
    pub(super) of: Type,
    pub(super) is_writable: bool,
    /// Set for one that is stored and shown in the inspector, with its default.
    pub(super) export: Option<(PropertyHintInfo, Variant)>,
    pub(super) group: Option<&'static str>,
}

impl Property {
    /// Has it stored in files and shown in the inspector, where it may start a group.
    pub fn export(
        &mut self,
        hint: PropertyHintInfo,
        default: Variant,
        group: Option<&'static str>,
    ) {
        (self.export, self.group) = (Some((hint, default)), group);
    }
}

pub(super) struct Constant {
    pub enumeration: &'static str,
    pub name: &'static str,
    pub value: i64,
    pub doc: &'static str,
}

/// Who can make an instance.
pub enum Creation<T> {
    /// Only Rust.
    Internal,
    /// Only Rust, and the editor neither lists the class nor has help for it.
    Hidden,
    /// Scripts that extend the class.
    Extended(Box<dyn Fn() -> T + Send + Sync>),
    /// Anyone, with `new()`.
    Public(Box<dyn Fn() -> T + Send + Sync>),
}

/// A class whose instances hold a `T`.
pub struct ClassSpec<T> {
    pub(super) name: &'static str,
    pub(super) parent: &'static str,
    pub(super) doc: &'static str,
    pub(super) creation: Creation<T>,
    pub(super) methods: Vec<Method<T>>,
    pub(super) properties: Vec<Property>,
    pub(super) constants: Vec<Constant>,
    pub(super) to_string: godot::sys::GDExtensionClassToString,
}

impl<T> ClassSpec<T> {
    pub fn new(
        name: &'static str,
        parent: &'static str,
        doc: &'static str,
        creation: Creation<T>,
    ) -> Self {
        let (methods, properties, constants) = Default::default();
        Self {
            name,
            parent,
            doc,
            creation,
            methods,
            properties,
            constants,
            to_string: None,
        }
    }

    /// Makes `print` and `str` show an instance as its `T` displays.
    pub fn display(&mut self)
    where
        T: std::fmt::Display,
    {
        self.to_string = Some(super::object::to_string::<T>);
    }

    pub fn method(
        &mut self,
        name: &str,
        doc: &'static str,
        parameters: impl Into<Vec<Parameter>>,
        returns: Type,
        handler: impl Fn(&Instance<T>, Arguments) -> Result<Variant, Misuse> + Send + Sync + 'static,
    ) {
        let signature = Signature {
            name: name.to_owned(),
            doc,
            parameters: parameters.into(),
            returns,
        };
        let handler: Handler<T> = Box::new(move |this, arguments, answer| {
            handler(this, arguments).map(|value| answer.give(value))
        });
        self.push(name, signature, Body::Method(handler));
    }

    /// Has the method or getter that was added last give an object in place of null after a misuse.
    ///
    /// In a release export, typed GDScript crashes when it calls a method of null. Whether an entity
    /// is still alive depends on the play, so that mistake may first be made there.
    pub fn or_else(&mut self, stand_in: fn(Arguments) -> Variant) {
        let last = self.methods.last_mut().expect("a member comes first");
        last.stand_in = Some(stand_in);
    }

    /// A method that does nothing until a script overrides it.
    pub fn callback(
        &mut self,
        name: &str,
        doc: &'static str,
        parameters: impl Into<Vec<Parameter>>,
    ) {
        let signature = Signature {
            name: name.to_owned(),
            doc,
            parameters: parameters.into(),
            returns: Type::Void,
        };
        self.push(name, signature, Body::Virtual);
    }

    /// A static method that gives the class's name, which GDScript has no other way to tell.
    pub fn name_method(&mut self, name: &str) {
        let returns = Type::Builtin(VariantType::STRING);
        let signature = Signature {
            name: name.to_owned(),
            doc: "",
            parameters: Vec::new(),
            returns,
        };
        let class = self.name;
        self.push(
            name,
            signature,
            Body::of_static(move |_| Ok(class.to_variant())),
        );
    }

    /// A property that cannot be written.
    pub fn getter(
        &mut self,
        name: &'static str,
        doc: &'static str,
        of: Type,
        get: impl Fn(&Instance<T>) -> Result<Variant, Misuse> + Send + Sync + 'static,
    ) -> &mut Property {
        let signature = Signature {
            name: format!("get_{name}"),
            doc: "",
            parameters: Vec::new(),
            returns: of.clone(),
        };
        self.push(
            name,
            signature,
            Body::Method(Box::new(move |this, _, answer| {
                get(this).map(|value| answer.give(value))
            })),
        );
        self.properties.push(Property {
            name,
            doc,
            of,
            is_writable: false,
            export: None,
            group: None,
        });
        self.properties.last_mut().expect("one was just added")
    }

    pub fn property(
        &mut self,
        name: &'static str,
        doc: &'static str,
        of: Type,
        get: impl Fn(&Instance<T>) -> Result<Variant, Misuse> + Send + Sync + 'static,
        set: impl Fn(&Instance<T>, &Variant) -> Result<(), Misuse> + Send + Sync + 'static,
    ) -> &mut Property {
        let parameters = vec![Parameter::new("value", of.clone())];
        let signature = Signature {
            name: format!("set_{name}"),
            doc: "",
            parameters,
            returns: Type::Void,
        };
        let handler: Handler<T> = Box::new(move |this, arguments, _| set(this, arguments[0]));
        self.push(name, signature, Body::Method(handler));
        let property = self.getter(name, doc, of, get);
        property.is_writable = true;
        property
    }

    pub fn constant(
        &mut self,
        enumeration: &'static str,
        name: &'static str,
        value: i64,
        doc: &'static str,
    ) {
        self.constants.push(Constant {
            enumeration,
            name,
            value,
            doc,
        });
    }

    fn push(&mut self, member: &str, signature: Signature, body: Body<T>) {
        self.methods.push(Method {
            signature,
            label: format!("{}.{member}", self.name),
            body,
            stand_in: None,
        });
    }
}
