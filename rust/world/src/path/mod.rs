//! Entities that follow a curve.

mod curve;

use glam::Vec2;
use rapier2d::math::Rotation;
use rustc_hash::FxHashMap;

pub use curve::{Curve, CurvePoint};

use self::curve::BakedCurve;
use crate::declare::MAX_MAGNITUDE;
use crate::places::Places;
use crate::{
    Asset, ComponentRef, Entity, Facing, Motion, Result, Store, Transform, TypeKey, World, motion,
};

component! {
    /// Moves an entity along a [Curve2D], like a [PathFollow2D] with a speed.
    ///
    /// It puts the entity on the curve in every step, and whenever one of these fields is written. At
    /// the end of a curve that does not [member loop], the world emits
    /// [signal KitWorld2D.path_finished].
    #[class("KitPathFollow2D")]
    pub struct PathFollow {
        /// What it follows. Entities can share one, and follow its changes.
        #[field(resource("Curve2D"))]
        curve: Asset = Asset::NONE,
        /// Where the curve's origin is, such as the position of its [Path2D]. It is relative to the entity's
        /// parent, if it has one.
        #[field(unit("px"))]
        curve_offset: Vec2 = Vec2::ZERO,
        /// How far along the curve it is.
        #[field(unit("px"))]
        progress: f32 = 0.0,
        /// How fast it goes along the curve. A negative speed takes it back to the start.
        #[field(unit("px/s"))]
        speed: f32 = 100.0,
        /// Multiplies [member speed], for slows that leave the entity's own speed as it is.
        speed_scale: f32 = 1.0,
        /// How far ahead of its place on the curve it is, or to the right if it does not rotate.
        #[field(unit("px"))]
        h_offset: f32 = 0.0,
        /// How far to the curve's right side it is, or down if it does not rotate.
        #[field(unit("px"))]
        v_offset: f32 = 0.0,
        /// Turns the entity along the curve.
        rotates: bool = true,
        /// Rounds the short lines into which the curve is cut, as [member PathFollow2D.cubic_interp] does.
        cubic_interp: bool = true,
        /// Starts over at the end of the curve. Otherwise it stops there.
        r#loop: bool = true,
    }

    impl {
        /// How much of the curve is behind it, from 0 to 1.
        fn get_progress_ratio() -> f32 = progress_ratio;
    }
}

fn progress_ratio(world: &mut World, this: ComponentRef) -> Result<f32> {
    let follow: PathFollow = world.get_at(this)?;
    Ok(match world.paths.baked(&follow.curve).length() {
        0.0 => 0.0,
        length => follow.on_curve(follow.progress, length) / length,
    })
}

impl PathFollow {
    /// The distance along a curve of this length that any progress stands for.
    #[inline]
    fn on_curve(&self, progress: f32, length: f32) -> f32 {
        if !self.r#loop || (0.0..=length).contains(&progress) {
            return progress.clamp(0.0, length);
        }
        // As in Godot, a whole number of laps is the end and not the start.
        match progress - length * (progress / length).floor() {
            within if within > 1e-5 => within.min(length),
            _ => length,
        }
    }

    /// Puts a transform on a curve that has a length, and gives the curve's heading there.
    #[inline]
    fn place(&self, curve: &BakedCurve, transform: &mut Transform) -> f32 {
        let distance = self.on_curve(self.progress, curve.length());
        let (place, angle) = curve.sample(distance, self.cubic_interp);
        let mut offset = Vec2::new(self.h_offset, self.v_offset);
        if self.rotates {
            transform.rotation = angle;
            if offset != Vec2::ZERO {
                offset = Rotation::new(angle) * offset;
            }
        }
        transform.carry_to(self.curve_offset + place + offset);
        angle
    }
}

/// How a host's world reads the asset of a [`PathFollow`].
#[derive(Clone, Copy)]
pub struct CurveReader {
    /// Gives its values.
    pub read: fn(&Asset) -> Curve,
    /// Gives a number that changes when they do. Each step asks for those in use.
    pub revision: fn(&Asset) -> u64,
}

impl Default for CurveReader {
    fn default() -> Self {
        Self {
            read: |asset| asset.get().cloned().unwrap_or_default(),
            revision: |_| 0,
        }
    }
}

struct Known {
    /// Keeps its id from being given to another.
    asset: Asset,
    revision: u64,
    baked: BakedCurve,
    /// Whether anything has followed it since the last step began.
    is_used: bool,
}

/// The curves in use, which are no part of a snapshot.
#[derive(Default)]
pub(crate) struct Paths {
    pub reader: CurveReader,
    known: FxHashMap<u64, Known>,
    /// The entities that the last step brought to the end of their curve, in spawn order.
    pub finished: Vec<Entity>,
}

impl Paths {
    #[inline]
    fn baked(&mut self, asset: &Asset) -> &BakedCurve {
        let known = self.known.entry(asset.id()).or_insert_with(|| Known {
            asset: asset.clone(),
            revision: (self.reader.revision)(asset),
            baked: BakedCurve::new(&(self.reader.read)(asset)),
            is_used: true,
        });
        known.is_used = true;
        &known.baked
    }

    /// Follows a write to the [`PathFollow`] of an entity, or its arrival.
    pub fn changed(&mut self, places: &mut Places, slot: u32) {
        let Some(follow) = places.store.columns.view::<PathFollow>().get(slot) else {
            return;
        };
        let (curve, old) = (
            self.baked(&follow.curve),
            local_transform(places.store, slot),
        );
        if curve.length() > 0.0 {
            let mut new = old;
            follow.place(curve, &mut new);
            if new != old {
                places.set_local_transform(slot, new);
            }
        }
    }

    /// Moves all followers on by a step, and gives the slots of those that jumped from one end of their
    /// curve to the other.
    pub fn advance(&mut self, places: &mut Places, delta: f32) -> Vec<u32> {
        self.finished.clear();
        let revision = self.reader.revision;
        (self.known)
            .retain(|_, it| std::mem::take(&mut it.is_used) && revision(&it.asset) == it.revision);
        let mut slots = Vec::from_iter(places.store.slots(TypeKey::of::<PathFollow>()));
        slots.retain(|slot| self.advance_one(places, *slot, delta));
        slots
    }

    /// Tells whether it has jumped.
    #[inline]
    fn advance_one(&mut self, places: &mut Places, slot: u32, delta: f32) -> bool {
        let store = &mut *places.store;
        let mut transform = local_transform(store, slot);
        let face =
            (store.columns.view::<Motion>().get(slot)).map_or(Facing::None, |it| it.face_velocity);
        let follow = store.columns.view_mut::<PathFollow>().into_mut(slot);
        let follow = follow.expect("it follows a path");
        let curve = self.baked(&follow.curve);
        let (length, by) = (curve.length(), follow.speed * follow.speed_scale * delta);
        if length == 0.0 {
            return false;
        }
        let (old, wanted) = (follow.progress, follow.progress + by);
        let new = follow.on_curve(wanted, length).min(MAX_MAGNITUDE);
        follow.progress = new;
        let (start, angle) = (transform.position, follow.place(curve, &mut transform));
        if face != Facing::None && !follow.rotates {
            motion::face(
                &mut transform,
                face,
                Rotation::new(angle) * Vec2::X * by / delta,
            );
        }
        // From the end of an open curve to its start, it passes through nothing.
        let has_jumped = follow.r#loop
            && new != wanted
            && start.distance(transform.position) > 2.0 * by.abs() + 1.0;
        let end = if by > 0.0 { length } else { 0.0 };
        if !follow.r#loop && by != 0.0 && new == end && old != end {
            self.finished.push(store.entities.at(slot));
        }
        let placement = &store.placements[slot as usize];
        if placement.has_body && !has_jumped {
            places.physics.note_drag(slot, placement.transform);
        }
        places.set_local_transform(slot, transform);
        has_jumped
    }
}

#[inline]
fn local_transform(store: &Store, slot: u32) -> Transform {
    *(store.hierarchy.local(slot)).unwrap_or(&store.placements[slot as usize].transform)
}
