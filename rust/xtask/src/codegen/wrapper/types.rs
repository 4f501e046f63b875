//! The C# type of a wrapper's member, and how its values cross a `Variant`.

use anyhow::{Result, bail};

use crate::codegen::declarations::Type;

#[derive(Clone)]
pub struct CsType {
    /// Without the `?`.
    name: String,
    is_nullable: bool,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Enum,
    Variant,
    /// One of Godot's own objects.
    Object,
    /// A class or struct of Ferrokit's, which has an `Of` that takes the engine's object.
    Wrapper,
    /// An array of those, which can only be read.
    Wrappers,
}

impl CsType {
    /// `spelled` takes the place of the declared type. Without it, `may_be_null` decides for an object.
    pub fn new(declared: &Type, spelled: Option<&str>, may_be_null: bool) -> Result<Self> {
        let is_nullable = spelled.map_or(may_be_null && declared.is_object, |it| it.ends_with('?'));
        let name = match spelled.map_or(&*declared.name, |it| it.trim_end_matches('?')) {
            "float" if spelled.is_none() => "double",
            "String" => "string",
            "Object" => "GodotObject",
            "Vector2i" => "Vector2I",
            "Rect2i" => "Rect2I",
            "Array[Vector2i]" => "Godot.Collections.Array<Vector2I>",
            "Array" => "Godot.Collections.Array",
            "Dictionary" => "Godot.Collections.Dictionary",
            "Array[Dictionary]" => "Godot.Collections.Array<Godot.Collections.Dictionary>",
            "PackedByteArray" => "byte[]",
            "PackedInt32Array" => "int[]",
            "PackedInt64Array" => "long[]",
            "PackedFloat32Array" => "float[]",
            "PackedFloat64Array" => "double[]",
            "PackedStringArray" => "string[]",
            "PackedVector2Array" => "Vector2[]",
            "PackedColorArray" => "Color[]",
            "Signal" => bail!("the generator has no C# for a Signal"),
            name if name.starts_with("Array[Kit") => &format!("{}[]", &name[6..name.len() - 1]),
            name => match name.strip_prefix("Array[") {
                Some(rest) => &format!("Godot.Collections.Array<{}", rest.replace(']', ">")),
                None => name,
            },
        };
        let kind = match name {
            "Variant" => Kind::Variant,
            _ if name.starts_with("Kit") && name.ends_with("[]") => Kind::Wrappers,
            _ if name.starts_with("Kit") => Kind::Wrapper,
            _ if declared.is_object => Kind::Object,
            "Error" => Kind::Enum,
            _ if declared.name == "int" && name.starts_with(char::is_uppercase) => Kind::Enum,
            _ => Kind::Plain,
        };
        Ok(Self {
            name: name.to_owned(),
            is_nullable,
            kind,
        })
    }

    pub fn is_wrapper(&self) -> bool {
        self.kind == Kind::Wrapper
    }

    /// The expression that takes a value out of the Variant that `variant` gives.
    pub fn read(&self, variant: &str) -> String {
        let name = &self.name;
        match self.kind {
            _ if name == "void" => variant.to_owned(),
            Kind::Variant => variant.to_owned(),
            Kind::Wrapper if self.is_nullable => format!("{variant}.TakeOrNull({name}.Of)"),
            Kind::Wrapper => format!("Made({variant}, {name}.Of)"),
            Kind::Wrappers => format!("{variant}.TakeAll({}.Of)", name.trim_end_matches("[]")),
            _ => format!("{variant}.Take<{name}>()"),
        }
    }

    /// Like [`read`](Self::read), for `InvokeStatic`, which itself throws for a refused call.
    pub fn read_statically(&self, variant: &str) -> String {
        match self.kind {
            Kind::Wrapper => format!("{variant}.TakeOrNull({}.Of)!", self.name),
            _ => self.read(variant),
        }
    }

    /// The expression that converts `value` to a Variant, which the call then disposes of.
    pub fn write(&self, value: &str) -> String {
        match self.kind {
            Kind::Enum => format!("(long){value}"),
            Kind::Variant => format!("{value}.Copy()"),
            Kind::Object if self.is_nullable => format!("{value}!"),
            _ => value.to_owned(),
        }
    }

    /// Like [`write`](Self::write), but an object that is missing or was freed throws.
    pub fn pass(&self, value: &str) -> String {
        match (self.kind, self.is_nullable) {
            (Kind::Object, true) => {
                format!("{value} is null ? default(Variant) : Existing({value})")
            }
            (Kind::Object, false) => format!("Existing({value})"),
            (Kind::Wrapper, false) => format!("Existing({value}?.Native, nameof({value}))"),
            _ => self.write(value),
        }
    }

    /// The constant for a default that GDScript spells as `value`.
    pub fn constant(&self, value: &str) -> Result<String> {
        let is_number = value.parse::<f64>().is_ok_and(f64::is_finite);
        Ok(match (self.name.as_str(), value) {
            (name, _) if self.kind == Kind::Enum => format!("({name}){value}"),
            ("float", _) if is_number => format!("{value}f"),
            ("int" | "uint" | "long" | "double", _) if is_number => value.to_owned(),
            ("bool" | "string", _) => value.to_owned(),
            (_, "null") if self.is_nullable => value.to_owned(),
            ("Variant", "null") | ("Vector2", "Vector2(0, 0)") => "default".to_owned(),
            _ => bail!("C# has no constant for the default {value}"),
        })
    }

    /// What follows a result's property, so that it is not null before it has been read.
    pub fn initializer(&self) -> &'static str {
        match self.name.as_str() {
            "string" => " = \"\";",
            name if name.ends_with("[]") || name.starts_with("Godot.Collections") => " = [];",
            _ => "",
        }
    }
}

impl std::fmt::Display for CsType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}{}",
            self.name,
            if self.is_nullable { "?" } else { "" }
        )
    }
}
