//! Rigid bodies against textbook answers.

use ferrokit_world::Vec2;

use crate::support::*;

#[test]
fn free_fall_covers_half_g_t_squared() {
    let mut world = earth();
    let ball = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    run(&mut world, 120);
    assert_near(velocity(&world, ball).y, GRAVITY * 2.0, 0.1);
    assert_near_point(position(&world, ball), at(0.0, GRAVITY * 2.0), 5.0);
}
