//! The hooks that connect Ferrokit to the engine's start-up, frames and shutdown.

use godot::classes::Os;
use godot::init::InitStage;
use godot::obj::Singleton;

use crate::runtime::exit::{self, ExitStage};
use crate::runtime::{background, debugger, frame};

/// Call this from `ExtensionLibrary::on_stage_init`, unless you use [`entry_point!`](crate::entry_point).
pub fn on_stage_init(stage: InitStage) {
    match stage {
        InitStage::Core => allow_help_in_exports(),
        InitStage::Scene => {
            crate::save::settings::register();
            crate::pool::DEFAULTS.register();
            crate::sound::DEFAULTS.register();
            crate::world::register_classes();
        }
        InitStage::Editor => crate::world::load_help(),
        InitStage::MainLoop => {
            debugger::attach();
            crate::coroutine::check_engine();
            crate::save::start();
            crate::world::check_csharp_version();
        }
        _ => {}
    }
}

/// One library serves the editor and exported games, so both hold the help texts. godot-rust warns
/// of that at the Scene stage, and reads only the environment for warnings to leave out.
///
/// Changing the environment races with threads that read it. At the Core stage the engine has
/// started neither its display nor its audio, and its worker and resolver threads have no work yet.
fn allow_help_in_exports() {
    const VARIABLE: &str = "GDRUST_SUPPRESSED_WARNINGS";
    let os = Os::singleton();
    if !os.has_feature("editor") {
        let others = os.get_environment(VARIABLE);
        os.set_environment(VARIABLE, &format!("{others},RegisterDocsInExport"));
    }
}

/// Call this from `ExtensionLibrary::on_main_loop_frame`, unless you use [`entry_point!`](crate::entry_point).
pub fn on_main_loop_frame() {
    frame::run();
}

/// Call this from `ExtensionLibrary::on_stage_deinit`, unless you use [`entry_point!`](crate::entry_point).
pub fn on_stage_deinit(stage: InitStage) {
    match stage {
        InitStage::MainLoop => {
            exit::run(ExitStage::BeforeTreeExits);
            frame::stop();
        }
        InitStage::Scene => {
            exit::run(ExitStage::BeforeUnload);
            background::shut_down();
            crate::world::unregister_classes();
        }
        _ => {}
    }
}

/// Defines the function through which Godot loads a library built on Ferrokit.
///
/// Name the game's own components and native scripts, if it has any:
/// `entry_point!(components: [Health], scripts: [CameraController])`.
///
/// A library has one entry point. To run code of your own at start-up, write the
/// `ExtensionLibrary` yourself and forward its three hooks, as this macro does.
#[macro_export]
macro_rules! entry_point {
    ($(components: [$($component:ty),* $(,)?] $(,)?)? $(scripts: [$($script:ty),* $(,)?] $(,)?)?) => {
        struct FerrokitLibrary;

        #[unsafe(no_mangle)]
        unsafe extern "C" fn gdext_rust_init(
            look_up: ::godot::sys::GDExtensionInterfaceGetProcAddress,
            library: ::godot::sys::GDExtensionClassLibraryPtr,
            init: *mut ::godot::sys::GDExtensionInitialization,
        ) -> ::godot::sys::GDExtensionBool {
            let look_up = $crate::runtime::with_argument_checks(look_up);
            // SAFETY: these are the engine's arguments, and `look_up` answers as its own does.
            unsafe { ferrokit_load(look_up, library, init) }
        }

        // SAFETY: Ferrokit checks what scripts hand to it; see `ExtensionLibrary` for the rest.
        #[::godot::init::gdextension(entry_symbol = ferrokit_load)]
        unsafe impl ::godot::init::ExtensionLibrary for FerrokitLibrary {
            fn on_stage_init(stage: ::godot::init::InitStage) {
                if stage == ::godot::init::InitStage::Scene {
                    $($($crate::world::declare::register::<$component>();)*)?
                    $($($crate::world::declare::register_script::<$script>();)*)?
                }
                $crate::on_stage_init(stage);
            }

            fn on_main_loop_frame() {
                $crate::on_main_loop_frame();
            }

            fn on_stage_deinit(stage: ::godot::init::InitStage) {
                $crate::on_stage_deinit(stage);
            }
        }
    };
}
