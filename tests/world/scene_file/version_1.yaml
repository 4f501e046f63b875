# Every later Ferrokit must read this file as it stands. Add a file for a new version.
ferrokit_scene: 1
settings:
  gravity: [0, 500]
  pixels_per_meter: 64
entities:
  - name: floor
    components:
      - KitTransform2D:
          position: [0, 150]
      - KitBoxCollider2D:
          size: [2000, 100]
  - name: ball
    uuid: 6f1c2a34-9b7e-4d10-8a55-0123456789ab
    components:
      - KitRigidBody2D
      - KitCircleCollider2D:
          radius: 8.5
          restitution: 0.1
      - KitSprite2D:
          texture: res://world/scene_file/sheet.tres
          modulate: "#ff0000"
      - SceneStats:
          points: 3
          title: Zoë
          mood: VERY_ANGRY
          loot: [res://world/scene_file/sword.tres]
          notes: {home: {$Vector2: [1, 2]}}
          target: lift
  - name: lift
    components:
      - KitRigidBody2D:
          body_type: KINEMATIC
      - KitPolygonCollider2D:
          points: [[0, 0], [40, 0], [40, 10]]
      - KitTransform2D:
          position: [300, 0]
