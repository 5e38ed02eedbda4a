//! What a build does only with several threads to a unit, with a finer cut, or when a write is slow or fails.

use std::fs;
use std::ops::ControlFlow;
use std::sync::{Mutex, mpsc};

use super::cost::Model;
use super::jobs::{Building, jobs};
use super::make::make;
use super::schedule::Schedule;
use super::work::{Job, Work};
use super::{BuildError, Builder, Task};
use crate::codec::LeftOut;
use crate::game::Variant;
use crate::index::Cutter;
use crate::store::{Directory, Metric, UnitFile};

#[test]
fn waves_of_many_tiles_give_the_bytes_of_single_ones() {
    let metrics = [Metric::Wld, Metric::Dtc, Metric::Limit(9), Metric::Dtw];
    for (variant, material) in
        [(Variant::English, "1K1Mv1K1M"), (Variant::Russian, "1K2Mv1K"), (Variant::Russian, "1K2Mv2M")]
    {
        let tables = tempfile::tempdir().unwrap();
        let balance = material.parse().unwrap();
        let builder = Builder::new(&tables, variant).material(balance).metrics(metrics).threads(1);
        builder.run().unwrap();
        let sections = builder.sections().unwrap();
        sections.cache.allow(u64::MAX);
        let pool = builder.threads(6).pool().unwrap();
        for (unit, metric) in
            sections.cutter().units(balance).flat_map(|unit| metrics.map(|metric| (unit, metric)))
        {
            let made = pool.install(|| make(&sections, Task { unit, metric }, None)).unwrap();
            assert!(made == fs::read(sections.directory.file(unit, metric)).unwrap(), "{material} {metric}");
        }
    }
}

#[test]
fn sparse_sections_keep_their_threats_only_at_the_least_count_of_pieces() {
    let left_out = |section_bits, material: &str| -> Vec<LeftOut> {
        let tables = tempfile::tempdir().unwrap();
        let cutter = Cutter::fine(Variant::Pool, section_bits);
        let balance = material.parse().unwrap();
        let mut builder = Builder::new(&tables, cutter.variant).material(balance);
        builder.directory = Directory::with_cutter(tables.path(), cutter);
        builder.run().unwrap();
        let files =
            cutter.units(balance).map(|unit| UnitFile::open(&builder.directory, unit, Metric::Wld).unwrap());
        files.flat_map(|file| file.results.iter().map(|stored| stored.left_out).collect::<Vec<_>>()).collect()
    };
    let with_the_choice = left_out(15, "2Kv2M");
    assert!(with_the_choice.contains(&LeftOut::Nothing) && with_the_choice.contains(&LeftOut::Threats));
    assert!(!left_out(10, "2Kv2M").contains(&LeftOut::Nothing));
}

/// A build whose first file gets its name, or fails to, only once the next job has started.
struct Stalling<'a> {
    building: Building<'a>,
    first: Task,
    fails: bool,
    start: mpsc::Sender<Task>,
    starts: Mutex<mpsc::Receiver<Task>>,
}

impl<'a> Work for Stalling<'a> {
    type Made = <Building<'a> as Work>::Made;
    type Written = <Building<'a> as Work>::Written;
    const REPLACES: bool = false;

    fn make(&self, job: &Job) -> Result<Self::Made, BuildError> {
        if job.task != self.first {
            self.start.send(job.task).unwrap();
            let section = self.first.unit.sections().next().unwrap();
            assert_eq!(self.building.sections.open(section, Metric::Wld).is_err(), self.fails);
        }
        self.building.make(job)
    }

    fn write(&self, task: Task, made: Self::Made) -> Result<Self::Written, BuildError> {
        self.building.write(task, made)
    }

    fn publish(&self, task: Task, written: Self::Written) -> Result<(), BuildError> {
        if task == self.first {
            self.starts.lock().unwrap().recv().unwrap();
            if self.fails {
                return Err(BuildError::ReadBack("first".into()));
            }
        }
        self.building.publish(task, written)
    }
}

#[test]
fn a_job_starts_before_its_needs_are_written_and_is_never_written_without_them() {
    for fails in [false, true] {
        let tables = tempfile::tempdir().unwrap();
        let builder = Builder::new(&tables, Variant::English).material("1Kv1M".parse().unwrap()).threads(2);
        let tasks = builder.tasks().unwrap();
        let sections = &builder.sections().unwrap();
        let _lock = builder.lock().unwrap();
        let (start, starts) = mpsc::channel();
        let building = Building { sections, digests: None, bytes_written: 0.into() };
        let work = Stalling { building, first: tasks[0], fails, start, starts: starts.into() };
        let jobs = jobs(Model::ample(sections.cutter()), &tasks, &[]);
        let ending =
            Schedule::new(sections, &jobs, 1 << 30)
                .run(&work, &builder.pool().unwrap(), &mut |_| ControlFlow::Continue(()));
        assert_eq!(matches!(ending, Err(BuildError::ReadBack(_))), fails);
        assert_eq!((tasks.len(), builder.tasks().unwrap().len()), (2, if fails { 2 } else { 0 }));
    }
}
