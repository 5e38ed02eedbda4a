//! Which search gets the next nodes.

use crate::game::Variant;

/// The nodes of a first job. Every search has one before any has a second.
const FIRST_JOB: u64 = 200;
/// The most nodes before a search starts again from the root, and so sees what other threads have found.
const LONGEST_JOB: u64 = 20_000;
/// A job is the nodes that its search has had so far, divided by this.
const JOB_DIVISOR: u64 = 4;
/// The prover has so many nodes before the first fortress, since most questions need none.
const BEFORE_A_FORTRESS: u64 = 50_000;
/// The worth of the first fortress, and how many times as much each is worth as the one before, if there is time.
const FIRST_FORTRESS: u64 = 130_000;
const FORTRESS_GROWTH: u64 = 3;
/// A question seems won if it would take so many times as much work to show that it is not.
const CONFIDENCE: f32 = 25.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    /// The prover, with estimates that suit shots.
    Shots,
    /// The prover, with estimates that suit endings.
    Endings,
    /// The search for a way to hold out for ever. Its graph is one thread's work.
    Safety,
    /// The same for a few English pieces, in bit matrices. They are large, so only one is built at a time.
    Fortress,
}

impl Method {
    const ALL: [Self; 4] = [Self::Shots, Self::Endings, Self::Safety, Self::Fortress];
}

/// One search of one question, for so many nodes.
pub(super) struct Job {
    pub question: usize,
    pub method: Method,
    pub nodes: u64,
}

/// The work of one method on one question.
#[derive(Clone, Copy, Default)]
struct Account {
    /// The work that seems to be left to win.
    work_left: f32,
    seems_won: bool,
    /// The nodes given out.
    given: u64,
    last_job: u64,
    /// Whether it can take no job now.
    is_closed: bool,
}

/// The accounts of every question, by [`Method`].
pub(super) struct Shares {
    variant: Variant,
    accounts: Vec<[Account; Method::ALL.len()]>,
    is_fortifying: bool,
}

impl Shares {
    /// For each question, whether a fortress can serve.
    pub fn new(variant: Variant, can_fortify: impl Iterator<Item = bool>) -> Self {
        let accounts = can_fortify.map(|can_fortify| {
            let mut accounts = [Account::default(); Method::ALL.len()];
            accounts[Method::Fortress as usize] =
                Account { given: BEFORE_A_FORTRESS, is_closed: !can_fortify, ..Account::default() };
            accounts
        });
        Self { variant, accounts: accounts.collect(), is_fortifying: false }
    }

    /// The job, of at most `most_nodes`, of the search that is furthest behind its share. A fortress is of no use
    /// unless it is finished, so it keeps to the nodes that one thread can do `in_time`.
    pub fn next_job(&mut self, answers: &[Option<bool>], most_nodes: u64, in_time: u64) -> Option<Job> {
        let open = || (0..answers.len()).filter(|&question| answers[question].is_none());
        let account = |question: usize, method: Method| self.accounts[question][method as usize];
        let favourites = Method::ALL.map(|method| {
            open().min_by(|&a, &b| account(a, method).work_left.total_cmp(&account(b, method).work_left))
        });
        let lag = |(question, method): (usize, Method)| {
            let share = self.share(question, method, favourites[method as usize] == Some(question));
            Some((account(question, method).given.checked_div(share)?, question, method))
        };
        let is_ready = |&(question, method): &(usize, Method)| {
            let Account { is_closed, last_job, .. } = account(question, method);
            let can_outgrow_the_last = in_time.min(most_nodes) > last_job + last_job / 2;
            !is_closed && (method != Method::Fortress || !self.is_fortifying && can_outgrow_the_last)
        };
        let (_, question, method) = open()
            .flat_map(|question| Method::ALL.map(|method| (question, method)))
            .filter(is_ready)
            .filter_map(lag)
            .min_by_key(|&(lag, ..)| lag)?;
        let account = &mut self.accounts[question][method as usize];
        let nodes = match method {
            Method::Shots | Method::Endings => (account.given / JOB_DIVISOR).min(LONGEST_JOB),
            // A graph starts afresh, so its jobs double.
            Method::Safety => account.given,
            Method::Fortress => (FORTRESS_GROWTH * account.last_job).max(FIRST_FORTRESS).min(in_time),
        };
        let nodes = nodes.max(FIRST_JOB).min(most_nodes);
        account.last_job = nodes;
        account.given += nodes;
        account.is_closed = method == Method::Safety;
        self.is_fortifying |= method == Method::Fortress;
        Some(Job { question, method, nodes })
    }

    /// With the work that seems to be left to show that the attacker wins, and that it does not.
    pub fn end_job(&mut self, job: &Job, [to_win, to_hold]: [f32; 2]) {
        let account = &mut self.accounts[job.question][job.method as usize];
        account.work_left = to_win;
        account.seems_won = CONFIDENCE * to_win < to_hold;
        account.is_closed = false;
        self.is_fortifying &= job.method != Method::Fortress;
    }

    /// A prover gets most where a win looks likeliest, and shots matter more if kings fly. English has one set of
    /// estimates for all, and its prover also finds most of the draws that a fortress does not.
    fn share(&self, question: usize, method: Method, is_favourite: bool) -> u64 {
        if self.variant == Variant::English {
            return match method {
                Method::Shots => 0,
                Method::Endings if is_favourite => 60,
                Method::Endings => 30,
                Method::Safety => 1,
                Method::Fortress if self.accounts[question][Method::Endings as usize].seems_won => 4,
                Method::Fortress => 60,
            };
        }
        let provers = if is_favourite { 8 } else { 1 };
        let flying_kings = self.variant.rules().flying_kings;
        match method {
            Method::Shots if flying_kings => 8 * provers,
            Method::Shots => provers,
            Method::Endings if flying_kings => 4 * provers,
            Method::Endings => 12 * provers,
            Method::Safety => 10,
            Method::Fortress => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The nodes of the fortresses among the first jobs of one thread, if the prover's `numbers` never change.
    fn fortresses(numbers: [f32; 2], in_time: u64) -> Vec<u64> {
        let mut shares = Shares::new(Variant::English, [true].into_iter());
        let mut run = |_| {
            let job = shares.next_job(&[None], u64::MAX, in_time).unwrap();
            shares.end_job(&job, numbers);
            (job.method == Method::Fortress).then_some(job.nodes)
        };
        (0..55).filter_map(&mut run).collect()
    }

    #[test]
    fn fortresses_grow_as_far_as_there_is_time_and_wait_if_a_win_seems_near() {
        assert_eq!(fortresses([1.0, 1.0], u64::MAX), [FIRST_FORTRESS, FORTRESS_GROWTH * FIRST_FORTRESS]);
        assert_eq!(fortresses([1.0, 1.0], 100_000), [100_000]);
        assert!(fortresses([1.0, 1000.0], u64::MAX).is_empty());
    }

    #[test]
    fn only_one_fortress_is_built_at_a_time() {
        let mut shares = Shares::new(Variant::English, [true, true].into_iter());
        let jobs = (0..200).map(|_| shares.next_job(&[None, None], u64::MAX, u64::MAX).unwrap());
        assert_eq!(jobs.filter(|job| job.method == Method::Fortress).count(), 1);
    }
}
