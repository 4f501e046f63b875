extends TestCase
## What the coroutine tests share: a trace of events, and a node that owns coroutines.

const FRAME := 1.0 / 60.0

var trace := []
var actor: Actor


class Actor:
	extends Node

	signal poked
	signal valued(value)
	signal paired(first, second)

	var trace: Array

	## Notes the label in every frame. The local object shows up as a leak if it is never freed.
	func tick(co: KitCoroutine, label = "tick"):
		var local := RefCounted.new()
		while await co.next_frame():
			trace.append(label)
		trace.append("%s cancelled" % label)
		return local != null

	func sleep(co: KitCoroutine, seconds: float, result = "woke"):
		var local := RefCounted.new()
		var elapsed = await co.seconds(seconds)
		trace.append(result if elapsed and local else "%s cancelled" % result)
		return result

	func nested(co: KitCoroutine, depth: int):
		var local := RefCounted.new()
		await co.next_frame()
		var result = await nested(co, depth - 1) if depth > 0 else await sleep(co, 0.1)
		trace.append(depth)
		return result if local else null

	func listen(_co: KitCoroutine, awaited: Signal):
		var local := RefCounted.new()
		while local:
			trace.append(await awaited)

	## Awaits what `begin` makes of the coroutine, and notes the outcome.
	func wait_for(co: KitCoroutine, begin: Callable):
		var outcome = await begin.call(co)
		trace.append(outcome)
		return outcome


func before_each():
	actor = new_actor()


func after_each():
	Coroutines.clear()


func new_actor(parent: Node = self) -> Actor:
	var made := Actor.new()
	made.trace = trace
	parent.add_child(made)
	return made


func start_wait(begin: Callable, mode := Coroutines.IDLE) -> KitCoroutine:
	return Coroutines.start(actor, actor.wait_for.bind(begin), mode)


## How many frames pass until the coroutine ends, or -1 if it does not.
func frames_until_end(co: KitCoroutine, limit := 200) -> int:
	for count in limit:
		if not co.is_running():
			return count
		await frames(1)
	return -1
