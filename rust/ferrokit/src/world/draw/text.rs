//! Shapes a label's text with Godot's `TextServer`, and finds its glyphs in the fonts' textures.

use ferrokit_world::{Glyph, Label, Rect, ShapedText, Vec2};
use godot::classes::image::Format;
use godot::classes::text_server::{FontAntialiasing, GraphemeFlag, SubpixelPositioning};
use godot::classes::{Font, TextParagraph, TextServer, TextServerManager, ThemeDb};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use crate::runtime::to_gstring;
use crate::world::hosting::value::{to_asset, to_vec2, to_vector2};

/// The gap between two lines, as in a `Label`.
const LINE_SPACING: f32 = 3.0;

/// Where a glyph's index holds the quarter or half of a pixel by which it is drawn to the right.
const SUBPIXEL_SHIFT: u32 = 27;

/// The font of a `Label` with no theme of its own.
pub fn default_font() -> Option<Gd<Font>> {
    let themes = ThemeDb::singleton();
    let own = themes
        .get_project_theme()
        .and_then(|it| it.get_default_font());
    own.or_else(|| themes.get_fallback_font())
}

pub fn shape(label: &Label, font: &Gd<Font>, oversampling: f32) -> ShapedText {
    let mut paragraph = TextParagraph::new_gd();
    paragraph.add_string(&to_gstring(&label.text), font, label.font_size.into());
    let (size, corners) = lay_out(&paragraph);
    let glyphs = find_glyphs(&paragraph, &corners, label.outline_size, oversampling);
    ShapedText {
        size,
        fallback: glyphs.is_none().then(|| to_asset(&paragraph.to_variant())),
        glyphs: glyphs.unwrap_or_default(),
    }
}

/// Draws the `fallback` of a shaped text: its outline, or for a size of 0 its letters.
pub fn draw(
    paragraph: &Gd<TextParagraph>,
    item: Rid,
    outline: u16,
    color: Color,
    oversampling: f32,
) {
    for (line, corner) in (0..).zip(lay_out(paragraph).1) {
        let corner = to_vector2(corner);
        match outline {
            0 => (paragraph.draw_line_ex(item, corner, line).color(color))
                .oversampling(oversampling)
                .done(),
            _ => (paragraph.draw_line_outline_ex(item, corner, line))
                .outline_size(outline.into())
                .color(color)
                .oversampling(oversampling)
                .done(),
        }
    }
}

/// The size of a text, and the top left corner of each line, which is on a whole pixel.
fn lay_out(paragraph: &Gd<TextParagraph>) -> (Vec2, Vec<Vec2>) {
    let (mut size, mut corners) = (Vec2::new(0.0, -LINE_SPACING), Vec::new());
    for line in 0..paragraph.get_line_count() {
        let own = to_vec2(paragraph.get_line_size(line));
        corners.push(Vec2::new(-own.x / 2.0, size.y + LINE_SPACING));
        size = Vec2::new(size.x.max(own.x), size.y + LINE_SPACING + own.y);
    }
    for corner in &mut corners {
        *corner = (*corner - Vec2::new(0.0, size.y / 2.0)).floor();
    }
    (size.max(Vec2::ZERO), corners)
}

/// One glyph of a line.
struct Placed {
    font: Rid,
    font_size: i32,
    index: i64,
    pen: Vec2,
}

/// Gives nothing if any glyph is more than a tinted rectangle of a texture.
fn find_glyphs(
    paragraph: &Gd<TextParagraph>,
    corners: &[Vec2],
    outline_size: u16,
    oversampling: f32,
) -> Option<Vec<Glyph>> {
    let server = TextServerManager::singleton().get_primary_interface()?;
    let mut placed = Vec::new();
    for (line, corner) in (0..).zip(corners) {
        let start = *corner + Vec2::new(0.0, paragraph.get_line_ascent(line));
        let mut pen = Vec2::ZERO;
        for glyph in server
            .shaped_text_get_glyphs(paragraph.get_line_rid(line))
            .iter_shared()
        {
            let number = |key: &str| glyph.get(key)?.try_to::<i64>().ok();
            let font: Rid = glyph.get("font_rid")?.try_to().ok()?;
            let is_virtual = number("flags")? as u64 & GraphemeFlag::VIRTUAL.ord() != 0;
            if font.is_invalid() && !is_virtual {
                // Godot draws a box with the code of a character that no font has.
                return None;
            }
            let offset = to_vec2(glyph.get("offset")?.try_to().ok()?);
            let (font_size, index) = (number("font_size")? as i32, number("index")?);
            for _ in 0..number("repeat")? {
                if font.is_valid() && index != 0 {
                    placed.push(Placed {
                        font,
                        font_size,
                        index,
                        pen: pen + start + offset,
                    });
                }
                pen.x += glyph.get("advance")?.try_to::<f32>().ok()?;
            }
        }
    }
    let mut glyphs = Vec::new();
    for outline_size in (outline_size > 0)
        .then_some(outline_size)
        .into_iter()
        .chain([0])
    {
        for glyph in &placed {
            add_glyph(&server, glyph, outline_size, oversampling, &mut glyphs)?;
        }
    }
    Some(glyphs)
}

/// Follows `TextServerAdvanced::font_draw_glyph`.
fn add_glyph(
    server: &Gd<TextServer>,
    glyph: &Placed,
    outline_size: u16,
    oversampling: f32,
    glyphs: &mut Vec<Glyph>,
) -> Option<()> {
    let font = glyph.font;
    if server.font_is_multichannel_signed_distance_field(font)
        || server.font_get_antialiasing(font) == FontAntialiasing::LCD
    {
        return None;
    }
    let is_bitmap = server.font_get_fixed_size(font) > 0;
    let oversampling = match server.font_get_oversampling(font) as f32 {
        _ if is_bitmap => 1.0,
        own if own > 0.0 => own,
        _ => oversampling,
    };
    // The server hands out glyphs only in whole sizes.
    let pixels = (glyph.font_size as f32 * oversampling.clamp(0.1, 100.0))
        .round()
        .max(1.0);
    let scale = pixels / glyph.font_size as f32;
    let size = Vector2i::new(pixels as i32, (f32::from(outline_size) * scale) as i32);

    let steps = match server.font_get_subpixel_positioning(font) {
        _ if is_bitmap => 1.0,
        SubpixelPositioning::ONE_QUARTER => 4.0,
        SubpixelPositioning::ONE_HALF => 2.0,
        SubpixelPositioning::AUTO if size.x <= 16 => 4.0,
        SubpixelPositioning::AUTO if size.x <= 20 => 2.0,
        _ => 1.0,
    };
    let mut pen = glyph.pen + Vec2::new(if steps > 1.0 { 0.5 / steps } else { 0.0 }, 0.0);
    let index = glyph.index | (((pen.x - pen.x.floor()) * steps) as i64) << SUBPIXEL_SHIFT;
    if scale == 1.0 {
        pen = pen.floor();
    }

    let page = server.font_get_glyph_texture_rid(font, size, index);
    if page.is_invalid() {
        return Some(());
    }
    // A coloured glyph, such as an emoji, ignores the label's colour.
    let page_index = server.font_get_glyph_texture_idx(font, size, index);
    let image = server.font_get_texture_image(font, size, page_index)?;
    if image.get_format() == Format::RGBA8 && !(is_bitmap && is_made_of_images(server, font)) {
        return None;
    }
    let page_size = to_vec2(server.font_get_glyph_texture_size(font, size, index));
    let uv = server.font_get_glyph_uv_rect(font, size, index);
    let offset = to_vec2(server.font_get_glyph_offset(font, size, index));
    let glyph_size = to_vec2(server.font_get_glyph_size(font, size, index));
    glyphs.push(Glyph {
        page: page.to_u64(),
        uv: Rect::new(
            to_vec2(uv.position) / page_size,
            to_vec2(uv.size) / page_size,
        ),
        rect: Rect::new(pen + offset / scale, glyph_size / scale),
        is_outline: outline_size > 0,
    });
    Some(())
}

/// Whether it was imported from pictures, and has no font file. Such glyphs take the label's colour.
fn is_made_of_images(server: &Gd<TextServer>, font: Rid) -> bool {
    server.font_get_face_count(font) == 0
}
