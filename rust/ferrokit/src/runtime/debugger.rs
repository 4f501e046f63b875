//! Starts the game's side of the editor's debugger tab.

use godot::classes::node::InternalMode;
use godot::classes::{
    Engine, EngineDebugger, GDExtensionManager, GDScript, Os, ResourceLoader, SceneTree,
};
use godot::prelude::*;

/// Relative to the addon.
const AGENT: &str = "debugger/agent.gd";

/// Does nothing unless this is a debug build with a debugger attached.
pub(crate) fn attach() {
    let is_debugged = EngineDebugger::singleton().is_active() && Os::singleton().is_debug_build();
    if is_debugged && !godot::init::is_editor_hint() {
        add_agent();
    }
}

fn add_agent() -> Option<()> {
    let extensions = GDExtensionManager::singleton().get_loaded_extensions();
    let ours = (extensions.as_slice().iter()).find(|it| it.get_file() == "ferrokit.gdextension")?;
    let path = ours.get_base_dir().path_join(AGENT);
    // An export may have left it out.
    let mut loader = ResourceLoader::singleton();
    let script = loader.exists(&path).then(|| loader.load(&path))??;
    let tree = Engine::singleton().get_main_loop()?;
    let mut root = tree.try_cast::<SceneTree>().ok()?.get_root()?;
    let agent = script.try_cast::<GDScript>().ok()?.try_instantiate(&[]);
    let agent: Gd<Node> = agent.ok()?.try_to().ok()?;
    root.add_child_ex(&agent)
        .internal(InternalMode::FRONT)
        .done();
    Some(())
}
