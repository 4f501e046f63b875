//! Lends the records of structs to C#'s `ForEach`.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use ferrokit_world::{Entity, Loan, Run};
use smallvec::SmallVec;

use super::component::class;
use super::query;
use crate::runtime::Misuse;
use crate::world::hosting::{Host, RecordLoop};

record! {
    /// All records of one struct, and the [`Run`]s among them that belong to a query's entities.
    struct LentColumn {
        records: u64,
        runs: u64,
        record_count: u32,
        run_count: u32,
    }
}

record! {
    /// The addresses of a query's [`Entity`]s, and of a [`LentColumn`] for each struct.
    struct Loop {
        entities: u64,
        columns: u64,
        rows: u32,
        column_count: u32,
        world: u32,
    }
}

/// Owns or pins all that the addresses of one [`Loop`] lead to. Moving it moves none of that.
struct Lent {
    records: RecordLoop,
    _entities: Arc<[Entity]>,
    _runs: SmallVec<[Arc<[Run]>; 3]>,
    _columns: Vec<LentColumn>,
    _loans: SmallVec<[Loan; 3]>,
}

thread_local! {
    /// The innermost is last. A loop's body cannot await, so they end in the reverse order.
    static LOOPS: RefCell<Vec<Lent>> = const { RefCell::new(Vec::new()) };
}

fn address<T>(items: *const T) -> u64 {
    items.expose_provenance() as u64
}

/// C# may use the addresses until it calls [`end`], which it must do unless this fails.
pub(super) fn begin(query: u64, keys: &[u64], result: &mut Loop) -> Result<(), Misuse> {
    query::with(query, |query, host| {
        let classes = keys.iter().map(|key| class(*key));
        let classes: SmallVec<[_; 3]> = classes.collect::<Result<_, _>>()?;
        let (mut columns, mut runs) = (Vec::with_capacity(keys.len()), SmallVec::new());
        let mut loans = SmallVec::new();
        let entities = query.selection.with_query(host, |world, query| {
            let rows = world.rows(query);
            for class in classes {
                let (records, loan) = world.records(&rows, class)?;
                loans.push(loan);
                columns.push(LentColumn {
                    records: address(records.bytes.as_mut_ptr()),
                    runs: address(records.runs.as_ptr()),
                    record_count: (records.bytes.len() / records.stride) as u32,
                    run_count: records.runs.len() as u32,
                });
                runs.push(records.runs);
            }
            Ok(rows)
        })?;
        *result = Loop {
            entities: address(entities.as_ptr()),
            columns: address(columns.as_ptr()),
            rows: entities.len() as u32,
            column_count: columns.len() as u32,
            world: host.id.0,
        };
        let lent = Lent {
            records: RecordLoop::begin(Host::find(host.id)?)?,
            _entities: entities,
            _runs: runs,
            _columns: columns,
            _loans: loans,
        };
        LOOPS.with_borrow_mut(|loops| loops.push(lent));
        Ok(())
    })
}

pub(super) fn end() -> Result<(), Misuse> {
    (LOOPS.with_borrow_mut(Vec::pop)).map_or(Ok(()), |lent| lent.records.end())
}

/// The world of the innermost loop.
pub(super) fn host() -> Option<Rc<Host>> {
    LOOPS.with_borrow(|loops| loops.last().map(|it| it.records.host().clone()))
}
