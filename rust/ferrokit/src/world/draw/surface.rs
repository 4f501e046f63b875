//! Hands batches to the rendering server, each on a canvas item of its own.

use ferrokit_world::shader::{Options, PAGE_UNIFORMS};
use ferrokit_world::{Affine2, Batch, Content, Fallback, Rect, Single, TABLE_WIDTH, Vec2};
use godot::classes::image::Format;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::rendering_server::MultimeshTransformFormat;
use godot::classes::{ArrayMesh, Image, ImageTexture, Material, RenderingServer, Texture2D};
use godot::obj::IndexEnum;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::materials::{Adapted, object_with_id};
use super::surroundings::{Inherited, Surroundings};
use super::{Owned, text, to_rect2, to_transform};
use crate::world::hosting::value::{from_asset, to_color, to_vector2};

/// The rectangle of an item whose true bounds do not matter.
const REACH: f32 = 1e9;

/// How many meshes are kept for pictures that no batch shows just now.
const SPARE_MESHES: usize = 256;

/// How many canvas items are kept that no batch needs just now.
const SPARE_ITEMS: usize = 16;

const UNIT_SQUARE: Rect = Rect {
    min: Vec2::ZERO,
    max: Vec2::ONE,
};

/// What an item's commands and settings were last made for.
#[derive(PartialEq)]
struct Setup {
    z_index: i16,
    transform: Transform2D,
    bounds: Option<Rect>,
    material: Rid,
    /// The first page and the mesh, unless it draws singles. Holding the mesh keeps it alive.
    instances: Option<(u64, Gd<ArrayMesh>)>,
}

/// The server's side of one batch.
struct Item {
    item: Owned,
    multimesh: Owned,
    /// How many instances the MultiMesh has room for, and how many floats each has.
    capacity: usize,
    stride: usize,
    setup: Option<Setup>,
    /// The material of a batch with several pages, and those pages after the first.
    paged: Option<(Adapted, Vec<u64>)>,
}

/// The canvas items of a world's sprites, of its bars or of its labels.
pub(super) struct Surface {
    /// Where its items stand among the children of the world's node.
    first_draw_index: i32,
    items: Vec<Item>,
    used: usize,
    inherited: Option<Inherited>,
    /// By their lengths. A MultiMesh takes only a buffer of exactly its size, and copies it.
    buffers: FxHashMap<usize, PackedFloat32Array>,
    meshes: FxHashMap<[[u32; 2]; 4], Gd<ArrayMesh>>,
    /// The materials of batches with one page, each with whether the last frame used it.
    materials: FxHashMap<(u64, Options), (Adapted, bool)>,
    table: Table,
    /// Drawing these can run the game's scripts, so it waits until the world is no longer borrowed.
    singles: Vec<(Rid, Transform2D, Vec<Single>)>,
}

impl Surface {
    pub fn new(first_draw_index: i32) -> Self {
        Self {
            first_draw_index,
            items: Vec::new(),
            used: 0,
            inherited: None,
            buffers: FxHashMap::default(),
            meshes: FxHashMap::default(),
            materials: FxHashMap::default(),
            table: Table::default(),
            singles: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    /// Replaces what it shows by the batches that `paint` gives its argument.
    pub fn draw<'a>(
        &mut self,
        node: &Gd<Node2D>,
        surroundings: &Surroundings,
        paint: impl FnOnce(&mut dyn FnMut(&Batch)) -> &'a [f32],
    ) {
        if self.inherited.replace(surroundings.inherited) != Some(surroundings.inherited) {
            self.items.clear();
        }
        self.used = 0;
        (self.materials.values_mut()).for_each(|(_, is_used)| *is_used = false);
        let table = paint(&mut |batch| self.show(batch, node, surroundings));
        self.table.upload(table);

        self.items.truncate(2 * self.used + SPARE_ITEMS);
        self.items[self.used..].iter_mut().for_each(Item::clear);
        // That of no material stays, and keeps its shader compiled.
        (self.materials).retain(|(id, _), (_, is_used)| *is_used || *id == 0);
        if self.meshes.len() > self.used + SPARE_MESHES {
            self.meshes.retain(|_, mesh| mesh.get_reference_count() > 1);
        }
    }

    /// Does what may run the game's code. Call it in each frame, while the world is not borrowed.
    pub fn finish(&mut self, oversampling: f32) {
        let shared = self.materials.values_mut().map(|(it, _)| it);
        let paged = (self.items.iter_mut()).filter_map(|it| Some(&mut it.paged.as_mut()?.0));
        shared.chain(paged).for_each(Adapted::follow);
        for (item, to_item, singles) in self.singles.drain(..) {
            for single in singles {
                draw_single(item, to_item, &single, oversampling);
            }
        }
    }

    fn show(&mut self, batch: &Batch, node: &Gd<Node2D>, surroundings: &Surroundings) {
        if self.used == self.items.len() {
            let index = self.first_draw_index + self.used as i32;
            (self.items).push(Item::new(node, index, surroundings.inherited));
        }
        let mesh = match batch.content {
            Content::Alike { rect, uv } => Some(self.mesh(rect, uv)),
            Content::Varied => Some(self.mesh(UNIT_SQUARE, UNIT_SQUARE)),
            Content::Singles(_) => None,
        };
        // The item has the screen's axes, so that its rectangle meets no more lights than it must.
        let from_screen = surroundings.view.to_screen.inverse();
        let frame = Affine2::from_mat2_translation(from_screen, Vec2::new(0.0, batch.y));
        let shift = Affine2::from_translation(surroundings.view.to_screen * -frame.translation);
        let setup = Setup {
            z_index: batch.z_index,
            transform: to_transform(frame),
            bounds: batch.bounds.map(|it| it.transformed(&shift)),
            material: self.material(batch, surroundings.inherited),
            instances: mesh.map(|it| (batch.pages[0], it)),
        };
        let (item, to_item) = (&mut self.items[self.used], to_transform(frame.inverse()));
        self.used += 1;
        if let Content::Singles(singles) = &batch.content {
            self.singles.push((item.item.0, to_item, singles.clone()));
        } else {
            item.upload(batch, &mut self.buffers);
        }
        item.set_up(setup, to_item);
    }

    fn material(&mut self, batch: &Batch, inherited: Inherited) -> Rid {
        let item = &mut self.items[self.used];
        let options = Options {
            page_hints: inherited.page_hints.filter(|_| batch.pages.len() > 1),
            has_normals: batch.has_normals,
        };
        if options.page_hints.is_none() {
            item.paged = None;
        }
        if batch.content != Content::Varied {
            let material = object_with_id::<Material>(batch.material);
            return material.map_or(Rid::Invalid, |it| it.get_rid());
        }
        let key = (batch.material, options);
        let mut adapt = || Adapted::new(batch.material, options, self.table.rid());
        if options.page_hints.is_none() {
            let (adapted, is_used) = (self.materials.entry(key)).or_insert_with(|| (adapt(), true));
            *is_used = true;
            return adapted.material.get_rid();
        }
        item.paged.take_if(|(it, _)| (it.id, it.options) != key);
        let (adapted, pages) = item.paged.get_or_insert_with(|| (adapt(), Vec::new()));
        if pages[..] != batch.pages[1..] {
            for (index, name) in PAGE_UNIFORMS.into_iter().enumerate() {
                let page = batch.pages.get(index + 1);
                if page != pages.get(index) {
                    let page = page.map_or(Variant::nil(), |it| Rid::new(*it).to_variant());
                    adapted.material.set_shader_parameter(name, &page);
                }
            }
            *pages = batch.pages[1..].to_vec();
        }
        adapted.material.get_rid()
    }

    fn mesh(&mut self, rect: Rect, uv: Rect) -> Gd<ArrayMesh> {
        let key = [rect.min, rect.max, uv.min, uv.max].map(|it| it.to_array().map(f32::to_bits));
        (self.meshes.entry(key).or_insert_with(|| quad(rect, uv))).clone()
    }
}

impl Item {
    fn new(node: &Gd<Node2D>, draw_index: i32, inherited: Inherited) -> Self {
        let mut server = RenderingServer::singleton();
        let (item, multimesh) = (Owned::canvas_item(node), Owned(server.multimesh_create()));
        server.canvas_item_set_draw_index(item.0, draw_index);
        server.canvas_item_set_light_mask(item.0, inherited.light_mask);
        server.canvas_item_set_default_texture_filter(item.0, inherited.filter);
        server.canvas_item_set_default_texture_repeat(item.0, inherited.repeat);
        // Or the server would work the bounds out from the instances.
        let size = Vector3::new(2.0 * REACH, 2.0 * REACH, 2.0);
        server.multimesh_set_custom_aabb(multimesh.0, Aabb::new(-size / 2.0, size));
        Self {
            item,
            multimesh,
            capacity: 0,
            stride: 0,
            setup: None,
            paged: None,
        }
    }

    fn clear(&mut self) {
        if self.setup.take().is_some() {
            let mut server = RenderingServer::singleton();
            server.canvas_item_clear(self.item.0);
            server.canvas_item_set_material(self.item.0, Rid::Invalid);
            self.paged = None;
        }
    }

    fn upload(&mut self, batch: &Batch, buffers: &mut FxHashMap<usize, PackedFloat32Array>) {
        let (mut server, multimesh) = (RenderingServer::singleton(), self.multimesh.0);
        let (count, stride) = (batch.count(), batch.stride());
        // The whole buffer goes to the GPU, so it keeps little room to spare.
        if !(count..=3 * count + 16).contains(&self.capacity) || self.stride != stride {
            (self.capacity, self.stride) = (count.next_power_of_two().max(16), stride);
            let format = MultimeshTransformFormat::TRANSFORM_2D;
            (server.multimesh_allocate_data_ex(multimesh, self.capacity as i32, format))
                .color_format(stride > 8)
                .custom_data_format(stride > 8)
                .done();
        }
        let buffer = buffers.entry(self.capacity * stride).or_default();
        if buffer.is_empty() {
            buffer.resize(self.capacity * stride);
        }
        buffer.as_mut_slice()[..count * stride].copy_from_slice(batch.buffer());
        server.multimesh_set_buffer(multimesh, buffer);
        server.multimesh_set_visible_instances(multimesh, count as i32);
    }

    fn set_up(&mut self, setup: Setup, to_item: Transform2D) {
        if setup.instances.is_some() && self.setup.as_ref() == Some(&setup) {
            return;
        }
        let (mut server, item) = (RenderingServer::singleton(), self.item.0);
        let old = self.setup.as_ref();
        if old.map(|it| it.material) != Some(setup.material) {
            server.canvas_item_set_material(item, setup.material);
        }
        if old.map(|it| it.z_index) != Some(setup.z_index) {
            server.canvas_item_set_z_index(item, setup.z_index.into());
        }
        let everywhere = Rect::default().grow(Vec2::splat(REACH));
        (server.canvas_item_set_custom_rect_ex(item, true))
            .rect(to_rect2(setup.bounds.unwrap_or(everywhere)))
            .done();
        server.canvas_item_set_transform(item, setup.transform);
        server.canvas_item_clear(item);
        if let Some((page, mesh)) = &setup.instances {
            if old.and_then(|it| Some(&it.instances.as_ref()?.1)) != Some(mesh) {
                server.multimesh_set_mesh(self.multimesh.0, mesh.get_rid());
            }
            server.canvas_item_add_set_transform(item, to_item);
            (server.canvas_item_add_multimesh_ex(item, self.multimesh.0))
                .texture(Rid::new(*page))
                .done();
        }
        self.setup = Some(setup);
    }
}

/// The texture in which the adapted shaders find pictures and effects.
#[derive(Default)]
struct Table {
    texture: Option<Gd<ImageTexture>>,
    /// What it holds, and in how many rows.
    floats: Vec<f32>,
    rows: usize,
}

impl Table {
    fn rid(&mut self) -> Rid {
        (self.texture.get_or_insert_with(ImageTexture::new_gd)).get_rid()
    }

    fn upload(&mut self, floats: &[f32]) {
        let Some(texture) = self.texture.as_mut().filter(|_| floats != self.floats) else {
            return;
        };
        floats.clone_into(&mut self.floats);
        let needed = floats.len().div_ceil(4 * TABLE_WIDTH);
        let has_room = (needed..=4 * needed).contains(&self.rows);
        if !has_room {
            self.rows = needed.next_power_of_two();
        }
        let mut texels = PackedFloat32Array::from(floats);
        texels.resize(4 * TABLE_WIDTH * self.rows);
        let (width, height) = (TABLE_WIDTH as i32, self.rows as i32);
        let bytes = texels.to_byte_array();
        let image = Image::create_from_data(width, height, false, Format::RGBAF, &bytes);
        match has_room {
            true => texture.update(image.as_ref()),
            false => texture.set_image(image.as_ref()),
        }
    }
}

fn draw_single(item: Rid, to_item: Transform2D, single: &Single, oversampling: f32) {
    let transform = to_item * to_transform(single.transform);
    RenderingServer::singleton().canvas_item_add_set_transform(item, transform);
    let color = to_color(single.color);
    match &single.picture {
        Fallback::Texture {
            texture,
            rect,
            source,
            flips,
        } => {
            let size = Vec2::select(*flips, -rect.size(), rect.size());
            let rect = Rect2::new(to_vector2(rect.min), to_vector2(size));
            if let Some(texture) = object_with_id::<Texture2D>(*texture) {
                (texture.draw_rect_region_ex(item, rect, to_rect2(*source)))
                    .modulate(color)
                    .clip_uv(false)
                    .done();
            }
        }
        Fallback::Text { text, outline_size } => {
            if let Ok(paragraph) = from_asset(text).try_to() {
                text::draw(&paragraph, item, *outline_size, color, oversampling);
            }
        }
    }
}

/// Its corners come in the order of those of a `Sprite2D`.
fn quad(rect: Rect, uv: Rect) -> Gd<ArrayMesh> {
    let corners = |Rect { min, max }| {
        let corners = [min, Vec2::new(min.x, max.y), max, Vec2::new(max.x, min.y)];
        PackedVector2Array::from(corners.map(to_vector2)).to_variant()
    };
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    arrays.set(ArrayType::VERTEX.to_index(), &corners(rect));
    arrays.set(ArrayType::TEX_UV.to_index(), &corners(uv));
    arrays.set(
        ArrayType::INDEX.to_index(),
        &PackedInt32Array::from([0, 1, 2, 0, 2, 3]).to_variant(),
    );
    let mut mesh = ArrayMesh::new_gd();
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
    mesh
}
