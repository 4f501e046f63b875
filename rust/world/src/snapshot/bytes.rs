//! Snapshots as bytes: a header, a hash of the rest, and the rest in postcard's encoding.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use super::{SavedEntity, SavedPart, Snapshot, State};
use crate::declare::find_class;
use crate::entity::{Identity, Link};
use crate::{
    AnyComponent, Asset, Class, ComponentRef, Error, Hosted, Result, Template, Transform, Value,
};

const MAGIC: &[u8] = b"Ferrokit snapshot ";

/// Names the build. Rapier's state is in a snapshot as it is, and a game's own crate may pick
/// another release of Rapier for the same version of Ferrokit.
fn stamp() -> String {
    let ferrokit = env!("CARGO_PKG_VERSION");
    format!("{ferrokit} Rapier {}\0", rapier2d::VERSION)
}

/// Stores the things in a snapshot that belong to the host.
#[allow(missing_docs)]
pub trait Encoder {
    fn asset(&mut self, asset: &Asset) -> Result<Vec<u8>>;
    fn hosted(&mut self, component: ComponentRef, hosted: &Hosted) -> Result<Vec<u8>>;
}

/// Reads what an [`Encoder`] wrote.
#[allow(missing_docs)]
pub trait Decoder {
    fn asset(&mut self, bytes: &[u8]) -> Result<Asset>;
    fn hosted(&mut self, component: ComponentRef, bytes: &[u8]) -> Result<Hosted>;
}

#[derive(Serialize, Deserialize)]
struct StoredClass {
    name: String,
    fields: Vec<String>,
}

impl StoredClass {
    fn of(class: &Class) -> Self {
        let fields = class
            .fields
            .iter()
            .map(|field| field.name.to_owned())
            .collect();
        Self {
            name: class.name.to_owned(),
            fields,
        }
    }

    fn resolve(&self) -> Result<&'static Class> {
        find_class(&self.name)
            .filter(|class| Self::of(class).fields == self.fields)
            .ok_or_else(|| {
                Error::BadSnapshot(format!(
                    "the snapshot holds a {} that this build lacks or declares differently",
                    self.name
                ))
            })
    }
}

#[derive(Serialize, Deserialize)]
enum StoredValue {
    Plain(Value),
    /// An index into `Contents::assets`.
    Asset(usize),
    NoAsset,
}

#[derive(Serialize, Deserialize)]
enum StoredPart {
    /// An index into `Contents::classes`, and the fields.
    Native(usize, Vec<StoredValue>),
    Hosted(Vec<u8>),
}

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    classes: Vec<StoredClass>,
    assets: Vec<Vec<u8>>,
    entities: Vec<(Identity, [f32; 5], usize)>,
    parts: Vec<(ComponentRef, Link, StoredPart)>,
}

impl Contents {
    fn store(
        &mut self,
        component: &dyn AnyComponent,
        encoder: &mut impl Encoder,
        assets: &mut FxHashMap<u64, usize>,
    ) -> Result<StoredPart> {
        let class = component.dyn_class();
        let known = self.classes.iter().position(|it| it.name == class.name);
        let class_index = known.unwrap_or_else(|| {
            self.classes.push(StoredClass::of(class));
            self.classes.len() - 1
        });
        let mut values = Vec::with_capacity(class.fields.len());
        for index in 0..class.fields.len() {
            values.push(match component.field(index) {
                Value::Asset(asset) if asset.id() == 0 => StoredValue::NoAsset,
                Value::Asset(asset) => {
                    let index = *assets.entry(asset.id()).or_insert(self.assets.len());
                    if index == self.assets.len() {
                        self.assets.push(encoder.asset(&asset)?);
                    }
                    StoredValue::Asset(index)
                }
                value => StoredValue::Plain(value),
            });
        }
        Ok(StoredPart::Native(class_index, values))
    }
}

impl Snapshot {
    /// Encodes it for another process that runs the same build.
    pub fn to_bytes(&self, encoder: &mut impl Encoder) -> Result<Vec<u8>> {
        let (mut contents, mut assets) = (Contents::default(), FxHashMap::default());
        for SavedEntity {
            identity,
            transform,
            part_count,
        } in &self.entities
        {
            let Transform {
                position,
                rotation,
                scale,
            } = *transform;
            let numbers = [position.x, position.y, rotation, scale.x, scale.y];
            contents
                .entities
                .push((identity.clone(), numbers, *part_count));
        }
        for SavedPart {
            component,
            link,
            template,
        } in &self.parts
        {
            let part = match template {
                Template::Native(native) => contents.store(&**native, encoder, &mut assets)?,
                Template::Hosted(hosted) => StoredPart::Hosted(encoder.hosted(*component, hosted)?),
            };
            contents.parts.push((*component, *link, part));
        }
        let body = postcard::to_stdvec(&(&self.state, contents)).map_err(|error| {
            Error::BadSnapshot(format!("the snapshot cannot be encoded: {error}"))
        })?;
        Ok([
            MAGIC,
            stamp().as_bytes(),
            &XxHash64::oneshot(0, &body).to_le_bytes(),
            &body,
        ]
        .concat())
    }

    /// Decodes what [`to_bytes`](Self::to_bytes) gave.
    ///
    /// Damage is caught, but forgery is not: take snapshots only from a source that you trust.
    pub fn from_bytes(bytes: &[u8], decoder: &mut impl Decoder) -> Result<Self> {
        let refuse = |reason: &str| Error::BadSnapshot(reason.to_owned());
        let damaged = || refuse("the snapshot is damaged or cut short");
        let rest = bytes
            .strip_prefix(MAGIC)
            .ok_or_else(|| refuse("the bytes are not a snapshot"))?;
        let rest = rest
            .strip_prefix(stamp().as_bytes())
            .ok_or_else(|| refuse("the snapshot is from another version of Ferrokit or Rapier"))?;
        let (hash, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        if u64::from_le_bytes(*hash) != XxHash64::oneshot(0, body) {
            return Err(damaged());
        }
        let (state, contents): (State, Contents) =
            postcard::from_bytes(body).map_err(|_| damaged())?;

        let classes = contents
            .classes
            .iter()
            .map(StoredClass::resolve)
            .collect::<Result<Vec<_>>>()?;
        let assets = contents
            .assets
            .iter()
            .map(|it| decoder.asset(it))
            .collect::<Result<Vec<_>>>()?;
        let mut parts = Vec::with_capacity(contents.parts.len());
        for (component, link, part) in contents.parts {
            let template = match part {
                StoredPart::Hosted(bytes) => Template::Hosted(decoder.hosted(component, &bytes)?),
                StoredPart::Native(class, values) => {
                    let mut native = classes.get(class).ok_or_else(damaged)?.instantiate();
                    for (index, value) in values.into_iter().enumerate() {
                        let value = match value {
                            StoredValue::Plain(value) => value,
                            StoredValue::Asset(at) => {
                                Value::Asset(assets.get(at).ok_or_else(damaged)?.clone())
                            }
                            StoredValue::NoAsset => Value::Asset(Asset::NONE),
                        };
                        if !native.restore_field(index, &value) {
                            return Err(damaged());
                        }
                    }
                    Template::Native(native)
                }
            };
            parts.push(SavedPart {
                component,
                link,
                template,
            });
        }
        let entity = |(identity, [x, y, rotation, width, height], part_count): (_, [f32; 5], _)| {
            let transform = Transform {
                position: (x, y).into(),
                rotation,
                scale: (width, height).into(),
            };
            SavedEntity {
                identity,
                transform,
                part_count,
            }
        };
        Ok(Self {
            state,
            entities: contents.entities.into_iter().map(entity).collect(),
            parts,
        })
    }
}
