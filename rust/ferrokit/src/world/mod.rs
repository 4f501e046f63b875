//! The entity world.
