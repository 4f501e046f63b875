//! Names, as C# has them.

use heck::{ToLowerCamelCase, ToPascalCase};

/// The members that every component's class has already.
const TAKEN: &str = "Entity Equals Fields From GetHashCode GetType Handle InvokeMethod IsTemplate LayerBit \
                     Native ReadField ToString WriteField";

const KEYWORDS: &str = "abstract base bool byte case catch char checked class decimal default \
    delegate do double event explicit finally fixed float foreach goto implicit int interface \
    internal is lock long namespace new null object operator out override params private protected \
    public readonly sbyte sealed short sizeof stackalloc string switch this throw try typeof uint \
    ulong unchecked ushort using virtual void volatile";

/// The name of a component's field or method. C# lets no member have its class's name.
pub fn member(class: &str, name: &str) -> String {
    let name = name.to_pascal_case();
    match name == class || TAKEN.split(' ').any(|taken| taken == name) {
        true => name + "Value",
        false => name,
    }
}

pub fn parameter(name: &str) -> String {
    let name = name.to_lower_camel_case();
    match KEYWORDS.split(' ').any(|keyword| keyword == name) {
        true => format!("@{name}"),
        false => name,
    }
}

/// The name of a wrapper's member. As in Godot's own C#, `unit_size_3d` is `UnitSize3D`.
pub fn wrapper_member(name: &str) -> String {
    name.to_pascal_case()
        .replace("2d", "2D")
        .replace("3d", "3D")
}

/// `MOTION_MODE_FLOATING` is `Floating` with the prefix `MotionMode`.
pub fn constant(prefix: &str, name: &str) -> String {
    let name = name.to_pascal_case();
    let short = name.strip_prefix(&prefix.to_pascal_case());
    let short = short.filter(|it| it.starts_with(|first: char| first.is_uppercase()));
    short.map_or(name.clone(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_csharp_refuses_are_changed() {
        assert_eq!(member("Health", "hit_points"), "HitPoints");
        assert_eq!(member("Health", "health"), "HealthValue");
        assert_eq!(member("Health", "entity"), "EntityValue");
        assert_eq!(parameter("event"), "@event");
    }
}
