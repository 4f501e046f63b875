//! What a game has told a subsystem about its classes and files, beyond which classes there are.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::iter::successors;
use std::rc::{Rc, Weak};

use ferrokit_save::Text;
use godot::classes::{ResourceLoader, Script};
use godot::prelude::*;

use super::resources::{check_resource_path, file_of, resolve_uid};

/// A game's two functions that take an object to data and back.
#[derive(Debug, Clone)]
pub(crate) struct Converter {
    pub to_data: Callable,
    pub from_data: Callable,
}

/// What is said of one script. It holds for those that extend it too.
#[derive(Debug, Clone)]
pub(crate) struct ScriptRules {
    /// Held, since a script that was unloaded comes back with another id.
    script: Gd<Script>,
    pub skipped: HashSet<Text>,
    /// New names by old ones.
    pub renamed: HashMap<Text, Text>,
    /// Reaches the members of a C# class that the engine does not.
    pub members: Option<Converter>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Rules {
    scripts: HashMap<InstanceId, ScriptRules>,
    /// New paths by old ones, of files and of folders. None ends with a slash.
    redirects: HashMap<Text, Text>,
    /// By the name of an engine class.
    pub types: HashMap<Text, Converter>,
    pub on_missing: Option<Callable>,
}

thread_local! {
    static ALL: RefCell<Vec<Weak<Rules>>> = RefCell::default();
}

/// Where a resource is now that a level or a world names. Those belong to no subsystem, so the
/// redirects of all subsystems count.
pub(crate) fn redirected(path: &str) -> Text {
    let all = all().into_iter().rev();
    let mut found = all
        .filter(|rules| !rules.redirects.is_empty())
        .map(|rules| rules.resource_path(path));
    found.find(|new| new != path).unwrap_or_else(|| path.into())
}

fn all() -> Vec<Rc<Rules>> {
    ALL.with_borrow(|all| all.iter().filter_map(Weak::upgrade).collect())
}

impl Rules {
    /// Changes a subsystem's rules, and not the copies that its calls under way have.
    pub(super) fn change(this: &mut Rc<Self>, change: impl FnOnce(&mut Self)) {
        change(Rc::make_mut(this));
        let new = Rc::downgrade(this);
        ALL.with_borrow_mut(|all| {
            all.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&new));
            all.push(new);
        });
    }

    /// The rules of all subsystems that exist.
    pub(crate) fn of_all_subsystems() -> Self {
        let mut merged = Self::default();
        for rules in all() {
            for other in rules.scripts.values() {
                let own = merged.script(&other.script);
                own.skipped.extend(other.skipped.iter().cloned());
                own.renamed.extend(other.renamed.clone());
                own.members = other.members.clone().or(own.members.take());
            }
            merged.redirects.extend(rules.redirects.clone());
            merged.types.extend(rules.types.clone());
        }
        merged
    }

    pub fn script(&mut self, script: &Gd<Script>) -> &mut ScriptRules {
        let new = || ScriptRules {
            script: script.clone(),
            skipped: HashSet::new(),
            renamed: HashMap::new(),
            members: None,
        };
        self.scripts.entry(script.instance_id()).or_insert_with(new)
    }

    /// The rules of an object's script and of its bases, nearest first.
    fn of(&self, object: &Object) -> impl Iterator<Item = &ScriptRules> + use<'_> {
        let script = (!self.scripts.is_empty()).then(|| object.get_script());
        let scripts = successors(script.flatten(), |script| script.get_base_script());
        scripts.filter_map(|script| self.scripts.get(&script.instance_id()))
    }

    pub(super) fn skipped(&self, object: &Object) -> HashSet<Text> {
        let names = self.of(object).flat_map(|rules| &rules.skipped);
        names.cloned().collect()
    }

    pub(super) fn members(&self, object: &Object) -> Option<&Converter> {
        self.of(object).find_map(|rules| rules.members.as_ref())
    }

    /// The name that `old` has now, through any number of renames, among those that an object `has`.
    pub fn new_name(&self, object: &Object, old: &str, has: impl Fn(&str) -> bool) -> Option<Text> {
        let rules = Vec::from_iter(self.of(object));
        let next = |name: &str| rules.iter().find_map(|it| it.renamed.get(name));
        let most = rules.iter().map(|it| it.renamed.len()).sum();
        let mut names = successors(next(old), |name| next(name)).take(most);
        names.find(|name| has(name)).cloned()
    }

    /// Makes references to `from` load `to`. Either may be a `uid://` path, and both may be folders.
    pub fn redirect(&mut self, from: &str, to: &str) {
        let [from, to] = [from, to].map(|it| resolve_uid(it.strip_suffix('/').unwrap_or(it)));
        self.redirects.insert(from.into(), to.into());
    }

    /// Where the resource is that a file names. What is built into a file moves with it.
    pub(super) fn resource_path(&self, saved: &str) -> Text {
        let (file, id) = saved.split_at(file_of(saved).len());
        match self.redirects.get(saved) {
            Some(path) if !id.is_empty() => path.clone(),
            _ => [self.file_path(&resolve_uid(file)).as_str(), id]
                .into_iter()
                .collect(),
        }
    }

    /// The first place that a file has moved to and still is in.
    fn file_path(&self, file: &str) -> Text {
        let exists = |path: &str| {
            check_resource_path(path).is_ok() && ResourceLoader::singleton().exists(path)
        };
        let mut last = None;
        for path in successors(self.moved(file), |it| self.moved(it)).take(self.redirects.len()) {
            if exists(&path) {
                return path;
            }
            last = Some(path);
        }
        // A file may have stayed behind in its folder.
        let has_moved = |_: &Text| self.redirects.contains_key(file) || !exists(file);
        last.filter(has_moved).unwrap_or_else(|| file.into())
    }

    /// The path after the redirect of a file, or else of the innermost folder that has one.
    fn moved(&self, file: &str) -> Option<Text> {
        let longest = self.redirects.keys().map(|old| old.len()).max()?;
        let folders = file.rmatch_indices('/').map(|(end, _)| end);
        let mut ends = std::iter::once(file.len())
            .chain(folders)
            .filter(|end| *end <= longest);
        ends.find_map(|end| {
            let new = self.redirects.get(&file[..end])?;
            Some([new.as_str(), &file[end..]].into_iter().collect())
        })
    }
}
