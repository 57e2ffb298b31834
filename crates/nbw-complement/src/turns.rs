//! Methods that take turns under growing allowances, so that the total stays within a constant of the best one's.

use nbw_core::{Exhausted, Lasso, Meter};

/// What a turn came to.
pub(crate) enum Progress<T> {
    Decided(T),
    /// It can go on.
    Paused,
    /// It will never decide.
    Spent,
}

/// A counterexample, or `None` if there is none.
pub(crate) type Verdict = Option<Lasso>;

/// A method: it works for about as many steps as it is given.
pub(crate) type Method<'a, T> = Box<dyn FnMut(u64) -> Result<Progress<T>, Exhausted> + 'a>;

/// A method that gives each of `methods` a turn. One that runs out of memory drops out.
pub(crate) fn together<'a, T: 'a>(mut methods: Vec<Method<'a, T>>) -> Method<'a, T> {
    Box::new(move |allowance| {
        let mut index = 0;
        while let Some(method) = methods.get_mut(index) {
            match method(allowance) {
                Ok(Progress::Paused) => index += 1,
                Ok(Progress::Spent) | Err(Exhausted::Memory) => drop(methods.remove(index)),
                result => return result,
            }
        }
        Ok(if methods.is_empty() { Progress::Spent } else { Progress::Paused })
    })
}

/// Runs `methods` in turn until one decides, and raises `allowance` after each round.
pub(crate) fn take_turns<T>(methods: Vec<Method<'_, T>>, allowance: &mut u64, meter: &Meter) -> Result<T, Exhausted> {
    let mut round = together(methods);
    loop {
        meter.spend(1)?;
        match round(*allowance)? {
            Progress::Decided(result) => return Ok(result),
            // Long turns grow slowly, since the methods before the one that decides waste their last.
            Progress::Paused => *allowance = allowance.saturating_add((*allowance).min(50_000) + *allowance / 16),
            Progress::Spent => return Err(Exhausted::Memory),
        }
    }
}

/// What came first.
pub(crate) enum Outcome<T> {
    Decided(Verdict),
    Prepared(T),
}

/// Runs `methods` in turn with a `preparation` for better ones.
pub(crate) fn decide_or_prepare<'a, T: 'a>(
    methods: Vec<Method<'a, Verdict>>,
    preparation: Method<'a, T>,
    allowance: &mut u64,
    meter: &Meter,
) -> Result<Outcome<T>, Exhausted> {
    take_turns(
        vec![mapped(together(methods), Outcome::Decided), mapped(preparation, Outcome::Prepared)],
        allowance,
        meter,
    )
}

/// Allowances saved up for jobs that cannot pause. A job starts when it looks affordable, and is cut off if it is not.
pub(crate) struct Savings {
    steps: i64,
    estimate: u64,
}

impl Savings {
    pub fn new(estimate: usize) -> Self {
        Self { steps: 0, estimate: estimate as u64 }
    }

    pub fn add(&mut self, allowance: u64) {
        self.steps = self.steps.saturating_add_unsigned(allowance);
    }

    /// Expects the next job to be larger than the last as `next` is to `last`.
    pub fn scale(&mut self, last: usize, next: usize) {
        self.estimate = (self.estimate as f64 * next as f64 / last.max(1) as f64) as u64;
    }

    /// The job's result, with its cost as the new estimate, or `None` if it has to wait.
    pub fn run<T>(
        &mut self,
        meter: &Meter,
        job: impl FnOnce() -> Result<T, Exhausted>,
    ) -> Result<Option<T>, Exhausted> {
        let Some(saved) = u64::try_from(self.steps).ok().filter(|&saved| saved >= self.estimate) else {
            return Ok(None);
        };
        let before = meter.steps();
        let result = meter.attempt(saved.saturating_mul(4), job)?;
        self.estimate = meter.steps() - before;
        self.steps = self.steps.saturating_sub_unsigned(self.estimate);
        Ok(result)
    }
}

/// A method that is one job, of about `estimate` steps.
pub(crate) fn job<'a, T>(
    estimate: usize,
    meter: &'a Meter,
    mut job: impl FnMut() -> Result<T, Exhausted> + 'a,
) -> Method<'a, T> {
    let mut savings = Savings::new(estimate);
    Box::new(move |allowance| {
        savings.add(allowance);
        Ok(savings.run(meter, &mut job)?.map_or(Progress::Paused, Progress::Decided))
    })
}

/// A method that is not set up, which takes about `estimate` steps, until it has been allowed as many.
pub(crate) fn deferred<'a, T: 'a>(
    estimate: usize,
    start: impl FnOnce() -> Result<Method<'a, T>, Exhausted> + 'a,
) -> Method<'a, T> {
    let (mut start, mut allowed) = (Some(start), 0u64);
    let mut method: Method<T> = Box::new(|_| Ok(Progress::Paused));
    Box::new(move |allowance| {
        allowed = allowed.saturating_add(allowance);
        if let Some(start) = start.take_if(|_| allowed >= estimate as u64) {
            method = start()?;
        }
        method(allowance)
    })
}

/// `method`, with its allowance divided by `factor`.
pub(crate) fn slowed<'a, T: 'a>(mut method: Method<'a, T>, factor: u64) -> Method<'a, T> {
    Box::new(move |allowance| method(allowance / factor))
}

/// `method`, with its result passed through `convert`.
fn mapped<'a, T: 'a, U>(mut method: Method<'a, T>, convert: fn(T) -> U) -> Method<'a, U>
where
    U: 'a,
{
    Box::new(move |allowance| {
        Ok(match method(allowance)? {
            Progress::Decided(result) => Progress::Decided(convert(result)),
            Progress::Paused => Progress::Paused,
            Progress::Spent => Progress::Spent,
        })
    })
}
