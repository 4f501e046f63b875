# Each built-in field at its default. Files leave these out, so they must never change.
ferrokit_scene: 2
entities:
  - components:
      - KitBoxCollider2D:
          size: [20.0, 20.0]
          offset: [0.0, 0.0]
          rotation: 0.0
          sensor: false
          one_way: false
          disabled: false
          density: 1.0
          friction: 0.5
          restitution: 0.0
          restitution_threshold: 0.0
          physics_material: null
          surface_speed: 0.0
          constant_linear_velocity: [0.0, 0.0]
          constant_angular_velocity: 0.0
          collision_layer: 1
          collision_mask: 1
  - components:
      - KitCapsuleCollider2D:
          radius: 10.0
          height: 30.0
          offset: [0.0, 0.0]
          rotation: 0.0
          sensor: false
          one_way: false
          disabled: false
          density: 1.0
          friction: 0.5
          restitution: 0.0
          restitution_threshold: 0.0
          physics_material: null
          surface_speed: 0.0
          constant_linear_velocity: [0.0, 0.0]
          constant_angular_velocity: 0.0
          collision_layer: 1
          collision_mask: 1
  - components:
      - KitChainCollider2D:
          points: [[-10.0, 0.0], [10.0, 0.0]]
          closed: false
          one_sided: false
          disjoint: false
          offset: [0.0, 0.0]
          rotation: 0.0
          sensor: false
          one_way: false
          disabled: false
          density: 1.0
          friction: 0.5
          restitution: 0.0
          restitution_threshold: 0.0
          physics_material: null
          surface_speed: 0.0
          constant_linear_velocity: [0.0, 0.0]
          constant_angular_velocity: 0.0
          collision_layer: 1
          collision_mask: 1
  - components:
      - KitCharacter2D:
          velocity: [0.0, 0.0]
          motion_mode: MOTION MODE GROUNDED
          up_direction: [0.0, -1.0]
          slide_on_ceiling: true
          wall_min_slide_angle: 0.2617994
          push_force: 0.0
          floor_stop_on_slope: true
          floor_constant_speed: false
          floor_max_angle: 0.78539819
          floor_snap_length: 1.0
          platform_on_leave: PLATFORM ON LEAVE ADD VELOCITY
          max_slides: 4
          safe_margin: 0.08
  - components:
      - KitCircleCollider2D:
          radius: 10.0
          offset: [0.0, 0.0]
          rotation: 0.0
          sensor: false
          one_way: false
          disabled: false
          density: 1.0
          friction: 0.5
          restitution: 0.0
          restitution_threshold: 0.0
          physics_material: null
          surface_speed: 0.0
          constant_linear_velocity: [0.0, 0.0]
          constant_angular_velocity: 0.0
          collision_layer: 1
          collision_mask: 1
  - components:
      - KitFixedJoint2D:
          other: null
          anchor: [0.0, 0.0]
          disable_collision: true
          break_force: 0.0
          auto_configure: true
          other_anchor: [0.0, 0.0]
          reference_angle: 0.0
  - components:
      - KitMotion2D:
          velocity: [0.0, 0.0]
          angular_velocity: 0.0
          acceleration: [0.0, 0.0]
          damping: 0.0
          face_velocity: FACING_NONE
          lifetime: 0.0
          fade_time: 0.0
          hit_radius: 0.0
          collision_layer: 1
          collision_mask: 1
          max_hits: 0
          solid_mask: 0
          on_solid: SLIDE
          separation_radius: 0.0
  - components:
      - KitSteering2D:
          mode: SEEK
          max_speed: 100.0
          speed_scale: 1.0
          acceleration: 1000.0
          target: null
          target_position: [0.0, 0.0]
          target_mask: 0
          sight_radius: 0.0
          arrive_radius: 8.0
          on_target_lost: TARGET_LOST_STOP
          target_gone: false
          alignment: 0.0
          cohesion: 0.0
          neighbor_radius: 64.0
  - components:
      - KitFlowField2D:
          cell_size: 16.0
          radius: 1000.0
          solid_mask: 1
  - components:
      - KitPathFollow2D:
          curve: null
          curve_offset: [0.0, 0.0]
          progress: 0.0
          speed: 100.0
          speed_scale: 1.0
          h_offset: 0.0
          v_offset: 0.0
          rotates: true
          cubic_interp: true
          loop: true
  - components:
      - KitPinJoint2D:
          angular_limit_enabled: false
          angular_limit_lower: -0.78539819
          angular_limit_upper: 0.78539819
          motor_enabled: false
          motor_target_velocity: 0.0
          motor_max_torque: 1000000000.0
          other: null
          anchor: [0.0, 0.0]
          disable_collision: true
          break_force: 0.0
          auto_configure: true
          other_anchor: [0.0, 0.0]
          reference_angle: 0.0
  - components:
      - KitPolygonCollider2D:
          points: [[0.0, -10.0], [10.0, 10.0], [-10.0, 10.0]]
          offset: [0.0, 0.0]
          rotation: 0.0
          sensor: false
          one_way: false
          disabled: false
          density: 1.0
          friction: 0.5
          restitution: 0.0
          restitution_threshold: 0.0
          physics_material: null
          surface_speed: 0.0
          constant_linear_velocity: [0.0, 0.0]
          constant_angular_velocity: 0.0
          collision_layer: 1
          collision_mask: 1
  - components:
      - KitRigidBody2D:
          body_type: DYNAMIC
          mass: 1.0
          mass_from_density: false
          center_of_mass: [0.0, 0.0]
          custom_center_of_mass: false
          sleep_threshold: 2.0
          constant_force: [0.0, 0.0]
          constant_torque: 0.0
          fixed_rotation: false
          gravity_scale: 1.0
          continuous: false
          can_sleep: true
          sleeping: false
          linear_velocity: [0.0, 0.0]
          linear_damp: 0.0
          angular_velocity: 0.0
          angular_damp: 0.0
  - components:
      - KitSliderJoint2D:
          axis: [1.0, 0.0]
          limit_enabled: false
          limit_lower: -50.0
          limit_upper: 50.0
          motor_enabled: false
          motor_target_velocity: 0.0
          motor_max_force: 1000000000.0
          other: null
          anchor: [0.0, 0.0]
          disable_collision: true
          break_force: 0.0
          auto_configure: true
          other_anchor: [0.0, 0.0]
          reference_angle: 0.0
  - components:
      - KitSpringJoint2D:
          rest_length: 0.0
          stiffness: 20.0
          damping: 1.0
          max_length: 0.0
          other: null
          anchor: [0.0, 0.0]
          disable_collision: true
          break_force: 0.0
          auto_configure: true
          other_anchor: [0.0, 0.0]
          reference_angle: 0.0
  - components:
      - KitSprite2D:
          texture: null
          modulate: [1.0, 1.0, 1.0, 1.0]
          visible: true
          z_index: 0
          material: null
          offset: [0.0, 0.0]
          scale: [1.0, 1.0]
          flip_h: false
          flip_v: false
          hframes: 1
          vframes: 1
          frame: 0
          fps: 0.0
          animation_start: 0
          animation_length: 0
          looping: true
          sprite_frames: null
          animation: default
          playing: true
          speed_scale: 1.0
          custom_data: [0.0, 0.0, 0.0, 0.0]
  - components:
      - KitProgressBar2D:
          size: [32.0, 4.0]
          offset: [0.0, 0.0]
          fill_color: [0.3, 0.85, 0.3, 1.0]
          background_color: [0.0, 0.0, 0.0, 0.6]
          hide_when_full: false
          visible: true
          z_index: 0
          component: ""
          value_field: ""
          max_field: ""
          value: 0.0
          max_value: 100.0
  - components:
      - KitLabel2D:
          text: ""
          font: null
          font_size: 16
          modulate: [1.0, 1.0, 1.0, 1.0]
          offset: [0.0, 0.0]
          visible: true
          z_index: 0
          outline_size: 0
          outline_color: [0.0, 0.0, 0.0, 1.0]
  - components:
      - KitTileMapBody2D:
  - components:
      - KitTransform2D:
          position: [0.0, 0.0]
          rotation: 0.0
          scale: [1.0, 1.0]
  - components:
      - KitBoundaryCollider2D:
          offset: [0.0, 0.0]
          rotation: 0.0
          sensor: false
          one_way: false
          disabled: false
          density: 1.0
          friction: 0.5
          restitution: 0.0
          restitution_threshold: 0.0
          physics_material: null
          surface_speed: 0.0
          constant_linear_velocity: [0.0, 0.0]
          constant_angular_velocity: 0.0
          collision_layer: 1
          collision_mask: 1
  - components:
      - KitTileChunkCollider2D:
          points: [[-8.0, -8.0], [8.0, -8.0], [8.0, 8.0], [-8.0, 8.0], [-8.0, -8.0]]
          chunk_x: 0
          chunk_y: 0
          offset: [0.0, 0.0]
          rotation: 0.0
          sensor: false
          one_way: false
          disabled: false
          density: 1.0
          friction: 0.5
          restitution: 0.0
          restitution_threshold: 0.0
          physics_material: null
          surface_speed: 0.0
          constant_linear_velocity: [0.0, 0.0]
          constant_angular_velocity: 0.0
          collision_layer: 1
          collision_mask: 1
  - components:
      - KitWheelJoint2D:
          axis: [0.0, 1.0]
          stiffness: 200.0
          damping: 10.0
          limit_enabled: false
          limit_lower: -10.0
          limit_upper: 10.0
          motor_enabled: false
          motor_target_velocity: 0.0
          motor_max_torque: 1000000000.0
          other: null
          anchor: [0.0, 0.0]
          disable_collision: true
          break_force: 0.0
          auto_configure: true
          other_anchor: [0.0, 0.0]
          reference_angle: 0.0
  - components:
      - KitForceZone2D:
          gravity: 0.0
          gravity_direction: [0.0, 1.0]
          gravity_point: false
          gravity_point_center: [0.0, 0.0]
          gravity_point_unit_distance: 0.0
          replace_gravity: false
          linear_damp: 0.0
          angular_damp: 0.0
          flow_velocity: [0.0, 0.0]
          fluid_density: 0.0
  - components:
      - KitNodeBody2D: {}
