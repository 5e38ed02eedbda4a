//! What a preload does to a section of results in format 2, to make its probes quicker.

use super::expanded::Expanded;
use super::seek::Shortcut;
use super::sketch::Sketch;
use super::{Arena, Excerpt, Mapping, StoredSection, TableError};

impl StoredSection {
    /// The most memory that [`StoredSection::expand`] takes.
    pub fn most_expanded_bytes(&self) -> usize {
        Expanded::most_bytes(self.placed())
    }

    /// Expands its cells for quicker probes, and says whether the `arena` had room.
    pub fn expand(&mut self, arena: &mut Arena) -> Result<bool, TableError> {
        self.shortcut = Expanded::new(self.placed(), arena)?.map_or(Shortcut::None, Shortcut::Expanded);
        Ok(matches!(self.shortcut, Shortcut::Expanded(_)))
    }

    /// The memory that [`StoredSection::sketch`] takes.
    pub fn sketch_bytes(&self) -> usize {
        Sketch::memory_bytes(self.placed())
    }

    /// Sketches its cells for quicker probes, if the `arena` has room.
    pub fn sketch(&mut self, arena: &mut Arena) -> Result<(), TableError> {
        self.shortcut = Sketch::new(self.placed(), arena)?.map_or(Shortcut::None, Shortcut::Sketch);
        Ok(())
    }

    /// Makes probes of its blocks quicker, once its file is in memory.
    pub fn set_milestones(&mut self) {
        self.placed_mut().index.set_milestones();
    }

    /// The part of its file that is its index.
    pub fn index(&self) -> Excerpt {
        self.placed().file.excerpt(self.placed().extent.index())
    }

    /// Reads a `copy` of [`StoredSection::index`] from now on. If the file has changed since, checksums will tell.
    pub fn move_index_to(&mut self, copy: Mapping) {
        let blocks = self.placed_mut();
        if copy.len() == blocks.extent.index().len() {
            blocks.index.move_to(copy);
        }
    }
}
