//! Coroutines that can be stopped, paused and counted.
