//! One unit in one metric: the piece of work that makes one file.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use crate::index::{Balance, Cutter, Unit};
use crate::sections::{Form, Input, Read};
use crate::solver::needs::{self, Rows, Window};
use crate::store::Metric;

/// The work that makes one file. It shows as that file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Task {
    /// The cells.
    pub unit: Unit,
    /// What is worked out for them.
    pub metric: Metric,
}

impl Task {
    /// The metric in which it reads the sections that its moves lead to.
    pub(crate) fn input_metric(self) -> Metric {
        if self.metric == Metric::Dtc { Metric::Wld } else { self.metric }
    }

    /// Whether it reads the results of its own unit.
    pub(super) fn reads_own_results(self) -> bool {
        matches!(self.metric, Metric::Dtc | Metric::Limit(_))
    }

    /// Where its moves lead. That includes its own unit.
    pub(super) fn windows(self, cutter: Cutter) -> impl Iterator<Item = Window> {
        self.unit.sections().flat_map(move |section| {
            needs::of_man_moves(cutter, section)
                .into_iter()
                .flatten()
                .chain(needs::capture_windows(cutter, section))
        })
    }

    /// The sections that it holds in memory, in order. Restoring one from its file reads smaller ones in turn.
    pub(crate) fn inputs(self, cutter: Cutter) -> Vec<Input> {
        let windows: Vec<Window> = self.windows(cutter).collect();
        let others = windows.iter().flat_map(Window::sections).filter(|section| section.unit() != self.unit);
        let own = self.unit.sections().filter(|_| self.reads_own_results());
        let mut inputs: Vec<Input> = others
            .map(|section| (section, self.input_metric()))
            .chain(own.map(|section| (section, Metric::Wld)))
            .collect();
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    /// What building it reads of its [`Task::inputs`].
    pub(super) fn reads(self, inputs: &[Input]) -> Vec<Read> {
        let own = self.unit.balance;
        let read = |&input @ (section, _): &Input| {
            let pieces = section.slice.mover.pieces() + section.slice.foe.pieces();
            let crowns = pieces == own.pieces() && section.unit().balance != own;
            Read(input, if crowns { Rows::Crownings } else { Rows::All })
        };
        inputs.iter().map(read).collect()
    }

    /// What later tasks may read of its sections. Nothing reads dtc.
    pub(super) fn outputs(self) -> impl Iterator<Item = Read> {
        let sections = self.unit.sections().filter(move |_| self.metric != Metric::Dtc);
        let reads =
            sections.flat_map(move |section| Rows::BOTH.map(|rows| Read((section, self.metric), rows)));
        reads.filter(|&Read((section, _), rows)| rows == Rows::All || section.slice.foe.kings > 0)
    }

    /// The tasks that must be finished first, in order, given its [`Task::inputs`].
    pub(crate) fn needs(self, cutter: Cutter, inputs: &[Input]) -> Vec<Self> {
        let results = (self.metric != Metric::Wld).then_some(Self { metric: Metric::Wld, ..self });
        let mut needs: Vec<Self> = inputs
            .iter()
            .filter(|(section, _)| section.slice.is_stored_in(cutter.variant))
            .map(|&(section, metric)| Self { unit: section.unit(), metric })
            .chain(results)
            .collect();
        needs.sort_unstable();
        needs.dedup();
        needs
    }

    /// Its needs, and the files that restoring its inputs from the fast layout reads, in order.
    pub(super) fn files_read(self, cutter: Cutter) -> Vec<Self> {
        let inputs = self.inputs(cutter);
        let mut files: BTreeSet<Self> = self.needs(cutter, &inputs).into_iter().collect();
        let mut seen = HashSet::new();
        let mut unvisited: Vec<(Input, Form)> =
            inputs.into_iter().map(|input| (input, Form::Whole)).collect();
        while let Some(read @ ((section, metric), form)) = unvisited.pop() {
            if !seen.insert(read) || !section.slice.is_stored_in(cutter.variant) {
                continue;
            }
            files.insert(Self { unit: section.unit(), metric });
            unvisited.push((
                (section, metric.of_results()),
                if metric.has_results() { form } else { Form::Whole },
            ));
            for window in needs::capture_windows(cutter, section) {
                unvisited.extend(window.sections().map(|next| ((next, metric), Form::Whole)));
            }
            if form == Form::Whole && takes_a_ply(cutter, section.unit().balance, metric) {
                let successors = needs::successors(cutter, section).into_iter();
                unvisited.extend(successors.map(|next| ((next, metric), Form::Stored)));
            }
        }
        files.into_iter().collect()
    }
}

/// Whether restoring a section of `balance` from the fast layout also reads those that its quiet moves lead to.
pub(super) fn takes_a_ply(cutter: Cutter, balance: Balance, metric: Metric) -> bool {
    metric == Metric::Dtw || metric == Metric::Wld && cutter.may_leave_out_threats(balance)
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.unit, self.metric)
    }
}
