//! A list for each row, all in one piece.

#[derive(Debug)]
pub(crate) struct Lists<T> {
    /// Where the items of each row start, and then where the last row's end.
    pub starts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T> Lists<T> {
    /// With room for so many `rows` and `items`.
    pub fn new(rows: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(rows + 1);
        starts.push(0);
        Self { starts, items: Vec::with_capacity(items) }
    }

    #[inline(always)]
    pub fn end_row(&mut self) {
        self.starts.push(self.items.len() as u32);
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn of(&self, row: usize) -> &[T] {
        &self.items[self.starts[row] as usize..self.starts[row + 1] as usize]
    }
}
