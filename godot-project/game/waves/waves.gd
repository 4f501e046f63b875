class_name Waves
extends Node
## Runs the campaign, as one coroutine.
##
## No save or snapshot can hold a suspended function. So this one keeps its place in the Progress
## component, and is simply started again after a load or a rewind.

signal announced(title: String)
signal advanced
signal finished

@export var hero: Hero
@export var spawner: Spawner


func start() -> void:
	stop()
	Coroutines.start(self, _run_campaign.bind(hero.progress), Coroutines.PHYSICS)


func stop() -> void:
	Coroutines.stop_all(self)


func _run_campaign(co: KitCoroutine, progress: Progress) -> void:
	var waves := progress.campaign.waves
	await co.run(_run_wave.bind(waves[progress.wave], progress))
	while progress.wave + 1 < waves.size():
		progress.wave += 1
		progress.swarms = 0
		advanced.emit()
		await co.run(_run_wave.bind(waves[progress.wave], progress))
	finished.emit()


func _run_wave(co: KitCoroutine, wave: Wave, progress: Progress) -> void:
	if progress.swarms == 0:
		announced.emit(wave.title)
	while progress.swarms < wave.swarms:
		await co.seconds(wave.interval if progress.swarms > 0 else 1.0)
		if progress.swarms == 0:
			spawner.restock_barrels()
		spawner.send_swarm(wave, progress.swarms, progress.random)
		progress.swarms += 1
	await co.until(func() -> bool: return spawner.mites.count() == 0)
	await co.seconds(1.0)
