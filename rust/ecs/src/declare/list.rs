//! A list of one Rust component, for code that knows only its class.

use std::any::Any;

use super::{AnyComponent, Component};

pub(crate) trait TypedList: Any + Send + Sync {
    fn get(&self, row: usize) -> &dyn AnyComponent;
    fn get_mut(&mut self, row: usize) -> &mut dyn AnyComponent;
    fn reserve(&mut self, additional: usize);
    /// Adds a copy of a component of its class.
    fn push(&mut self, component: &dyn AnyComponent) -> &mut dyn AnyComponent;
    fn swap(&mut self, a: usize, b: usize);
    fn swap_remove(&mut self, row: usize);
    fn gather(&self, rows: &[u32]) -> Box<dyn TypedList>;
    fn duplicate(&self) -> Box<dyn TypedList>;
}

impl<T: Component> TypedList for Vec<T> {
    fn get(&self, row: usize) -> &dyn AnyComponent {
        &self[row]
    }

    fn get_mut(&mut self, row: usize) -> &mut dyn AnyComponent {
        &mut self[row]
    }

    fn reserve(&mut self, additional: usize) {
        Vec::reserve(self, additional);
    }

    fn push(&mut self, component: &dyn AnyComponent) -> &mut dyn AnyComponent {
        let component = (component as &dyn Any).downcast_ref::<T>();
        Vec::push(self, component.expect("it has the list's class").clone());
        self.last_mut().expect("one was just added")
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.as_mut_slice().swap(a, b);
    }

    fn swap_remove(&mut self, row: usize) {
        Vec::swap_remove(self, row);
    }

    fn gather(&self, rows: &[u32]) -> Box<dyn TypedList> {
        let copies = rows.iter().map(|row| self[*row as usize].clone());
        Box::new(Vec::from_iter(copies))
    }

    fn duplicate(&self) -> Box<dyn TypedList> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn TypedList> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}
