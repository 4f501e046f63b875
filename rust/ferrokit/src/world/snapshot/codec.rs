//! The Godot side of a snapshot's bytes: assets, and the state of script components.
//!
//! Each part is a value in the binary encoding of saves. A component is a list of its class, its
//! index and its variables. The first one also has the tables that all of them refer to: the
//! classes, the referents, and the objects with their own variables.

use std::sync::Arc;

use ferrokit_save::{Error, Result, Value, binary};
use ferrokit_world::{Asset, Class as DataClass, ComponentRef, Decoder, Encoder, Hosted, Snapshot};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::Contents;
use super::outside::{
    Finder, damaged, describe_asset, describe_data_class, describe_resource, describe_script,
    index, list, number,
};
use crate::save::shared::Builder;
use crate::world::hosting::ScriptType;
use crate::world::hosting::value::{from_asset, to_asset};
use crate::world::state::{
    Class, Holder, Layout, Live, Names, Referent, Saved, State, for_each_reference,
};

pub(super) fn encode(contents: &Contents) -> ferrokit_world::Result<Vec<u8>> {
    contents.world.to_bytes(&mut Writer::new(contents))
}

pub(super) fn decode(bytes: &[u8]) -> ferrokit_world::Result<Contents> {
    let mut reader = Reader::default();
    let world = Snapshot::from_bytes(bytes, &mut reader)?;
    let (state, holders) = reader.finish().map_err(refusal)?;
    Ok(Contents {
        world,
        state,
        holders,
        home: None,
        level_epoch: 0,
        announced: Default::default(),
    })
}

fn refusal(error: Error) -> ferrokit_world::Error {
    ferrokit_world::Error::BadSnapshot(error.cause().replace('\0', "\\0"))
}

fn encoded(value: Result<Value>) -> ferrokit_world::Result<Vec<u8>> {
    let bytes = value.and_then(|value| binary::encode(&value));
    bytes.map_err(|error| {
        refusal(Error::invalid_data(format_args!(
            "the snapshot cannot be encoded: {error}"
        )))
    })
}

struct Writer<'a> {
    contents: &'a Contents,
    /// The first holder of each class.
    classes: Vec<&'a Holder>,
    class_indices: FxHashMap<&'a Class, usize>,
    has_tables: bool,
}

impl<'a> Writer<'a> {
    fn new(contents: &'a Contents) -> Self {
        let (mut classes, mut class_indices) = (Vec::new(), FxHashMap::default());
        for holder in &contents.state.holders {
            class_indices
                .entry(&holder.layout.class)
                .or_insert_with(|| {
                    classes.push(holder);
                    classes.len() - 1
                });
        }
        Self {
            contents,
            classes,
            class_indices,
            has_tables: false,
        }
    }

    fn tables(&self) -> Result<Value> {
        let (state, mut names) = (&self.contents.state, Names::default());
        let class = |holder: &&Holder| {
            let (layout, component) = (&holder.layout, &state.holders[holder.root].layout);
            let name = layout
                .is_object
                .then(|| names.name(component, &layout.class))
                .flatten();
            Value::Array(vec![
                layout
                    .script()
                    .as_ref()
                    .map(describe_script)
                    .unwrap_or_default(),
                name.map(Value::String).unwrap_or_default(),
                Value::Int(self.class_indices[&component.class] as i64),
                Value::Int(layout.digest as i64),
            ])
        };
        let classes = self.classes.iter().map(class).collect();
        let referents = state.referents.iter().map(describe_referent).collect();
        let objects = state.holders[state.component_count..]
            .iter()
            .map(|it| self.holder(it));
        let tables = [classes, referents, objects.collect::<Result<_>>()?];
        Ok(Value::Array(tables.map(Value::Array).into()))
    }

    /// Each variable is encoded by itself, so that it has the limits to itself.
    fn holder(&self, holder: &Holder) -> Result<Value> {
        let numbers = [self.class_indices[&holder.layout.class], holder.root];
        let mut items = Vec::from(numbers.map(|it| Value::Int(it as i64)));
        for saved in &holder.values {
            let mut is_foreign = false;
            let value = saved.as_ref().map(|it| &it.value).inspect(|value| {
                for_each_reference(value, &mut |index| {
                    let referent = &self.contents.state.referents[index as usize];
                    is_foreign |= matches!(referent, Referent::Foreign(_));
                });
            });
            items.push(match value.filter(|_| !is_foreign) {
                Some(value) => Value::Bytes(binary::encode(value)?.into()),
                None => Value::Nil,
            });
        }
        Ok(Value::Array(items))
    }
}

fn describe_referent(referent: &Referent) -> Value {
    let handle = |it: &ComponentRef| Value::Int64s(it.to_bits().map(|bits| bits as i64).into());
    let (kind, description) = match referent {
        Referent::Entity(entity) => ("entity", handle(&entity.transform())),
        Referent::Component(component, _) => ("component", handle(component)),
        Referent::Object(holder) => ("object", Value::Int(*holder as i64)),
        Referent::File(resource, _) | Referent::Unfiled(resource) => match resource.try_to() {
            Ok(script) => ("script", describe_script(&script)),
            Err(_) => ("resource", describe_resource(resource)),
        },
        Referent::Foreign(_) | Referent::Missing => return Value::Nil,
    };
    Value::Array(vec![kind.into(), description])
}

impl Encoder for Writer<'_> {
    fn data_class(&mut self, class: &'static DataClass) -> ferrokit_world::Result<Vec<u8>> {
        encoded(Ok(describe_data_class(class)))
    }

    fn asset(&mut self, asset: &Asset) -> ferrokit_world::Result<Vec<u8>> {
        encoded(Ok(describe_asset(&from_asset(asset))))
    }

    fn hosted(&mut self, component: ComponentRef, _: &Hosted) -> ferrokit_world::Result<Vec<u8>> {
        let holder = &self.contents.state.holders[self.contents.holders[&component]];
        let is_first = !std::mem::replace(&mut self.has_tables, true);
        let parts = [self.holder(holder)]
            .into_iter()
            .chain(is_first.then(|| self.tables()));
        encoded(parts.collect::<Result<_>>().map(Value::Array))
    }
}

#[derive(Default)]
struct Reader {
    finder: Finder,
    classes: Vec<Arc<Layout>>,
    /// These keep the classes loaded.
    scripts: Vec<Variant>,
    referents: Vec<Referent>,
    components: Vec<(ComponentRef, Holder)>,
    objects: Vec<Holder>,
}

impl Reader {
    fn component(&mut self, component: ComponentRef, bytes: &[u8]) -> Result<Hosted> {
        let value = binary::decode(bytes).map_err(|_| damaged())?;
        let holder = match (list(&value)?, self.components.is_empty()) {
            ([holder, tables], true) => self.tables(tables).and_then(|()| self.holder(holder))?,
            ([holder], false) => self.holder(holder)?,
            _ => return Err(damaged()),
        };
        let script = holder.layout.script().ok_or_else(damaged)?;
        let script_type = ScriptType::of(&script).map_err(|_| damaged())?;
        self.components.push((component, holder));
        // A restore makes the component's object. Until then its script stands in for that.
        Ok(script_type.host(&script.upcast()))
    }

    fn tables(&mut self, tables: &Value) -> Result<()> {
        let [classes, referents, objects] = list(tables)? else {
            return Err(damaged());
        };
        let mut names = Names::default();
        for class in list(classes)? {
            let layout = self.class(class, &mut names)?;
            self.scripts
                .extend(layout.script().map(|it| it.to_variant()));
            self.classes.push(layout);
        }
        self.referents = list(referents)?
            .iter()
            .map(|it| self.referent(it))
            .collect::<Result<_>>()?;
        self.objects = list(objects)?
            .iter()
            .map(|it| self.holder(it))
            .collect::<Result<_>>()?;
        Ok(())
    }

    fn class(&mut self, class: &Value, names: &mut Names) -> Result<Arc<Layout>> {
        let [script, name, component, digest] = list(class)? else {
            return Err(damaged());
        };
        // A component is the first of its own classes, so its index is not taken yet.
        let layout = match (
            self.classes.get(index(component)?),
            self.finder.known_class(script),
        ) {
            (_, Some(known)) => known,
            (None, None) => {
                let script = self.finder.component(script)?;
                self.scripts.push(script.to_variant());
                Layout::of_script(&script)
            }
            (Some(component), None) => {
                let layout = name
                    .as_str()
                    .and_then(|name| names.layout(component, name).ok());
                layout.ok_or_else(|| {
                    Error::invalid_data(format_args!(
                        "the snapshot holds an object whose class {} does not declare (see register_class)",
                        component.label()
                    ))
                })?
            }
        };
        if layout.digest != number(digest)? as u64 {
            let cause = format!(
                "{} has changed since the snapshot was taken",
                layout.label()
            );
            return Err(Error::invalid_data(cause));
        }
        Ok(layout)
    }

    fn referent(&mut self, referent: &Value) -> Result<Referent> {
        let handle = |description: &Value| match description {
            Value::Int64s(bits) => {
                let bits = Vec::from_iter(bits.iter().map(|it| *it as u64));
                Ok(ComponentRef::from_bits(
                    bits.try_into().map_err(|_| damaged())?,
                ))
            }
            _ => Err(damaged()),
        };
        let Ok([kind, description]) = list(referent) else {
            return Ok(Referent::Missing);
        };
        let found = match kind.as_str() {
            Some("entity") => return Ok(Referent::Entity(handle(description)?.entity)),
            Some("component") => {
                return Ok(Referent::Component(handle(description)?, Variant::nil()));
            }
            Some("object") => return Ok(Referent::Object(index(description)?)),
            Some("script") => self.finder.script(description).map(|it| it.to_variant()),
            Some("resource") => self.finder.resource(description)?,
            _ => return Err(damaged()),
        };
        Ok(found.map_or(Referent::Missing, Referent::Unfiled))
    }

    fn holder(&self, holder: &Value) -> Result<Holder> {
        let [class, root, values @ ..] = list(holder)? else {
            return Err(damaged());
        };
        let layout = self.classes.get(index(class)?);
        let layout = layout
            .filter(|it| it.variables.len() == values.len())
            .ok_or_else(damaged)?;
        let saved = |value: &Value| match value {
            Value::Nil => Ok(None),
            Value::Bytes(bytes) => {
                let value = binary::decode(bytes).map_err(|_| damaged())?;
                Ok(Some(Saved {
                    value,
                    containers: Vec::new(),
                }))
            }
            _ => Err(damaged()),
        };
        Ok(Holder {
            layout: layout.clone(),
            object: Variant::nil(),
            root: index(root)?,
            values: values.iter().map(saved).collect::<Result<_>>()?,
        })
    }

    /// Checks all that a restore relies on.
    fn finish(mut self) -> Result<(State, FxHashMap<ComponentRef, usize>)> {
        self.components.sort_by_key(|(_, holder)| holder.root);
        let (components, mut holders): (Vec<_>, Vec<_>) = self.components.into_iter().unzip();
        let indices: FxHashMap<_, _> = components.into_iter().zip(0..).collect();
        let objects = holders.len()..holders.len() + self.objects.len();
        let is_sound = indices.len() == objects.start
            && holders
                .iter()
                .enumerate()
                .all(|(index, it)| it.root == index)
            && self
                .objects
                .iter()
                .all(|it| it.root < objects.start && it.layout.is_object)
            && self
                .referents
                .iter()
                .all(|it| !matches!(it, Referent::Object(it) if !objects.contains(it)));
        if !is_sound {
            return Err(damaged());
        }
        holders.append(&mut self.objects);
        let mut trial = Builder::new(Live::of_nulls(self.referents.len()));
        for Holder { layout, values, .. } in &mut holders {
            for (variable, slot) in layout.variables.iter().zip(values) {
                let Some(Saved { value, .. }) = slot else {
                    continue;
                };
                trial.variant(value.clone()).map_err(|_| damaged())?;
                let mut is_missing = false;
                for_each_reference(value, &mut |index| {
                    is_missing |= matches!(self.referents[index as usize], Referent::Missing);
                });
                match (is_missing, variable.is_exported) {
                    (true, true) => return Err(Finder::gone()),
                    (true, false) => *slot = None,
                    (false, _) => {}
                }
            }
        }
        self.referents
            .extend(self.scripts.into_iter().map(Referent::Unfiled));
        let state = State {
            holders,
            component_count: objects.start,
            referents: self.referents,
        };
        state
            .check_chains()
            .map_err(|error| Error::invalid_data(format_args!("in the snapshot, {error}")))?;
        Ok((state, indices))
    }
}

impl Decoder for Reader {
    fn data_class(&mut self, bytes: &[u8]) -> ferrokit_world::Result<&'static DataClass> {
        let description = binary::decode(bytes).map_err(|_| damaged());
        description
            .and_then(|it| self.finder.data_class(&it))
            .map_err(refusal)
    }

    fn asset(&mut self, bytes: &[u8]) -> ferrokit_world::Result<Asset> {
        let description = binary::decode(bytes).map_err(|_| damaged());
        let found = description.and_then(|it| self.finder.asset(&it));
        Ok(to_asset(&found.map_err(refusal)?))
    }

    fn hosted(&mut self, component: ComponentRef, bytes: &[u8]) -> ferrokit_world::Result<Hosted> {
        self.component(component, bytes).map_err(refusal)
    }
}
