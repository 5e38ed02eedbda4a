//! Which search gets the next nodes.

use crate::game::Variant;

/// The nodes of a first job. Every search has one before any has a second.
const FIRST_JOB: u64 = 200;
/// The most nodes before a search starts again from the root, and so sees what other threads have found.
const LONGEST_JOB: u64 = 20_000;
/// A job is the nodes that its search has had so far, divided by this.
const JOB_DIVISOR: u64 = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    /// The prover, with estimates that suit shots.
    Shots,
    /// The prover, with estimates that suit endings.
    Endings,
    /// The search for a way to hold out for ever. Its graph is one thread's work.
    Safety,
}

impl Method {
    const ALL: [Self; 3] = [Self::Shots, Self::Endings, Self::Safety];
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
    /// The nodes given out.
    given: u64,
    is_busy: bool,
}

/// The accounts of every question, by [`Method`].
pub(super) struct Shares {
    variant: Variant,
    accounts: Vec<[Account; Method::ALL.len()]>,
}

impl Shares {
    pub fn new(variant: Variant, questions: usize) -> Self {
        Self { variant, accounts: vec![Default::default(); questions] }
    }

    /// The job, of at most `most_nodes`, of the search that is furthest behind its share.
    pub fn next_job(&mut self, answers: &[Option<bool>], most_nodes: u64) -> Option<Job> {
        let open = || (0..answers.len()).filter(|&question| answers[question].is_none());
        let account = |question: usize, method: Method| self.accounts[question][method as usize];
        let favourites = Method::ALL.map(|method| {
            open().min_by(|&a, &b| account(a, method).work_left.total_cmp(&account(b, method).work_left))
        });
        let lag = |(question, method): (usize, Method)| {
            let share = self.share(method, favourites[method as usize] == Some(question));
            Some((account(question, method).given.checked_div(share)?, question, method))
        };
        let (_, question, method) = open()
            .flat_map(|question| Method::ALL.map(|method| (question, method)))
            .filter(|&(question, method)| !account(question, method).is_busy)
            .filter_map(lag)
            .min_by_key(|&(lag, ..)| lag)?;
        let account = &mut self.accounts[question][method as usize];
        // A graph starts afresh, so its jobs double.
        let nodes = if method == Method::Safety {
            account.given
        } else {
            (account.given / JOB_DIVISOR).min(LONGEST_JOB)
        };
        let nodes = nodes.max(FIRST_JOB).min(most_nodes);
        account.given += nodes;
        account.is_busy = method == Method::Safety;
        Some(Job { question, method, nodes })
    }

    pub fn end_job(&mut self, job: &Job, work_left: f32) {
        let account = &mut self.accounts[job.question][job.method as usize];
        account.work_left = work_left;
        account.is_busy = false;
    }

    /// A prover gets most where a win looks likeliest, and shots matter more if kings fly. English has one set of
    /// estimates for all, and its prover also finds most of the draws.
    fn share(&self, method: Method, is_favourite: bool) -> u64 {
        if self.variant == Variant::English {
            return match method {
                Method::Shots => 0,
                Method::Endings if is_favourite => 60,
                Method::Endings => 30,
                Method::Safety => 1,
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
        }
    }
}
