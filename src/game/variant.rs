//! The rules of each game, as data.

use std::fmt;
use std::str::FromStr;

use super::{Board, Color, Kind, ShortEnding, short_endings};

/// A game of draughts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Variant {
    /// English draughts, or American checkers.
    English,
    /// International draughts, on 10x10.
    International,
    /// The International rules on 12x12.
    Canadian,
    /// The International rules on 8x8.
    Brazilian,
    /// Russian draughts, or shashki.
    Russian,
    /// American pool checkers.
    Pool,
    /// Italian draughts.
    Italian,
    /// Spanish draughts.
    Spanish,
    /// Portuguese draughts, which shares the Spanish tables.
    Portuguese,
    /// Czech draughts.
    Czech,
    /// International draughts in which a king stops behind a king that it takes last.
    Killer,
    /// International draughts in which the first king wins.
    Breakthrough,
    /// International draughts in which the side without a move wins.
    Antidraughts,
    /// Frisian draughts, and Frysk!, which differs only in its opening position.
    Frisian,
}

/// How a game is won.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// By leaving the opponent without a move.
    LastMove,
    /// By that, or by crowning a man.
    FirstKing,
    /// By being left without a move.
    NoMove,
}

/// Which captures a player may choose between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CaptureChoice {
    /// Any complete capture.
    Free,
    /// One that takes the most pieces.
    MostPieces,
    /// The most pieces; then made by a king; then the most kings; then the one that meets a king first.
    MostValuable,
    /// The most pieces; then the most kings.
    MostPiecesThenKings,
    /// One made by a king, if there is one.
    ByKing,
    /// The highest value, where a king is worth just under two men; then made by a king.
    HighestValue,
}

/// What happens to a man that reaches the last row in the middle of a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Crowning {
    /// It goes on as a man if it can, and is crowned only if the move ends there.
    AtEnd,
    /// It is crowned, and goes on as a king.
    AtOnce,
}

/// What a capture has taken so far: all that [`CaptureChoice::priority`] looks at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CaptureTally {
    pieces: u32,
    /// One bit for each piece in the order taken, the first one highest; set for a king.
    kinds: u32,
}

impl CaptureTally {
    /// The tally after one more piece is taken.
    #[inline]
    pub fn and(self, taken: Kind) -> Self {
        Self { pieces: self.pieces + 1, kinds: self.kinds << 1 | u32::from(taken == Kind::King) }
    }
}

impl CaptureChoice {
    /// Only the captures of the highest priority are legal.
    #[inline]
    pub fn priority(self, by: Kind, tally: CaptureTally) -> u64 {
        let pieces = u64::from(tally.pieces);
        let kinds = u64::from(tally.kinds);
        match self {
            Self::Free => 0,
            Self::MostPieces => pieces,
            // Each rule has its own bits, above those of the rules that only break its ties.
            Self::MostValuable => {
                pieces << 48 | u64::from(by == Kind::King) << 40 | u64::from(kinds.count_ones()) << 32 | kinds
            }
            Self::MostPiecesThenKings => pieces << 8 | u64::from(kinds.count_ones()),
            Self::ByKing => u64::from(by == Kind::King),
            Self::HighestValue => {
                (100 * pieces + 99 * u64::from(kinds.count_ones())) << 1 | u64::from(by == Kind::King)
            }
        }
    }
}

/// Everything that tells one variant from another.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rules {
    /// The name in flags, paths and JSON.
    pub name: &'static str,
    /// The name in prose.
    pub title: &'static str,
    /// Other names that are accepted.
    pub aliases: &'static [&'static str],
    /// The number in PDN's GameType tag, or [`Rules::NO_GAME_TYPE`].
    pub game_type: u8,
    /// The variant whose tables serve this one, if that is another.
    pub shares_tables_of: Option<Variant>,
    /// How the game is won.
    pub goal: Goal,
    /// The board.
    pub board: &'static Board,
    /// Who makes the first move of a game.
    pub first_mover: Color,
    /// Whether kings move and capture at any distance.
    pub flying_kings: bool,
    /// Whether men capture backwards too.
    pub men_capture_backwards: bool,
    /// Whether men can take kings.
    pub men_capture_kings: bool,
    /// Which captures are legal when there are several.
    pub capture_choice: CaptureChoice,
    /// When a capturing man is crowned.
    pub crowning: Crowning,
    /// Whether a king must stop directly behind the last piece that it takes, if that is a king.
    pub stops_behind_king: bool,
    /// Whether a side that has a man may make only three quiet moves in a row with one king.
    pub limits_king_runs: bool,
    /// The plies in a row without a capture or man move that draw the game, or [`Rules::NO_MOVE_LIMIT`].
    pub move_limit: u16,
    /// How often a position must stand, with the same side to move, to draw the game.
    pub drawing_occurrence: usize,
    /// The endings that are drawn after a fixed number of plies.
    pub short_endings: &'static [ShortEnding],
    /// Whether players write `c3-d4`, and not `22-18`.
    pub algebraic: bool,
    /// The sign between the squares of a capture.
    pub capture_sign: char,
    /// Whether players write a win as `2-0`, and not `1-0`.
    pub two_point_results: bool,
}

impl Rules {
    /// The `game_type` of a game to which PDN gives none.
    pub const NO_GAME_TYPE: u8 = u8::MAX;
    /// The `move_limit` of a game that has none. No win comes near it.
    pub const NO_MOVE_LIMIT: u16 = 60_000;

    /// What the tables add to dtw, so that their wins are odd and their losses even in every game.
    #[inline(always)]
    pub(crate) fn dtw_offset(&self) -> u16 {
        u16::from(self.goal == Goal::NoMove)
    }
}

static BOARD_8: Board = Board::new(8, false);
static BOARD_8_MIRRORED: Board = Board::new(8, true);
static BOARD_8_SPANISH: Board = Board::new(8, true).numbered_from_white();
static BOARD_10: Board = Board::new(10, false);
static BOARD_10_FRISIAN: Board = Board::new(10, false).with_straight_lines();
static BOARD_12: Board = Board::new(12, false);

const ENGLISH: Rules = Rules {
    name: "english",
    title: "English",
    aliases: &["american", "checkers"],
    game_type: 21,
    shares_tables_of: None,
    goal: Goal::LastMove,
    board: &BOARD_8,
    first_mover: Color::Black,
    flying_kings: false,
    men_capture_backwards: false,
    men_capture_kings: true,
    capture_choice: CaptureChoice::Free,
    crowning: Crowning::AtEnd,
    stops_behind_king: false,
    limits_king_runs: false,
    move_limit: 80,
    drawing_occurrence: 3,
    short_endings: &[],
    algebraic: false,
    capture_sign: 'x',
    two_point_results: false,
};

const INTERNATIONAL: Rules = Rules {
    name: "international",
    title: "International",
    aliases: &["10x10"],
    game_type: 20,
    board: &BOARD_10,
    first_mover: Color::White,
    flying_kings: true,
    men_capture_backwards: true,
    capture_choice: CaptureChoice::MostPieces,
    move_limit: 50,
    short_endings: short_endings::INTERNATIONAL,
    two_point_results: true,
    ..ENGLISH
};

const CANADIAN: Rules = Rules {
    name: "canadian",
    title: "Canadian",
    aliases: &["12x12"],
    game_type: 27,
    board: &BOARD_12,
    short_endings: short_endings::CANADIAN,
    ..INTERNATIONAL
};

const BRAZILIAN: Rules = Rules {
    name: "brazilian",
    title: "Brazilian",
    aliases: &[],
    game_type: 26,
    board: &BOARD_8,
    move_limit: 30,
    short_endings: short_endings::RUSSIAN,
    two_point_results: false,
    algebraic: true,
    ..INTERNATIONAL
};

const RUSSIAN: Rules = Rules {
    name: "russian",
    title: "Russian",
    game_type: 25,
    capture_choice: CaptureChoice::Free,
    crowning: Crowning::AtOnce,
    capture_sign: ':',
    ..BRAZILIAN
};

const POOL: Rules = Rules {
    name: "pool",
    title: "Pool",
    aliases: &[],
    game_type: 23,
    flying_kings: true,
    men_capture_backwards: true,
    move_limit: 60,
    short_endings: short_endings::POOL,
    ..ENGLISH
};

const ITALIAN: Rules = Rules {
    name: "italian",
    title: "Italian",
    aliases: &[],
    game_type: 22,
    board: &BOARD_8_MIRRORED,
    first_mover: Color::White,
    men_capture_kings: false,
    capture_choice: CaptureChoice::MostValuable,
    drawing_occurrence: 4,
    ..ENGLISH
};

const SPANISH: Rules = Rules {
    name: "spanish",
    title: "Spanish",
    aliases: &[],
    game_type: 24,
    board: &BOARD_8_SPANISH,
    first_mover: Color::White,
    flying_kings: true,
    capture_choice: CaptureChoice::MostPiecesThenKings,
    move_limit: 40,
    short_endings: short_endings::PORTUGUESE,
    ..ENGLISH
};

const PORTUGUESE: Rules = Rules {
    name: "portuguese",
    title: "Portuguese",
    game_type: 28,
    shares_tables_of: Some(Variant::Spanish),
    ..SPANISH
};

const CZECH: Rules = Rules {
    name: "czech",
    title: "Czech",
    aliases: &[],
    game_type: 29,
    first_mover: Color::White,
    flying_kings: true,
    capture_choice: CaptureChoice::ByKing,
    move_limit: 30,
    algebraic: true,
    ..ENGLISH
};

const KILLER: Rules = Rules {
    name: "killer",
    title: "Killer",
    aliases: &[],
    game_type: Rules::NO_GAME_TYPE,
    stops_behind_king: true,
    short_endings: &[],
    ..INTERNATIONAL
};

const BREAKTHROUGH: Rules = Rules {
    name: "breakthrough",
    title: "Breakthrough",
    aliases: &["bt"],
    game_type: 96,
    goal: Goal::FirstKing,
    move_limit: Rules::NO_MOVE_LIMIT,
    short_endings: &[],
    ..INTERNATIONAL
};

const ANTIDRAUGHTS: Rules = Rules {
    name: "antidraughts",
    title: "Antidraughts",
    aliases: &["losing"],
    game_type: 98,
    goal: Goal::NoMove,
    ..BREAKTHROUGH
};

const FRISIAN: Rules = Rules {
    name: "frisian",
    title: "Frisian",
    aliases: &["frysk", "frysk!"],
    game_type: 40,
    board: &BOARD_10_FRISIAN,
    capture_choice: CaptureChoice::HighestValue,
    limits_king_runs: true,
    move_limit: Rules::NO_MOVE_LIMIT,
    drawing_occurrence: usize::MAX,
    short_endings: short_endings::FRISIAN,
    ..INTERNATIONAL
};

/// In the order of [`Variant`].
static RULES: [Rules; Variant::ALL.len()] = [
    ENGLISH,
    INTERNATIONAL,
    CANADIAN,
    BRAZILIAN,
    RUSSIAN,
    POOL,
    ITALIAN,
    SPANISH,
    PORTUGUESE,
    CZECH,
    KILLER,
    BREAKTHROUGH,
    ANTIDRAUGHTS,
    FRISIAN,
];

impl Variant {
    /// Every variant.
    pub const ALL: &'static [Self] = &[
        Self::English,
        Self::International,
        Self::Canadian,
        Self::Brazilian,
        Self::Russian,
        Self::Pool,
        Self::Italian,
        Self::Spanish,
        Self::Portuguese,
        Self::Czech,
        Self::Killer,
        Self::Breakthrough,
        Self::Antidraughts,
        Self::Frisian,
    ];

    /// The variant's rules.
    #[inline]
    pub const fn rules(self) -> &'static Rules {
        &RULES[self as usize]
    }

    /// The variant's board.
    #[inline]
    pub fn board(self) -> &'static Board {
        self.rules().board
    }

    /// The name of the game in full, such as "English draughts".
    pub fn full_title(self) -> String {
        let title = self.rules().title;
        if title.ends_with("draughts") { title.to_owned() } else { format!("{title} draughts") }
    }

    /// The variant under whose name this one's tables are kept.
    pub fn of_tables(self) -> Self {
        self.rules().shares_tables_of.unwrap_or(self)
    }

    /// The variant with this PDN GameType number.
    pub fn from_game_type(number: u8) -> Option<Self> {
        Self::ALL.iter().copied().find(|variant| variant.rules().game_type == number)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.rules().name)
    }
}

/// A name that no variant has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}; choose from {known}", refusal(.0), known = known_names())]
pub struct UnknownVariant(pub String);

fn refusal(name: &str) -> String {
    if name.trim().eq_ignore_ascii_case("turkish") {
        "Turkish draughts cannot be solved here, since its men also move sideways".to_owned()
    } else {
        format!("unknown variant {name:?}")
    }
}

fn known_names() -> String {
    RULES.iter().map(|rules| rules.name).collect::<Vec<_>>().join(", ")
}

impl FromStr for Variant {
    type Err = UnknownVariant;

    fn from_str(text: &str) -> Result<Self, UnknownVariant> {
        let name = text.trim().to_ascii_lowercase();
        let named =
            |variant: &Self| variant.rules().name == name || variant.rules().aliases.contains(&&*name);
        Self::ALL.iter().copied().find(named).ok_or_else(|| UnknownVariant(text.to_owned()))
    }
}
