//! Describes Godot's textures, materials, `SpriteFrames` and fonts to the world.

use std::sync::{Arc, Mutex, PoisonError};

use ferrokit_world::{
    Animation, Art, Asset, Label, MaterialInfo, Name, Rect, ShapedText, TextureInfo, TextureKind,
    Timing, Vec2,
};
use godot::classes::{AtlasTexture, CanvasTexture, MeshTexture, SpriteFrames, Texture2D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::{materials, text};
use crate::runtime::to_gstring;
use crate::world::hosting::value::{object_in, to_asset, to_vec2};
use crate::world::level::Subscription;

/// How many atlases may lie within each other. Godot lets them form a circle.
const MOST_ATLASES: usize = 16;

/// What was last said of a resource.
#[derive(PartialEq)]
enum Description {
    Texture(Option<TextureInfo>),
    Material(MaterialInfo),
    /// Any edit of it counts.
    Other,
}

struct Watched {
    description: Description,
    _subscriptions: Vec<Subscription>,
}

/// It keeps no resource alive.
#[derive(Default)]
pub struct GodotArt {
    watched: FxHashMap<InstanceId, Watched>,
    /// How many were watched after the last removal of the freed ones.
    swept_count: usize,
    /// Those that have announced a change, from any thread.
    edited: Arc<Mutex<Vec<InstanceId>>>,
    /// Those that do not announce each change.
    polled: Vec<InstanceId>,
}

impl GodotArt {
    /// Remembers what was said of a resource, until one of `parts` changes.
    fn watch(&mut self, id: InstanceId, parts: Vec<Gd<Resource>>, description: Description) {
        if self.watched.len() > 2 * self.swept_count + 64 {
            self.watched.retain(|id, _| id.lookup_validity());
            self.swept_count = self.watched.len();
        }
        if parts.iter().any(|it| it.is_class("CanvasTexture")) && !self.polled.contains(&id) {
            self.polled.push(id);
        }
        let subscribe = |part| {
            let edited = self.edited.clone();
            Subscription::new(part, move || {
                let mut edited = edited.lock().unwrap_or_else(PoisonError::into_inner);
                if !edited.contains(&id) {
                    edited.push(id);
                }
            })
        };
        let watched = Watched {
            description,
            _subscriptions: parts.into_iter().map(subscribe).collect(),
        };
        self.watched.insert(id, watched);
    }

    fn watch_any_edit(&mut self, resource: Gd<Resource>) {
        if !self.watched.contains_key(&resource.instance_id()) {
            self.watch(resource.instance_id(), vec![resource], Description::Other);
        }
    }

    fn describe(&mut self, resource: Gd<Resource>) -> &Description {
        let id = resource.instance_id();
        if !self.watched.contains_key(&id) {
            let mut parts = vec![resource.clone()];
            let description = describe(resource, &mut parts);
            self.watch(id, parts, description);
        }
        &self.watched[&id].description
    }

    /// Forgets a resource that may look different now, and tells whether it does.
    fn forget_if_changed(&mut self, id: InstanceId, was_edited: bool) -> bool {
        let (Some(old), Ok(resource)) = (self.watched.get(&id), Gd::try_from_instance_id(id))
        else {
            return false;
        };
        let has_changed = match old.description {
            Description::Texture(_) => old.description != describe(resource, &mut Vec::new()),
            // A material may have another shader, which must be watched instead.
            _ => was_edited,
        };
        if has_changed {
            self.watched.remove(&id);
        }
        has_changed
    }
}

impl Art for GodotArt {
    fn take_edits(&mut self) -> bool {
        let edited =
            std::mem::take(&mut *self.edited.lock().unwrap_or_else(PoisonError::into_inner));
        (edited.into_iter()).fold(false, |any, id| any | self.forget_if_changed(id, true))
    }

    fn poll_edits(&mut self) -> bool {
        let mut polled = std::mem::take(&mut self.polled);
        polled.retain(|id| id.lookup_validity());
        let any = (polled.iter()).fold(false, |any, id| any | self.forget_if_changed(*id, false));
        self.polled = polled;
        any
    }

    fn texture(&mut self, texture: &Asset) -> Option<TextureInfo> {
        match self.describe(resource_in(texture)?) {
            Description::Texture(info) => info.clone(),
            _ => None,
        }
    }

    fn material(&mut self, material: &Asset) -> MaterialInfo {
        match resource_in(material).map(|it| self.describe(it)) {
            Some(Description::Material(info)) => *info,
            _ => MaterialInfo::Unknown,
        }
    }

    fn animation_names(&mut self, frames: &Asset) -> Vec<Name> {
        let names = resource_in::<SpriteFrames>(frames).map(|it| it.get_animation_names());
        let names = names.unwrap_or_default();
        Vec::from_iter(
            names
                .as_slice()
                .iter()
                .map(|it| it.to_string().as_str().into()),
        )
    }

    fn animation(&mut self, frames: &Asset, name: &str) -> Option<Animation> {
        let timing = self.timing(frames, name)?;
        let frames = resource_in::<SpriteFrames>(frames)?;
        let name = StringName::from(&to_gstring(name));
        self.watch_any_edit(frames.clone().upcast());
        let frame = |index| {
            let texture = frames.get_frame_texture(&name, index).to_variant();
            (
                to_asset(&texture),
                sane(frames.get_frame_duration(&name, index)).max(0.01),
            )
        };
        let frames = (0..frames.get_frame_count(&name)).map(frame).collect();
        Some(Animation { timing, frames })
    }

    fn timing(&mut self, frames: &Asset, name: &str) -> Option<Timing> {
        let frames = resource_in::<SpriteFrames>(frames)?;
        let name = StringName::from(&to_gstring(name));
        frames.has_animation(&name).then(|| Timing {
            fps: sane(frames.get_animation_speed(&name) as f32),
            is_looping: frames.get_animation_loop(&name),
        })
    }

    fn shape(&mut self, label: &Label, oversampling: f32) -> ShapedText {
        let Some(font) = resource_in(&label.font).or_else(text::default_font) else {
            return ShapedText::default();
        };
        self.watch_any_edit(font.clone().upcast());
        text::shape(label, &font, oversampling)
    }
}

fn resource_in<T: Inherits<Resource>>(asset: &Asset) -> Option<Gd<T>> {
    object_in(asset)?.try_to().ok()
}

/// Godot accepts any number as a speed or a duration.
fn sane(number: f32) -> f32 {
    if number.is_nan() {
        0.0
    } else {
        number.min(1e6)
    }
}

/// Adds the other resources that the description depends on to `parts`.
fn describe(resource: Gd<Resource>, parts: &mut Vec<Gd<Resource>>) -> Description {
    match resource.try_cast::<Texture2D>() {
        Ok(texture) => Description::Texture(describe_texture(texture, parts)),
        Err(material) => Description::Material(materials::describe(material, parts)),
    }
}

fn describe_texture(
    mut texture: Gd<Texture2D>,
    parts: &mut Vec<Gd<Resource>>,
) -> Option<TextureInfo> {
    let mut atlases = Vec::new();
    while let Ok(atlas) = texture.clone().try_cast::<AtlasTexture>() {
        texture = atlas.get_atlas().filter(|_| atlases.len() < MOST_ATLASES)?;
        parts.push(texture.clone().upcast());
        atlases.push(atlas);
    }
    let size = to_vec2(texture.get_size());
    let mut info = TextureInfo::whole(texture.get_rid().to_u64(), size);
    info.kind = match texture.clone().try_cast::<CanvasTexture>() {
        Ok(it) if it.get_normal_texture().is_some() => TextureKind::WithNormals,
        Ok(_) => TextureKind::WithSettings,
        Err(it) if it.get_script().is_some() => TextureKind::DrawsItself,
        Err(it) if it.clone().try_cast::<MeshTexture>().is_ok() => TextureKind::DrawsItself,
        Err(_) => TextureKind::Plain,
    };
    // Each atlas passes its own setting on, so that of the innermost one counts.
    info.is_clipped = atlases.last().is_some_and(|it| it.has_filter_clip());
    for atlas in atlases.iter().rev() {
        let (region, margin) = (atlas.get_region(), atlas.get_margin());
        let corner = info.origin + to_vec2(region.position);
        // An empty side of the region stands for the whole atlas.
        let size = to_vec2(region.size).floor();
        let size = Vec2::select(size.cmpeq(Vec2::ZERO), info.size, size);
        info.region = info.region.intersection(Rect::new(corner, size))?;
        info.origin = corner - to_vec2(margin.position);
        info.size = to_vec2(atlas.get_size());
    }
    // The cache compares descriptions, and a NaN would never equal itself.
    (size.min_element() > 0.0 && info.origin.is_finite()).then_some(info)
}
