//! The ways in which a section can be stored.

/// How a section's blocks are coded. Drafts of format 2 had others under 3 and 4, which must be refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coding {
    /// Results in format 1: its fast layout, and the sections of the compact one that would gain nothing by a model.
    Runs = 0,
    /// Distances in format 1.
    DistanceRuns = 1,
    /// Results in the compact layout.
    Model = 2,
    /// Distances in format 2.
    Distances = 5,
    /// Results in format 2.
    Spans = 6,
}

impl Coding {
    pub const ALL: [Self; 5] = [Self::Runs, Self::DistanceRuns, Self::Model, Self::Distances, Self::Spans];

    /// The version of the format that has it.
    pub fn version(self) -> u32 {
        if matches!(self, Self::Distances | Self::Spans) { 2 } else { 1 }
    }

    pub fn is_of_distances(self) -> bool {
        matches!(self, Self::DistanceRuns | Self::Distances)
    }
}

/// Whose lanes are the rows of a section as it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    MoverRows = 0,
    FoeRows = 1,
}

impl Order {
    pub const ALL: [Self; 2] = [Self::MoverRows, Self::FoeRows];

    #[cfg(feature = "build")]
    pub fn turned(self) -> Self {
        Self::ALL[1 - self as usize]
    }
}

/// The quiet cells of a section in format 2 whose values take a search of one ply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LeftOut {
    Nothing = 0,
    /// Of results: the cells in which the foe could capture, were it to move.
    Threats = 1,
    /// Of distances.
    Wins = 2,
    /// Of distances.
    Losses = 3,
}

impl LeftOut {
    pub const ALL: [Self; 4] = [Self::Nothing, Self::Threats, Self::Wins, Self::Losses];
}
