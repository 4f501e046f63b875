//! Health bars.

use std::iter::once;

use glam::{Affine2, Mat2, Vec2};

use super::order::layer_finder;
use super::{Moment, Tints};
use crate::batch::{Batch, Batcher, Paint, Picture, View};
use crate::{Class, Color, Hosted, Name, Store, TypeKey};

component! {
    /// A bar over its entity that shows a number, such as its health.
    ///
    /// It reads that number from a field of another component, so no script need keep it up to date.
    /// It stays upright and keeps its size, however the entity turns or scales. All bars take one
    /// draw call, and are drawn over the sprites of their [member z_index].
    #[class("KitProgressBar2D")]
    pub struct ProgressBar {
        /// Its width and height.
        #[field(range(0.0, 1e6), unit("px"))]
        size: Vec2 = Vec2::new(32.0, 4.0),
        /// Where its centre is, relative to the entity.
        #[field(unit("px"))]
        offset: Vec2 = Vec2::ZERO,
        /// The colour of the part that is filled, from the left.
        fill_color: Color = Color([0.3, 0.85, 0.3, 1.0]),
        /// The colour behind that.
        background_color: Color = Color([0.0, 0.0, 0.0, 0.6]),
        /// Whether it is hidden while its value is at the maximum.
        hide_when_full: bool = false,
        /// Whether it is drawn.
        visible: bool = true,
        /// Sprites and nodes with a higher one are drawn over it. It is added to that of the entity's
        /// sprite.
        #[field(range(-4096.0, 4096.0))]
        z_index: i16 = 0,
        /// The name of the class that has [member value_field], such as `&"Health"`. If it is empty,
        /// any class will do. The bar looks on its own entity, and then on each ancestor. It is
        /// hidden while it finds no such component.
        #[field(group("Value"))]
        component: Name = Name::default(),
        /// The int or float field that gives its value. If it is empty, [member value] does.
        value_field: Name = Name::default(),
        /// The field of the same component that gives its maximum. If it is empty, [member max_value]
        /// does.
        max_field: Name = Name::default(),
        /// Its value, unless it has a [member value_field].
        value: f32 = 0.0,
        /// The value at which it is full, unless it has a [member max_field].
        max_value: f32 = 100.0,
    }
}

/// Where a bar finds its numbers.
#[derive(Debug, Clone)]
pub enum BarSource {
    /// In the first of these objects of the host's that has what the bar names.
    Hosted(Vec<Hosted>),
    /// Nowhere, because the class that it names lacks this field, or that holds no number.
    Mistake(&'static Class, Name),
}

/// A bar in sight whose numbers the world cannot read.
#[derive(Debug, Clone)]
pub struct UnreadBar {
    /// Its fields.
    pub bar: ProgressBar,
    /// Where its numbers are.
    pub source: BarSource,
    index: usize,
}

/// A bar in sight.
struct Shown {
    slot: u32,
    z_index: i16,
    centre: Vec2,
    /// How full it is, if that is known.
    ratio: Option<f32>,
}

/// The indices of a bar's value and maximum in a class, or the name that is wrong.
type Fields = Result<[Option<usize>; 2], Name>;

/// What the last bar found in each class. Most bars name the same fields.
#[derive(Default)]
struct FieldCache {
    names: [Name; 3],
    classes: Vec<(&'static Class, Option<Fields>)>,
}

impl FieldCache {
    #[inline]
    fn prepare(&mut self, bar: &ProgressBar) {
        let names = [&bar.component, &bar.value_field, &bar.max_field];
        if self.names.each_ref() != names {
            self.names = names.map(Name::clone);
            self.classes.clear();
        }
    }

    /// Gives nothing if the bar does not mean this class.
    #[inline]
    fn find(&mut self, class: &'static Class) -> Option<&Fields> {
        let index = (self.classes.iter()).position(|(it, _)| *it == class);
        let index = index.unwrap_or_else(|| {
            self.classes.push((class, self.look_up(class)));
            self.classes.len() - 1
        });
        self.classes[index].1.as_ref()
    }

    #[cold]
    fn look_up(&self, class: &'static Class) -> Option<Fields> {
        let [component, value, max] = &self.names;
        let is_meant = match component.is_empty() {
            true => {
                let telling = if value.is_empty() { max } else { value };
                class.find_field(telling).is_some() && !class.is::<ProgressBar>()
            }
            false => class.lineage().any(|it| it.name == &**component),
        };
        let index = |name: &Name| match class.find_field(name) {
            Some((index, field)) if field.value_type.is_number() => Ok(Some(index)),
            None if name.is_empty() => Ok(None),
            _ => Err(name.clone()),
        };
        is_meant.then(|| Ok([index(value)?, index(max)?]))
    }
}

#[derive(Default)]
pub(crate) struct Bars {
    shown: Vec<Shown>,
    fields: FieldCache,
    square: Option<Picture>,
    batcher: Batcher,
}

impl Bars {
    /// Finds the bars in sight and reads their numbers. It gives those that it cannot read.
    pub fn read(&mut self, store: &Store, moment: Moment, view: &View) -> Vec<UnreadBar> {
        self.shown.clear();
        let (bars, sees) = (store.columns.view::<ProgressBar>(), view.sight());
        let (layer_of, mut unread) = (layer_finder(store), Vec::new());
        for slot in store.slots(TypeKey::of::<ProgressBar>()) {
            let Some(bar) = bars.get(slot).filter(|it| it.visible) else {
                continue;
            };
            let transform = moment.transform(slot);
            let centre = moment.position(view, slot, transform.position) + bar.offset;
            if !sees(centre, bar.size.max_element()) || transform.scale.cmpeq(Vec2::ZERO).any() {
                continue;
            }
            let ratio = match self.numbers(store, slot, bar) {
                Ok([value, max]) => Some(ratio(bar, value, max)),
                Err(None) => continue,
                Err(Some(source)) => {
                    let (bar, index) = (bar.clone(), self.shown.len());
                    unread.push(UnreadBar { bar, source, index });
                    None
                }
            };
            self.shown.push(Shown {
                slot,
                z_index: layer_of(slot, bar.z_index),
                centre,
                ratio,
            });
        }
        unread
    }

    /// Takes the numbers that the host has read for a bar.
    pub fn fill(&mut self, unread: &UnreadBar, value: Option<f64>, max: Option<f64>) {
        if let Some(shown) = self.shown.get_mut(unread.index) {
            shown.ratio = Some(ratio(&unread.bar, value, max));
        }
    }

    #[inline]
    fn numbers(
        &mut self,
        store: &Store,
        slot: u32,
        bar: &ProgressBar,
    ) -> Result<[Option<f64>; 2], Option<BarSource>> {
        if bar.value_field.is_empty() && bar.max_field.is_empty() {
            return Ok([None; 2]);
        }
        self.fields.prepare(bar);
        let mut objects = Vec::new();
        for owner in once(slot).chain(store.hierarchy.ancestors(slot)) {
            for (_, part) in store.parts(store.entities.at(owner)).into_iter().flatten() {
                let Some(class) = part.class() else {
                    objects.extend(part.hosted().cloned());
                    continue;
                };
                match self.fields.find(class) {
                    Some(Ok([value, max])) => {
                        let number = |field: Option<usize>| part.number(field?);
                        return Ok([number(*value), number(*max)]);
                    }
                    Some(Err(name)) => return Err(Some(BarSource::Mistake(class, name.clone()))),
                    None => {}
                }
            }
        }
        Err((!objects.is_empty()).then_some(BarSource::Hosted(objects)))
    }

    /// Gives `output` the batches of the bars that were last read, and returns their table.
    pub fn draw(
        &mut self,
        store: &Store,
        tints: &Tints,
        view: &View,
        output: &mut dyn FnMut(&Batch),
    ) -> &[f32] {
        let (bars, tint) = (store.columns.view::<ProgressBar>(), tints.reader(store));
        let square = self.square.get_or_insert_with(Picture::white_square);
        let mut drawing = self.batcher.begin(view, output);
        self.shown.sort_by_key(|it| it.z_index);
        for layer in self.shown.chunk_by(|a, b| a.z_index == b.z_index) {
            drawing.start_group(layer[0].z_index, view.foreground());
            for shown in layer {
                let (Some(bar), Some(ratio)) = (bars.get(shown.slot), shown.ratio) else {
                    continue;
                };
                let tint = tint(shown.slot);
                if (bar.hide_when_full && ratio >= 1.0) || tint.0[3] <= 0.0 {
                    continue;
                }
                let corner = view.snap(shown.centre - bar.size / 2.0);
                for (color, width) in [(bar.background_color, 1.0), (bar.fill_color, ratio)] {
                    let size = Mat2::from_diagonal(bar.size * Vec2::new(width, 1.0));
                    let transform = Affine2::from_mat2_translation(size, corner);
                    drawing.add(square, transform, Some(&Paint::of(color * tint)));
                }
            }
        }
        drawing.finish();
        self.batcher.table()
    }
}

#[inline]
fn ratio(bar: &ProgressBar, value: Option<f64>, max: Option<f64>) -> f32 {
    let (value, max) = (
        value.unwrap_or(bar.value.into()),
        max.unwrap_or(bar.max_value.into()),
    );
    match value >= max {
        true => 1.0,
        // A NaN gives 0 too.
        false if value > 0.0 => ((value / max) as f32).max(0.0),
        false => 0.0,
    }
}
