//! Finds each picture its batch.

use glam::{Affine2, Mat2};

use super::grid::{Cells, Grid};
use super::picture::LastUse;
use super::table::{self, Table};
use super::{Batch, Content, MOST_LIGHTS, MOST_PAGES, Paint, Picture, Single, Technique, View};
use crate::Color;

/// How many pictures are gathered before they are handed over. So few stay in the processor's
/// cache, and no buffer grows with the world.
const MOST_GATHERED: usize = 16384;

/// How many batches back a picture looks for one that it can join.
const MOST_SEARCHED: usize = 64;

/// Fewer pictures than this are not worth a mesh of their own.
const FEWEST_ALIKE: usize = 64;

/// The serial of no batch, and of no picture's last use.
const NO_BATCH: u64 = u64::MAX;

/// A batch that still takes pictures.
#[derive(Default)]
struct Open {
    batch: Batch,
    technique: Technique,
    /// Its first picture's entry in the table.
    first_entry: u32,
    /// Where it draws, if lights are counted.
    cells: Cells,
}

/// Keeps its memory from frame to frame. Its pictures may be given to no other.
#[derive(Default)]
pub(crate) struct Batcher {
    /// The first `used` are open. Their serials count up from `first_serial`.
    batches: Vec<Open>,
    used: usize,
    first_serial: u64,
    /// The first serial of the running frame.
    frame_serial: u64,
    table: Table,
    grid: Grid,
}

/// A [`Batcher`] during one frame.
pub(crate) struct Drawing<'a> {
    batcher: &'a mut Batcher,
    view: &'a View,
    output: &'a mut dyn FnMut(&Batch),
    z_index: i16,
    y: f32,
    /// The serial of the open batch, while there is only one and it takes pictures from anywhere.
    only_batch: u64,
    room: usize,
    /// The last colour that was made linear, and the result.
    linear: (Color, Color),
}

impl Batcher {
    pub fn begin<'a>(
        &'a mut self,
        view: &'a View,
        output: &'a mut dyn FnMut(&Batch),
    ) -> Drawing<'a> {
        self.first_serial += self.used as u64 + 1;
        (self.used, self.frame_serial) = (0, self.first_serial);
        self.table.reset();
        self.grid.reset(view);
        Drawing {
            batcher: self,
            view,
            output,
            z_index: 0,
            y: 0.0,
            only_batch: NO_BATCH,
            room: MOST_GATHERED,
            linear: (Color::WHITE, Color::WHITE),
        }
    }

    /// The RGBA texels of the last frame's table, in rows of [`TABLE_WIDTH`](super::TABLE_WIDTH).
    pub fn table(&self) -> &[f32] {
        self.table.floats()
    }
}

impl Drawing<'_> {
    /// Ends the open batches. What follows is sorted among other things by this layer and height.
    pub fn start_group(&mut self, z_index: i16, y: f32) {
        self.flush();
        (self.z_index, self.y) = (z_index, y);
    }

    /// Draws a picture over all earlier ones. No `paint` is [`Paint::PLAIN`].
    #[inline(always)]
    pub fn add(&mut self, picture: &Picture, transform: Affine2, paint: Option<&Paint>) {
        let last_use = picture.last_use.get();
        let color = match paint {
            None => Some(Color::WHITE),
            Some(it) if it.has_effects() || self.view.linear_modulate.is_some() => None,
            Some(it) => Some(it.color),
        };
        let is_known = last_use.batch == self.only_batch;
        let only = (self.batcher.batches.first_mut()).filter(|_| is_known);
        match (only.map(|it| &mut it.batch), color) {
            (Some(batch), Some(color)) if batch.stride() > 8 => (batch.instances)
                .extend_from_slice(&[matrix(transform), tail(color, last_use.code)]),
            (Some(batch), _) if paint.is_none() => batch.instances.push(matrix(transform)),
            _ => self.add_slowly(picture, transform, paint.unwrap_or(&Paint::PLAIN)),
        }
        self.room -= 1;
        if self.room == 0 {
            self.flush();
        }
    }

    /// How many more plain instances of a picture [`add_alike`](Self::add_alike) takes.
    #[inline(always)]
    pub fn room_for_alike(&self, picture: &Picture) -> usize {
        let is_known = picture.last_use.get().batch == self.only_batch;
        match is_known && self.batcher.batches[0].batch.stride() == 8 {
            // The last place is left to `add`, which hands the batch over.
            true => self.room - 1,
            false => 0,
        }
    }

    /// Adds instances of the picture for which there is [room](Self::room_for_alike).
    #[inline(always)]
    pub fn add_alike(&mut self, transforms: impl Iterator<Item = Affine2>) {
        let instances = &mut self.batcher.batches[0].batch.instances;
        let before = instances.len();
        transforms.for_each(|it| instances.push(matrix(it)));
        self.room -= instances.len() - before;
    }

    /// Hands over what is still open.
    pub fn finish(mut self) {
        self.flush();
    }

    #[inline(never)]
    fn add_slowly(&mut self, picture: &Picture, transform: Affine2, paint: &Paint) {
        let index = match picture.last_use.get().batch == self.only_batch {
            true => Some(0),
            false => self.join(picture, transform),
        };
        let Some(index) = index else {
            return;
        };
        if let Content::Singles(singles) = &mut self.batcher.batches[index].batch.content {
            return singles.extend(picture.fallback.as_deref().map(|fallback| Single {
                picture: fallback.clone(),
                transform,
                color: paint.color,
            }));
        }
        let (color, mut code) = (self.convert(paint.color), picture.last_use.get().code);
        let has_normals = picture.technique == Technique::Normals;
        let has_effects = has_normals || paint.has_effects();
        if has_effects {
            let (x_axis, y_axis) = (transform.matrix2.x_axis, transform.matrix2.y_axis);
            let basis = match has_normals {
                true => Mat2::from_cols(x_axis.normalize_or_zero(), y_axis.normalize_or_zero()),
                false => Mat2::IDENTITY,
            };
            let flash = (self.view.linear_modulate).map_or(paint.flash, |_| linear(paint.flash));
            let effects = (self.batcher.table).add_effects(flash, paint.custom_data, basis);
            code = table::with_effects(code, effects);
        }
        let open = &mut self.batcher.batches[index];
        if has_effects || color != Color::WHITE {
            open.vary();
        }
        open.batch.instances.push(matrix(transform));
        if open.batch.stride() > 8 {
            open.batch.instances.push(tail(color, code));
        }
    }

    /// Makes room for a picture in the earliest batch that can draw it in the right order, and
    /// gives that batch's index.
    fn join(&mut self, picture: &Picture, transform: Affine2) -> Option<usize> {
        let batcher = &mut *self.batcher;
        let entry = match picture.last_use.get() {
            last_use if last_use.batch >= batcher.frame_serial => last_use.entry,
            _ => batcher.table.add_picture(picture)?,
        };
        let to_screen = Affine2::from_mat2(self.view.to_screen) * transform;
        let bounds = picture.rect.transformed(&to_screen);
        let cells = batcher.grid.cells(bounds);

        let covering = match batcher.used {
            0 | 1 => 0,
            _ => (batcher.grid.top(cells)).saturating_sub(batcher.first_serial) as usize,
        };
        let fits = |index: &usize| {
            let open = &batcher.batches[*index];
            open.takes(picture, self.view) && open.has_lights_for(cells, &batcher.grid)
        };
        let earliest = covering.max(batcher.used.saturating_sub(MOST_SEARCHED));
        let index = (earliest..batcher.used).find(fits).unwrap_or(batcher.used);
        if index == batcher.used {
            batcher.used += 1;
            if index == batcher.batches.len() {
                batcher.batches.push(Open::default());
            }
            batcher.batches[index].reopen(picture, entry, cells);
        }

        let (open, serial) = (
            &mut batcher.batches[index],
            batcher.first_serial + index as u64,
        );
        // Nothing can be drawn before the first batch, so its places need not be known.
        if index > 0 {
            batcher.grid.cover(cells, serial);
        }
        if batcher.grid.has_lights() {
            open.cells = open.cells.merge(cells);
            open.batch.bounds = Some((open.batch.bounds).map_or(bounds, |it| it.merge(bounds)));
        }
        if entry != open.first_entry {
            open.vary();
        }
        picture.last_use.set(LastUse {
            batch: serial,
            entry,
            code: table::code(entry, open.page_index(picture.page)),
        });
        let is_only = batcher.used == 1
            && !batcher.grid.has_lights()
            && matches!(picture.technique, Technique::AnyPage | Technique::OnePage);
        self.only_batch = if is_only { serial } else { NO_BATCH };
        Some(index)
    }

    /// Godot makes the product of an item's colours linear, but leaves an instance's colour alone.
    #[inline]
    fn convert(&mut self, color: Color) -> Color {
        let Some(modulate) = self.view.linear_modulate else {
            return color;
        };
        if self.linear.0 != color {
            let (product, rest) = (linear(color * modulate).0, linear(modulate).0);
            let channel = |it: usize| match rest[it] {
                0.0 => color.0[it],
                rest => product[it] / rest,
            };
            self.linear = (color, Color(std::array::from_fn(channel)));
        }
        self.linear.1
    }

    #[inline(never)]
    fn flush(&mut self) {
        let batcher = &mut *self.batcher;
        for open in &mut batcher.batches[..batcher.used] {
            if open.batch.count() < FEWEST_ALIKE {
                open.vary();
            }
            (open.batch.z_index, open.batch.y) = (self.z_index, self.y);
            (self.output)(&open.batch);
            open.batch.content = Content::Varied;
        }
        batcher.first_serial += std::mem::take(&mut batcher.used) as u64;
        (self.only_batch, self.room) = (NO_BATCH, MOST_GATHERED);
    }
}

impl Open {
    fn reopen(&mut self, picture: &Picture, entry: u32, cells: Cells) {
        (self.technique, self.first_entry, self.cells) = (picture.technique, entry, cells);
        let batch = &mut self.batch;
        batch.instances.clear();
        batch.pages.clear();
        batch.bounds = None;
        batch.material = picture.material;
        batch.has_normals = picture.technique == Technique::Normals;
        batch.content = match picture.technique {
            Technique::Single => Content::Singles(Vec::new()),
            _ if picture.needs_shader => Content::Varied,
            _ => Content::Alike {
                rect: picture.rect,
                uv: picture.corner_uvs(),
            },
        };
    }

    #[inline]
    fn takes(&self, picture: &Picture, view: &View) -> bool {
        let pages = &self.batch.pages;
        let shares = self.technique == Technique::AnyPage && view.shares_pages;
        (self.technique, self.batch.material) == (picture.technique, picture.material)
            && ((shares && pages.len() < MOST_PAGES) || pages.contains(&picture.page))
    }

    /// Whether it can grow over some cells and still get all the lights that its pictures would.
    #[inline]
    fn has_lights_for(&self, cells: Cells, grid: &Grid) -> bool {
        if !grid.has_lights() {
            return true;
        }
        let together = grid.light_count(self.cells.merge(cells));
        together <= MOST_LIGHTS
            || (together == grid.light_count(self.cells) && together == grid.light_count(cells))
    }

    fn page_index(&mut self, page: u64) -> u32 {
        let pages = &mut self.batch.pages;
        pages.iter().position(|it| *it == page).unwrap_or_else(|| {
            pages.push(page);
            pages.len() - 1
        }) as u32
    }

    /// Gives the instances of [`Content::Alike`] a colour and custom data.
    #[inline]
    fn vary(&mut self) {
        if !matches!(self.batch.content, Content::Alike { .. }) {
            return;
        }
        self.batch.content = Content::Varied;
        let tail = tail(Color::WHITE, table::code(self.first_entry, 0));
        let instances = &mut self.batch.instances;
        let count = instances.len();
        instances.resize(2 * count, tail);
        for index in (0..count).rev() {
            instances[2 * index] = instances[index];
            instances[2 * index + 1] = tail;
        }
    }
}

#[inline(always)]
fn matrix(transform: Affine2) -> [f32; 8] {
    let [xx, xy, yx, yy, x, y] = transform.to_cols_array();
    [xx, yx, 0.0, x, xy, yy, 0.0, y]
}

#[inline(always)]
fn tail(Color([r, g, b, a]): Color, [x, y, z, w]: [f32; 4]) -> [f32; 8] {
    [r, g, b, a, x, y, z, w]
}

/// As Godot's `Color.srgb_to_linear`.
fn linear(Color([r, g, b, a]): Color) -> Color {
    let channel = |it: f32| match it < 0.04045 {
        true => it / 12.92,
        false => libm::powf((it + 0.055) / 1.055, 2.4),
    };
    Color([channel(r), channel(g), channel(b), a])
}
