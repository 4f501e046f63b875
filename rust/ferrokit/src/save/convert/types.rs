//! The engine's classes whose instances a save can hold.

use std::iter::successors;

use ferrokit_save::{Error, Result, Text};
use godot::classes::image::Format;
use godot::classes::{ClassDb, Image};
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::classes::GENERATOR;
use super::rules::{Converter, Rules};
use crate::runtime::{as_dictionary, as_packed};
use crate::save::script::{call_back, check_data, script_failed};

/// The one field of an object of a [`Type`].
pub(super) const DATA: &str = "data";

const IMAGE: &str = "Image";
const INPUT_EVENT: &str = "InputEvent";

/// Whether a class of the engine is saved by its properties, as a script class is.
pub(super) fn is_saved_by_properties(class: &str) -> bool {
    let classes = ClassDb::singleton();
    class == GENERATOR
        || (class.starts_with(INPUT_EVENT)
            && class.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && classes.class_exists(class)
            && classes.is_parent_class(class, INPUT_EVENT)
            && classes.can_instantiate(class))
}

/// Whether a class of the engine needs no `register_type`.
pub(crate) fn is_built_in(class: &str) -> bool {
    class == IMAGE || is_saved_by_properties(class)
}

/// A new instance of a class that [`is_saved_by_properties`].
pub(super) fn instantiate(class: &str) -> Gd<RefCounted> {
    ClassDb::singleton().instantiate(class).to()
}

/// A class whose objects are made from data, so that the data must be whole first.
#[derive(Clone, Copy)]
pub(super) struct Type<'a> {
    pub name: &'a str,
    /// `None` for `Image`.
    converter: Option<&'a Converter>,
}

impl<'a> Type<'a> {
    pub fn named(name: &str, rules: &'a Rules) -> Option<Self> {
        let (name, converter) = match name {
            IMAGE => (IMAGE, None),
            _ => (rules.types.get_key_value(name)).map(|it| (it.0.as_str(), Some(it.1)))?,
        };
        Some(Self { name, converter })
    }

    /// The type of a class, or else of its nearest base that has one.
    pub fn of(class: &GString, rules: &'a Rules) -> Option<Self> {
        let base = |class: &StringName| {
            let base =
                (!rules.types.is_empty()).then(|| ClassDb::singleton().get_parent_class(class));
            base.filter(|base| !base.is_empty())
        };
        successors(Some(StringName::from(class)), base)
            .find_map(|it| Self::named(&it.to_string(), rules))
    }

    pub fn data_of(self, object: &Gd<RefCounted>) -> Result<Variant> {
        let Some(converter) = self.converter else {
            return Ok(object.get(DATA));
        };
        let name = format_args!("the to_data of {}", self.name);
        let data = call_back(name, &converter.to_data, &object.to_variant())?;
        let may_be_blank = !data.is_nil();
        check_data(data, may_be_blank, name)
    }

    pub fn make(self, data: &Variant) -> Result<Gd<RefCounted>> {
        let Some(converter) = self.converter else {
            let damaged =
                || Error::invalid_data("the size, format and pixels of an Image do not match");
            return image(data).map(Gd::upcast).ok_or_else(damaged);
        };
        let name = format_args!("the from_data of {}", self.name);
        let made = call_back(name, &converter.from_data, data)?.try_to::<Gd<RefCounted>>();
        let made = made.ok().filter(|it| it.is_class(self.name));
        made.ok_or_else(|| script_failed(name, &format!("failed or returned no {}", self.name)))
    }
}

/// What Godot's files call each format, in the order of `Image.Format`, with its bits for a pixel
/// and the side of its blocks. The engine tells neither, and prints an error for a wrong size.
#[rustfmt::skip]
const FORMATS: [(&str, u64, u64); 47] = [
    ("Lum8", 8, 1), ("LumAlpha8", 16, 1), ("Red8", 8, 1), ("RedGreen", 16, 1), ("RGB8", 24, 1),
    ("RGBA8", 32, 1), ("RGBA4444", 16, 1), ("RGBA5551", 16, 1), ("RFloat", 32, 1),
    ("RGFloat", 64, 1), ("RGBFloat", 96, 1), ("RGBAFloat", 128, 1), ("RHalf", 16, 1),
    ("RGHalf", 32, 1), ("RGBHalf", 48, 1), ("RGBAHalf", 64, 1), ("RGBE9995", 32, 1),
    ("DXT1 RGB8", 4, 4), ("DXT3 RGBA8", 8, 4), ("DXT5 RGBA8", 8, 4), ("RGTC Red8", 4, 4),
    ("RGTC RedGreen8", 8, 4), ("BPTC_RGBA", 8, 4), ("BPTC_RGBF", 8, 4), ("BPTC_RGBFU", 8, 4),
    ("ETC", 4, 4), ("ETC2_R11", 4, 4), ("ETC2_R11S", 4, 4), ("ETC2_RG11", 8, 4),
    ("ETC2_RG11S", 8, 4), ("ETC2_RGB8", 4, 4), ("ETC2_RGBA8", 8, 4), ("ETC2_RGB8A1", 4, 4),
    ("ETC2_RA_AS_RG", 8, 4), ("FORMAT_DXT5_RA_AS_RG", 8, 4), ("ASTC_4x4", 8, 4),
    ("ASTC_4x4_HDR", 8, 4), ("ASTC_8x8", 2, 8), ("ASTC_8x8_HDR", 8, 8), ("R16", 16, 1),
    ("RG16", 32, 1), ("RGB16", 48, 1), ("RGBA16", 64, 1), ("R16Int", 16, 1), ("RG16Int", 32, 1),
    ("RGB16Int", 48, 1), ("RGBA16Int", 64, 1),
];

/// The image whose `data` property this is.
fn image(data: &Variant) -> Option<Gd<Image>> {
    const LONGEST_SIDE: i32 = 1 << 24;
    const MOST_PIXELS: u64 = 1 << 28;

    let data = as_dictionary(data)?;
    let entry = |key: &str| data.get(&key.to_variant());
    let side = |key| {
        entry(key)?
            .try_to::<i32>()
            .ok()
            .filter(|it| (0..=LONGEST_SIDE).contains(it))
    };
    let (width, height, has_mipmaps) = (
        side("width")?,
        side("height")?,
        entry("mipmaps")?.try_to().ok()?,
    );
    let (format, pixels) = (
        entry("format")?.try_to::<GString>().ok()?,
        as_packed::<u8>(&entry(DATA)?)?,
    );
    if width == 0 || height == 0 {
        return pixels.is_empty().then(Image::new_gd);
    }
    let format = FORMATS.iter().position(|it| format == it.0)?;
    let (_, bits, block) = FORMATS[format];
    let smaller =
        |&(w, h): &(u64, u64)| (has_mipmaps && w * h > 1).then(|| (1.max(w / 2), 1.max(h / 2)));
    let levels = successors(Some((width as u64, height as u64)), smaller);
    let size: u64 = levels
        .map(|(w, h)| w.next_multiple_of(block) * h.next_multiple_of(block) * bits / 8)
        .sum();
    let fits = size == pixels.len() as u64 && width as u64 * height as u64 <= MOST_PIXELS;
    let format = Format::try_from_ord(format as i32).filter(|_| fits)?;
    Image::create_from_data(width, height, has_mipmaps, format, &pixels).filter(|it| !it.is_empty())
}

/// What a file calls an engine object without a script, if a save can hold it.
pub(super) fn name_of(object: &Object, rules: &Rules) -> Option<Text> {
    let class = object.get_class();
    match super::raw::text(&class) {
        name if is_saved_by_properties(&name) => Some(name),
        _ => Type::of(&class, rules).map(|it| it.name.into()),
    }
}
