@tool
## Finds what is wrong with a [KitEntity2D] or a [KitPrefab] before the game runs.

const Components := preload("components.gd")

const NO_COMPONENT := "%s is no component. It must extend KitData, KitComponent or KitBehaviour."
const TWICE := "An entity can have only one %s. Remove the others."
const NO_COLLIDER := "The %s has no collider, so it passes through everything. Add one."
const NO_TEXTURE := "The KitSprite2D has no texture, so it draws nothing."
const NOTHING_TO_STEER := (
	"The KitSteering2D has nothing to steer. "
	+ "Add a KitMotion2D, a KitRigidBody2D or a KitCharacter2D."
)
const EMPTY_SLOT := "A slot in Components is empty. Fill it or remove it."
const OWN_TRANSFORM := "The KitTransform2D has no effect: the node's transform places the entity."
const SKEWED := "An entity cannot be skewed. Set Skew to 0."
const DRAGGED_BODY := (
	"The entity follows the node, which undoes what physics does to a dynamic body. "
	+ "Make the KitRigidBody2D kinematic, or change Sync Mode."
)
const SEVERAL_WORLDS := "The scene has several KitWorld2D nodes. Put this node under one of them."


static func of(holder: Object) -> PackedStringArray:
	var spawned := Components.spawned_by(holder)
	var warnings := _about_types(spawned)
	if null in holder.get(&"components"):
		warnings.append(EMPTY_SLOT)
	var has_collider := spawned.any(func(it: Resource) -> bool: return it is KitCollider2D)
	for component in spawned:
		var sprite := component as KitSprite2D
		if sprite and not sprite.texture and not sprite.sprite_frames:
			warnings.append(NO_TEXTURE)
		# A prefab may leave its shape to the nodes that use it.
		var needs_collider := component is KitCharacter2D or _is_dynamic(component)
		if needs_collider and not has_collider and holder is KitEntity2D:
			warnings.append(NO_COLLIDER % component.get_class())
		if (
			component is KitSteering2D
			and holder is KitEntity2D
			and not spawned.any(_can_be_steered)
		):
			warnings.append(NOTHING_TO_STEER)
	if holder is KitEntity2D:
		warnings.append_array(_about_node(holder as KitEntity2D, spawned))
	return warnings


static func _about_types(components: Array[Resource]) -> PackedStringArray:
	var warnings := PackedStringArray()
	var seen := []
	for component in components:
		var type: Variant = Components.type_of(component)
		if not Components.is_component(component):
			warnings.append(NO_COMPONENT % Components.type_name(type))
		elif seen.count(type) == 1 and not Components.is_repeatable(type):
			warnings.append(TWICE % Components.type_name(type))
		elif type is Script and KitWorld2D._check_data_script(type):
			warnings.append(KitWorld2D._check_data_script(type))
		seen.append(type)
	return warnings


static func _about_node(node: KitEntity2D, spawned: Array[Resource]) -> PackedStringArray:
	var warnings := PackedStringArray()
	if "KitTransform2D" in Components.types_in(node.components):
		warnings.append(OWN_TRANSFORM)
	if not is_zero_approx(node.skew):
		warnings.append(SKEWED)
	if node.sync_mode == KitEntity2D.ENTITY_FOLLOWS_NODE and spawned.any(_is_dynamic):
		warnings.append(DRAGGED_BODY)
	if _is_between_worlds(node):
		warnings.append(SEVERAL_WORLDS)
	return warnings


static func _can_be_steered(component: Resource) -> bool:
	return component is KitMotion2D or component is KitRigidBody2D or component is KitCharacter2D


static func _is_dynamic(component: Resource) -> bool:
	var body := component as KitRigidBody2D
	return body != null and body.body_type == KitRigidBody2D.DYNAMIC


## A scene with no world is fine: it may be made to be instanced under one.
static func _is_between_worlds(node: Node) -> bool:
	var scene := EditorInterface.get_edited_scene_root()
	var above := node.get_parent()
	while above and above is not KitWorld2D:
		above = above.get_parent()
	if above or not scene:
		return false
	return scene.find_children("*", "KitWorld2D", true, false).size() > 1
