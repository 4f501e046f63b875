//! The methods of `KitQuery` that make a narrower query, or pick one entity.

use std::cmp::Ordering;

use ferrokit_world::{Comparison, Entity, Error};
use godot::prelude::*;

use super::{KitQuery, Selection};
use crate::runtime::Misuse;
use crate::world::hosting::value::to_vec2;
use crate::world::hosting::{ComponentType, EntityObject, Host};

/// The comparison that one of `KitQuery`'s constants stands for.
pub(in crate::world) fn to_comparison(constant: i64) -> Result<Comparison, Misuse> {
    use Comparison::*;
    let all = [Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual];
    let expected = "one of KitQuery's constants, such as LESS";
    let found = all.into_iter().find(|it| *it as i64 == constant);
    Ok(found.ok_or_else(|| Error::bad_value("comparison", expected, constant))?)
}

#[godot_api(secondary)]
impl KitQuery {
    /// A new query that also leaves out the entities with any of `types`.
    #[func]
    fn without(&self, types: AnyArray) -> Gd<Self> {
        self.narrow("without", |it| {
            let types: Vec<_> = types.iter_shared().collect();
            it.without(ComponentType::keys(&types)?, &types)
        })
    }

    /// A new query that also has the entities that are not [member KitEntity.enabled], or are below
    /// one that is not.
    #[func]
    fn with_disabled(&self) -> Gd<Self> {
        self.narrow("with_disabled", |it| {
            it.narrowed(&[], |it| Ok(it.with_disabled()))
        })
    }

    /// A new query of those of its entities that have at least one of `types`.
    #[func]
    fn with_any(&self, types: AnyArray) -> Gd<Self> {
        self.narrow("with_any", |it| {
            let types: Vec<_> = types.iter_shared().collect();
            it.with_any(ComponentType::keys(&types)?, &types)
        })
    }

    /// A new query of those of its entities that have a `component_type` whose `field` is equal to
    /// `value`. With a `comparison` such as [constant LESS], the field must be less than the value.
    ///
    /// The field is tested on each use of the query. If it must be equal to an entity, and is no
    /// variable of a [KitComponent] script, an index finds the matches with no look at the others.
    #[func(rename = where)]
    fn where_field(
        &self,
        component_type: Variant,
        field: StringName,
        value: Variant,
        #[opt(default = 0)] comparison: i64,
    ) -> Gd<Self> {
        self.narrow("where", |it| {
            it.where_field(&component_type, &field, &value, to_comparison(comparison)?)
        })
    }

    /// A new query of those of its entities whose position is at most `radius` from `point`. They
    /// need no collider, and their size does not count.
    #[func]
    fn within(&self, point: Vector2, radius: f64) -> Gd<Self> {
        self.narrow("within", |it| {
            it.narrowed(&[], |it| it.within(to_vec2(point), radius as f32))
        })
    }

    /// Like [method within], for the positions that [method Rect2.has_point] finds in `rect`. Its
    /// size may be negative, as after a drag to the left.
    #[func]
    fn within_rect(&self, rect: Rect2) -> Gd<Self> {
        let (corner, opposite) = (to_vec2(rect.position), to_vec2(rect.end()));
        self.narrow("within_rect", |it| {
            it.narrowed(&[], |it| it.within_rect(corner, opposite))
        })
    }

    /// The oldest entity that matches, or null.
    #[func]
    fn first(&self) -> EntityObject {
        self.pick("first", |host| self.selection.first(host))
    }

    /// The entity whose `component_type` has the greatest number in `field`, or null. Of several
    /// such, it is the oldest. Entities without the component are passed over.
    #[func]
    fn max_by(&self, component_type: Variant, field: StringName) -> EntityObject {
        self.pick("max_by", |host| {
            let of = ComponentType::of(&component_type)?;
            self.selection.best(host, of, &field, Ordering::Greater)
        })
    }

    /// Like [method max_by], for the least number.
    #[func]
    fn min_by(&self, component_type: Variant, field: StringName) -> EntityObject {
        self.pick("min_by", |host| {
            let of = ComponentType::of(&component_type)?;
            self.selection.best(host, of, &field, Ordering::Less)
        })
    }
}

impl KitQuery {
    /// A refused call gives a query with no rows, since a release export crashes on a call on null.
    fn narrow(
        &self,
        method: &str,
        narrow: impl FnOnce(&Selection) -> Result<Selection, Misuse>,
    ) -> Gd<Self> {
        let narrower = self.call(method, |host| {
            Ok(self.derive(host, narrow(&self.selection)?))
        });
        narrower.unwrap_or_else(|| Self::new(self.world, Selection::among(Vec::new()), false))
    }

    fn pick(
        &self,
        method: &str,
        search: impl FnOnce(&Host) -> Result<Option<Entity>, Misuse>,
    ) -> EntityObject {
        let found = self.call(method, |host| {
            search(host)?.map(|it| host.entity_object(it)).transpose()
        });
        EntityObject(found.flatten().unwrap_or_default())
    }
}
