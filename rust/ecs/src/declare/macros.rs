//! The declaration macros.

/// Declares a component: its struct, defaults, rules, help text and methods.
///
/// ```
/// ferrokit_ecs::component! {
///     /// How much damage an entity can take.
///     #[class("Health")]
///     pub struct Health {
///         /// What is left.
///         #[field(range(0.0, 100.0), unit("HP"))]
///         points: f32 = 100.0,
///     }
///
///     impl {
///         /// Takes damage, and tells whether any points are left.
///         fn hurt(damage: f32 = 1.0) -> bool = hurt;
///     }
/// }
///
/// use ferrokit_ecs::{ComponentRef, Result};
/// # struct World;
/// # impl World {
/// #     fn edit<R>(&mut self, _: ferrokit_ecs::Entity, change: impl FnOnce(&mut Health) -> R) -> Result<R> {
/// #         Ok(change(&mut Health::default()))
/// #     }
/// # }
///
/// fn hurt(world: &mut World, this: ComponentRef, damage: f32) -> Result<bool> {
///     world.edit(this.entity, |health: &mut Health| {
///         health.points = (health.points - damage).clamp(0.0, 100.0);
///         health.points > 0.0
///     })
/// }
/// ```
///
/// - `#[class]` takes the name that scripts see, then any of [`Class`](crate::Class)'s options.
/// - `struct A: B` gives `A` the fields of `B`, in a member `base` to which it dereferences.
/// - `rare name: C;` after the struct gives it the fields of the component `C` too, in a
///   [`Rare`](crate::declare::Rare) member, which takes one pointer while they have their defaults.
/// - A field's type is any [`FieldType`](crate::declare::FieldType), and `#[field]` takes any of
///   the [`Rules`](crate::declare::Rules).
/// - Doc comments become the editor's help, where `` `code` `` and `[Class]` are understood.
#[macro_export]
macro_rules! component {
    (
        $(#[doc = $doc:literal])*
        #[class($name:literal $(, $option:ident($($option_argument:expr),*))*)]
        $visibility:vis struct $type:ident $(: $base:ty)? {
            $(
                $(#[doc = $field_doc:literal])*
                $(#[field($($rule:ident($($rule_argument:expr),*)),*)])?
                $field:ident: $field_type:ty = $default:expr
            ),* $(,)?
        }
        $(rare $rare:ident: $rare_type:ty;)?
        $(impl {
            $(
                $(#[doc = $method_doc:literal])*
                fn $method:ident($($parameter:ident: $parameter_type:ty $(= $fallback:expr)?),*)
                    $(-> $returns:ty)? = $target:path;
            )*
        })?
    ) => {
        $(#[doc = $doc])*
        #[derive(Debug, Clone, PartialEq)]
        #[allow(rustdoc::broken_intra_doc_links)]
        $visibility struct $type {
            $(
                /// The fields of its base class.
                pub base: $base,
            )?
            $($(#[doc = $field_doc])* pub $field: $field_type,)*
            $(
                /// The fields that few components change.
                pub $rare: $crate::declare::Rare<$rare_type>,
            )?
        }

        $(
            impl ::std::ops::Deref for $type {
                type Target = $base;

                fn deref(&self) -> &$base {
                    &self.base
                }
            }

            impl ::std::ops::DerefMut for $type {
                fn deref_mut(&mut self) -> &mut $base {
                    &mut self.base
                }
            }
        )?

        const _: () = {
            use ::std::any::{Any, TypeId};
            #[allow(unused_imports)]
            use $crate::declare::{
                AnyComponent, Class, Component, Field, FieldType, Method, Parameter, Rules, Value,
            };

            const INHERITED: usize = 0 $(+ <$base as Component>::FIELD_COUNT)?;
            // A component may have no fields of its own.
            #[allow(dead_code)]
            const RULES: &[Rules] = &[$(Rules::NONE $($(.$rule($($rule_argument),*))*)?),*];

            #[allow(non_camel_case_types)]
            enum Own {
                $($field,)*
                __Count,
            }

            const COMMON: usize = INHERITED + Own::__Count as usize;

            impl Default for $type {
                #[inline]
                fn default() -> Self {
                    Self {
                        $(base: <$base>::default(),)?
                        $($field: $default,)*
                        $($rare: Default::default(),)?
                    }
                }
            }

            impl Component for $type {
                const FIELD_COUNT: usize = COMMON $(+ <$rare_type as Component>::FIELD_COUNT)?;

                #[inline]
                fn defaults() -> &'static Self {
                    static DEFAULTS: ::std::sync::LazyLock<$type> =
                        ::std::sync::LazyLock::new(<$type>::default);
                    &DEFAULTS
                }

                #[inline]
                fn class() -> &'static Class {
                    static CLASS: ::std::sync::LazyLock<Class> = ::std::sync::LazyLock::new(|| {
                        Class::new::<$type>($name, concat!($($doc, "\n"),*))
                            $(.extends(<$base as Component>::class()))?
                            $(.field(Field {
                                name: $crate::declare::plain_name(stringify!($field)),
                                doc: concat!($($field_doc, "\n"),*),
                                value_type: <$field_type as FieldType>::TYPE,
                                rules: RULES[Own::$field as usize],
                            }))*
                            $(.fields_of(<$rare_type as Component>::class()))?
                            $(.$option($($option_argument),*))*
                            $($(.method(Method {
                                name: stringify!($method),
                                doc: concat!($($method_doc, "\n"),*),
                                parameters: vec![$(Parameter {
                                    name: stringify!($parameter),
                                    value_type: <$parameter_type as FieldType>::TYPE,
                                    default: None
                                        $(.or(Some(<$parameter_type>::to_value(&$fallback))))?,
                                }),*],
                                returns: None $(.or(Some(<$returns as FieldType>::TYPE)))?,
                                call: |world, this, _arguments| {
                                    // Named first, since a parameter may have the same name.
                                    let target = $target;
                                    let world = world.downcast_mut().expect("it has its own kind of world");
                                    let mut _arguments = _arguments.iter().cloned();
                                    $(let $parameter = Rules::NONE.accept::<$parameter_type>(
                                        stringify!($parameter),
                                        _arguments.next().unwrap_or_default(),
                                    )?;)*
                                    target(world, this $(, $parameter)*)
                                        .map(|result $(: $returns)?| FieldType::to_value(&result))
                                },
                            }))*)?
                    });
                    &CLASS
                }
            }

            #[allow(unused_variables)]
            impl AnyComponent for $type {
                fn dyn_class(&self) -> &'static Class {
                    <Self as Component>::class()
                }

                #[inline]
                fn field(&self, index: usize) -> Value {
                    $(if index < INHERITED {
                        return <$base as AnyComponent>::field(&self.base, index);
                    })?
                    $(if index == INHERITED + Own::$field as usize {
                        return FieldType::to_value(&self.$field);
                    })*
                    $(if index >= COMMON {
                        return self.$rare.field(index - COMMON);
                    })?
                    Class::twin_field(self, index)
                }

                #[inline]
                fn set_field(&mut self, index: usize, value: Value) -> $crate::Result<()> {
                    $(if index < INHERITED {
                        return <$base as AnyComponent>::set_field(&mut self.base, index, value);
                    })?
                    $(if index == INHERITED + Own::$field as usize {
                        let rules = const { &RULES[Own::$field as usize] };
                        self.$field = rules.accept(const { $crate::declare::plain_name(stringify!($field)) }, value)?;
                        return Ok(());
                    })*
                    $(if index >= COMMON {
                        return self.$rare.edit(|it| it.set_field(index - COMMON, value));
                    })?
                    Class::set_twin_field(self, index, value)
                }

                fn restore_field(&mut self, index: usize, value: &Value) -> bool {
                    $(if index < INHERITED {
                        return <$base as AnyComponent>::restore_field(&mut self.base, index, value);
                    })?
                    $(if index == INHERITED + Own::$field as usize {
                        return FieldType::from_value(value).map(|it| self.$field = it).is_some();
                    })*
                    $(if index >= COMMON {
                        return self.$rare.edit(|it| it.restore_field(index - COMMON, value));
                    })?
                    false
                }

                #[inline]
                fn reset_internal(&mut self) {
                    $(<$base as AnyComponent>::reset_internal(&mut self.base);)?
                    $(if const { RULES[Own::$field as usize].internal } {
                        self.$field = $default;
                    })*
                    $(if self.$rare.is_set() {
                        self.$rare.edit(AnyComponent::reset_internal);
                    })?
                }

                #[inline]
                fn check(&self) -> $crate::Result<()> {
                    $(<$base as AnyComponent>::check(&self.base)?;)?
                    $(const { &RULES[Own::$field as usize] }.check(const { $crate::declare::plain_name(stringify!($field)) }, &self.$field)?;)*
                    $(self.$rare.check()?;)?
                    Ok(())
                }

                fn boxed(&self) -> Box<dyn AnyComponent> {
                    Box::new(self.clone())
                }

                fn part(&self, of: TypeId) -> Option<&dyn Any> {
                    if of == TypeId::of::<Self>() {
                        return Some(self);
                    }
                    None $(.or(<$base as AnyComponent>::part(&self.base, of)))?
                }

                fn part_mut(&mut self, of: TypeId) -> Option<&mut dyn Any> {
                    if of == TypeId::of::<Self>() {
                        return Some(self);
                    }
                    None $(.or(<$base as AnyComponent>::part_mut(&mut self.base, of)))?
                }
            }
        };
    };
}

/// Declares an enum that can be the type of a component's field.
///
/// ```
/// ferrokit_ecs::enumeration! {
///     /// Whose side an entity is on.
///     pub enum Team {
///         /// The player's.
///         Friend = "FRIEND",
///         /// The other one.
///         Foe = "FOE",
///     }
/// }
/// ```
///
/// Scripts see the quoted names as constants, numbered from 0, of the class that has the field.
#[macro_export]
macro_rules! enumeration {
    (
        $(#[doc = $doc:literal])*
        $visibility:vis enum $type:ident {
            $($(#[doc = $variant_doc:literal])* $variant:ident = $constant:literal),+ $(,)?
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[allow(rustdoc::broken_intra_doc_links)]
        $visibility enum $type {
            $($(#[doc = $variant_doc])* $variant,)+
        }

        impl $crate::declare::FieldType for $type {
            const TYPE: $crate::declare::ValueType =
                $crate::declare::ValueType::Enum(&$crate::declare::Enumeration {
                    name: stringify!($type),
                    doc: concat!($($doc, "\n"),*),
                    constants: &[$(($constant, concat!($($variant_doc, "\n"),*))),+],
                });

            fn to_value(&self) -> $crate::Value {
                $crate::Value::Int(*self as i64)
            }

            fn from_value(value: &$crate::Value) -> Option<Self> {
                [$(Self::$variant),+].into_iter().find(|variant| variant.to_value() == *value)
            }
        }
    };
}
