//! What the picture of a world depends on outside the world: viewports, lights and other nodes.

use std::rc::Rc;

use ferrokit_world::{Affine2, MOST_LIGHTS, Mat2, Rect, Vec2, View};
use godot::classes::canvas_item::{TextureFilter, TextureRepeat};
use godot::classes::rendering_server::{CanvasItemTextureFilter, CanvasItemTextureRepeat};
use godot::classes::viewport::{DefaultCanvasItemTextureFilter, DefaultCanvasItemTextureRepeat};
use godot::classes::{CanvasItem, PointLight2D, RenderingServer, SubViewport, Viewport};
use godot::prelude::*;

use super::census::Census;
use super::y_sort::BarrierFinder;
use super::{from_rect2, from_transform};
use crate::world::hosting::value::{from_color, to_vec2};

/// How much more than a viewport shows is drawn, on each side and as a part of its size. So a camera
/// can move that far before a world that stands still is drawn again.
const MARGIN: f32 = 0.1;

/// How far around the screen a world is drawn where a parallax layer may repeat it.
const PARALLAX_REACH: f32 = 32768.0;

/// What the canvas items take from the world's node, since the server passes none of it down.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Inherited {
    pub filter: CanvasItemTextureFilter,
    pub repeat: CanvasItemTextureRepeat,
    pub light_mask: i32,
    /// That filter and repeat mode as the hints of a uniform, if they have such and are the same in
    /// each viewport.
    pub page_hints: Option<[&'static str; 2]>,
}

#[derive(PartialEq)]
pub(super) struct Surroundings {
    pub view: View,
    pub inherited: Inherited,
}

/// Finds a world's surroundings in each frame.
#[derive(Default)]
pub(super) struct Survey {
    census: Option<Rc<Census>>,
    barriers: BarrierFinder,
    areas: Vec<Rect>,
}

impl Survey {
    pub fn take(&mut self, node: &Gd<Node2D>) -> Option<Surroundings> {
        let census = (self.census).get_or_insert_with(|| Census::shared(node.get_tree()));
        let lights = census.lights();
        let lineage = Vec::from_iter(std::iter::successors(Some(node.clone().upcast()), parent));
        let viewports = viewports_of(node, census)?;
        let (first, first_to_screen) = viewports.first()?;

        let is_repeated =
            |it: &Gd<CanvasItem>| it.is_class("Parallax2D") || it.is_class("ParallaxLayer");
        let reach = Vec2::splat(if lineage.iter().any(is_repeated) {
            PARALLAX_REACH
        } else {
            0.0
        });
        let seen = (viewports.iter()).filter_map(|(it, to_screen)| seen_by(it, *to_screen));
        self.follow_areas(&Vec::from_iter(seen.map(|it| it.grow(reach))));

        let lights = many_lights(node, &lights, &self.areas, *first_to_screen);
        let inherited = inherited(&lineage, &viewports);
        // The Compatibility renderer never makes colours linear.
        let is_linear = first.is_using_hdr_2d()
            && RenderingServer::singleton().get_current_rendering_method() != "gl_compatibility";
        let modulate = || (lineage.iter()).fold(Color::WHITE, |all, it| all * it.get_modulate());
        let snaps_to_pixels = first.is_snap_2d_transforms_to_pixel_enabled();
        let view = View {
            areas: self.areas.clone(),
            y_sort: node
                .is_y_sort_enabled()
                .then(|| self.barriers.find(&lineage, snaps_to_pixels)),
            snaps_to_pixels,
            to_screen: match lights.is_empty() {
                true => Mat2::IDENTITY,
                false => first_to_screen.matrix2,
            },
            lights,
            linear_modulate: is_linear.then(|| from_color(modulate())),
            shares_pages: inherited.page_hints.is_some(),
            oversampling: first.get_oversampling(),
        };
        Some(Surroundings { view, inherited })
    }

    /// Keeps the areas as they are while they cover what is seen, and not much more.
    fn follow_areas(&mut self, seen: &[Rect]) {
        let with_margin = |it: &Rect, part: f32| it.grow(it.size() * part);
        // A node that is blended between ticks is drawn a little off its place.
        let fits = |(area, seen): (&Rect, &Rect)| {
            area.encloses(with_margin(seen, MARGIN / 2.0))
                && with_margin(seen, 2.0 * MARGIN).encloses(*area)
        };
        if self.areas.len() != seen.len() || !self.areas.iter().zip(seen).all(fits) {
            self.areas = seen.iter().map(|it| with_margin(it, MARGIN)).collect();
        }
    }
}

/// The item whose settings an item inherits.
fn parent(item: &Gd<CanvasItem>) -> Option<Gd<CanvasItem>> {
    let parent = item.get_parent().filter(|_| !item.is_set_as_top_level());
    parent?.try_cast().ok()
}

/// The viewports that show a node, its own first, each with the transform to its screen.
fn viewports_of(node: &Gd<Node2D>, census: &Census) -> Option<Vec<(Gd<Viewport>, Affine2)>> {
    let (own, place) = (node.get_viewport()?, node.get_global_transform());
    let on = |viewport: Gd<Viewport>, canvas: Transform2D| {
        let to_screen = viewport.get_final_transform() * canvas * place;
        (viewport, from_transform(to_screen))
    };
    if let Some(layer) = node.get_canvas_layer_node() {
        let custom = layer
            .get_custom_viewport()
            .and_then(|it| it.try_cast().ok());
        return Some(vec![on(custom.unwrap_or(own), node.get_canvas_transform())]);
    }
    let world = own.find_world_2d();
    let others = census.viewports().into_iter();
    let others = others.filter(|it| *it != own && it.find_world_2d() == world);
    let all = std::iter::once(own.clone()).chain(others);
    Some(Vec::from_iter(
        all.map(|it| on(it.clone(), it.get_canvas_transform())),
    ))
}

/// The part of the world that a viewport shows.
fn seen_by(viewport: &Gd<Viewport>, to_screen: Affine2) -> Option<Rect> {
    let screen = match viewport.clone().try_cast::<SubViewport>() {
        Ok(it) => Rect::new(Vec2::ZERO, to_vec2(it.get_size().to_vector2())),
        Err(window) => {
            let stretch = window.get_final_transform()
                * window.get_global_canvas_transform().affine_inverse();
            from_rect2(window.get_visible_rect()).transformed(&from_transform(stretch))
        }
    };
    Some(screen.transformed(&to_screen.inverse())).filter(|it| it.size().is_finite())
}

fn inherited(lineage: &[Gd<CanvasItem>], viewports: &[(Gd<Viewport>, Affine2)]) -> Inherited {
    let mut filters = lineage.iter().map(|it| it.get_texture_filter());
    let filter = filters.find(|it| *it != TextureFilter::PARENT_NODE);
    let mut repeats = lineage.iter().map(|it| it.get_texture_repeat());
    let repeat = repeats.find(|it| *it != TextureRepeat::PARENT_NODE);
    let mut hints =
        (viewports.iter()).map(|(it, _)| Some([filter_hint(filter, it), repeat_hint(repeat, it)?]));
    let first = hints.next().flatten();
    Inherited {
        filter: CanvasItemTextureFilter::from_ord(filter.map_or(0, |it| it.ord())),
        repeat: CanvasItemTextureRepeat::from_ord(repeat.map_or(0, |it| it.ord())),
        light_mask: lineage[0].get_light_mask(),
        page_hints: first.filter(|_| hints.all(|it| it == first)),
    }
}

fn filter_hint(own: Option<TextureFilter>, viewport: &Gd<Viewport>) -> &'static str {
    use {DefaultCanvasItemTextureFilter as Default, TextureFilter as Own};
    match (own, viewport.get_default_canvas_item_texture_filter()) {
        (Some(Own::NEAREST), _) | (None, Default::NEAREST) => "filter_nearest",
        (Some(Own::NEAREST_WITH_MIPMAPS), _) | (None, Default::NEAREST_WITH_MIPMAPS) => {
            "filter_nearest_mipmap"
        }
        (Some(Own::LINEAR_WITH_MIPMAPS), _) | (None, Default::LINEAR_WITH_MIPMAPS) => {
            "filter_linear_mipmap"
        }
        (Some(Own::NEAREST_WITH_MIPMAPS_ANISOTROPIC), _) => "filter_nearest_mipmap_anisotropic",
        (Some(Own::LINEAR_WITH_MIPMAPS_ANISOTROPIC), _) => "filter_linear_mipmap_anisotropic",
        _ => "filter_linear",
    }
}

/// No hint mirrors a texture.
fn repeat_hint(own: Option<TextureRepeat>, viewport: &Gd<Viewport>) -> Option<&'static str> {
    use {DefaultCanvasItemTextureRepeat as Default, TextureRepeat as Own};
    match (own, viewport.get_default_canvas_item_texture_repeat()) {
        (Some(Own::DISABLED), _) | (None, Default::DISABLED) => Some("repeat_disable"),
        (Some(Own::ENABLED), _) | (None, Default::ENABLED) => Some("repeat_enable"),
        _ => None,
    }
}

/// The bounds of the lights that may shine on a world, if those are more than one item can have.
/// They have the screen's axes, and the world's origin.
fn many_lights(
    node: &Gd<Node2D>,
    lights: &[Gd<PointLight2D>],
    areas: &[Rect],
    to_screen: Affine2,
) -> Vec<Rect> {
    if lights.len() <= MOST_LIGHTS || !to_screen.inverse().is_finite() {
        return Vec::new();
    }
    let (canvas, viewport, mask) = (
        node.get_canvas(),
        node.get_viewport(),
        node.get_light_mask(),
    );
    let from = |place| Affine2::from_mat2(to_screen.matrix2) * from_transform(place).inverse();
    let from_canvas = from(node.get_global_transform());
    let from_viewport = from(node.get_global_transform_with_canvas());
    let bounds = |light: &Gd<PointLight2D>| {
        if !light.is_enabled()
            || light.get_item_cull_mask() & mask == 0
            || !light.is_visible_in_tree()
        {
            return None;
        }
        let place = match light.get_canvas() == canvas {
            true => from_canvas * from_transform(light.get_global_transform()),
            false if light.get_viewport() != viewport => return None,
            false => from_viewport * from_transform(light.get_global_transform_with_canvas()),
        };
        let size = to_vec2(light.get_texture()?.get_size()) * light.get_texture_scale();
        let rect = Rect::new(to_vec2(light.get_texture_offset()) - size / 2.0, size);
        Some(rect.transformed(&place)).filter(|it| it.size().is_finite())
    };
    // Godot leaves out the lights that are off the screen.
    let turn = Affine2::from_mat2(to_screen.matrix2);
    let is_seen = |light: &Rect| {
        (areas.iter()).any(|it| it.transformed(&turn).intersection(*light).is_some())
    };
    let bounds = Vec::from_iter(lights.iter().filter_map(bounds).filter(is_seen));
    if bounds.len() > MOST_LIGHTS {
        bounds
    } else {
        Vec::new()
    }
}
