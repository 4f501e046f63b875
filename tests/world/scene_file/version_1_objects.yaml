ferrokit_scene: 1
entities:
  - name: first
    components:
      - StateCreature:
          weapon: {"@object": wand}
          dice: {"@object": dice}
          brain: {"@object": brain}
          memory:
            0: {"@entity": second}
            1: {"@array": [StateItem, [{"@object": wand}]]}
            2: {"@dictionary": [Variant, Variant, {"@object": 1}]}
            3: {"@resource": "res://world/scene_file/sword.tres"}
  - name: second
    components:
      - StateCreature:
          bag: [{"@object": wand}]
objects:
  wand:
    StateWand: {spell: fire, finder: second, other: {"@object": stone}}
  stone:
    StateItem: {other: {"@object": wand}}
  dice:
    RandomNumberGenerator: {seed: "7", state: "-9"}
  brain:
    StateCreature.Brain: {plan: [{"@object": goal}]}
  goal:
    StateCreature.Goal: {place: [1, 2], worth: 3}
