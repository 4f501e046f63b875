//! What the declarations cannot tell about a wrapper. `wrappers.toml` holds it, and explains it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Spellings {
    pub not_generated: Vec<String>,
    #[serde(flatten)]
    pub classes: BTreeMap<String, Spelling>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spelling {
    pub autoload: Option<String>,
    pub forwards: Option<Forward>,
    pub only_members: bool,
    pub is_result: bool,
    pub base: Option<String>,
    pub is_extended: bool,
    pub uses_table: bool,
    pub left_out: Vec<String>,
    pub types: BTreeMap<String, String>,
    pub enums: BTreeMap<String, EnumSpelling>,
}

#[derive(Deserialize)]
pub struct Forward {
    pub property: String,
    pub class: String,
}

#[derive(Deserialize)]
pub struct EnumSpelling {
    pub prefix: String,
    pub doc: String,
}

impl Spellings {
    pub fn read() -> Result<Self> {
        toml::from_str(include_str!("wrappers.toml")).context("could not read wrappers.toml")
    }
}
