//! Objects that hold each other, against a plain list of who holds whom.

use std::collections::{HashMap, VecDeque};

use ferrokit_save::limits::MAX_CHAIN;
use ferrokit_save::links::{Graph, Holder, Table};
use ferrokit_save::slot::Encoding;
use ferrokit_save::text::{self, Syntax};
use ferrokit_save::{Error, ErrorKind, Object, Step, Value};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{self, JSON, YAML};

/// For each object, those that it holds. The data is object 0.
type Model = Vec<Vec<usize>>;

/// Reads a model as a save reads objects. Each one's class is its number.
fn gather(model: &Model) -> (Table, Value) {
    let (mut table, mut ids) = (Table::default(), HashMap::new());
    let mut meet = |table: &mut Table, waiting: &mut VecDeque<_>, holder: Holder, object| {
        let id = *ids
            .entry(object)
            .and_modify(|id| table.share(*id))
            .or_insert_with(|| {
                let depth = holder.map_or(0, |holder| table.field_depth(holder));
                let id = table.add(holder, Some(depth), None);
                waiting.push_back((id, object));
                id
            });
        Value::Reference(id)
    };
    let mut waiting = VecDeque::new();
    let data = meet(&mut table, &mut waiting, None, 0_usize);
    while let Some((id, object)) = waiting.pop_front() {
        let fields = model[object].iter().enumerate().map(|(at, held)| {
            let value = meet(&mut table, &mut waiting, Some(id), *held);
            (format!("f{at}").into(), value)
        });
        let object = Object {
            fields: fields.collect(),
            class: object.to_string().into(),
            id: None,
        };
        table.fill(id, Value::Object(Box::new(object))).unwrap();
    }
    (table, data)
}

fn tree(model: &Model) -> Value {
    let (table, data) = gather(model);
    table.finish(data)
}

/// The objects of a tree in the order of a file, each with those that it holds.
fn objects(value: &Value, graph: &Graph, found: &mut Vec<(usize, Vec<usize>)>) {
    let number = |value: &Value| match value {
        Value::Reference(id) => graph.object(*id).unwrap().1.parse().unwrap(),
        object => object.type_name().parse().unwrap(),
    };
    if let Value::Object(object) = value {
        let held = object.fields.iter().map(|field| number(&field.1));
        found.push((number(value), held.collect()));
    }
    let visit = |child: &Value| {
        objects(child, graph, found);
        Ok(())
    };
    value.try_for_each_child(visit).unwrap();
}

fn reachable(model: &Model, from: usize) -> Vec<bool> {
    let (mut seen, mut stack) = (vec![false; model.len()], model[from].clone());
    while let Some(object) = stack.pop() {
        if !std::mem::replace(&mut seen[object], true) {
            stack.extend(&model[object]);
        }
    }
    seen
}

/// Mostly a long line, so that some objects lie too deep, with a few links in any direction.
fn model() -> impl Strategy<Value = Model> {
    (1..150_usize).prop_flat_map(|count| {
        vec((0..count, 0..count), 0..12).prop_map(move |links| {
            let mut model = chain(count);
            links
                .into_iter()
                .for_each(|(from, to)| model[from].push(to));
            model
        })
    })
}

fn chain(count: usize) -> Model {
    let next = |at| (at + 1..count).take(1).collect();
    (0..count).map(next).collect()
}

proptest! {
    #![proptest_config(support::config())]

    #[test]
    fn each_object_is_in_the_file_once_with_what_it_holds(model in model()) {
        let tree = tree(&model);
        for encoding in [JSON, YAML, Encoding::Binary] {
            let file = support::file(tree.clone(), encoding, false, None);
            prop_assert_eq!(&support::open(file, None).unwrap(), &tree);
        }
        let (graph, mut found) = (Graph::of(&tree).unwrap(), Vec::new());
        objects(&tree, &graph, &mut found);
        let mut sorted = found.clone();
        sorted.sort();
        prop_assert_eq!(sorted, model.iter().cloned().enumerate().collect::<Vec<_>>());

        let reach: Vec<_> = (0..model.len()).map(|from| reachable(&model, from)).collect();
        let mut is_done = vec![false; model.len()];
        for node in graph.held_first().filter(|node| *node > 0) {
            let (object, held) = &found[node - 1];
            prop_assert_eq!(graph.is_in_circle(node), reach[*object][*object]);
            prop_assert!(held.iter().all(|held| is_done[*held] || reach[*held][*object]));
            is_done[*object] = true;
        }
        prop_assert!(is_done.iter().all(|is_done| *is_done));
    }
}

#[test]
fn chain_is_allowed_up_to_the_limit() {
    assert!(Graph::of(&tree(&chain(MAX_CHAIN))).is_ok());
    for count in [MAX_CHAIN + 1, 200_000] {
        let error = Graph::of(&tree(&chain(count))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    }
}

#[test]
fn chain_of_references_in_a_flat_list_is_held_to_the_limit() {
    let link = |id: usize| {
        let next = id + 1;
        format!(r#"{{"$class": "A", "$id": {id}, "next": [{{"$ref": {next}}}]}},"#)
    };
    let graph = |count| {
        let links: String = (0..count).map(link).collect();
        let text = format!(r#"[{links} {{"$class": "A", "$id": {count}}}]"#);
        Graph::of(&text::decode(text.as_bytes(), Syntax::Json).unwrap())
    };
    assert!(graph(MAX_CHAIN / 2 - 1).is_ok());
    assert_eq!(graph(MAX_CHAIN / 2).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn circle_of_any_length_takes_no_stack() {
    let mut ring = chain(200_000);
    ring[199_999].push(0);
    let graph = Graph::of(&tree(&ring)).unwrap();
    assert_eq!(
        graph
            .held_first()
            .filter(|node| graph.is_in_circle(*node))
            .count(),
        200_000
    );
}

#[test]
fn error_in_an_object_has_the_way_to_it() {
    let (table, data) = gather(&vec![vec![0, 1], vec![0, 0, 2], vec![]]);
    let error = Error::invalid_data("bad").within(Step::key("last"));
    let message = table.locate(2, &data, error).to_string();
    assert_eq!(message, r#"bad, at ["f1"]["f2"]["last"]"#);
}

#[test]
fn mistyped_ids_are_refused_where_they_stand() {
    for (text, message) in [
        (
            "- {$class: A, $id: 1}\n- {$ref: 2}",
            "line 2, column 3: no object has the $id 2, at [1]",
        ),
        (
            "$data: {$class: A, $id: 1}\n$rest:\n- {$id: 1, $class: B}",
            r#"line 3, column 3: two objects have the $id 1, at ["$rest"][0]"#,
        ),
        (
            "- {$Resource: a, x: 1}\n- {x: 2, $Resource: a}",
            "line 2, column 3: a has two sets of changes, at [1]",
        ),
    ] {
        let error = Graph::of(&text::decode(text.as_bytes(), Syntax::Yaml).unwrap()).unwrap_err();
        let placed = text::place(error, text.as_bytes(), Syntax::Yaml);
        assert_eq!(placed.to_string(), message);
    }
}
