//! The world's tests: one binary, to link once, with a module for each topic.

mod support;

mod bodies;
mod casts;
mod characters;
mod conservation;
mod crowds;
mod enabling;
mod entities;
mod events;
mod flight;
mod forces;
mod geometry;
mod golden;
mod hierarchy;
mod joint_loads;
mod joints;
mod level;
mod masks;
mod motion;
mod queries;
mod rollback;
mod scripts;
mod seams;
mod sensors;
mod shapes;
mod sleep;
mod sprites;
mod surfaces;
mod timers;
