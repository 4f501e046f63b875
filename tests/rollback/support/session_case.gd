extends TestCase
## Peers in one process, which a test steps by hand.

const Duel := preload("duel.gd")
const LocalPeer := preload("local_peer.gd")

var games: Array[Duel] = []

var _network := {}


## A game that has no network.
func new_game() -> Duel:
	var game := Duel.new(games.size())
	add_child(game)
	games.append(game)
	return game


## The first is the host. Each begins with the next step.
func join() -> Duel:
	var game := new_game()
	game.rollback.peer = LocalPeer.new(games.size(), _network)
	game.rollback.start()
	return game


func run(ticks: int):
	for i in ticks:
		for game in games:
			if is_instance_valid(game) and game.rollback.is_running():
				game.rollback.step()


## Checks that the games have confirmed at least so many of the host's ticks, with its checksums.
func check_in_step(least: int):
	for game in games.slice(1):
		var common: Array = game.checksums.keys().filter(func(it): return it in games[0].checksums)
		check(common.size() >= least, "%d ticks in common" % common.size())
		var differing := common.filter(
			func(it): return game.checksums[it] != games[0].checksums[it]
		)
		check_eq(differing, [], "ticks that differ")
		check_eq(game.desyncs, [], "desyncs")


## Each difference as "entity component.field".
func places(differences: Array) -> Array:
	var place := func(it): return "%s %s.%s" % [it.entity, it.component.get_file(), it.field]
	return differences.map(place)
