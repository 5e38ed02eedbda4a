//! `crownhead._native`, the compiled half of the Python package. `python/crownhead` wraps it, and is the API.

mod arrays;
mod building;
mod checking;
mod cluster;
mod errors;
mod probing;
mod upkeep;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use pyo3::prelude::*;

use self::errors::bad_input;
use crate::build::{Bytes, RELEASE, Seconds};

/// Runs the `crownhead` command, and gives its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| {
        let status = crate::cli::run(arguments);
        // Only a Rust program flushes on its way out. A closed pipe is no reason to change the status.
        let _ = std::io::stdout().flush();
        status
    })
}

#[pyfunction]
fn default_directories() -> PyResult<Vec<PathBuf>> {
    let directories = crate::Directories::usual();
    let directories =
        directories.ok_or_else(|| bad_input("there is no home directory; name one for the tables"))?;
    Ok(directories.iter().map(PathBuf::from).collect())
}

#[pyfunction]
fn parse_size(text: &str) -> PyResult<u64> {
    Bytes::parse(text).map_err(bad_input)
}

#[pyfunction]
fn format_size(bytes: u128) -> String {
    Bytes(bytes).to_string()
}

#[pyfunction]
fn format_time(seconds: f64) -> String {
    Seconds(seconds).to_string()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("RELEASE", RELEASE)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(default_directories, module)?)?;
    module.add_function(wrap_pyfunction!(upkeep::inventory, module)?)?;
    module.add_function(wrap_pyfunction!(upkeep::remove, module)?)?;
    module.add_function(wrap_pyfunction!(parse_size, module)?)?;
    module.add_function(wrap_pyfunction!(format_size, module)?)?;
    module.add_function(wrap_pyfunction!(format_time, module)?)?;
    module.add_class::<probing::Tables>()?;
    module.add_class::<building::Builder>()?;
    module.add_class::<checking::Checker>()?;
    module.add_class::<cluster::Graph>()?;
    module.add_class::<cluster::Coordinator>()?;
    module.add_class::<cluster::Worker>()
}
