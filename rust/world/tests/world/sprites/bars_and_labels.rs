//! Where bars and labels are drawn, and what they show.

use ferrokit_world::{BarSource, Motion, ProgressBar, Transform, component};

use super::*;

component! {
    /// What a bar shows.
    #[class("Armour")]
    struct Armour {
        /// What is left.
        points: i32 = 5,
        /// What there was.
        most: f32 = 20.0,
        /// No number.
        is_rusty: bool = false,
    }
}

fn bar(component: &str, value: &str, max: &str) -> ProgressBar {
    with(ProgressBar::default(), |it| {
        (it.size, it.offset) = (at(40.0, 4.0), at(0.0, -10.0));
        (it.component, it.value_field, it.max_field) = (component.into(), value.into(), max.into());
    })
}

fn bars(world: &mut World) -> Vec<Quad> {
    world.read_bars(&View::default(), 1.0);
    decode(|output| world.draw_bars(&View::default(), output).to_vec())
}

fn fills(world: &mut World) -> Vec<f32> {
    Vec::from_iter(bars(world).chunks(2).map(|it| it[1].bounds.size().x))
}

fn labels(world: &mut World) -> Vec<Quad> {
    decode(|output| world.draw_labels(&View::default(), 1.0, output).to_vec())
}

#[test]
fn bar_follows_its_fields_and_stays_upright() {
    let mut world = studio();
    let parts = parts![Armour::default(), bar("Armour", "points", "most")];
    let entity = world.spawn(&parts, at(100.0, 50.0)).unwrap();
    let turn = |it: &mut Transform| (it.rotation, it.scale) = (1.0, at(-2.0, 3.0));
    world.edit(entity, turn).unwrap();
    let bounds = Vec::from_iter(bars(&mut world).iter().map(|it| it.bounds));
    assert_eq!(
        bounds,
        [40.0, 10.0].map(|it| Rect::new(at(80.0, 38.0), at(it, 4.0)))
    );
    for (points, width) in [(-3, 0.0), (15, 30.0), (99, 40.0)] {
        (world.edit(entity, |it: &mut Armour| it.points = points)).unwrap();
        assert_eq!(fills(&mut world), [width]);
    }
    (world.edit(entity, |it: &mut ProgressBar| it.hide_when_full = true)).unwrap();
    assert_eq!(bars(&mut world), []);
}

#[test]
fn bars_of_all_kinds_share_a_batch_and_one_without_its_component_is_hidden() {
    let mut world = studio();
    let own = with(bar("", "", ""), |it| it.value = 75.0);
    let knight = world
        .spawn(&parts![Armour::default(), own], Vec2::ZERO)
        .unwrap();
    for bar in [
        bar("", "points", ""),
        bar("Shield", "points", ""),
        bar("Armour", "points", "most"),
    ] {
        world.spawn_child(knight, &parts![bar], Vec2::ZERO).unwrap();
    }
    assert_eq!(fills(&mut world), [30.0, 2.0, 10.0]);
    assert_eq!(batch_count(&bars(&mut world)), 1);
}

#[test]
fn field_that_is_no_number_is_handed_to_the_host_as_a_mistake() {
    for field in ["is_rusty", "pionts"] {
        let mut world = studio();
        (world.spawn(
            &parts![Armour::default(), bar("Armour", field, "")],
            Vec2::ZERO,
        ))
        .unwrap();
        let unread = world.read_bars(&View::default(), 1.0);
        assert!(matches!(&unread[0].source, BarSource::Mistake(_, name) if **name == *field));
        assert_eq!(bars(&mut world), []);
    }
}

#[test]
fn label_is_centred_unmirrored_above_its_sprite_and_fades_with_its_mover() {
    let mut world = studio();
    let entity = sprite(&mut world, 1, at(100.0, 0.0), |it| it.z_index = 3);
    let label = with(Label::default(), |it| it.text = "12".to_owned());
    let fading = with(Motion::default(), |it| {
        (it.lifetime, it.fade_time) = (0.25, 1.0)
    });
    for part in parts![label, fading] {
        world.add(entity, &part).unwrap();
    }
    (world.edit(entity, |it: &mut Transform| it.scale.x = -2.0)).unwrap();
    let see = |it: &Quad| (it.uv.min.x as u8, centre(it).x, it.z_index, it.color.0[3]);
    let seen = Vec::from_iter(labels(&mut world).iter().map(see));
    assert_eq!(seen, [(b'1', 90.0, 3, 0.25), (b'2', 110.0, 3, 0.25)]);
}

#[test]
fn label_shows_each_of_more_texts_than_are_kept() {
    let mut world = studio();
    let entity = world.spawn(&parts![Label::default()], Vec2::ZERO).unwrap();
    for text in (0..5000).map(|it| it.to_string()) {
        (world.edit(entity, |it: &mut Label| it.text = text.clone())).unwrap();
        assert!((labels(&mut world).iter().map(|it| it.uv.min.x as u8)).eq(text.bytes()));
    }
}
