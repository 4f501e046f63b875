//! The class behind the `Scenes` autoload.

use godot::classes::resource_loader::CacheMode;
use godot::obj::EngineEnum;
use godot::prelude::*;
use godot::register::property::SimpleVar;

use super::source::{Options, Source};
use super::swap::{self, Route, Screen};
use super::task::{KitLoadTask, Task};
use super::{additive, arguments, change, fade};
use crate::runtime::{Misuse, NodeArgument, OrReport, require_main_thread};

/// Loads resources on a thread and changes scenes. The `Scenes` autoload is one.
///
/// ```gdscript
/// Scenes.arguments = {"door": "north"}
/// Scenes.change_to("res://levels/cave.tscn")
/// ```
///
/// All of it works while the tree is paused. A game has one current scene, so every instance shares
/// the pending change, the arguments and the fade.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct KitScenes {
    /// What one scene hands to the next. Set it when you ask for a change, and read it in the new
    /// scene, from `_init` on. It stays as it is through every change, until you replace, edit or
    /// clear it.
    #[var(get, set, usage_flags = [NONE])]
    arguments: PhantomVar<Arguments>,
    /// The seconds that a scene takes to fade in, and to fade out. [method change_to] and
    /// [method reload] fade through [member fade_color]. [method add] and [method remove] fade the 2D
    /// parts of their scene. It ignores `Engine.time_scale`, and 0 turns the fades off.
    #[var(get, set, usage_flags = [NONE])]
    fade_duration: PhantomVar<f64>,
    /// The colour that a change of scene fades through.
    #[var(get, set, usage_flags = [NONE])]
    fade_color: PhantomVar<Color>,
    base: Base<Node>,
}

/// A typed or untyped dictionary. godot-rust has no property type that takes both.
#[derive(Clone, Debug, GodotConvert)]
#[godot(transparent)]
pub struct Arguments(pub AnyDictionary);

impl SimpleVar for Arguments {}

#[godot_api]
impl KitScenes {
    /// Loads a resource on a thread. Tasks for the same file share one load.
    ///
    /// With a `type_hint`, an engine class or a `class_name`, the task fails for a resource that
    /// neither is nor extends that class. `use_sub_threads` loads its parts on several threads,
    /// which is sooner done but can slow the game. `cache_mode` is a `ResourceLoader.CacheMode`.
    #[func]
    pub fn load(
        &self,
        path: GString,
        #[opt(default = "")] type_hint: GString,
        #[opt(default = false)] use_sub_threads: bool,
        #[opt(default = 1)] cache_mode: i64,
    ) -> Option<Gd<KitLoadTask>> {
        start("Scenes.load", || {
            let options = options(&type_hint, use_sub_threads, cache_mode)?;
            Ok(Task::load(Source::new(&path, options)))
        })
    }

    /// Loads an array of paths with one progress. The result is an array of the resources in the
    /// same order. If any fails, the task does, and `message` has a line for each that did.
    ///
    /// The options are those of [method load].
    #[func]
    pub fn load_all(
        &self,
        paths: Variant,
        #[opt(default = "")] type_hint: GString,
        #[opt(default = false)] use_sub_threads: bool,
        #[opt(default = 1)] cache_mode: i64,
    ) -> Option<Gd<KitLoadTask>> {
        start("Scenes.load_all", || {
            let options = options(&type_hint, use_sub_threads, cache_mode)?;
            let source = |path| Source::new(path, options.clone());
            Ok(Task::load_all(
                strings(&paths)?.iter().map(source).collect(),
            ))
        })
    }

    /// Loads a scene on a thread and then makes it the current one. The old scene runs until then,
    /// and stays if the load fails. The task ends when the new scene is ready.
    ///
    /// A later change cancels this one. Asking for the same change again gives the same task.
    #[func]
    pub fn change_to(&self, path: GString) -> Option<Gd<KitLoadTask>> {
        start("Scenes.change_to", || Ok(change(&path, None)))
    }

    /// Changes to a loading screen, which loads the scene at `path` and changes to it.
    ///
    /// `cutscene` is a [PackedScene] that holds a [KitCutScene], or its path. The task ends when
    /// the scene at `path` is ready, or has failed to load.
    #[func]
    pub fn change_through(&self, cutscene: Variant, path: GString) -> Option<Gd<KitLoadTask>> {
        start("Scenes.change_through", || {
            Ok(change(&path, Some(screen(&cutscene)?)))
        })
    }

    /// Starts the current scene afresh, with the same [member arguments] unless you set others.
    #[func]
    pub fn reload(&self) -> Option<Gd<KitLoadTask>> {
        start("Scenes.reload", || {
            let path = swap::current_path().ok_or_else(|| {
                Misuse::new(
                    "there is no current scene that came from a file",
                    "Call change_to with the path of a scene",
                )
            })?;
            Ok(change(&GString::from(&path), None))
        })
    }

    /// Loads a scene on a thread and adds it under `parent`, or for `null` the current scene. The
    /// task's result is the new node.
    ///
    /// The scene enters the tree whole, but for the children of its [KitGradual] nodes, which follow
    /// over several frames. The task ends when all have entered. It is cancelled if `parent` or the
    /// new node is freed before that.
    #[func]
    pub fn add(&self, path: GString, parent: NodeArgument) -> Option<Gd<KitLoadTask>> {
        start("Scenes.add", || {
            let current = || swap::tree()?.get_current_scene();
            let parent = parent.optional("parent")?.or_else(current).ok_or_else(|| {
                Misuse::new("there is no current scene to add to", "Pass a parent")
            })?;
            Ok(additive::add(&path, parent))
        })
    }

    /// Fades a scene out and frees it. The children of its [KitGradual] nodes go first, over several
    /// frames. The task ends when it is gone, and asking again until then gives the same task.
    #[func]
    pub fn remove(&self, node: NodeArgument) -> Option<Gd<KitLoadTask>> {
        start("Scenes.remove", || {
            additive::remove(node.node().ok_or_else(|| {
                let fix = "Pass a node that exists, such as the result of add";
                Misuse::new("the node is null, was freed or is no node", fix)
            })?)
        })
    }

    #[func]
    fn get_fade_duration(&self) -> f64 {
        let allowed = require_main_thread().or_report("Scenes.fade_duration");
        allowed.map_or(0.0, |()| fade::DURATION.get())
    }

    #[func]
    fn set_fade_duration(&self, seconds: f64) {
        let checked = require_main_thread().and_then(|()| match seconds {
            0.0..=f64::MAX => Ok(seconds.abs()),
            _ => Err(Misuse::new(
                format!("{seconds} is not a duration"),
                "Use a finite number of seconds, 0 or more",
            )),
        });
        if let Some(seconds) = checked.or_report("Scenes.fade_duration") {
            fade::DURATION.set(seconds);
        }
    }

    #[func]
    fn get_fade_color(&self) -> Color {
        let allowed = require_main_thread().or_report("Scenes.fade_color");
        allowed.map_or(Color::BLACK, |()| fade::COLOR.get())
    }

    #[func]
    fn set_fade_color(&self, color: Color) {
        if require_main_thread()
            .or_report("Scenes.fade_color")
            .is_some()
        {
            fade::COLOR.set(color);
        }
    }

    /// Quits the game once the pending loads and saves have ended. It keeps drawing until then, and
    /// changes scenes no more.
    #[func]
    pub fn quit(&self, #[opt(default = 0)] exit_code: i64) {
        let exit_code = require_main_thread().and_then(|()| {
            i32::try_from(exit_code).map_err(|_| {
                let cause = format!("the exit code {exit_code} is out of range");
                Misuse::new(cause, "Use one from 0 to 125")
            })
        });
        if let Some(exit_code) = exit_code.or_report("Scenes.quit") {
            swap::quit(exit_code);
        }
    }

    /// Gives [member arguments].
    #[func]
    pub fn get_arguments(&self) -> Arguments {
        let allowed = require_main_thread().or_report("Scenes.arguments");
        let values = allowed.map(|()| arguments::get()).unwrap_or_default();
        Arguments(values.upcast_any_dictionary())
    }

    /// Sets `arguments`.
    #[func]
    pub fn set_arguments(&self, arguments: Arguments) {
        if require_main_thread()
            .or_report("Scenes.arguments")
            .is_some()
        {
            // A plain copy, since the sender's dictionary may be typed, constant or used again.
            let mut values = VarDictionary::new();
            for (key, value) in arguments.0.iter_shared() {
                values.set(&key, &value);
            }
            arguments::set(values);
        }
    }
}

fn start(call: &str, task: impl FnOnce() -> Result<Task, Misuse>) -> Option<Gd<KitLoadTask>> {
    let task = require_main_thread().and_then(|()| task());
    task.or_report(call).map(|task| task.object())
}

fn change(path: &GString, screen: Option<Screen>) -> Task {
    change::start(Route {
        path: Source::scene(path).path,
        screen,
    })
}

fn options(type_hint: &GString, use_sub_threads: bool, cache_mode: i64) -> Result<Options, Misuse> {
    let modes = CacheMode::values().iter();
    let mode = modes
        .copied()
        .find(|mode| i64::from(mode.ord()) == cache_mode);
    Ok(Options {
        type_hint: type_hint.to_string(),
        use_sub_threads,
        cache_mode: mode.ok_or_else(|| {
            Misuse::new(
                format!("{cache_mode} is not a cache mode"),
                "Use one of the ResourceLoader.CACHE_MODE_* constants",
            )
        })?,
    })
}

fn string(value: &Variant) -> Option<GString> {
    let is_text = [VariantType::STRING, VariantType::STRING_NAME].contains(&value.get_type());
    is_text.then(|| value.stringify())
}

fn strings(paths: &Variant) -> Result<Vec<GString>, Misuse> {
    const FIX: &str = "Pass an array of paths, such as [\"res://a.tscn\", \"res://b.png\"]";
    // godot-rust turns any value into a packed array, so the type is checked here.
    if paths.get_type() == VariantType::PACKED_STRING_ARRAY {
        return Ok(paths.to::<PackedStringArray>().to_vec());
    }
    let array = paths.try_to::<AnyArray>();
    let array = array.map_err(|_| Misuse::new("paths is not an array", FIX))?;
    let path = |(index, path)| {
        string(&path).ok_or_else(|| Misuse::new(format!("paths[{index}] is not a string"), FIX))
    };
    array.iter_shared().enumerate().map(path).collect()
}

fn screen(cutscene: &Variant) -> Result<Screen, Misuse> {
    let scene = || cutscene.try_to().ok().map(Screen::Scene);
    string(cutscene)
        .map(|path| Screen::Path(Source::scene(&path).path))
        .or_else(scene)
        .ok_or_else(|| {
            Misuse::new(
                "the cutscene is neither a PackedScene nor a path",
                "Pass a scene that holds a KitCutScene, such as \
             \"res://addons/ferrokit/loading/loading_screen.tscn\"",
            )
        })
}
