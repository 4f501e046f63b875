//! Draws a world's sprites, bars and labels, whenever they or their surroundings have changed.

use ferrokit_world::{Label, ProgressBar, Sprite, TypeKey};
use godot::prelude::*;

use super::bars::BarReader;
use super::surface::Surface;
use super::surroundings::{Surroundings, Survey};
use crate::runtime::Misuse;
use crate::world::hosting::Host;

pub(super) struct Painter {
    survey: Survey,
    surroundings: Option<Surroundings>,
    bar_reader: BarReader,
    sprites: Surface,
    bars: Surface,
    labels: Surface,
}

impl Default for Painter {
    fn default() -> Self {
        Self {
            survey: Survey::default(),
            surroundings: None,
            bar_reader: BarReader::default(),
            // Sprites are below the world's child nodes, as a node's own drawing is.
            sprites: Surface::new(i32::MIN / 2),
            bars: Surface::new(i32::MAX / 4),
            labels: Surface::new(i32::MAX / 2),
        }
    }
}

impl Painter {
    pub fn draw(
        &mut self,
        host: &Host,
        node: &Gd<Node2D>,
        fraction: f32,
        has_changed: bool,
    ) -> Result<(), Misuse> {
        let needs = |key, surface: &Surface| {
            Ok::<_, Misuse>(host.world()?.count(key) > 0 || !surface.is_empty())
        };
        let has_sprites = needs(TypeKey::of::<Sprite>(), &self.sprites)?;
        let has_bars = needs(TypeKey::of::<ProgressBar>(), &self.bars)?;
        let has_labels = needs(TypeKey::of::<Label>(), &self.labels)?;
        if !(has_sprites || has_bars || has_labels) {
            return Ok(());
        }
        let surroundings = self.survey.take(node);
        let has_changed = has_changed || surroundings != self.surroundings;
        self.surroundings = surroundings;
        let Some(surroundings) = &self.surroundings else {
            return Ok(());
        };
        let view = &surroundings.view;

        if has_sprites && has_changed {
            let world = &mut *host.world()?;
            (self.sprites).draw(node, surroundings, |it| {
                world.draw_sprites(view, fraction, it)
            });
        }
        if has_labels && has_changed {
            let world = &mut *host.world()?;
            (self.labels).draw(node, surroundings, |it| {
                world.draw_labels(view, fraction, it)
            });
        }
        if has_bars {
            self.bar_reader.read(host, view, fraction)?;
            let world = &mut *host.world()?;
            (self.bars).draw(node, surroundings, |it| world.draw_bars(view, it));
        }
        for surface in [&mut self.sprites, &mut self.bars, &mut self.labels] {
            host.callback(|| surface.finish(view.oversampling));
        }
        Ok(())
    }
}
