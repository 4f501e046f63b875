//! The world for C#: a table of C functions, and components that are written in C#.
//!
//! `addons/ferrokit/csharp/World` is the other side. `cargo xtask codegen` writes its half of the
//! table, and a class for each component that is declared in Rust, from [`declarations`].

#[macro_use]
mod abi;

mod cast;
mod cell;
mod component;
mod declarations;
mod entity;
mod family;
mod for_each;
mod handle;
mod query;
pub(super) mod script;
pub(super) mod structs;
mod table;
mod timers;

use godot::classes::{ClassDb, DirAccess, Os, ResourceLoader};
use godot::prelude::*;

use super::KitWorld2D;
use crate::runtime::call_method;

const BRIDGE: &str = "res://addons/ferrokit/csharp/World/Interop/Bridge.cs";

#[godot_api(secondary)]
impl KitWorld2D {
    // The table's version, and then the address of each function.
    #[func]
    fn _get_csharp_table() -> PackedInt64Array {
        let addresses = table::functions().into_iter().map(|it| it.address as i64);
        std::iter::once(declarations::table_version() as i64)
            .chain(addresses)
            .collect()
    }

    // What `cargo xtask codegen` reads, as JSON.
    #[func]
    fn _get_declarations() -> GString {
        GString::from(&declarations::all().to_string())
    }
}

/// Has the C# side compare its version with the library's, in a game that has C#.
pub(crate) fn check_csharp_version() {
    if !godot::init::is_editor_hint() {
        call_bridge("ReportMismatches", &[]);
    }
}

/// Calls a static method of `Bridge.cs`, unless the game has no C#.
pub(super) fn call_bridge(method: &str, arguments: &[&Variant]) -> Option<Variant> {
    // Loading a C# script crashes an engine that has not started .NET.
    let is_built = Os::singleton().has_feature("dotnet")
        || DirAccess::dir_exists_absolute("res://.godot/mono/temp/bin");
    let mut loader = ResourceLoader::singleton();
    if !(ClassDb::singleton().class_exists("CSharpScript") && is_built && loader.exists(BRIDGE)) {
        return None;
    }
    call_method(
        &loader.load(BRIDGE)?.to_variant(),
        &method.into(),
        arguments,
    )
}
