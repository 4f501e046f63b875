//! The materials that draw batches of varied instances, each with an adapted shader.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ferrokit_world::MaterialInfo;
use ferrokit_world::shader::{Options, Source, TABLE_UNIFORM};
use godot::classes::canvas_item_material::{BlendMode, LightMode};
use godot::classes::{CanvasItemMaterial, ResourceLoader, Shader, ShaderInclude, ShaderMaterial};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::runtime::to_gstring;
use crate::world::level::Subscription;

/// How many shaders are kept that no material has just now. Compiling one takes many frames' time.
const SPARE_SHADERS: usize = 64;

/// Adds the shader of a material to `parts`.
pub fn describe(material: Gd<Resource>, parts: &mut Vec<Gd<Resource>>) -> MaterialInfo {
    let material = match material.try_cast::<CanvasItemMaterial>() {
        Ok(it) if !it.get_particles_animation() => return MaterialInfo::Blend,
        Ok(_) => return MaterialInfo::Unknown,
        Err(other) => other.try_cast::<ShaderMaterial>(),
    };
    let Some(shader) = material.ok().and_then(|it| it.get_shader()) else {
        return MaterialInfo::Blend;
    };
    parts.push(shader.clone().upcast());
    read(&shader).map_or(MaterialInfo::Unknown, |it| MaterialInfo::Shader {
        needs_adapting: it.uses("REGION_RECT"),
        has_normals: it.uses("NORMAL") || it.uses("NORMAL_MAP"),
    })
}

fn read(shader: &Gd<Shader>) -> Option<Source> {
    let mut include = |from: &str, name: &str| {
        let path = match to_gstring(name) {
            name if name.is_relative_path() => to_gstring(from).get_base_dir().path_join(&name),
            name => name,
        };
        let (path, mut loader) = (path.simplify_path(), ResourceLoader::singleton());
        let file = loader.exists(&path).then(|| loader.load(&path))??;
        let code = file.try_cast::<ShaderInclude>().ok()?.get_code();
        Some((path.to_string(), code.to_string()))
    };
    let (path, code) = (shader.get_path(), shader.get_code());
    Source::read(&path.to_string(), &code.to_string(), &mut include)
}

/// The render modes of a material that has no shader of the game's.
pub type Modes = [&'static str; 2];

fn modes_of(material: Option<Gd<CanvasItemMaterial>>) -> Modes {
    let blend = match material.as_ref().map(|it| it.get_blend_mode()) {
        Some(BlendMode::ADD) => "blend_add",
        Some(BlendMode::SUB) => "blend_sub",
        Some(BlendMode::MUL) => "blend_mul",
        Some(BlendMode::PREMULT_ALPHA) => "blend_premul_alpha",
        _ => "blend_mix",
    };
    let light = match material.map(|it| it.get_light_mode()) {
        Some(LightMode::UNSHADED) => ", unshaded",
        Some(LightMode::LIGHT_ONLY) => ", light_only",
        _ => "",
    };
    [blend, light]
}

/// The adapted shaders, which all worlds share.
#[derive(Default)]
struct Shaders(RefCell<FxHashMap<(Source, Options), Gd<Shader>>>);

impl Shaders {
    fn shared() -> Rc<Self> {
        thread_local! {
            static SHARED: RefCell<Weak<Shaders>> = const { RefCell::new(Weak::new()) };
        }
        let shaders = SHARED.with_borrow(Weak::upgrade).unwrap_or_default();
        SHARED.set(Rc::downgrade(&shaders));
        shaders
    }

    fn adapt(&self, source: Source, options: Options) -> Gd<Shader> {
        let mut known = self.0.borrow_mut();
        if known.len() > SPARE_SHADERS {
            known.retain(|_, shader| shader.get_reference_count() > 1);
        }
        let compile = |(source, options): &(Source, Options)| {
            let mut shader = Shader::new_gd();
            shader.set_code(&to_gstring(&source.adapt(*options)));
            shader
        };
        (known.entry((source, options)).or_insert_with_key(compile)).clone()
    }
}

/// What an adapted material was made from.
enum Original {
    Modes(Modes),
    Shader {
        subscription: Subscription,
        was_edited: Arc<AtomicBool>,
        /// Each uniform, with the value that was last passed on.
        uniforms: Vec<(StringName, Variant)>,
    },
}

/// Stands in for one of the game's materials, or for none.
pub struct Adapted {
    /// The id of the game's material, or 0.
    pub id: u64,
    pub options: Options,
    pub material: Gd<ShaderMaterial>,
    original: Option<Original>,
    shaders: Rc<Shaders>,
}

impl Adapted {
    pub fn new(id: u64, options: Options, table: Rid) -> Self {
        let mut material = ShaderMaterial::new_gd();
        material.set_shader_parameter(TABLE_UNIFORM, &table.to_variant());
        Self {
            id,
            options,
            material,
            original: None,
            shaders: Shaders::shared(),
        }
    }

    /// Catches up with the game's material, which announces no change of its values.
    pub fn follow(&mut self) {
        let material = object_with_id::<ShaderMaterial>(self.id);
        let Some((shader, material)) = material.and_then(|it| Some((it.get_shader()?, it))) else {
            let modes = modes_of(object_with_id(self.id));
            if !matches!(self.original, Some(Original::Modes(old)) if old == modes) {
                self.set_source(Source::with_modes(&modes.concat()));
                self.original = Some(Original::Modes(modes));
            }
            return;
        };
        let is_current = matches!(&self.original,
            Some(Original::Shader { subscription, was_edited, .. })
                if subscription.resource() == shader.instance_id()
                    && !was_edited.load(Ordering::Relaxed));
        if !is_current {
            self.adopt(&shader);
        }
        let Some(Original::Shader { uniforms, .. }) = &mut self.original else {
            return;
        };
        for (name, last) in uniforms {
            let mut value = material.get_shader_parameter(&*name);
            if value.is_nil() {
                value = shader.get_default_texture_parameter(&*name).to_variant();
            }
            // An array may have been changed in place.
            if value != *last || value.get_type().ord() >= VariantType::ARRAY.ord() {
                self.material.set_shader_parameter(&*name, &value);
                *last = value;
            }
        }
    }

    fn adopt(&mut self, shader: &Gd<Shader>) {
        if let Some(Original::Shader { uniforms, .. }) = self.original.take() {
            for (name, _) in uniforms {
                self.material.set_shader_parameter(&name, &Variant::nil());
            }
        }
        self.set_source(read(shader).unwrap_or_else(|| Source::with_modes("blend_mix")));
        let name = |it: Variant| it.try_to::<VarDictionary>().ok()?.get("name");
        let uniforms = shader.clone().get_shader_uniform_list();
        let names = uniforms.iter_shared().filter_map(name);
        let was_edited = Arc::<AtomicBool>::default();
        let flag = was_edited.clone();
        self.original = Some(Original::Shader {
            subscription: Subscription::new(shader.clone().upcast(), move || {
                flag.store(true, Ordering::Relaxed);
            }),
            was_edited,
            uniforms: Vec::from_iter(names.map(|it| ((&it.stringify()).into(), Variant::nil()))),
        });
    }

    fn set_source(&mut self, source: Source) {
        (self.material).set_shader(&self.shaders.adapt(source, self.options));
    }
}

/// The object behind the id of an asset.
pub fn object_with_id<T: Inherits<Resource>>(id: u64) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(id as i64)?).ok()
}
