//! The world's tests: one binary, to link once, with a module for each topic.

mod support;

mod bodies;
mod casts;
mod characters;
mod entities;
mod events;
mod geometry;
mod golden;
mod joints;
mod level;
mod motion;
mod rollback;
mod scripts;
mod seams;
mod sensors;
mod shapes;
mod sleep;
mod sprites;
mod surfaces;
