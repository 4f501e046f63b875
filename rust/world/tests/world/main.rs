//! The world's tests: one binary, to link once, with a module for each topic.

mod support;

mod bodies;
mod entities;
mod events;
mod motion;
mod rollback;
mod scripts;
mod sprites;
