//! A slot's picture, which is stored as a PNG.

use godot::classes::Image;
use godot::classes::image::Interpolation;
use godot::global::Error as Code;
use godot::prelude::*;

/// The longest side of a thumbnail, in pixels. A larger one in a file is not decoded.
pub(super) const MAX_SIDE: i32 = 4096;

/// An image that nothing else refers to, so that any thread can work on it.
pub(super) struct Picture(Gd<Image>);

// SAFETY: this is the only reference to the image, whose methods touch nothing but the image. The
// pixels that it shares with another are counted atomically, and copied before either writes to them.
unsafe impl Send for Picture {}

impl Picture {
    /// This copies no pixel.
    pub fn copy_of(image: &Gd<Image>) -> Self {
        let mut copy = Image::new_gd();
        copy.copy_from(image);
        Self(copy)
    }

    pub fn into_image(self) -> Gd<Image> {
        self.0
    }

    /// Scales it down to `longest_side`. An image that cannot be read gives no bytes.
    pub fn encode(mut self, longest_side: i32) -> Vec<u8> {
        let image = &mut self.0;
        if image.is_empty() || (image.is_compressed() && image.decompress() != Code::OK) {
            return Vec::new();
        }
        image.clear_mipmaps();
        // Halving averages the pixels; one big bilinear step would skip most of them.
        while self.longest() >= 2 * longest_side {
            self.resize(self.0.get_size() / 2);
        }
        if self.longest() > longest_side {
            let size =
                self.0.get_size().to_vector2() * (longest_side as f32 / self.longest() as f32);
            self.resize(size.round().to_vector2i());
        }
        self.0.save_png_to_buffer().to_vec()
    }

    pub fn decode(png: &[u8]) -> Option<Self> {
        let size = png
            .strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")?
            .get(..8)?;
        let is_small = |side: &[u8; 4]| u32::from_be_bytes(*side) <= MAX_SIDE as u32;
        let mut image = Image::new_gd();
        (size.as_chunks().0.iter().all(is_small)
            && image.load_png_from_buffer(&PackedByteArray::from(png)) == Code::OK)
            .then_some(Self(image))
    }

    fn longest(&self) -> i32 {
        self.0.get_width().max(self.0.get_height())
    }

    fn resize(&mut self, size: Vector2i) {
        let size = size.coord_max(Vector2i::ONE);
        let resize = self.0.resize_ex(size.x, size.y);
        resize.interpolation(Interpolation::BILINEAR).done();
    }
}
