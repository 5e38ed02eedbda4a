//! Building on this machine.

use std::ops::ControlFlow;
use std::path::PathBuf;

use pyo3::prelude::*;

use super::errors::bad_input;
use crate::build::{self, BuildError, Layout, Progress};
use crate::game::Variant;
use crate::store::{Directories, Metric};

/// What to build, and with which resources.
#[pyclass(frozen, module = "crownhead._native")]
pub(super) struct Builder(pub build::Builder);

#[pymethods]
impl Builder {
    #[new]
    fn new(directories: Vec<PathBuf>, variant: &str, threads: usize, memory: Option<u64>) -> PyResult<Self> {
        let builder = build::Builder::new(Directories::new(directories), variant.parse().map_err(bad_input)?)
            .threads(threads);
        Ok(Self(memory.into_iter().fold(builder, build::Builder::memory)))
    }

    fn select(
        &self,
        pieces: Option<usize>,
        per_side: Option<usize>,
        material: Vec<String>,
        metrics: Vec<String>,
        move_limit: Option<u16>,
    ) -> PyResult<Self> {
        let mut builder = pieces.into_iter().fold(self.0.clone(), build::Builder::pieces);
        builder = per_side.into_iter().fold(builder, build::Builder::per_side);
        for balance in material {
            builder = builder.material(balance.parse().map_err(bad_input)?);
        }
        let limit = Metric::Limit(move_limit.unwrap_or(self.variant().rules().move_limit));
        for name in metrics {
            let mut known = [Metric::Wld, Metric::Dtc, Metric::Dtw, limit].into_iter();
            let metric = known.find(|metric| metric.name().eq_ignore_ascii_case(name.trim()));
            let unknown =
                || bad_input(format_args!("{name:?} is not a metric; there are wld, dtc, dtw and limit"));
            builder = builder.metrics([metric.ok_or_else(unknown)?]);
        }
        builder.balances()?;
        Ok(Self(builder))
    }

    fn scratch(&self, directory: Option<PathBuf>) -> Self {
        Self(directory.into_iter().fold(self.0.clone(), build::Builder::scratch))
    }

    fn title(&self) -> &'static str {
        self.variant().rules().title
    }

    /// The variant's own directory.
    fn path(&self) -> PathBuf {
        self.0.directory.path().to_owned()
    }

    /// The fields of `crownhead.Estimate`.
    fn estimate(&self, py: Python<'_>) -> PyResult<(u128, u128, u128, u128, f64)> {
        let estimate = py.detach(|| self.0.estimate())?;
        Ok((
            estimate.positions,
            estimate.files,
            estimate.memory_floor,
            estimate.disk_bytes,
            estimate.core_seconds,
        ))
    }

    fn stored_bytes(&self, py: Python<'_>) -> PyResult<u64> {
        Ok(py.detach(|| self.0.stored_bytes())?)
    }

    /// Repacks one balance while other workers do others.
    fn compact_balance(&self, py: Python<'_>, balance: &str) -> PyResult<()> {
        let (balance, mut builder) = (balance.parse().map_err(bad_input)?, self.0.clone());
        builder.shares_directory = true;
        Ok(py.detach(|| builder.repack_balance(balance, Layout::Compact).map(drop))?)
    }

    /// Clears the files that killed workers were repacking. If a local build has the directory, it has done that.
    fn clear_partial_files(&self, py: Python<'_>) -> PyResult<()> {
        match py.detach(|| self.0.lock()) {
            Ok(_) | Err(BuildError::Locked(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Gives the positions and the files that it built.
    fn run(&self, py: Python<'_>, report: Py<PyAny>) -> PyResult<(u128, usize)> {
        let done = watched(py, report, |tell| self.0.run_with(tell))?;
        Ok((done.positions, done.files))
    }

    /// Repacks all that is selected.
    fn compact(&self, py: Python<'_>, report: Py<PyAny>) -> PyResult<()> {
        watched(py, report, |tell| self.0.repack_with(Layout::Compact, tell)).map(drop)
    }
}

impl Builder {
    fn variant(&self) -> Variant {
        self.0.directory.variant()
    }
}

/// Does `work`, and tells `report` of its progress. Ctrl-C, or an exception in `report`, stops it.
fn watched<T: Send>(
    py: Python<'_>,
    report: Py<PyAny>,
    work: impl FnOnce(&mut dyn FnMut(&Progress) -> ControlFlow<()>) -> Result<T, BuildError> + Send,
) -> PyResult<T> {
    let mut raised = None;
    let mut tell = |progress: &Progress| {
        if raised.is_none() {
            let share = progress.work_done as f64 / progress.work.max(1) as f64;
            let fields = (progress.task.to_string(), progress.files_done, progress.files, share);
            raised = Python::attach(|py| py.check_signals().and_then(|()| report.call1(py, fields)).err());
        }
        if raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let outcome = py.detach(|| work(&mut tell));
    raised.map_or_else(|| Ok(outcome?), Err)
}
