//! What a game asks of sprites, and how a host draws the world.

use glam::Vec2;

use super::World;
use crate::declare::{FieldType, Rules};
use crate::sprite::{Animations, Flash, Moment};
use crate::{
    Art, Batch, Color, Component, ComponentRef, Entity, Error, Name, Result, Sprite, UnreadBar,
    Value, View,
};

/// Sprites.
impl World {
    /// Plays an animation of the entity's [`Sprite`], or goes on with the current one if `name` is
    /// that one's or is empty.
    pub fn play(&mut self, entity: Entity, name: &str) -> Result<()> {
        let component = self.require(entity, Sprite::class())?;
        let is_current = |it: &Sprite| name.is_empty() || *it.extras.animation == *name;
        let sprite = self.columns.view::<Sprite>().get(entity.slot);
        let name = (!sprite.is_some_and(is_current)).then(|| Name::from(name));
        if let Some(name) = &name {
            self.check_animation("name", entity, name)?;
        }
        if let Some(sprite) = self.store.typed_mut(component)?.cast_mut::<Sprite>() {
            sprite.extras.edit(|it| {
                it.playing = true;
                it.animation = name.unwrap_or_else(|| it.animation.clone());
            });
            Animations::rewind_if_finished(sprite);
        }
        self.changed(Sprite::class(), component);
        Ok(())
    }

    /// Paints the shape of the entity's [`Sprite`] in a colour, which fades during the second half
    /// of `seconds`.
    pub fn flash(&mut self, entity: Entity, color: Color, seconds: f32) -> Result<()> {
        self.require(entity, Sprite::class())?;
        self.flash_all(&[entity], color, seconds)
    }

    /// Like [`flash`](Self::flash), for those of the entities that have a [`Sprite`].
    pub fn flash_all(&mut self, entities: &[Entity], color: Color, seconds: f32) -> Result<()> {
        Rules::NONE.check("color", &color)?;
        Rules::NONE.at_least(0.0).check("seconds", &seconds)?;
        for entity in entities {
            if let Ok(sprite) = self.require(*entity, Sprite::class()) {
                self.sprites.start_flash(Flash {
                    sprite,
                    color,
                    seconds,
                    seconds_left: seconds,
                });
            }
        }
        self.frame.mark_changed();
        Ok(())
    }

    /// The entities whose sprites played to their end in the last step, in spawn order. Each comes
    /// with the name of its animation, which is empty for a sheet.
    pub fn finished_animations(&self) -> &[(Entity, Name)] {
        &self.sprites.animations.finished
    }

    /// The entity of the topmost sprite whose rectangle holds a point. It looks at every sprite.
    pub fn pick(&mut self, point: Vec2, is_y_sorted: bool) -> Result<Option<Entity>> {
        Rules::NONE.check("point", &point)?;
        self.sprites.poll_art(&mut self.store, &mut self.frame);
        let moment = Moment::new(&self.store, &self.frame, 1.0);
        Ok(self.sprites.pick(&self.store, moment, point, is_y_sorted))
    }

    /// Refuses a write of a name that a sprite's `SpriteFrames` lack.
    #[inline]
    pub(super) fn check_sprite_field(&mut self, of: ComponentRef, value: &Value) -> Result<()> {
        // A sprite has no other text.
        if !matches!(value, Value::Text(_))
            || self.part(of)?.and_then(|it| it.class()) != Some(Sprite::class())
        {
            return Ok(());
        }
        let sprite = self.columns.view::<Sprite>().get(of.entity.slot);
        match Name::from_value(value) {
            Some(name) if sprite.is_some_and(|it| it.extras.sprite_frames.id() != 0) => {
                self.check_animation("animation", of.entity, &name)
            }
            _ => Ok(()),
        }
    }

    fn check_animation(&mut self, argument: &'static str, of: Entity, name: &Name) -> Result<()> {
        let sprites = self.store.columns.view::<Sprite>();
        let sprite = sprites.get(of.slot).unwrap_or(Sprite::defaults());
        let (frames, art) = (&sprite.extras.sprite_frames, &mut *self.sprites.art);
        if self.sprites.animations.knows(frames, name, art) {
            return Ok(());
        }
        let names = art.animation_names(frames);
        let names = Vec::from_iter(names.iter().map(|it| format!("{:?}", &**it)));
        let expected = match names.is_empty() {
            true => "an animation of `sprite_frames`, which has none".to_owned(),
            false => format!("an animation of `sprite_frames` ({})", names.join(", ")),
        };
        Err(Error::bad_value(argument, expected, name.to_value()))
    }
}

/// Drawing. None of it changes the simulation.
///
/// Each `draw_` method gives `output` its batches in drawing order, and returns the RGBA texels of
/// their table, in rows of [`TABLE_WIDTH`](crate::TABLE_WIDTH). `fraction` is how far the frame is
/// through the tick.
impl World {
    /// Tells it how to read textures, materials, animations and fonts. Call it before any spawn.
    pub fn set_art(&mut self, art: impl Art + 'static) {
        self.sprites.art = Box::new(art);
    }

    /// Multiplies the sprite, the bar and the label of an entity by a colour, or hides them. It holds
    /// for the entity's descendants too, down to one that has a tint of its own.
    ///
    /// It is for the host's node, and no part of snapshots. A dead entity can only lose its tint.
    pub fn set_tint(&mut self, entity: Entity, is_visible: bool, modulate: Color) -> Result<()> {
        let color = if is_visible {
            modulate
        } else {
            Color([0.0; 4])
        };
        if color != Color::WHITE {
            self.entities.check(entity)?;
        }
        self.sprites.set_tint(entity, color);
        self.frame.mark_changed();
        Ok(())
    }

    /// Whether any sprite or label looks different than when this was last asked. A bar's numbers can
    /// change unnoticed.
    pub fn take_redraw(&mut self, blending: bool) -> bool {
        self.sprites.poll_art(&mut self.store, &mut self.frame);
        self.frame.take_redraw(blending)
    }

    /// Draws the sprites.
    pub fn draw_sprites(
        &mut self,
        view: &View,
        fraction: f32,
        output: &mut dyn FnMut(&Batch),
    ) -> &[f32] {
        let moment = Moment::new(&self.store, &self.frame, fraction);
        self.sprites.draw(&self.store, moment, view, output)
    }

    /// Reads the numbers of the bars in sight, for [`draw_bars`](Self::draw_bars). It gives those that
    /// only the host can read, which stay hidden unless it calls [`fill_bar`](Self::fill_bar).
    pub fn read_bars(&mut self, view: &View, fraction: f32) -> Vec<UnreadBar> {
        let moment = Moment::new(&self.store, &self.frame, fraction);
        self.sprites.bars.read(&self.store, moment, view)
    }

    /// Gives a bar the numbers in its `value_field` and its `max_field`.
    pub fn fill_bar(&mut self, bar: &UnreadBar, value: Option<f64>, max: Option<f64>) {
        self.sprites.bars.fill(bar, value, max);
    }

    /// Draws the bars that were last read.
    pub fn draw_bars(&mut self, view: &View, output: &mut dyn FnMut(&Batch)) -> &[f32] {
        (self.sprites.bars).draw(&self.store, &self.sprites.tints, view, output)
    }

    /// Draws the labels.
    pub fn draw_labels(
        &mut self,
        view: &View,
        fraction: f32,
        output: &mut dyn FnMut(&Batch),
    ) -> &[f32] {
        let moment = Moment::new(&self.store, &self.frame, fraction);
        let looks = (&mut *self.sprites.art as _, &self.sprites.tints);
        (self.sprites.labels).draw((&self.store, moment, view), looks, output)
    }
}
