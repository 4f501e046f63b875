//! A slot's picture, which is stored as a PNG.

use godot::classes::Image;
use godot::classes::image::Interpolation;
use godot::global::Error as Code;
use godot::prelude::*;

/// The longest side of a thumbnail, in pixels. A larger one in a file is not decoded.
pub(super) const MAX_SIDE: i32 = 4096;

/// Scales a copy down to `longest_side`. An image that cannot be read gives no bytes.
pub(super) fn encode(image: &Gd<Image>, longest_side: i32) -> Vec<u8> {
    let mut copy = Image::new_gd();
    copy.copy_from(image);
    if copy.is_empty() || (copy.is_compressed() && copy.decompress() != Code::OK) {
        return Vec::new();
    }
    copy.clear_mipmaps();
    // Halving averages the pixels; one big bilinear step would skip most of them.
    while longest(&copy) >= 2 * longest_side {
        let half = (copy.get_size() / 2).coord_max(Vector2i::ONE);
        resize(&mut copy, half);
    }
    if longest(&copy) > longest_side {
        let size = copy.get_size().to_vector2() * (longest_side as f32 / longest(&copy) as f32);
        resize(
            &mut copy,
            size.round().to_vector2i().coord_max(Vector2i::ONE),
        );
    }
    copy.save_png_to_buffer().to_vec()
}

fn longest(image: &Gd<Image>) -> i32 {
    image.get_width().max(image.get_height())
}

fn resize(image: &mut Gd<Image>, size: Vector2i) {
    let resize = image.resize_ex(size.x, size.y);
    resize.interpolation(Interpolation::BILINEAR).done();
}

pub(super) fn decode(png: &[u8]) -> Option<Gd<Image>> {
    let size = png
        .strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")?
        .get(..8)?;
    let is_small = |side: &[u8; 4]| u32::from_be_bytes(*side) <= MAX_SIDE as u32;
    let mut image = Image::new_gd();
    (size.as_chunks().0.iter().all(is_small)
        && image.load_png_from_buffer(&PackedByteArray::from(png)) == Code::OK)
        .then_some(image)
}
