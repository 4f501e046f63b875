//! Hands sprite batches to the rendering server, each as a MultiMesh on a canvas item.

use ferrokit_world::{Asset, Batch, Batcher, DrawOptions, Region, TextureInfo, Vec2};
use godot::classes::canvas_item::TextureFilter;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::rendering_server::{CanvasItemTextureFilter, MultimeshTransformFormat};
use godot::classes::{
    ArrayMesh, AtlasTexture, CanvasItem, RenderingServer, Shader, ShaderMaterial, Texture2D,
};
use godot::obj::IndexEnum;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::Owned;
use crate::runtime::Misuse;
use crate::world::hosting::Host;
use crate::world::hosting::value::{from_asset, to_asset, to_vec2};

/// Lets sprites that show different parts of one texture share a batch.
const REGION_SHADER: &str = "shader_type canvas_item;

void vertex() {
	UV = (INSTANCE_CUSTOM.xy + UV * INSTANCE_CUSTOM.zw) * TEXTURE_PIXEL_SIZE;
}
";

/// Finding a batch's true bounds would cost more than the GPU spends on sprites off the screen.
const REACH: f32 = 1e7;

/// How many meshes are kept for frames that no sprite shows just now.
const SPARE_MESHES: usize = 1024;

/// What the canvas items take from the world's node, since the server passes none of it down.
#[derive(Clone, Default, PartialEq)]
struct Surroundings {
    filter: i32,
    light_mask: i32,
    /// With y-sorting, the heights of the child nodes, ascending.
    others: Option<Vec<f32>>,
}

impl Surroundings {
    fn of(node: &Gd<Node2D>) -> Self {
        let lineage = std::iter::successors(Some(node.clone().upcast::<CanvasItem>()), |it| {
            it.get_parent()?.try_cast().ok()
        });
        let filter = lineage
            .map(|it| it.get_texture_filter())
            .find(|it| *it != TextureFilter::PARENT_NODE);
        let others = node.is_y_sort_enabled().then(|| {
            let mut heights = Vec::new();
            collect_heights(&node.clone().upcast(), Transform2D::IDENTITY, &mut heights);
            heights.sort_by(f32::total_cmp);
            heights
        });
        Self {
            filter: filter.map_or(0, |it| it.ord()),
            light_mask: node.get_light_mask(),
            others,
        }
    }
}

/// Godot sorts the children of a y-sorted child along with it.
fn collect_heights(node: &Gd<CanvasItem>, to_world: Transform2D, heights: &mut Vec<f32>) {
    for child in node
        .get_children()
        .iter_shared()
        .filter_map(|it| it.try_cast::<CanvasItem>().ok())
    {
        if child.is_visible() {
            let place = to_world * child.get_transform();
            heights.push(place.origin.y);
            if child.is_y_sort_enabled() {
                collect_heights(&child, place, heights);
            }
        }
    }
}

/// The server's side of one batch.
struct Layer {
    item: Owned,
    multimesh: Owned,
    buffer: PackedFloat32Array,
    has_extras: bool,
    /// What the item was last set up with. Holding the mesh keeps it alive.
    setup: Option<(Rid, Rid, Gd<ArrayMesh>, i16)>,
}

#[derive(Default)]
pub(super) struct Sprites {
    batcher: Batcher,
    layers: Vec<Layer>,
    surroundings: Surroundings,
    meshes: FxHashMap<[u32; 4], Gd<ArrayMesh>>,
    region_material: Option<Gd<ShaderMaterial>>,
}

impl Sprites {
    pub fn draw(
        &mut self,
        host: &Host,
        node: &Gd<Node2D>,
        fraction: f32,
        changed: bool,
    ) -> Result<(), Misuse> {
        let surroundings = Surroundings::of(node);
        if !changed
            && surroundings == self.surroundings
            && !self.batcher.has_changed_textures(describe)
        {
            return Ok(());
        }
        if (surroundings.filter, surroundings.light_mask)
            != (self.surroundings.filter, self.surroundings.light_mask)
        {
            self.layers.clear();
        }
        self.surroundings = surroundings;
        let options = DrawOptions {
            fraction,
            y_sort: self.surroundings.others.as_deref(),
        };
        let world = host.world()?;
        let batches = self.batcher.build(&world, options, describe);

        self.layers.truncate(batches.len());
        if self.meshes.len() > batches.len() + SPARE_MESHES {
            self.meshes.retain(|_, mesh| mesh.get_reference_count() > 1);
        }
        for (index, batch) in batches.iter().enumerate() {
            if index == self.layers.len() {
                self.layers
                    .push(Layer::new(node, index, &self.surroundings));
            }
            let material = match batch.has_regions {
                true => self
                    .region_material
                    .get_or_insert_with(region_material)
                    .get_rid(),
                false => rid_of(&batch.material),
            };
            let mesh = self
                .meshes
                .entry(batch.uv.map(f32::to_bits))
                .or_insert_with(|| square(batch.uv));
            let layer = &mut self.layers[index];
            layer.set_up(batch, material, mesh);
            batch.write(&world, fraction, layer.buffer.as_mut_slice());
            layer.show(batch);
        }
        Ok(())
    }
}

impl Layer {
    fn new(node: &Gd<Node2D>, index: usize, surroundings: &Surroundings) -> Self {
        let mut server = RenderingServer::singleton();
        let (item, multimesh) = (Owned::canvas_item(node), Owned(server.multimesh_create()));
        // Below the world's child nodes, as a node's own drawing is.
        server.canvas_item_set_draw_index(item.0, i32::MIN / 2 + index as i32);
        server.canvas_item_set_light_mask(item.0, surroundings.light_mask);
        server.canvas_item_set_default_texture_filter(
            item.0,
            CanvasItemTextureFilter::from_ord(surroundings.filter),
        );
        let everywhere = Rect2::from_components(-REACH, -REACH, 2.0 * REACH, 2.0 * REACH);
        server
            .canvas_item_set_custom_rect_ex(item.0, true)
            .rect(everywhere)
            .done();
        let size = Vector3::new(2.0 * REACH, 2.0 * REACH, 2.0);
        server.multimesh_set_custom_aabb(multimesh.0, Aabb::new(-size / 2.0, size));
        Self {
            item,
            multimesh,
            buffer: PackedFloat32Array::new(),
            has_extras: false,
            setup: None,
        }
    }

    fn set_up(&mut self, batch: &Batch, material: Rid, mesh: &Gd<ArrayMesh>) {
        let mut server = RenderingServer::singleton();
        let (item, multimesh) = (self.item.0, self.multimesh.0);
        let (count, needed) = (batch.count(), batch.count() * batch.stride());

        // The whole buffer goes to the GPU, so it keeps little room to spare.
        let has_room = (needed..=needed + needed / 2 + 1024).contains(&self.buffer.len());
        if !has_room || self.has_extras != batch.has_extras() {
            // Only a batch that has changed its size is likely to do so again.
            let spare = if self.buffer.is_empty() {
                0
            } else {
                count / 16
            };
            let capacity = count + spare + 16;
            self.has_extras = batch.has_extras();
            self.buffer.resize(capacity * batch.stride());
            server
                .multimesh_allocate_data_ex(
                    multimesh,
                    capacity as i32,
                    MultimeshTransformFormat::TRANSFORM_2D,
                )
                .color_format(batch.has_extras())
                .custom_data_format(batch.has_extras())
                .done();
        }
        let setup = (rid_of(&batch.page), material, mesh.clone(), batch.z_index);
        if self.setup.as_ref() != Some(&setup) {
            server.multimesh_set_mesh(multimesh, mesh.get_rid());
            server.canvas_item_set_material(item, material);
            server.canvas_item_set_z_index(item, batch.z_index.into());
            server.canvas_item_clear(item);
            server
                .canvas_item_add_multimesh_ex(item, multimesh)
                .texture(setup.0)
                .done();
            self.setup = Some(setup);
        }
    }

    fn show(&self, batch: &Batch) {
        let mut server = RenderingServer::singleton();
        let (item, multimesh) = (self.item.0, self.multimesh.0);
        server.multimesh_set_buffer(multimesh, &self.buffer);
        server.multimesh_set_visible_instances(multimesh, batch.count() as i32);
        server.canvas_item_set_transform(
            item,
            Transform2D::IDENTITY.translated(Vector2::new(0.0, batch.y)),
        );
    }
}

fn rid_of(asset: &Asset) -> Rid {
    from_asset(asset)
        .try_to::<Gd<Resource>>()
        .map_or(Rid::Invalid, |resource| resource.get_rid())
}

fn describe(asset: &Asset) -> TextureInfo {
    let Ok(texture) = from_asset(asset).try_to::<Gd<Texture2D>>() else {
        return TextureInfo::default();
    };
    let size = to_vec2(texture.get_size());
    let atlas = texture
        .try_cast::<AtlasTexture>()
        .ok()
        .and_then(|it| Some((it.get_atlas()?, it)));
    let Some((page, texture)) = atlas else {
        return TextureInfo {
            page: asset.clone(),
            page_size: size,
            region: [0.0, 0.0, size.x, size.y],
            offset: Vec2::ZERO,
        };
    };
    let page = describe(&to_asset(&page.to_variant()));
    let (region, margin) = (texture.get_region(), texture.get_margin());
    // An empty side of the region stands for the whole atlas.
    let side = |own: f32, whole: f32| if own == 0.0 { whole } else { own };
    let shown = Vec2::new(
        side(region.size.x, page.region[2]),
        side(region.size.y, page.region[3]),
    );
    TextureInfo {
        region: [
            page.region[0] + region.position.x,
            page.region[1] + region.position.y,
            shown.x,
            shown.y,
        ],
        offset: to_vec2(margin.position) + (shown - size) / 2.0,
        ..page
    }
}

/// A unit square around the origin.
fn square([left, top, width, height]: Region) -> Gd<ArrayMesh> {
    let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)];
    let vertices = PackedVector2Array::from(corners.map(|(x, y)| Vector2::new(x - 0.5, y - 0.5)));
    let uvs = PackedVector2Array::from(
        corners.map(|(x, y)| Vector2::new(left + x * width, top + y * height)),
    );
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    arrays.set(ArrayType::VERTEX.to_index(), &vertices.to_variant());
    arrays.set(ArrayType::TEX_UV.to_index(), &uvs.to_variant());
    arrays.set(
        ArrayType::INDEX.to_index(),
        &PackedInt32Array::from([0, 1, 2, 2, 3, 0]).to_variant(),
    );
    let mut mesh = ArrayMesh::new_gd();
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
    mesh
}

fn region_material() -> Gd<ShaderMaterial> {
    let (mut shader, mut material) = (Shader::new_gd(), ShaderMaterial::new_gd());
    shader.set_code(REGION_SHADER);
    material.set_shader(&shader);
    material
}
