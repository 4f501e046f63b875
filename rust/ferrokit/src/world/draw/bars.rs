//! Reads the numbers of the bars that show a variable of a script.

use ferrokit_world::{BarSource, Hosted, Name, ProgressBar, UnreadBar, View};
use godot::prelude::*;
use rustc_hash::FxHashSet;

use crate::runtime::{Misuse, to_gstring};
use crate::world::hosting::value::object_in;
use crate::world::hosting::{ComponentType, Host};

#[derive(Default)]
pub(super) struct BarReader {
    /// The mistakes that were reported, so that each is reported once.
    reported: FxHashSet<(String, String)>,
}

impl BarReader {
    /// It runs the getters of the game's scripts.
    pub fn read(&mut self, host: &Host, view: &View, fraction: f32) -> Result<(), Misuse> {
        let unread = host.world()?.read_bars(view, fraction);
        let mut names: Option<Names> = None;
        for bar in &unread {
            let objects = match &bar.source {
                BarSource::Hosted(objects) => objects,
                BarSource::Mistake(class, field) => {
                    self.report(class.name, field);
                    continue;
                }
            };
            names.take_if(|it| !it.are_those_of(&bar.bar));
            let names = names.get_or_insert_with(|| Names::of(&bar.bar));
            if let Some([value, max]) = host.callback(|| self.numbers(bar, objects, names)) {
                host.world()?.fill_bar(bar, value, max);
            }
        }
        Ok(())
    }

    fn numbers(
        &mut self,
        bar: &UnreadBar,
        objects: &[Hosted],
        names: &Names,
    ) -> Option<[Option<f64>; 2]> {
        let is_named = !bar.bar.component.is_empty();
        let is_meant =
            |it: &&Hosted| !is_named || names.of_type.is_some_and(|of| it.types.contains(&of.key));
        for hosted in objects.iter().filter(is_meant) {
            let object = object_in(&hosted.object)?.try_to::<Gd<Object>>().ok()?;
            let read = |(name, field): &(Name, StringName)| {
                let value = (!name.is_empty()).then(|| object.get(field));
                let number = |it: Variant| match it.get_type() {
                    VariantType::INT => Ok(it.to::<i64>() as f64),
                    _ => it.try_to::<f64>().map_err(|_| name.clone()),
                };
                value.map(number).transpose()
            };
            match names.fields.each_ref().map(read) {
                [Ok(value), Ok(max)] => return Some([value, max]),
                [Err(field), _] | [_, Err(field)] if is_named => {
                    self.report(&bar.bar.component, &field);
                }
                _ => {}
            }
        }
        None
    }

    fn report(&mut self, class: &str, field: &str) {
        if self.reported.insert((class.to_owned(), field.to_owned())) {
            Misuse::new(
                format!("{class} has no int or float named `{field}`, so the bar is hidden"),
                "Give value_field and max_field the names of its numbers",
            )
            .report("KitProgressBar2D");
        }
    }
}

/// What a bar names, as Godot needs it.
struct Names {
    component: Name,
    of_type: Option<ComponentType>,
    fields: [(Name, StringName); 2],
}

impl Names {
    fn of(bar: &ProgressBar) -> Self {
        let of_type = || ComponentType::of(&to_gstring(&bar.component).to_variant()).ok();
        let field = |it: &Name| (it.clone(), StringName::from(&to_gstring(it)));
        Self {
            component: bar.component.clone(),
            of_type: (!bar.component.is_empty()).then(of_type).flatten(),
            fields: [&bar.value_field, &bar.max_field].map(field),
        }
    }

    fn are_those_of(&self, bar: &ProgressBar) -> bool {
        let [(value, _), (max, _)] = &self.fields;
        (&self.component, value, max) == (&bar.component, &bar.value_field, &bar.max_field)
    }
}
