//! Writes to components, and passes each write on to the subsystem that follows it.

use std::sync::Arc;

use ferrokit_ecs::{Addend, Loan, Records};
use glam::Vec2;

use super::World;
use crate::declare::{FieldType, Method, Rules, ValueType};
use crate::physics::{check_partner, check_partner_value};
use crate::sprite::Label;
use crate::{
    AnyComponent, Class, Collider, Component, ComponentRef, Entity, Joint, Motion, PathFollow,
    Plain, PlainColumn, PlainField, PolygonCollider, Query, Result, RigidBody, Sprite, Transform,
    Value,
};

/// The kinds of component of which a subsystem keeps something in step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Follower {
    Body,
    Collider,
    Joint,
    Motion,
    Path,
    Sprite,
    Label,
}

impl Follower {
    #[inline]
    pub fn of(class: &'static Class) -> Option<Self> {
        Some(match () {
            () if class.is_data() => return None,
            () if class == Sprite::class() => Self::Sprite,
            () if class == Label::class() => Self::Label,
            () if class == Motion::class() => Self::Motion,
            () if class == PathFollow::class() => Self::Path,
            () if class == RigidBody::class() => Self::Body,
            () if class.is::<Collider>() => Self::Collider,
            () if class.is::<Joint>() => Self::Joint,
            () => return None,
        })
    }

    pub fn is_solid(self) -> bool {
        matches!(self, Self::Body | Self::Collider)
    }
}

/// Checks only the fields that differ, since a script may have left another outside its rules.
#[cold]
fn check_changes(old: &dyn AnyComponent, new: &dyn AnyComponent) -> Result<()> {
    let mut probe = old.boxed();
    // As text, because a NaN is not equal to itself.
    let text = |of: &dyn AnyComponent, index| format!("{:?}", of.field(index));
    (0..new.dyn_class().stored_count())
        .filter(|index| old.field(*index) != new.field(*index))
        .filter(|index| text(old, *index) != text(new, *index))
        .try_for_each(|index| probe.set_field(index, new.field(index)))
}

/// Transforms.
impl World {
    /// The entity's transform.
    #[inline]
    pub fn transform(&self, entity: Entity) -> Result<Transform> {
        self.blended_transform(entity, 1.0)
    }

    /// Where the entity is drawn at `fraction` of the way through the tick.
    #[inline]
    pub fn blended_transform(&self, entity: Entity, fraction: f32) -> Result<Transform> {
        Ok(self.placements[self.entities.check(entity)? as usize]
            .blended(self.frame.tick, fraction))
    }

    /// Moves, turns and scales the entity.
    #[inline]
    pub fn set_transform(&mut self, entity: Entity, transform: Transform) -> Result<()> {
        self.entities.check(entity)?;
        transform.check()?;
        self.places().set_transform(entity.slot, transform);
        Ok(())
    }

    /// Moves the entity.
    #[inline(always)]
    pub fn set_position(&mut self, entity: Entity, position: Vec2) -> Result<()> {
        let slot = self.entities.check(entity)?;
        Rules::NONE.check("position", &position)?;
        self.places().set_position(slot, position);
        Ok(())
    }

    /// Moves the entity with no blending, and without a kinematic body sliding there.
    pub fn teleport(&mut self, entity: Entity, position: Vec2) -> Result<()> {
        self.set_position(entity, position)?;
        self.finish_jump(entity);
        Ok(())
    }
}

/// Single components.
impl World {
    /// Names the entity. Names need not be unique.
    pub fn set_name(&mut self, entity: Entity, name: &str) -> Result<()> {
        self.store.set_name(entity, name)
    }

    /// Writes one field of a declared component.
    #[inline]
    pub fn set_field(&mut self, component: ComponentRef, index: usize, value: Value) -> Result<()> {
        if component.is_transform() && self.contains(component.entity) {
            return self.set_transform_field(component.entity, index, value);
        }
        self.check_joint_field(component, &value)?;
        self.check_sprite_field(component, &value)?;
        let has_new_shape = self.check_shape_write(component, index, &value)?;
        let class = self.store.set_field(component, index, value)?;
        if has_new_shape {
            self.physics.reshape(&self.store, component);
        }
        self.changed(class, component);
        Ok(())
    }

    #[inline]
    fn set_transform_field(&mut self, entity: Entity, index: usize, value: Value) -> Result<()> {
        let mut transform = self.placements[entity.slot()].transform;
        let local = self.hierarchy.local(entity.slot).copied();
        if let Some(mut local) = local.filter(|_| index >= Transform::FIELD_COUNT) {
            local.set_field(index, value)?;
            self.places().set_local_transform(entity.slot, local);
        } else {
            transform.set_field(index, value)?;
            self.places().set_transform(entity.slot, transform);
        }
        Ok(())
    }

    /// Replaces the bytes of a data class's component.
    pub fn set_record(&mut self, component: ComponentRef, bytes: &[u8]) -> Result<()> {
        self.store.set_record(component, bytes)
    }

    /// Calls one of a component's methods.
    pub fn call(
        &mut self,
        method: &Method,
        component: ComponentRef,
        arguments: &[Value],
    ) -> Result<Value> {
        self.part(component)?;
        (method.call)(self, component, arguments)
    }

    /// Changes the entity's first `T`, unless the result breaks a field's rules.
    pub fn edit<T: Component, R>(
        &mut self,
        entity: Entity,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R> {
        self.edit_at(self.require(entity, T::class())?, change)
    }

    /// Like [`edit`](Self::edit), for one certain component.
    pub fn edit_at<T: Component, R>(
        &mut self,
        component: ComponentRef,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R> {
        let old: T = self.get_at(component)?;
        let mut new = old.clone();
        let result = change(&mut new);
        // A polygon's points take long to check, so those that stay as they are, are not.
        if T::class() == PolygonCollider::class() || new.check().is_err() {
            check_changes(&old, &new)?;
        }
        check_partner(component.entity, &new)?;
        for (index, field) in T::class().fields.iter().enumerate() {
            if field.value_type == ValueType::Entity && new.field(index) != old.field(index) {
                self.check_reference(field.name, &new.field(index))?;
            }
        }
        if let Some(transform) = (&new as &dyn AnyComponent)
            .cast()
            .filter(|_| component.is_transform())
        {
            (self.places()).set_transform(component.entity.slot, *transform);
        } else {
            let has_new_shape = self.check_shape_edit(component, &new)?;
            let stored = self.store.typed_mut(component)?;
            *stored.cast_mut().expect("it was read as one") = new;
            let class = stored.dyn_class();
            if has_new_shape {
                self.physics.reshape(&self.store, component);
            }
            self.changed(class, component);
        }
        Ok(result)
    }

    /// Moves the components of a data class to another declaration with its key. The fields that
    /// remain keep their values, and handles stay valid.
    pub fn redeclare(&mut self, class: &'static Class) {
        self.store.redeclare(class);
    }

    #[inline]
    fn check_joint_field(&self, component: ComponentRef, value: &Value) -> Result<()> {
        let is_joint = || {
            Ok(self
                .part(component)?
                .and_then(|it| it.class())
                .is_some_and(|it| it.is::<Joint>()))
        };
        match value {
            Value::Entity(Some(_)) if is_joint()? => check_partner_value(component.entity, value),
            _ => Ok(()),
        }
    }

    #[inline]
    pub(super) fn changed(&mut self, class: &'static Class, component: ComponentRef) {
        if let Some(follower) = Follower::of(class) {
            self.tell(follower, component);
        }
    }

    pub(super) fn tell(&mut self, follower: Follower, component: ComponentRef) {
        let (store, slot) = (&mut self.store, component.entity.slot);
        match follower {
            Follower::Body => self.physics.body_changed(store, slot),
            Follower::Collider => self.physics.collider_changed(store, component),
            Follower::Joint => self.physics.joint_changed(store, component),
            Follower::Motion => self.movers.changed(store, slot),
            Follower::Path => self.with_paths(|paths, places| paths.changed(places, slot)),
            Follower::Sprite => self
                .sprites
                .sprite_changed(store, &mut self.frame, component),
            Follower::Label => {}
        }
        if follower == Follower::Motion && self.sprites.motion_changed(&self.store, slot) {
            self.frame.mark_changed();
        }
        if matches!(
            follower,
            Follower::Collider | Follower::Sprite | Follower::Label
        ) {
            self.frame.mark_changed();
        }
    }
}

/// Whole columns. Each write reaches all rows, or none when anything is refused.
impl World {
    /// Writes a field of a component, if that is there and of exactly the field's class.
    #[inline(always)]
    pub fn set_plain_field<T: Plain>(
        &mut self,
        component: ComponentRef,
        field: PlainField<T>,
        value: T,
    ) -> Option<()> {
        self.store.set_plain_field(component, field, value)
    }

    /// One field of a query's rows, if that is a `T` and each row has exactly this data class.
    pub fn plain_column<T: Plain>(
        &mut self,
        rows: &Arc<[Entity]>,
        class: &'static Class,
        field: usize,
    ) -> Option<PlainColumn<'_, T>> {
        self.store.plain_column(rows, class, field)
    }

    /// Lends the records of a data class, of exactly which each of a query's rows must have one.
    pub fn records(
        &mut self,
        rows: &Arc<[Entity]>,
        class: &'static Class,
    ) -> Result<(Records<'_>, Loan)> {
        self.store.records(rows, class)
    }

    /// Writes `value(row)` to one field of the first `class` component of every entity.
    #[inline]
    pub fn write_column(
        &mut self,
        rows: &[Entity],
        class: &'static Class,
        field: usize,
        value: impl Fn(usize) -> Value,
    ) -> Result<()> {
        if class.is_data() {
            return self.store.write_column(rows, class, field, value);
        }
        let vector = |row| Vec2::from_value(&value(row));
        if Self::is_position(class, field) && (0..rows.len()).all(|row| vector(row).is_some()) {
            return self.write_positions(rows, |row| vector(row).unwrap_or_default());
        }
        self.check_column(rows, class, field, &value)?;
        if class.is::<Joint>() {
            (rows.iter().enumerate())
                .try_for_each(|(row, it)| check_partner_value(*it, &value(row)))?;
        }
        if class == Sprite::class() && class.fields[field].value_type == ValueType::Name {
            for (row, entity) in rows.iter().enumerate() {
                self.check_sprite_field(self.require(*entity, class)?, &value(row))?;
            }
        }
        if class.is::<Collider>() {
            for (row, entity) in rows.iter().enumerate() {
                self.check_shape_write(self.require(*entity, class)?, field, &value(row))?;
            }
        }
        let mut order = Vec::from_iter(0..rows.len());
        if class == Transform::class() && !self.hierarchy.is_flat() {
            // Parents first, or they would take their children away from where those were put.
            order.sort_by_key(|row| self.hierarchy.depth(rows[*row].slot));
        }
        for row in order {
            self.set_field(self.require(rows[row], class)?, field, value(row))?;
        }
        Ok(())
    }

    /// Sets one field of a query's entities to one value.
    pub fn fill(
        &mut self,
        query: &mut Query,
        class: &'static Class,
        field: usize,
        value: Value,
    ) -> Result<()> {
        let rows = self.rows(query);
        self.write_column(&rows, class, field, |_| value.clone())
    }

    /// Adds to one field of a query's entities. An int takes a sum with a fraction as GDScript's
    /// `+=` does, cut towards zero.
    pub fn add_to(
        &mut self,
        query: &mut Query,
        class: &'static Class,
        field: usize,
        amount: Value,
    ) -> Result<()> {
        self.add_column(query, class, field, &Addend::Value(amount))
    }

    /// Like [`add_to`](Self::add_to), with another field of each component times `scale`.
    pub fn add_field(
        &mut self,
        query: &mut Query,
        class: &'static Class,
        field: usize,
        source_field: usize,
        scale: f64,
    ) -> Result<()> {
        self.add_column(query, class, field, &Addend::Field(source_field, scale))
    }

    fn add_column(
        &mut self,
        query: &mut Query,
        class: &'static Class,
        field: usize,
        addend: &Addend,
    ) -> Result<()> {
        let rows = self.rows(query);
        let Some(sums) = self.store.add_column(&rows, class, field, addend)? else {
            return Ok(());
        };
        self.write_column(&rows, class, field, |row| sums[row].clone())
    }
}
