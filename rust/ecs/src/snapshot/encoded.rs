//! A snapshot as plain data, for another process.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::family::Family;
use super::{SavedEntity, SavedPart, Snapshot};
use crate::columns::Cells;
use crate::entities::{Identity, Uuids};
use crate::{
    AnyComponent, Asset, Class, Component, ComponentRef, Error, Hosted, MAX_ENTITIES, Result,
    Template, Value,
};

/// Stores the things in a snapshot that belong to the host.
#[allow(missing_docs)]
pub trait Encoder {
    fn asset(&mut self, asset: &Asset) -> Result<Vec<u8>>;
    fn hosted(&mut self, component: ComponentRef, hosted: &Hosted) -> Result<Vec<u8>>;
    /// Names a data class. A host that declares none need not.
    fn data_class(&mut self, class: &'static Class) -> Result<Vec<u8>> {
        Err(unknown_class(class.name))
    }
}

/// Reads what an [`Encoder`] wrote.
#[allow(missing_docs)]
pub trait Decoder {
    fn asset(&mut self, bytes: &[u8]) -> Result<Asset>;
    fn hosted(&mut self, component: ComponentRef, bytes: &[u8]) -> Result<Hosted>;
    fn data_class(&mut self, _bytes: &[u8]) -> Result<&'static Class> {
        Err(unknown_class("data class"))
    }
}

fn unknown_class(name: &str) -> Error {
    Error::BadSnapshot(format!(
        "the snapshot holds a {name} that this build lacks or declares differently"
    ))
}

/// A [`Snapshot`] in a form that serde can write.
#[derive(Serialize, Deserialize)]
pub struct Encoded {
    uuids: Uuids,
    classes: Vec<EncodedClass>,
    assets: Vec<Vec<u8>>,
    entities: Vec<EncodedEntity>,
    family: Family,
    locals: Vec<Vec<EncodedValue>>,
}

#[derive(Serialize, Deserialize)]
struct EncodedClass {
    name: String,
    /// What the host knows a data class by.
    data: Option<Vec<u8>>,
    fields: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct EncodedEntity {
    identity: Identity,
    transform: Vec<EncodedValue>,
    parts: Vec<(u64, EncodedPart)>,
}

#[derive(Serialize, Deserialize)]
enum EncodedPart {
    /// An index into `classes`, and the fields.
    Declared(usize, Vec<EncodedValue>),
    Hosted(Vec<u8>),
}

#[derive(Serialize, Deserialize)]
enum EncodedValue {
    Plain(Value),
    /// An index into `assets`.
    Asset(Option<usize>),
}

impl<T: Component> Snapshot<T> {
    /// Turns it into plain data.
    pub fn encode(&self, encoder: &mut impl Encoder) -> Result<Encoded> {
        let (mut assets, mut asset_indices) = (Vec::new(), FxHashMap::default());
        let mut value = |value| match value {
            Value::Asset(asset) => EncodedValue::Asset((asset.id() != 0).then(|| {
                *asset_indices.entry(asset.id()).or_insert_with(|| {
                    assets.push(asset.clone());
                    assets.len() - 1
                })
            })),
            value => EncodedValue::Plain(value),
        };
        let (mut classes, mut class_indices) = (Vec::new(), Vec::new());
        for column in &self.columns {
            class_indices.push(classes.len());
            if let Some(class) = column.class() {
                classes.push(EncodedClass {
                    name: class.name.to_owned(),
                    data: class
                        .is_data()
                        .then(|| encoder.data_class(class))
                        .transpose()?,
                    fields: class.fields.iter().map(|it| it.name.to_owned()).collect(),
                });
            }
        }
        let mut entities = Vec::with_capacity(self.entities.len());
        for (saved, saved_parts) in self.entities_with_parts() {
            let mut parts = Vec::with_capacity(saved_parts.len());
            for &SavedPart {
                serial,
                column,
                row,
            } in saved_parts
            {
                let (column, row) = (column as usize, row as usize);
                let part = match &self.columns[column] {
                    Cells::Hosted(objects) => {
                        let component = ComponentRef::new(saved.identity.entity, serial);
                        EncodedPart::Hosted(encoder.hosted(component, &objects[row])?)
                    }
                    cells => {
                        let fields = 0..classes[class_indices[column]].fields.len();
                        let values = fields.map(|it| cells.field(row, it).map(&mut value));
                        EncodedPart::Declared(class_indices[column], values.collect::<Result<_>>()?)
                    }
                };
                parts.push((serial, part));
            }
            entities.push(EncodedEntity {
                identity: saved.identity.clone(),
                transform: (0..T::FIELD_COUNT)
                    .map(|it| value(saved.transform.field(it)))
                    .collect(),
                parts,
            });
        }
        let fields = |it: &T| Vec::from_iter((0..T::FIELD_COUNT).map(|at| value(it.field(at))));
        let locals = self.locals.iter().map(fields).collect();
        Ok(Encoded {
            family: self.family.clone(),
            locals,
            uuids: self.uuids.clone(),
            classes,
            assets: assets
                .iter()
                .map(|it| encoder.asset(it))
                .collect::<Result<_>>()?,
            entities,
        })
    }

    /// The reverse of [`encode`](Self::encode). It refuses whatever no store could have held.
    /// `find_class` gives a Rust class by its name.
    pub fn decode(
        encoded: Encoded,
        find_class: impl Fn(&str) -> Option<&'static Class>,
        decoder: &mut impl Decoder,
    ) -> Result<Self> {
        let mut classes: Vec<&'static Class> = Vec::new();
        for EncodedClass { name, data, fields } in &encoded.classes {
            let class = match data {
                Some(bytes) => Some(decoder.data_class(bytes)?),
                None => find_class(name),
            };
            let class = class
                .filter(|it| it.fields.iter().map(|it| it.name).eq(fields))
                .ok_or_else(|| unknown_class(name))?;
            require(!class.is_abstract && class != T::class())?;
            require(classes.iter().all(|it| it.key() != class.key()))?;
            classes.push(class);
        }
        let assets = encoded.assets.iter().map(|it| decoder.asset(it));
        let assets = assets.collect::<Result<Vec<_>>>()?;

        // The host's objects share the last column.
        let columns = classes.iter().copied().map(Some).chain([None]);
        let mut snapshot = Self {
            uuids: encoded.uuids,
            entities: Vec::new(),
            parts: Vec::new(),
            columns: columns.map(Cells::new).collect(),
            family: encoded.family,
            locals: Vec::new(),
        };
        // For each column, its length and the last entity that got a row there.
        let mut filled = vec![(0, None); snapshot.columns.len()];
        let (mut slots, mut serials) = (FxHashSet::default(), FxHashSet::from_iter([0]));
        for EncodedEntity {
            identity,
            transform: values,
            parts,
        } in encoded.entities
        {
            let entity = identity.entity;
            require(entity.slot() < MAX_ENTITIES)?;
            require(slots.insert(entity.slot) && serials.insert(entity.serial))?;
            let mut transform = T::default();
            fill(&mut transform, values, &assets)?;
            let part_count = parts.len() as u32;
            snapshot.entities.push(SavedEntity {
                identity,
                transform,
                part_count,
            });
            for (serial, part) in parts {
                require(serials.insert(serial))?;
                let (column, template) = match part {
                    EncodedPart::Hosted(bytes) => {
                        let hosted = decoder.hosted(ComponentRef::new(entity, serial), &bytes)?;
                        (classes.len(), Template::Hosted(hosted))
                    }
                    EncodedPart::Declared(index, values) => {
                        require(index < classes.len())?;
                        require(classes[index].is_repeatable || filled[index].1 != Some(entity))?;
                        let mut component = classes[index].instantiate();
                        fill(&mut *component, values, &assets)?;
                        (index, Template::Native(component))
                    }
                };
                snapshot.columns[column].push(&template, false);
                let row = filled[column].0;
                filled[column] = (row + 1, Some(entity));
                snapshot.parts.push(SavedPart {
                    serial,
                    column: column as u32,
                    row,
                });
            }
        }
        require(snapshot.family.is_possible(&slots))?;
        require(snapshot.family.links.len() == encoded.locals.len())?;
        for values in encoded.locals {
            let mut local = T::default();
            fill(&mut local, values, &assets)?;
            snapshot.locals.push(local);
        }
        Ok(snapshot)
    }
}

fn require(holds: bool) -> Result<()> {
    holds.then_some(()).ok_or_else(Error::damaged_snapshot)
}

fn fill(
    component: &mut dyn AnyComponent,
    values: Vec<EncodedValue>,
    assets: &[Asset],
) -> Result<()> {
    require(values.len() == component.dyn_class().stored_count())?;
    for (index, value) in values.into_iter().enumerate() {
        let value = match value {
            EncodedValue::Plain(value) => value,
            EncodedValue::Asset(None) => Value::Asset(Asset::NONE),
            EncodedValue::Asset(Some(at)) => {
                Value::Asset(assets.get(at).ok_or_else(Error::damaged_snapshot)?.clone())
            }
        };
        require(component.restore_field(index, &value))?;
    }
    Ok(())
}
