//! Reading the cells of the codings that have to be decoded, through the cache.

use std::cell::RefCell;
use std::sync::Arc;

use super::lookup::Lookup;
use super::shifts::Game;
use crate::codec::runs::list;
use crate::codec::{Pair, outcome_at};
use crate::game::Outcome;
use crate::store::{Access, Cache, Cached, Decoder, Miss, StoredSection};

thread_local! {
    /// The block that is being decoded, as the cache will keep it.
    static DECODED: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

impl<G: Game> Lookup<'_, G> {
    /// What `read` makes of a block, if that is cached.
    #[inline(always)]
    fn cached<T>(
        &self,
        stored: &StoredSection,
        block: usize,
        read: impl FnOnce(Cached) -> Option<T>,
    ) -> Option<T> {
        self.tables.cache.blocks(self.guard)?.read(Cache::key(stored, block), read)
    }

    fn keep(&self, stored: &StoredSection, block: usize, words: &[u64]) {
        self.tables.cache.insert(Cache::key(stored, block), words, self.guard);
    }

    /// The decoder of a section, for a block that is not cached.
    fn decoder(&self, stored: &StoredSection) -> Result<Arc<Decoder>, Miss> {
        if self.access == Access::MemoryOnly && !stored.is_in_memory() {
            return Err(Miss::NotInMemory);
        }
        let make = || Decoder::new(stored, self.tables.directory().cutter, self.tables.cpu);
        Ok(self.tables.cache.decoder(stored, self.guard, make)?)
    }

    /// A cell of a section of runs.
    #[inline(always)]
    pub fn runs(&self, stored: &StoredSection, lanes: [u64; 2]) -> Result<Outcome, Miss> {
        let (block, cell) = stored.block_and_cell(lanes);
        let found = stored.uniform(block).or_else(
            #[inline(always)]
            || {
                self.cached(
                    stored,
                    block,
                    #[inline(always)]
                    |block| {
                        list::outcome(
                            cell,
                            #[inline(always)]
                            |at| block.words(at),
                        )
                    },
                )
            },
        );
        self.tables.counters.count(found.is_some());
        found.map_or_else(|| self.load_runs(stored, block, cell), Ok)
    }

    #[inline(never)]
    fn load_runs(&self, stored: &StoredSection, block: usize, cell: usize) -> Result<Outcome, Miss> {
        Ok(self.decoder(stored)?.list_runs(stored, block, |words| {
            self.keep(stored, block, words);
            list::outcome(cell, |at| words.get(at..)?.first_chunk().copied())
        })?)
    }

    /// A stored cell of a section in the compact layout. A block is decoded only as far as it is needed, so the cache
    /// has a count of pairs of words, and those pairs.
    pub fn modelled(&self, stored: &StoredSection, lanes: [u64; 2]) -> Result<Outcome, Miss> {
        let (block, cell) = stored.block_and_cell(lanes);
        let word = cell / 64;
        let cached = self.cached(stored, block, |start| {
            let [words] = start.words(0)?;
            Some(if (word as u64) < words { Some(start.words(1 + 2 * word)?) } else { None })
        });
        self.tables.counters.count(matches!(cached, Some(Some(_))));
        let pair = match cached {
            Some(Some(pair)) => pair,
            // A block that is wanted a second time is likely to be wanted again.
            Some(None) => self.load_modelled(stored, block, stored.block_cells(block) / 64, word)?,
            None => self.load_modelled(stored, block, word + 1, word)?,
        };
        Ok(outcome_at(pair, cell % 64))
    }

    /// Decodes the first `words` of `block` into the cache, and gives the codes of one of them.
    fn load_modelled(
        &self,
        stored: &StoredSection,
        block: usize,
        words: usize,
        word: usize,
    ) -> Result<Pair, Miss> {
        let decoder = self.decoder(stored)?;
        DECODED.with_borrow_mut(|decoded| {
            decoded.resize(1 + 2 * words, 0);
            decoded[0] = words as u64;
            decoder.modelled::<1>(stored, block, decoded[1..].as_chunks_mut().0)?;
            self.keep(stored, block, decoded);
            Ok(decoded[1..].as_chunks().0[word])
        })
    }

    /// The number in a cell of a section of distances.
    pub fn distance(&self, stored: &StoredSection, lanes: [u64; 2]) -> Result<u16, Miss> {
        let (block, cell) = stored.block_and_cell(lanes);
        let cached = self.cached(stored, block, |block| block.words::<1>(cell / 4));
        self.tables.counters.count(cached.is_some());
        let load = |words: &mut Vec<u64>| -> Result<_, Miss> {
            words.resize(stored.block_cells(block) / 4, 0);
            self.decoder(stored)?.distances(stored, block, bytemuck::cast_slice_mut(words))?;
            self.keep(stored, block, words);
            Ok([words[cell / 4]])
        };
        let word = cached.map_or_else(|| DECODED.with_borrow_mut(load), Ok)?;
        Ok(bytemuck::cast::<[u64; 1], [u16; 4]>(word)[cell % 4])
    }
}
