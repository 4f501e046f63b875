//! Decides which chunk of a streamed world is due to be read, to enter or to leave.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// How many chunks may be on their way at once. A read cannot be stopped, so this bounds what a
/// target that outruns the disk leaves behind.
pub const MAX_ARRIVING: usize = 4;

/// A square of the grid, as its column and its row.
pub type Cell = [i32; 2];

/// The cell that holds a point, which is measured in cells.
pub fn cell_at(point: [f64; 2]) -> Cell {
    point.map(|it| it.floor() as i32)
}

/// Where a chunk is on its way through the game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Its files are being read.
    Reading,
    /// It is read, and enters the tree in steps. It may have made none yet.
    Entering,
    /// All of it is in the tree.
    Present,
    /// It could not be read. It is tried again once it has been out of reach.
    Failed,
    /// It is put away in steps, to the end.
    Leaving,
}

/// What is due for a chunk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chore {
    /// Begin to read it, and [`report`](Chunks::report) the outcome when that comes.
    Read(Cell),
    /// Take steps to bring it in, and [`report`](Chunks::report) when it is present.
    Enter(Cell),
    /// Take steps to put it away, and [`forget`](Chunks::forget) it after the last.
    Leave(Cell),
}

#[derive(Debug, Clone, PartialEq)]
struct Area([RangeInclusive<i32>; 2]);

impl Area {
    fn around(point: [f64; 2], reach: f64) -> Self {
        let [low, high] = [-reach, reach].map(|by| cell_at(point.map(|it| it + by)));
        Self([0, 1].map(|axis| low[axis]..=high[axis]))
    }

    fn contains(&self, cell: Cell) -> bool {
        self.0[0].contains(&cell[0]) && self.0[1].contains(&cell[1])
    }
}

#[derive(Debug, Clone, PartialEq)]
struct Aim {
    centre: Cell,
    wanted: Area,
    kept: Area,
}

/// The stage of each chunk around a moving target. It does none of the work.
#[derive(Debug, Default)]
pub struct Chunks {
    stages: BTreeMap<Cell, Stage>,
    aim: Option<Aim>,
    /// The nearest first.
    wanted: Vec<Cell>,
}

impl Chunks {
    /// Wants each cell within `radius` of `target` along both axes, and keeps those up to `margin`
    /// further. All three are measured in cells.
    pub fn aim(&mut self, target: [f64; 2], radius: f64, margin: f64) {
        let aim = Aim {
            centre: cell_at(target),
            wanted: Area::around(target, radius),
            kept: Area::around(target, radius + margin),
        };
        if self.aim.as_ref() == Some(&aim) {
            return;
        }
        let [columns, rows] = aim.wanted.0.clone();
        self.wanted = Vec::from_iter(columns.flat_map(|x| rows.clone().map(move |y| [x, y])));
        let distance = |cell: &Cell| {
            let gap = |axis: usize| f64::from(cell[axis]) + 0.5 - target[axis];
            (
                *cell != aim.centre,
                (gap(0).powi(2) + gap(1).powi(2)).to_bits(),
            )
        };
        self.wanted.sort_by_key(distance);
        self.aim = Some(aim);
    }

    /// The target's cell, once it has been aimed.
    pub fn centre(&self) -> Option<Cell> {
        self.aim.as_ref().map(|it| it.centre)
    }

    /// `None` for a cell of which nothing is in the game or on its way.
    pub fn stage(&self, cell: Cell) -> Option<Stage> {
        self.stages.get(&cell).copied()
    }

    /// The cells whose chunks are present.
    pub fn present(&self) -> impl Iterator<Item = Cell> + '_ {
        let present = self.stages.iter().filter(|it| *it.1 == Stage::Present);
        present.map(|it| *it.0)
    }

    /// Whether no chunk is in the game or on its way.
    pub fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }

    /// Whether a cell is near enough to be loaded.
    pub fn is_wanted(&self, cell: Cell) -> bool {
        self.aim.as_ref().is_some_and(|it| it.wanted.contains(cell))
    }

    fn is_kept(&self, cell: Cell) -> bool {
        self.aim.as_ref().is_some_and(|it| it.kept.contains(cell))
    }

    /// Whether each wanted chunk is present or has failed, and no other has work left.
    pub fn is_settled(&self) -> bool {
        let is_at_rest = |(cell, stage): (&Cell, &Stage)| {
            matches!(stage, Stage::Present | Stage::Failed) && self.is_kept(*cell)
        };
        self.aim.is_some()
            && self.stages.iter().all(is_at_rest)
            && self.wanted.iter().all(|it| self.stages.contains_key(it))
    }

    /// The most urgent chore. It gives `Enter` and `Leave` again until they are done.
    pub fn due(&mut self) -> Option<Chore> {
        let aim = self.aim.as_ref()?;
        let (mut arriving, mut leaving) = (0, Vec::new());
        for (cell, stage) in &mut self.stages {
            if *stage != Stage::Reading && !aim.kept.contains(*cell) {
                *stage = Stage::Leaving;
            }
            match stage {
                Stage::Reading | Stage::Entering => arriving += 1,
                Stage::Leaving => leaving.push(*cell),
                Stage::Present | Stage::Failed => {}
            }
        }
        let unread = || self.wanted.iter().find(|it| !self.stages.contains_key(*it));
        if let Some(cell) = (arriving < MAX_ARRIVING).then(unread).flatten().copied() {
            self.stages.insert(cell, Stage::Reading);
            return Some(Chore::Read(cell));
        }
        // The ground under the target comes first, unless what it leaves behind is piling up.
        let is_entering = |cell: &Cell| self.stage(*cell) == Some(Stage::Entering);
        if is_entering(&aim.centre) && leaving.len() <= 2 * self.wanted.len() {
            return Some(Chore::Enter(aim.centre));
        }
        let in_the_way = self.wanted.iter().find(|it| leaving.contains(it));
        let mut nearest_first = self.wanted.iter().chain(self.stages.keys()).copied();
        (in_the_way.or(leaving.first()).copied().map(Chore::Leave))
            .or_else(|| nearest_first.find(is_entering).map(Chore::Enter))
    }

    /// Moves a chunk on: from `Reading` to `Entering`, from there to `Present`, or from either to
    /// `Failed`.
    pub fn report(&mut self, cell: Cell, stage: Stage) {
        self.stages.entry(cell).and_modify(|it| *it = stage);
    }

    /// Takes a chunk out. If it is wanted, it is read anew.
    pub fn forget(&mut self, cell: Cell) {
        self.stages.remove(&cell);
    }
}
