ferrokit_scene: 1
settings:
  gravity: [0.0, 980.0]
  pixels_per_meter: 100.0
  solver_iterations: 4
entities:
  - name: friend
    uuid: "0ae74748-c50d-4c82-a2bf-281e1c9e715d"
    components:
      - KitTransform2D: {}
  - name: hero
    uuid: "6c1871be-c7b7-430c-b618-8bc5be6ff4e4"
    components:
      - KitTransform2D: {}
      - SceneStats:
          points: 9223372036854775807
          speed: {$float: inf}
          title: $yes
          tag: orc
          mood: LEVEL_2
          cell: [-1, 2]
          tint: [0.1, 0.2, 0.3, 0.4]
          route:
            - - 0.1
              - {$float: inf}
          words:
            - a
            - ""
          stops:
            - [1.0, 1.0]
            - [0.0, -1.0]
          icon: "res://world/scene_file/sheet.tres"
          loot:
            - "res://world/scene_file/sword.tres"
            - null
          prices:
            sword: 3
          marks:
            $Dictionary:
              - - {$Vector2i: [1, 2]}
                - "res://world/scene_file/sword.tres"
          notes:
            1: 1.0
            "1":
              - {$Rect2: [1.0, 2.0, 3.0, 4.0]}
              - {$Resource: "res://world/scene_file/sword.tres"}
          anything: {$Vector2: [1.0, 2.0]}
          target: "0ae74748-c50d-4c82-a2bf-281e1c9e715d"
          friends:
            - "0ae74748-c50d-4c82-a2bf-281e1c9e715d"
            - null
