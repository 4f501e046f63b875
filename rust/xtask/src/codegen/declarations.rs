//! What a library declares. It is printed by `scripts/print_declarations.gd`, which gets the table
//! and the components from `world/csharp/declarations.rs`, and the other classes from Godot.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::project::{self, ADDON, Project};
use crate::{engine, library, session, workspace};

#[derive(Deserialize)]
pub struct Declarations {
    pub table: Table,
    pub components: Vec<Component>,
    #[serde(skip)]
    pub classes: Vec<Class>,
}

impl Declarations {
    /// Loads the library into an empty project, and asks it.
    pub fn of(library: &Path) -> Result<Self> {
        let guard = tempfile::tempdir()?;
        let (godot, folder) = (engine::get()?, guard.path().to_owned());
        let (addon, description) = (folder.join(ADDON), "ferrokit.gdextension");
        library::copy_into(library, &addon)?;
        workspace::copy_file(
            &workspace::addon().join(description),
            &addon.join(description),
        )?;
        fs::write(folder.join("project.godot"), "config_version=5\n")?;
        project::list_extension(&folder)?;

        let mut command = Project { godot, folder }.headless();
        let script = workspace::root().join("rust/xtask/scripts/print_declarations.gd");
        command.arg("--script").arg(script).args(["--", "res://"]);
        let read = |name| fs::read(guard.path().join(name));
        let ask = || -> Result<Self> {
            session::run_cleanly(command, Duration::from_secs(180))?;
            let mut classes: Vec<Class> = serde_json::from_slice(&read("classes.json")?)?;
            // A class's `impl` blocks are registered in the order in which they happen to be linked.
            for class in &mut classes {
                class
                    .constants
                    .sort_by_key(|it| (it.value, it.name.clone()));
                class.signals.sort_by(|a, b| a.name.cmp(&b.name));
                class.methods.sort_by(|a, b| a.name.cmp(&b.name));
            }
            Ok(Self {
                classes,
                ..serde_json::from_slice(&read("library.json")?)?
            })
        };
        ask().with_context(|| {
            let library = library.display();
            format!("could not read {library}. Build it with this version of Ferrokit")
        })
    }
}

/// The C functions through which C# reaches a world.
#[derive(Deserialize)]
pub struct Table {
    pub version: u64,
    pub records: Vec<TableEntry>,
    pub functions: Vec<TableEntry>,
}

/// A struct or a function.
#[derive(Deserialize)]
pub struct TableEntry {
    pub name: String,
    /// The name and the C# type of each field or parameter.
    pub members: Vec<(String, String)>,
}

/// A class that is declared with `component!`.
#[derive(Deserialize)]
pub struct Component {
    pub name: String,
    pub doc: String,
    pub parent: Option<String>,
    pub is_abstract: bool,
    pub is_built_in: bool,
    pub version: u64,
    /// The fields with a lower index are its parent's.
    pub inherited: usize,
    pub fields: Vec<Field>,
    pub methods: Vec<ComponentMethod>,
}

#[derive(Deserialize)]
pub struct Field {
    pub index: usize,
    pub name: String,
    pub doc: String,
    pub r#type: FieldType,
    /// Whether it has methods that read and write single layers.
    #[serde(default)]
    pub is_layers: bool,
}

#[derive(Deserialize)]
pub struct ComponentMethod {
    pub name: String,
    pub doc: String,
    pub parameters: Vec<ComponentParameter>,
    pub returns: Option<FieldType>,
}

#[derive(Deserialize)]
pub struct ComponentParameter {
    pub name: String,
    pub r#type: FieldType,
    /// None or one, since a default may be null.
    pub default: Vec<serde_json::Value>,
}

/// The library's `ValueType`, as it prints it.
#[derive(Deserialize)]
pub enum FieldType {
    Bool,
    Int32,
    UInt32,
    Int64,
    Enum(Enumeration),
    Float,
    Double,
    Vector,
    IntVector,
    Vector3,
    Color,
    Text,
    Name,
    Points,
    Entity,
    /// The classes that it takes, with commas between them.
    Asset(String),
}

#[derive(Deserialize)]
pub struct Enumeration {
    pub name: String,
    pub doc: String,
    pub constants: Vec<Constant>,
}

#[derive(Clone, Deserialize)]
pub struct Constant {
    pub name: String,
    pub doc: String,
    /// Without one, the constants count from 0.
    pub value: Option<i64>,
}

/// A public class of the library, as Godot knows it.
#[derive(Deserialize)]
pub struct Class {
    pub name: String,
    pub doc: String,
    /// Its parent, and so on up to `Object`.
    pub ancestors: Vec<String>,
    pub can_instantiate: bool,
    pub constants: Vec<Constant>,
    pub signals: Vec<Method>,
    pub properties: Vec<Property>,
    pub methods: Vec<Method>,
}

impl Class {
    pub fn extends(&self, name: &str) -> bool {
        self.ancestors.iter().any(|ancestor| ancestor == name)
    }

    /// Whether it has a signal, a property or a method of this name.
    pub fn has(&self, name: &str) -> bool {
        let mut methods = self.signals.iter().chain(&self.methods);
        methods.any(|it| it.name == name) || self.properties.iter().any(|it| it.name == name)
    }
}

#[derive(Deserialize)]
pub struct Property {
    pub name: String,
    pub doc: String,
    pub r#type: Type,
    pub is_writable: bool,
}

/// A method or a signal.
#[derive(Deserialize)]
pub struct Method {
    pub name: String,
    pub doc: String,
    pub is_static: bool,
    pub parameters: Vec<Parameter>,
    pub returns: Type,
}

#[derive(Deserialize)]
pub struct Parameter {
    pub name: String,
    pub r#type: Type,
    /// As GDScript spells it.
    pub default: Option<String>,
}

#[derive(Deserialize)]
pub struct Type {
    /// As GDScript spells it.
    pub name: String,
    pub is_object: bool,
}
