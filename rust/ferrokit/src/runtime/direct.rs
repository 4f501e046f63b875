//! The engine calls that are made for each pooled or mirrored node, each of which gives `None` for a
//! freed object.
//!
//! Asking whether a `Gd` lives and then calling it takes four look-ups and three locks, which came to
//! a quarter of a bullet's cycle. These take one look-up. Rarer steps use the `Gd`'s own methods.

use std::sync::LazyLock;

use godot::classes::{
    CanvasItem, CollisionObject2D, CollisionObject3D, CollisionPolygon2D, CollisionShape2D, Engine,
    PhysicsServer2D,
};
use godot::prelude::*;
use godot::sys::{self, GodotFfi, interface_fn};
use smallvec::SmallVec;

/// Where an object is, which holds only until a script runs.
pub(crate) type Address = sys::GDExtensionObjectPtr;

/// A method of an engine class.
#[derive(Clone, Copy)]
pub(crate) struct Bind(sys::GDExtensionMethodBindPtr);

// SAFETY: the engine never changes or frees the binds of its own classes while an extension runs.
unsafe impl Send for Bind {}
// SAFETY: a bind is only ever read, by the engine, which calls binds from any thread itself.
unsafe impl Sync for Bind {}

impl Bind {
    fn find(class: &str, method: &str, hash: i64) -> Self {
        Self::try_find(&class.into(), &method.into(), hash)
            .unwrap_or_else(|| panic!("the engine has no {class}.{method}"))
    }

    pub fn try_find(class: &StringName, method: &StringName, hash: i64) -> Option<Self> {
        // SAFETY: both names outlive the call.
        let bind = unsafe {
            interface_fn!(classdb_get_method_bind)(class.string_sys(), method.string_sys(), hash)
        };
        (!bind.is_null()).then_some(Self(bind))
    }

    pub fn raw(self) -> sys::GDExtensionMethodBindPtr {
        self.0
    }

    /// # Safety
    ///
    /// The object lives and is of the method's class. The arguments and `R` are of its types.
    #[inline]
    unsafe fn call<R: GodotFfi>(
        &self,
        object: sys::GDExtensionObjectPtr,
        arguments: &[sys::GDExtensionConstTypePtr],
    ) -> R {
        let call = interface_fn!(object_method_bind_ptrcall);
        // SAFETY: the caller vouches for the object and the types, and the result is initialized,
        // as the engine expects of a value that it assigns to.
        unsafe { R::new_with_init(|result| call(self.0, object, arguments.as_ptr(), result)) }
    }

    /// # Safety
    ///
    /// The object lives and is of the method's class. The arguments are of its types, and it gives a node.
    #[inline]
    unsafe fn call_for_node(
        &self,
        object: Address,
        arguments: &[sys::GDExtensionConstTypePtr],
    ) -> Option<InstanceId> {
        let mut node: Address = std::ptr::null_mut();
        // SAFETY: the caller vouches for the call, which writes null or a live node's address.
        let id = unsafe {
            let call = interface_fn!(object_method_bind_ptrcall);
            call(self.0, object, arguments.as_ptr(), (&raw mut node).cast());
            (!node.is_null()).then(|| interface_fn!(object_get_instance_id)(node))?
        };
        InstanceId::try_from_i64(id as i64)
    }
}

#[inline]
pub(crate) fn address(object: &Gd<impl GodotClass>) -> Option<Address> {
    let id = object.instance_id_unchecked().to_i64().cast_unsigned();
    // SAFETY: the engine takes any number, and gives null unless it is a live object's id.
    let address = unsafe { interface_fn!(object_get_instance_from_id)(id) };
    (!address.is_null()).then_some(address)
}

/// Each hash is from Godot's `extension_api.json`. It stands for the signature, which later engines
/// keep serving. Enums are `i64`s.
macro_rules! methods {
    ($(
        $hash:literal: fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty
            = $class:ident::$method:ident;
    )*) => {$(
        #[inline]
        pub(crate) fn $name(
            object: &Gd<impl Inherits<$class>>,
            $($argument: &$type),*
        ) -> Option<$result> {
            static BIND: LazyLock<Bind> =
                LazyLock::new(|| Bind::find(stringify!($class), stringify!($method), $hash));
            let object = address(object)?;
            // SAFETY: the object lives, the bound vouches for its class and the hash for the types.
            Some(unsafe { BIND.call(object, &[$($argument.sys()),*]) })
        }
    )*};
}

methods! {
    36873697: fn is_in_physics_frame() -> bool = Engine::is_in_physics_frame;
    3905245786: fn process_frames() -> i64 = Engine::get_process_frames;
    3905245786: fn physics_frames() -> i64 = Engine::get_physics_frames;
    3905245786: fn tree_frames() -> i64 = SceneTree::get_frame;

    36873697: fn is_queued_for_deletion() -> bool = Object::is_queued_for_deletion;
    2760726917: fn get(property: StringName) -> Variant = Object::get;
    3776071444: fn set(property: StringName, value: Variant) -> () = Object::set;
    1214101251: fn script() -> Variant = Object::get_script;
    3995934104: fn meta_list() -> Array<StringName> = Object::get_meta_list;
    36873697: fn is_blocking_signals() -> bool = Object::is_blocking_signals;
    2586408642: fn set_block_signals(is_blocking: bool) -> () = Object::set_block_signals;
    2619796661: fn has_connections(signal: StringName) -> bool = Object::has_connections;
    3147814860: fn connections(signal: StringName) -> Array<VarDictionary>
        = Object::get_signal_connection_list;
    3995934104: fn incoming_connections() -> Array<VarDictionary> = Object::get_incoming_connections;

    36873697: fn is_inside_tree() -> bool = Node::is_inside_tree;
    36873697: fn can_process() -> bool = Node::can_process;
    2002593661: fn name() -> StringName = Node::get_name;
    3995934104: fn groups() -> Array<StringName> = Node::get_groups;
    739966102: fn process_mode() -> i64 = Node::get_process_mode;
    1841290486: fn set_process_mode(mode: i64) -> () = Node::set_process_mode;
    3218959716: fn reset_physics_interpolation() -> () = Node::reset_physics_interpolation;

    36873697: fn is_visible_2d() -> bool = CanvasItem::is_visible;
    2586408642: fn set_visible_2d(is_visible: bool) -> () = CanvasItem::set_visible;
    3444240500: fn modulate_2d() -> Color = CanvasItem::get_modulate;
    3814499831: fn global_transform_2d() -> Transform2D = CanvasItem::get_global_transform;
    3814499831: fn transform_2d() -> Transform2D = CanvasItem::get_transform;
    3905245786: fn collision_layer_2d() -> i64 = CollisionObject2D::get_collision_layer;
    3905245786: fn collision_mask_2d() -> i64 = CollisionObject2D::get_collision_mask;
    36873697: fn is_shape_disabled_2d() -> bool = CollisionShape2D::is_disabled;
    36873697: fn is_polygon_disabled_2d() -> bool = CollisionPolygon2D::is_disabled;
    3172846349: fn disable_mode_2d() -> i64 = CollisionObject2D::get_disable_mode;
    1246044741: fn set_area_transform_2d(area: Rid, transform: Transform2D) -> ()
        = PhysicsServer2D::area_set_transform;

    36873697: fn is_visible_3d() -> bool = Node3D::is_visible;
    2586408642: fn set_visible_3d(is_visible: bool) -> () = Node3D::set_visible;
    410164780: fn disable_mode_3d() -> i64 = CollisionObject3D::get_disable_mode;
}

/// Whether the node is there, and not about to be freed.
pub(crate) fn is_staying(node: &Gd<Node>) -> bool {
    is_queued_for_deletion(node) == Some(false)
}

/// The places in `signals` of those that have connections.
pub(crate) fn connected(node: &Gd<Object>, signals: &[StringName]) -> Option<SmallVec<[usize; 8]>> {
    static BIND: LazyLock<Bind> =
        LazyLock::new(|| Bind::find("Object", "has_connections", 2619796661));
    let node = address(node)?;
    // SAFETY: the node lives, and the method runs no script that could free it.
    let is_connected = |at: &usize| unsafe { BIND.call(node, &[signals[*at].sys()]) };
    Some((0..signals.len()).filter(is_connected).collect())
}

/// The id of the node's parent, if it has one.
pub(crate) fn parent(node: &Gd<Node>) -> Option<InstanceId> {
    static BIND: LazyLock<Bind> = LazyLock::new(|| Bind::find("Node", "get_parent", 3160264692));
    // SAFETY: the node lives, and the method takes no argument and gives a node.
    unsafe { BIND.call_for_node(address(node)?, &[]) }
}

/// Whether the node lives and has just these children, in this order, apart from internal ones.
pub(crate) fn has_children(node: &Gd<Node>, children: &[InstanceId]) -> bool {
    static COUNT: LazyLock<Bind> =
        LazyLock::new(|| Bind::find("Node", "get_child_count", 894402480));
    static CHILD: LazyLock<Bind> = LazyLock::new(|| Bind::find("Node", "get_child", 541253412));
    let Some(node) = address(node) else {
        return false;
    };
    let with_internal = false;
    // SAFETY: the node lives, and the method takes a `bool` and gives an integer.
    let count: i64 = unsafe { COUNT.call(node, &[with_internal.sys()]) };
    // SAFETY: no script has run that could free the node. The method takes an integer and a `bool`.
    let child = |at: i64| unsafe { CHILD.call_for_node(node, &[at.sys(), with_internal.sys()]) };
    count == children.len() as i64 && (0..).zip(children).all(|(at, id)| child(at) == Some(*id))
}
