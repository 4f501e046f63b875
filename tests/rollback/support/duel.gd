extends KitWorld2D
## A game of heroes among crates, which notes what its session does.

const Hero := preload("hero.gd")

var rollback := KitRollback.new()
## The checksum in each confirmed tick.
var checksums := {}
## By player and tick: how often a shot was heard, and how often it was confirmed.
var heard := {}
var shots := {}
var desyncs := []
var repeats := 0
## Runs in each tick, if it is set.
var rule: Callable

var _dice := RandomNumberGenerator.new()
var _input := {"move": Vector2.ZERO, "fire": false}


class Referee:
	extends KitSystem

	func _on_update(_delta):
		world.judge()


func _init(dice_seed := 0):
	_dice.seed = dice_seed
	gravity = Vector2.ZERO
	threads = 1
	rollback.auto_step = false
	rollback.input_source = mash
	rollback.player_joined.connect(add_hero)
	rollback.player_left.connect(func(player): find_by_name(str(player)).despawn())
	rollback.desynced.connect(func(tick, differences): desyncs.append([tick, differences]))
	add_child(rollback)
	add_child(Referee.new())


func add_crates():
	for i in 12:
		spawn(
			[KitRigidBody2D.new(), KitBoxCollider2D.new()], Vector2(i * 25 - 60, -70 - i % 2 * 30)
		)


func add_hero(player: int):
	var hero := Hero.new()
	hero.player = player
	var place := Vector2(rollback.players.find(player) * 40, 0)
	spawn([KitRigidBody2D.new(), KitCircleCollider2D.new(), hero], place).name = str(player)


func mash() -> Dictionary:
	if _dice.randf() < 0.2:
		_input = {"move": Vector2.from_angle(_dice.randf() * TAU), "fire": _dice.randf() < 0.5}
	return _input


func judge():
	repeats += int(rollback.is_resimulating())
	if rule:
		rule.call()
	rollback.on_confirmed(note.bind(rollback.tick, checksum()))


func note(tick: int, sum: int):
	checksums[tick] = sum


func hear(player: int, tick: int):
	heard[[player, tick]] = heard.get([player, tick], 0) + 1


func count_shot(player: int, tick: int):
	shots[[player, tick]] = shots.get([player, tick], 0) + 1
