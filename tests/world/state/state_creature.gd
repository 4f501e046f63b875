class_name StateCreature
extends KitBehaviour
## Does something random with each kind of variable in each step, and lets the result steer it.

const SWORD := preload("res://world/scene_file/sword.tres")

@export var health := 20
@export_storage var weapon: StateItem

var dice := RandomNumberGenerator.new()
var is_born := false
var cooldown := 0.0
var home := Vector2.ZERO
var bumps := 0
var target: KitEntity
var bag: Array[StateItem] = []
var grudges: Dictionary[String, int] = {}
var trail := PackedVector2Array()
var memory := {}
var brain := Brain.new(self)
var stamina := 5:
	set(value):
		stamina = mini(value, most_stamina)
var most_stamina := 5
var mood := 0:
	get:
		return mood
	set(value):
		mood = value
var height: float:
	get:
		return transform.position.y

var _motion: KitMotion2D
var _think := _remember


## It cannot be made anew, since it needs its owner.
class Brain:
	var thoughts := 0
	var plan: Array[Goal] = []
	var _owner: WeakRef

	func _init(owner: StateCreature):
		_owner = weakref(owner)

	func think(place: Vector2):
		thoughts += _owner.get_ref().health
		plan.append(Goal.new(place, thoughts))
		if plan.size() > 2:
			plan.pop_front()


class Goal:
	var place: Vector2
	var worth: int

	func _init(at: Vector2, value: int):
		place = at
		worth = value


func _on_create():
	_motion = get_component(KitMotion2D)
	if not is_born:
		is_born = true
		home = transform.position


func _on_update(delta):
	cooldown -= delta * dice.randf()
	var others := world.query([StateCreature]).entities()
	var other: StateCreature = others[dice.randi() % others.size()].get_component(StateCreature)
	match dice.randi() % 10:
		0:
			target = other.entity
		1:
			bag.append(StateWand.new() if dice.randi() % 2 else StateItem.new())
			bag[-1].finder = entity
		2:
			if other.bag:
				weapon = other.bag[dice.randi() % other.bag.size()]
		3:
			if weapon and bag:
				weapon.other = bag[-1]
				bag[0].other = weapon
		4:
			_think.call(other)
		5:
			most_stamina += 1
			stamina += 2
			mood += 1
		6:
			_attack()
		7:
			brain.think(home)
			trail.append(home * dice.randf())
		8:
			if others.size() < 12:
				var child := StateCreature.new()
				var born := world.spawn([KitMotion2D.new(), child], home + Vector2(0, -40))
				born.get_component(StateCreature).dice.seed = dice.randi()
		9:
			_need(other.entity)
	if weapon:
		weapon.charge += 1 + (weapon.other.charge % 3 if weapon.other else 0)
	if _motion:
		_motion.velocity = Vector2(health + stamina + bumps, weapon.charge if weapon else mood)


func _on_collision_started(_contact):
	bumps += 1


func _need(rival: KitEntity):
	var needs: StateNeeds = get_component(StateNeeds)
	if not needs:
		add_component(StateNeeds.new())
	elif dice.randi() % 5 == 0:
		remove_component(needs)
	else:
		needs.hunger = StateNeeds.Hunger.VERY_HUNGRY
		needs.tool = SWORD
		needs.is_awake = not needs.is_awake
		needs.word += "a"
		needs.tag = needs.word
		needs.heading += home
		needs.cell += Vector2i(health, 1)
		needs.dream.z = INF
		needs.blush.g = dice.randf()
		needs.route += trail
		needs.rival = rival
		health += int(needs.thirst) % 3
	world.query([StateNeeds]).add(StateNeeds, &"thirst", 0.1 + dice.randf())
	world.query([StateNeeds]).add(StateNeeds, &"steps", 1)


func _attack():
	if not target or not target.is_alive() or target == entity:
		return
	var victim: StateCreature = target.get_component(StateCreature)
	victim.health -= dice.randi_range(1, 12)
	victim.grudges[entity.name] = victim.grudges.get(entity.name, 0) + 1
	if victim.health <= 0:
		target.despawn()


func _remember(other: StateCreature):
	var things := [
		other.entity,
		weapon,
		[home, -0.0, &"name", {1: dice.randi()}],
		bag.duplicate(),
		{"@object": "only a look-alike"},
		Array([other.entity], TYPE_OBJECT, "KitEntity", null),
		other.dice,
		SWORD,
	]
	memory[dice.randi() % 4] = things[dice.randi() % things.size()]
