//! Which objects of a tree hold which.

use std::collections::HashMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, EdgeRef};

use crate::limits::MAX_CHAIN;
use crate::{Error, ErrorKind, Result, Text, Value};

/// The checked links between the objects of a tree.
///
/// Its nodes are the data itself, which is node 0, and then each object and changed resource in the
/// order in which a file has them.
#[derive(Debug, Default)]
pub struct Graph {
    /// The node and the class of each object with an id.
    ids: HashMap<u32, (usize, Text)>,
    /// The node of each changed resource.
    paths: HashMap<Text, usize>,
    /// An edge's weight is the number of levels from a holder down to what it holds.
    edges: DiGraph<(), usize>,
    is_in_circle: Vec<bool>,
}

impl Graph {
    /// Refuses an id that is given twice or never, and a chain past [`MAX_CHAIN`].
    pub fn of(value: &Value) -> Result<Self> {
        let mut graph = Self::default();
        graph.edges.add_node(());
        graph.add_nodes(value)?;
        graph.add_edges(value, 0, 0, &mut 0)?;
        graph.measure()?;
        Ok(graph)
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.is_in_circle.len()
    }

    /// The node and the class of the object with an id.
    pub fn object(&self, id: u32) -> Result<(usize, &Text)> {
        let found = self.ids.get(&id).map(|(node, class)| (*node, class));
        found.ok_or_else(|| Error::invalid_data(format_args!("no object has the $id {id}")))
    }

    /// The paths of the changed resources.
    pub fn changed_paths(&self) -> impl Iterator<Item = &Text> {
        self.paths.keys()
    }

    /// Whether an object holds itself, directly or through others, so that it is never freed.
    pub fn is_in_circle(&self, node: usize) -> bool {
        self.is_in_circle[node]
    }

    /// Every node, each after those that it holds as far as circles allow.
    pub fn held_first(&self) -> impl Iterator<Item = usize> {
        let mut search = DfsPostOrder::empty(&self.edges);
        search.stack.extend(self.edges.node_indices().next());
        std::iter::from_fn(move || search.next(&self.edges).map(NodeIndex::index))
    }

    fn add_nodes(&mut self, value: &Value) -> Result<()> {
        match value {
            Value::Object(object) => {
                let node = self.edges.add_node(()).index();
                if let Some(id) = object.id
                    && self.ids.insert(id, (node, object.class.clone())).is_some()
                {
                    let cause = format_args!("two objects have the $id {id}");
                    return Err(Error::invalid_data(cause));
                }
            }
            Value::ChangedResource(changed) => {
                let node = self.edges.add_node(()).index();
                if self.paths.insert(changed.path.clone(), node).is_some() {
                    let cause = format_args!("{} has two sets of changes", changed.path);
                    return Err(Error::invalid_data(cause));
                }
            }
            _ => {}
        }
        value.try_for_each_child(|child| self.add_nodes(child))
    }

    /// `last` is the last node that was passed.
    fn add_edges(
        &mut self,
        value: &Value,
        holder: usize,
        levels: usize,
        last: &mut usize,
    ) -> Result<()> {
        let (held, holder_of_children) = match value {
            Value::Object(_) | Value::ChangedResource(_) => {
                *last += 1;
                (Some(*last), (*last, 0))
            }
            Value::Reference(id) => (Some(self.object(*id)?.0), (holder, levels)),
            Value::Resource(path) => (self.paths.get(path).copied(), (holder, levels)),
            // It is no container in the game.
            Value::Linked(_) => (None, (holder, levels)),
            _ => (None, (holder, levels + 1)),
        };
        if let Some(held) = held {
            let (from, to) = (NodeIndex::new(holder), NodeIndex::new(held));
            self.edges.add_edge(from, to, levels + 1);
        }
        let (holder, levels) = holder_of_children;
        value.try_for_each_child(|child| self.add_edges(child, holder, levels, last))
    }

    /// Finds the circles and the longest chain. A circle is one link, since it is not freed with
    /// its holder.
    fn measure(&mut self) -> Result<()> {
        self.is_in_circle = vec![false; self.edges.node_count()];
        let mut chains: Vec<Option<usize>> = vec![None; self.edges.node_count()];
        // Each group comes after those that it holds, so an edge to an unmeasured node stays inside.
        for group in kosaraju_scc(&self.edges) {
            let (mut longest, mut is_circle) = (0, false);
            for edge in group.iter().flat_map(|node| self.edges.edges(*node)) {
                match chains[edge.target().index()] {
                    Some(chain) => longest = longest.max(edge.weight() + chain),
                    None => is_circle = true,
                }
            }
            if longest > MAX_CHAIN {
                let cause = format!("a chain of objects passes the limit of {MAX_CHAIN} links");
                return Err(Error::new(ErrorKind::Limit, cause));
            }
            for node in group {
                chains[node.index()] = Some(longest);
                self.is_in_circle[node.index()] = is_circle;
            }
        }
        Ok(())
    }
}
