//! The solved sections that are kept in memory. The cache knows the plan, so it drops what is needed latest.

use std::any::Any;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Form, Input, Read, Scratch};
use crate::matrix::Pick;
use crate::solver::Planes;
use crate::solver::needs::Rows;

/// Smaller sections stay until their room is wanted, since restoring others with more pieces may need them.
const KEPT_UNPLANNED_BYTES: u64 = 4 << 20;
/// Restoring a section reads others that no task plans to. Its neighbours will want them too, within this many tasks.
const LINGERING_TASKS: usize = 16;

#[derive(Debug)]
struct Entry {
    values: Arc<dyn Any + Send + Sync>,
    bytes: u64,
    form: Form,
    /// The tasks that may yet finish before it stops counting as wanted, whatever the plan says.
    lingers: usize,
    /// What [`State::uses`] was when it was last read.
    last_use: u64,
}

/// The bytes of results, as they are in memory, that have been brought back from tables and from scratch.
#[derive(Clone, Copy, Debug, Default)]
#[doc(hidden)]
pub struct Traffic {
    pub restored_bytes: u64,
    pub unpacked_bytes: u64,
}

#[derive(Debug, Default)]
struct State {
    entries: HashMap<Read, Entry>,
    /// The unfinished tasks that read each section, by their place in the plan.
    readers: HashMap<Read, BTreeSet<usize>>,
    /// Those of the largest slice that any task has planned to read.
    most_pieces: usize,
    allowed_bytes: u64,
    /// The place of the task that finished last.
    reached: usize,
    uses: u64,
    /// Whether tasks may start far out of the order of their places, which then say little of when they will.
    is_unordered: bool,
    traffic: Traffic,
}

#[derive(Debug, Default)]
pub(crate) struct SectionCache {
    state: Mutex<State>,
    /// Where results go that are dropped while the plan still needs them.
    pub scratch: Option<Scratch>,
}

impl SectionCache {
    /// That of a worker in a cluster, whose tasks wait for other machines. Of the sections that are still needed, it drops
    /// the one that was read longest ago.
    pub fn unordered(scratch: Scratch) -> Self {
        Self { state: Mutex::new(State { is_unordered: true, ..State::default() }), scratch: Some(scratch) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn get<T: Any + Send + Sync>(&self, read: impl Into<Read>, form: Form) -> Option<Arc<T>> {
        let State { entries, uses, .. } = &mut *self.state();
        let entry = entries.get_mut(&read.into()).filter(|entry| entry.form >= form)?;
        *uses += 1;
        entry.last_use = *uses;
        entry.values.clone().downcast().ok()
    }

    /// Notes that `input` was read to restore another section.
    pub(super) fn linger(&self, input: Input) {
        self.state().entries.entry(input.into()).and_modify(|entry| entry.lingers = LINGERING_TASKS);
    }

    pub(super) fn insert<T: Any + Send + Sync>(
        &self,
        read: Read,
        form: Form,
        values: T,
        bytes: u64,
    ) -> Arc<T> {
        let values = Arc::new(values);
        let mut state = self.state();
        if state.entries.get(&read).is_none_or(|entry| entry.form <= form) {
            let entry = Entry { values: values.clone(), bytes, form, lingers: 0, last_use: state.uses };
            state.entries.insert(read, entry);
        }
        self.trim(state);
        values
    }

    /// Notes that the task at `place` in the plan will make these `reads`.
    pub fn expect(&self, place: usize, reads: &[impl Into<Read> + Copy]) {
        let mut state = self.state();
        for read @ Read((section, _), _) in reads.iter().map(|&read| read.into()) {
            state.readers.entry(read).or_default().insert(place);
            state.most_pieces = state.most_pieces.max(section.slice.pieces());
        }
    }

    pub(super) fn is_expected(&self, read: Read) -> bool {
        self.state().readers.contains_key(&read)
    }

    /// Notes that the task at `place` has finished, and drops the large sections that nothing more will read.
    pub fn release(&self, place: usize, reads: &[impl Into<Read> + Copy]) {
        let finished = self.state().release(place, reads.iter().map(|&read| read.into()));
        // Deleting a large file is slow, so the threads must not be waiting for the lock.
        for read in finished {
            self.scratch.iter().for_each(|scratch| scratch.forget(read));
        }
    }

    /// Sets the most that it holds. Sections in use count towards that, but are never dropped.
    pub fn allow(&self, bytes: u64) {
        let mut state = self.state();
        state.allowed_bytes = bytes;
        self.trim(state);
    }

    /// Drops what it held beyond that most, and is no longer in use.
    pub fn shrink(&self) {
        self.trim(self.state());
    }

    /// The results of `read`, or a `pick` of them, if they were dropped into the scratch directory.
    pub(super) fn saved(&self, read: impl Into<Read>, pick: Option<Pick>) -> Option<Planes> {
        let planes = self.scratch.as_ref()?.load(read.into(), pick)?;
        self.state().traffic.unpacked_bytes += bytes_of(&planes);
        Some(planes)
    }

    /// Puts the results of `read` into a shared scratch, if they are here.
    pub fn hand_over(&self, read: Read) {
        if let (Some(scratch), Some(planes)) = (&self.scratch, self.get(read, Form::Whole)) {
            scratch.hand_over(read, &planes);
        }
    }

    /// Notes that `read`, which is here, was restored as these `planes`. No other machine need do that again.
    pub(super) fn note_restored(&self, read: Read, planes: &Planes) {
        self.state().traffic.restored_bytes += bytes_of(planes);
        self.hand_over(read);
    }

    pub fn traffic(&self) -> Traffic {
        self.state().traffic
    }

    pub(super) fn allowed_bytes(&self) -> u64 {
        self.state().allowed_bytes
    }

    fn trim(&self, mut state: MutexGuard<State>) {
        let still_needed = state.trim();
        drop(state);
        for (read, entry) in still_needed {
            if let (Some(scratch), Some(planes)) = (&self.scratch, entry.values.downcast_ref()) {
                scratch.save(read, planes);
            }
        }
    }
}

fn bytes_of(planes: &Planes) -> u64 {
    2 * size_of_val(planes.lost.words()) as u64
}

impl State {
    /// As [`SectionCache::release`]. Gives those of the `reads` that were the last of their section.
    fn release(&mut self, place: usize, reads: impl Iterator<Item = Read>) -> Vec<Read> {
        let Self { entries, readers, reached, most_pieces, .. } = self;
        *reached = place;
        let mut finished = Vec::new();
        for read in reads {
            if readers.get_mut(&read).is_some_and(|places| places.remove(&place) && places.is_empty()) {
                readers.remove(&read);
                finished.push(read);
            }
        }
        entries.retain(|read @ Read((section, _), rows), entry| {
            entry.lingers = entry.lingers.saturating_sub(1);
            let is_small = entry.bytes < KEPT_UNPLANNED_BYTES && *rows == Rows::All;
            is_small && section.slice.pieces() < *most_pieces
                || entry.lingers > 0
                || readers.contains_key(read)
        });
        finished
    }

    /// Drops entries until the rest fit, and gives those of them that are whole and still needed.
    fn trim(&mut self) -> Vec<(Read, Entry)> {
        let mut still_needed = Vec::new();
        let mut bytes: u64 = self.entries.values().map(|entry| entry.bytes).sum();
        if bytes <= self.allowed_bytes {
            return still_needed;
        }
        let next_use = |read: &Read, entry: &Entry| {
            let planned = self.readers.get(read).and_then(BTreeSet::first).copied();
            let guessed = (entry.lingers > 0)
                .then(|| self.reached.saturating_add(LINGERING_TASKS * 3 / 2 - entry.lingers));
            match planned.into_iter().chain(guessed).min() {
                None => u64::MAX,
                Some(_) if self.is_unordered => self.uses - entry.last_use,
                Some(place) => place as u64,
            }
        };
        let idle = self.entries.iter().filter(|(_, entry)| Arc::strong_count(&entry.values) == 1);
        let mut idle: Vec<_> =
            idle.map(|(read, entry)| (next_use(read, entry), entry.bytes, *read)).collect();
        idle.sort_unstable();
        while bytes > self.allowed_bytes
            && let Some((_, size, read)) = idle.pop()
        {
            let entry = self.entries.remove(&read).filter(|entry| entry.form == Form::Whole);
            still_needed
                .extend(entry.filter(|_| self.readers.contains_key(&read)).map(|entry| (read, entry)));
            bytes -= size;
        }
        still_needed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::Section;
    use crate::store::Metric;

    #[test]
    fn a_small_section_outlasts_its_readers_only_if_captures_can_lead_to_it() {
        let inputs = ["1Kv1K", "2Kv1K"].map(|slice| {
            (Section { slice: slice.parse().unwrap(), mover_part: 0, foe_part: 0 }, Metric::Wld)
        });
        let cache = SectionCache::default();
        cache.allow(u64::MAX);
        cache.expect(0, &inputs);
        inputs.into_iter().for_each(|input| drop(cache.insert(input.into(), Form::Whole, (), 1000)));
        cache.release(0, &inputs);
        assert_eq!(inputs.map(|input| cache.get::<()>(input, Form::Whole).is_some()), [true, false]);
    }
}
