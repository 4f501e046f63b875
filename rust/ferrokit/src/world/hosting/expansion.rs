//! Turns the prefabs in a list of components into the components and the children that they stand for.

use std::rc::Rc;

use ferrokit_world::{Error, MAX_DEPTH};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::blueprint::Source;
use super::prefab::KitPrefab;
use crate::runtime::Misuse;

/// How many entities the prefabs of one entity can put below it, and how many times they can use
/// another prefab. A few prefabs that each hold the next one twice would otherwise describe billions.
const MOST_PARTS: usize = 10_000;

/// How many prefabs can stand in each other's components.
const MOST_NESTED: usize = 32;

/// What one entity gets.
#[derive(Default)]
struct Contents {
    name: String,
    sources: Vec<Source>,
    children: Vec<Gd<KitPrefab>>,
}

/// An entity to come below another.
pub(super) struct Descendant {
    /// 1 for a child, 2 for a grandchild. Its parent is the last one before it with a smaller depth.
    pub depth: usize,
    contents: Rc<Contents>,
}

impl Descendant {
    pub fn name(&self) -> &str {
        &self.contents.name
    }

    pub fn sources(&self) -> &[Source] {
        &self.contents.sources
    }
}

/// Gives an entity's own components, and the entities below it, each followed by its own.
pub(super) fn expand(items: &[Variant]) -> Result<(Vec<Source>, Vec<Descendant>), Misuse> {
    let mut reader = Reader::default();
    let top = reader.list(items)?;
    Ok((top.sources, reader.descendants(&top.children)?))
}

fn contains_itself() -> Misuse {
    let fix = "Take it out of its own `children` and `components`, and out of theirs";
    Misuse::new("a prefab contains itself", fix)
}

fn too_large() -> Misuse {
    let cause =
        format!("a prefab can hold at most {MOST_PARTS} children, and as many other prefabs");
    Misuse::new(cause, "Spawn its parts one by one")
}

#[derive(Default)]
struct Reader {
    /// The prefabs in whose components it is.
    open: SmallVec<[InstanceId; 4]>,
    /// How many prefabs it has met in the components of others.
    nested: usize,
}

impl Reader {
    /// What follows a prefab replaces its components of that type, except for those of which an
    /// entity can have several.
    fn list(&mut self, items: &[Variant]) -> Result<Contents, Misuse> {
        let (mut all, mut sources) = (Contents::default(), Vec::<(Source, bool)>::new());
        for item in items {
            let (added, from_prefab) = match item.try_to::<Gd<KitPrefab>>() {
                Ok(prefab) => {
                    let contents = self.prefab(&prefab)?;
                    all.children.extend(contents.children);
                    if all.name.is_empty() {
                        all.name = contents.name;
                    }
                    (contents.sources, true)
                }
                Err(_) => (vec![Source::read(item)?], false),
            };
            if all.children.len() > MOST_PARTS {
                return Err(too_large());
            }
            let replaced: Vec<_> = added.iter().filter_map(Source::exclusive_key).collect();
            sources.retain(|(old, yields)| {
                !yields || (old.exclusive_key()).is_none_or(|key| !replaced.contains(&key))
            });
            sources.extend(added.into_iter().map(|source| (source, from_prefab)));
        }
        all.sources = sources.into_iter().map(|(source, _)| source).collect();
        Ok(all)
    }

    fn prefab(&mut self, prefab: &Gd<KitPrefab>) -> Result<Contents, Misuse> {
        self.nested += usize::from(!self.open.is_empty());
        if self.open.contains(&prefab.instance_id()) {
            return Err(contains_itself());
        } else if self.nested > MOST_PARTS {
            return Err(too_large());
        } else if self.open.len() == MOST_NESTED {
            let cause =
                format!("at most {MOST_NESTED} prefabs can stand in each other's components");
            return Err(Misuse::new(cause, "List their components directly"));
        }
        let (components, children) = (prefab.bind().filled(), prefab.bind().filled_children());
        self.open.push(prefab.instance_id());
        let mut contents = self.list(&components)?;
        self.open.pop();
        contents.children.extend(children);
        let name = prefab.get_name();
        if !name.is_empty() {
            contents.name = name.to_string();
        }
        Ok(contents)
    }

    fn descendants(&mut self, children: &[Gd<KitPrefab>]) -> Result<Vec<Descendant>, Misuse> {
        let mut waiting = Vec::from_iter(children.iter().rev().map(|it| (1, it.clone())));
        // A prefab is read once, however often it is a child.
        let mut known = FxHashMap::<InstanceId, Rc<Contents>>::default();
        let (mut list, mut line) = (Vec::new(), Vec::new());
        while let Some((depth, child)) = waiting.pop() {
            let id = child.instance_id();
            line.truncate(depth - 1);
            if line.contains(&id) {
                return Err(contains_itself());
            } else if depth > MAX_DEPTH {
                return Err(Error::TooDeep.into());
            } else if list.len() + waiting.len() >= MOST_PARTS {
                return Err(too_large());
            }
            line.push(id);
            let contents = match known.get(&id) {
                Some(contents) => Rc::clone(contents),
                None => self.prefab(&child)?.into(),
            };
            known.insert(id, contents.clone());
            let children = contents.children.iter().rev();
            waiting.extend(children.map(|it| (depth + 1, it.clone())));
            list.push(Descendant { depth, contents });
        }
        Ok(list)
    }
}
