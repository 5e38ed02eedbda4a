//! Board geometry, with square 1 at the top.

use super::{Color, Square, SquareSet};

/// A diagonal direction. Up is towards square 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Towards the top left.
    UpLeft,
    /// Towards the top right.
    UpRight,
    /// Towards the bottom left.
    DownLeft,
    /// Towards the bottom right.
    DownRight,
}

impl Direction {
    /// All four, the upward ones first.
    pub const ALL: [Self; 4] = [Self::UpLeft, Self::UpRight, Self::DownLeft, Self::DownRight];

    /// The two directions in which the men of `color` move, if White's move up. [`Board::forward`] suits every board.
    #[inline]
    pub fn forward(color: Color) -> &'static [Self] {
        match color {
            Color::White => &[Self::UpLeft, Self::UpRight],
            Color::Black => &[Self::DownLeft, Self::DownRight],
        }
    }

    /// The way back.
    #[inline]
    pub const fn opposite(self) -> Self {
        Self::ALL[3 - self as usize]
    }
}

/// A direction of capture: a diagonal one or, on some boards, a straight one along a row or a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Heading(u8);

impl Heading {
    /// The diagonal ones in the order of [`Direction::ALL`], and then up, left, right and down.
    pub const ALL: [Self; 8] = [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5), Self(6), Self(7)];
    pub const UP: &'static [Self] = &[Self(0), Self(1)];
    pub const DOWN: &'static [Self] = &[Self(2), Self(3)];
    /// The rows and the columns to the next playing square.
    const STEPS: [[isize; 2]; 8] = [[-1, -1], [-1, 1], [1, -1], [1, 1], [-2, 0], [0, -2], [0, 2], [2, 0]];

    /// Its place in [`Heading::ALL`].
    #[inline(always)]
    pub const fn number(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub const fn opposite(self) -> Self {
        Self(self.0 ^ 3)
    }

    #[inline(always)]
    pub const fn is_straight(self) -> bool {
        self.0 >= 4
    }
}

const LONGEST_RAY: usize = 11;

#[derive(Clone, Copy, Debug)]
struct Ray {
    squares: [Square; LONGEST_RAY],
    len: u8,
}

/// The playing squares of one size of board, and the diagonals between them.
#[derive(Debug)]
pub struct Board {
    width: usize,
    mirrored: bool,
    /// The side whose men move up.
    rising: Color,
    /// How many of [`Heading::ALL`] it has.
    headings: usize,
    all: SquareSet,
    /// By colour.
    crowning_rows: [SquareSet; 2],
    rows: [u8; Square::COUNT],
    /// The diagonal ones, and apart from them the straight ones, which few games read.
    rays: [[[Ray; 4]; Square::COUNT]; 2],
    ray_sets: [[[SquareSet; 4]; Square::COUNT]; 2],
    /// By range (short, flying), then square: the squares on which a piece could be jumped.
    jumpable: [[SquareSet; Square::COUNT]; 2],
}

impl Board {
    /// On a `mirrored` board square 1 is the top left corner.
    pub(super) const fn new(width: usize, mirrored: bool) -> Self {
        let no_ray = Ray { squares: [Square::from_index(0); LONGEST_RAY], len: 0 };
        let top_row = SquareSet::first(width / 2);
        let mut board = Self {
            width,
            mirrored,
            rising: Color::White,
            headings: 0,
            all: SquareSet::first(width * width / 2),
            crowning_rows: [top_row, SquareSet(top_row.0 << ((width - 1) * width / 2))],
            rows: [0; Square::COUNT],
            rays: [[[no_ray; 4]; Square::COUNT]; 2],
            ray_sets: [[[SquareSet::EMPTY; 4]; Square::COUNT]; 2],
            jumpable: [[SquareSet::EMPTY; Square::COUNT]; 2],
        };
        let mut index = 0;
        while index < board.squares() {
            board.rows[index] = (index / (width / 2)) as u8;
            index += 1;
        }
        board.with_headings(Direction::ALL.len())
    }

    /// The board on which pieces capture along rows and columns too.
    pub(super) const fn with_straight_lines(self) -> Self {
        self.with_headings(Heading::ALL.len())
    }

    /// The board with square 1 on White's side.
    pub(super) const fn numbered_from_white(self) -> Self {
        let [top, bottom] = self.crowning_rows;
        Self { rising: Color::Black, crowning_rows: [bottom, top], ..self }
    }

    const fn with_headings(mut self, count: usize) -> Self {
        while self.headings < count {
            let mut index = 0;
            while index < self.squares() {
                self.trace_ray(index, self.headings);
                index += 1;
            }
            self.headings += 1;
        }
        self
    }

    const fn trace_ray(&mut self, from: usize, heading: usize) {
        let start = Square::from_index(from);
        let (mut row, mut column) = (self.row(start), self.column(start));
        loop {
            row = row.wrapping_add_signed(Heading::STEPS[heading][0]);
            column = column.wrapping_add_signed(Heading::STEPS[heading][1]);
            let Some(square) = self.square_at(row, column) else { return };
            let ray = &mut self.rays[heading / 4][from][heading % 4];
            let len = ray.len as usize;
            if len > 0 {
                self.jumpable[1][from] = self.jumpable[1][from].with(ray.squares[len - 1]);
            }
            if len == 1 {
                self.jumpable[0][from] = self.jumpable[0][from].with(ray.squares[0]);
            }
            ray.squares[len] = square;
            ray.len += 1;
            let set = &mut self.ray_sets[heading / 4][from][heading % 4];
            *set = set.with(square);
        }
    }

    /// The number of rows, and of columns.
    #[inline]
    pub const fn width(&self) -> usize {
        self.width
    }

    /// The number of playing squares.
    #[inline]
    pub const fn squares(&self) -> usize {
        self.width * self.width / 2
    }

    /// Every playing square.
    #[inline]
    pub const fn all(&self) -> SquareSet {
        self.all
    }

    /// The square that players call `number`, if the board has it.
    pub fn square(&self, number: usize) -> Option<Square> {
        (1..=self.squares()).contains(&number).then(|| Square::from_index(number - 1))
    }

    /// The row of `square`; 0 is the top.
    #[inline]
    pub const fn row(&self, square: Square) -> usize {
        self.rows[square.index()] as usize
    }

    /// The column of `square`; 0 is the left.
    pub const fn column(&self, square: Square) -> usize {
        2 * (square.index() % (self.width / 2)) + self.first_column(self.row(square))
    }

    const fn first_column(&self, row: usize) -> usize {
        (row + 1 + self.mirrored as usize) % 2
    }

    /// The playing square at these coordinates, if there is one.
    pub const fn square_at(&self, row: usize, column: usize) -> Option<Square> {
        if row < self.width && column < self.width && column % 2 == self.first_column(row) {
            Some(Square::from_index(row * (self.width / 2) + column / 2))
        } else {
            None
        }
    }

    /// The squares from `from` to the edge, nearest first.
    #[inline]
    pub fn ray(&self, from: Square, direction: Direction) -> &[Square] {
        let ray = &self.rays[0][from.index()][direction as usize];
        &ray.squares[..ray.len as usize]
    }

    /// The squares of [`Board::ray`] as a set.
    #[inline]
    pub fn ray_set(&self, from: Square, direction: Direction) -> SquareSet {
        self.ray_sets[0][from.index()][direction as usize]
    }

    /// The directions in which kings capture.
    #[inline(always)]
    pub(crate) fn headings(&self) -> &'static [Heading] {
        &Heading::ALL[..self.headings]
    }

    /// Whether pieces capture along rows and columns too.
    #[inline(always)]
    pub const fn has_straight_lines(&self) -> bool {
        self.headings > Direction::ALL.len()
    }

    /// As [`Board::ray`].
    #[inline(always)]
    pub(crate) fn ray_along(&self, from: Square, heading: Heading) -> &[Square] {
        let ray = &self.rays[usize::from(heading.is_straight())][from.index()][heading.number() % 4];
        &ray.squares[..ray.len as usize]
    }

    /// As [`Board::ray_set`].
    #[inline(always)]
    pub(crate) fn ray_set_along(&self, from: Square, heading: Heading) -> SquareSet {
        self.ray_sets[usize::from(heading.is_straight())][from.index()][heading.number() % 4]
    }

    /// The side whose men move towards square 1. That is White, except on the Spanish board.
    #[inline(always)]
    pub const fn rising_side(&self) -> Color {
        self.rising
    }

    /// The two directions in which the men of `color` move.
    #[inline]
    pub fn forward(&self, color: Color) -> &'static [Direction] {
        Direction::forward(if color == self.rising { Color::White } else { Color::Black })
    }

    /// The rows that a man of `color` on `square` has yet to go.
    #[inline]
    pub(crate) fn rows_to_go(&self, color: Color, square: Square) -> usize {
        if color == self.rising { self.row(square) } else { self.width - 1 - self.row(square) }
    }

    /// `set` as `color` sees the board, with its men moving up. The same call turns it back.
    #[inline(always)]
    pub(crate) fn as_seen_by(&self, color: Color, set: SquareSet) -> SquareSet {
        if color == self.rising { set } else { self.turn_set(set) }
    }

    /// The square whose row and column `square` has in a diagram, where White is at the bottom. The same call leads back.
    pub fn in_diagram(&self, square: Square) -> Square {
        if self.rising == Color::White { square } else { self.turn_square(square) }
    }

    /// The row of square 1.
    #[inline(always)]
    pub(crate) fn top_row(&self) -> SquareSet {
        self.crowning_rows[self.rising as usize]
    }

    /// The squares over which a piece on `from` could jump, were nothing in its way.
    #[inline]
    pub fn jumpable(&self, from: Square, flying: bool) -> SquareSet {
        self.jumpable[usize::from(flying)][from.index()]
    }

    /// The row on which the men of `color` are crowned.
    #[inline]
    pub const fn crowning_row(&self, color: Color) -> SquareSet {
        self.crowning_rows[color as usize]
    }

    /// Where `square` lies once the board is turned round.
    #[inline]
    pub const fn turn_square(&self, square: Square) -> Square {
        Square::from_index(self.squares() - 1 - square.index())
    }

    /// Where `set` lies once the board is turned round.
    #[inline]
    pub const fn turn_set(&self, set: SquareSet) -> SquareSet {
        // Turning takes square s to N + 1 - s, which reverses the lowest N bits.
        if self.squares() <= 64 {
            SquareSet(((set.0 as u64).reverse_bits() >> (64 - self.squares())) as u128)
        } else {
            SquareSet(set.0.reverse_bits() >> (128 - self.squares()))
        }
    }
}
