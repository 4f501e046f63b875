//! How many arguments an engine method takes.

use std::cell::RefCell;
use std::collections::HashMap;

use godot::classes::ClassDb;
use godot::obj::EngineBitfield;
use godot::prelude::*;
use godot::register::info::MethodFlags;

#[derive(Clone, Copy)]
struct Arity {
    /// All parameters, with those that have a default.
    parameters: i64,
    defaults: i64,
    is_vararg: bool,
}

/// The methods of containers and signals that have defaults, with their number of parameters and
/// of defaults. The engine has no way to ask for these.
const BUILT_IN_DEFAULTS: [(&str, i64, i64); 27] = [
    ("bsearch", 2, 1),
    ("bsearch_custom", 3, 1),
    ("bswap16", 2, 2),
    ("bswap32", 2, 2),
    ("bswap64", 2, 2),
    ("compress", 1, 1),
    ("connect", 2, 1),
    ("decode_var", 2, 1),
    ("decode_var_size", 2, 1),
    ("decompress", 2, 1),
    ("decompress_dynamic", 2, 1),
    ("duplicate", 1, 1),
    ("duplicate_deep", 1, 1),
    ("encode_var", 3, 1),
    ("find", 2, 1),
    ("find_custom", 2, 1),
    ("get", 2, 1),
    ("get_or_add", 2, 1),
    ("get_string_from_multibyte_char", 1, 1),
    ("has_encoded_var", 2, 1),
    ("merge", 2, 1),
    ("merged", 2, 1),
    ("reduce", 2, 1),
    ("rfind", 2, 1),
    ("rfind_custom", 2, 1),
    ("slice", 2, 1),
    ("slice", 4, 3),
];

thread_local! {
    /// By class and method. Listing a class's methods takes about a millisecond.
    static ARITIES: RefCell<HashMap<(String, String), Option<Arity>>> = RefCell::default();
}

/// False if `callable` is an engine method that cannot be called with `count` arguments.
pub(super) fn accepts(callable: &Callable, count: usize) -> bool {
    // The engine's count is net of bound arguments, and so can be negative.
    let open = callable.get_argument_count() as i64;
    let missing = open - count as i64;
    if missing == 0 {
        return true;
    }
    // `get_method` prints an error for some Callables, such as those of C#. Their text never does.
    let text = callable.to_string();
    let Some((kind, method)) = text.rsplit_once("::") else {
        return true;
    };
    let unbound = callable
        .to_variant()
        .call("get_unbound_arguments_count", &[]);
    let unbound = unbound.to::<i64>();
    let parameters = open + callable.get_bound_arguments_count() as i64 - unbound;
    if let Some(object) = callable.object() {
        let arity = of_method(&object.get_class().to_string(), method);
        // With other parameters it is a script's function of the same name.
        return arity
            .filter(|arity| arity.parameters == parameters)
            .is_none_or(|arity| missing <= arity.defaults && (missing > 0 || arity.is_vararg));
    }
    !is_built_in_type(kind) || missing <= built_in_defaults(method, parameters)
}

fn is_built_in_type(name: &str) -> bool {
    (0..VariantType::MAX.ord).any(|kind| godot::global::type_string(kind.into()) == name)
}

fn built_in_defaults(method: &str, parameters: i64) -> i64 {
    let mut known = BUILT_IN_DEFAULTS.iter();
    let found = known.find(|(name, count, _)| (*name, *count) == (method, parameters));
    found.map_or(0, |(_, _, defaults)| *defaults)
}

fn of_method(class: &str, method: &str) -> Option<Arity> {
    ARITIES.with_borrow_mut(|arities| {
        let known = arities.entry((class.to_owned(), method.to_owned()));
        *known.or_insert_with(|| look_up(class, method))
    })
}

fn look_up(class: &str, method: &str) -> Option<Arity> {
    let classes = ClassDb::singleton();
    if !classes.class_has_method(class, method) {
        return None;
    }
    let methods = classes.class_get_method_list(class);
    let info = (methods.iter_shared()).find(|info| info.at("name").to_string() == method)?;
    let length = |key| Some(info.get(key)?.try_to::<AnyArray>().ok()?.len() as i64);
    let flags: MethodFlags = info.get("flags")?.try_to().ok()?;
    Some(Arity {
        parameters: length("args")?,
        defaults: length("default_args")?,
        is_vararg: flags.is_set(MethodFlags::VARARG),
    })
}
