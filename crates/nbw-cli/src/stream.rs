//! The automata of the input files, worked on by several threads and reported in order.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use nbw_core::{Budget, Exhausted, Nbw};
use nbw_io::{Parsed, ReadError, Reader};
use serde::Serialize;

use crate::output::note;
use crate::status::{self, Status};

/// How long a result may wait to be printed. Waking the printer for each would cost more than most checks.
const PRINT_INTERVAL: Duration = Duration::from_millis(10);
/// The most results that wait for an earlier one.
const MAX_WAITING: usize = 1 << 14;

/// Which automaton a result is about.
#[derive(Serialize)]
pub struct Source {
    pub file: Arc<str>,
    pub index: usize,
    pub name: Option<String>,
}

impl std::fmt::Display for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}[{}]", self.file, self.index)?;
        self.name.as_ref().map_or(Ok(()), |name| write!(formatter, " {name:?}"))
    }
}

/// What to read, and how.
pub struct Input<'a> {
    pub files: &'a [PathBuf],
    /// For each automaton.
    pub budget: Budget,
    pub convert: &'a (dyn Fn(Parsed, &Budget) -> Result<Nbw, ReadError> + Sync),
    pub threads: usize,
}

/// An automaton that is ready, unless its budget ran out in reading.
pub struct Job {
    pub source: Source,
    pub automaton: Result<Nbw, Exhausted>,
    /// What reading has left.
    pub budget: Budget,
    pub started: Instant,
}

impl Job {
    fn new((source, parsed): (Source, Parsed), Input { budget, convert, .. }: &Input) -> Result<Self, ReadError> {
        let now = Instant::now();
        let started = now.checked_sub(parsed.time()).unwrap_or(now);
        let budget = budget.clone().started_at(started);
        Ok(Self { source, automaton: within_budget(convert(parsed, &budget))?, budget, started })
    }
}

/// Sets a budget that ran out apart from a fault.
pub fn within_budget(read: Result<Nbw, ReadError>) -> Result<Result<Nbw, Exhausted>, ReadError> {
    match read {
        Err(ReadError::Exhausted(exhausted)) => Ok(Err(exhausted)),
        other => other.map(Ok),
    }
}

pub fn open(path: &Path, budget: &Budget) -> Result<Reader<Box<dyn Read + Send>>, ReadError> {
    let file = path.to_string_lossy();
    let input: Box<dyn Read + Send> = match &*file {
        "-" => Box::new(io::stdin()),
        _ => Box::new(std::fs::File::open(path).map_err(|cause| ReadError::Io { file: file.to_string(), cause })?),
    };
    Ok(Reader::new(&file, input).with_budget(budget.clone()))
}

/// The automata of all `files`. A fault takes the place of its automaton, or of its file.
pub fn parsed<'a>(
    files: &'a [PathBuf],
    budget: &'a Budget,
) -> impl Iterator<Item = Result<(Source, Parsed), ReadError>> + Send + 'a {
    files.iter().flat_map(move |path| {
        let file: Arc<str> = path.to_string_lossy().into();
        let (reader, fault) =
            open(path, budget).map_or_else(|fault| (None, Some(Err(fault))), |reader| (Some(reader), None));
        reader.into_iter().flatten().chain(fault).enumerate().map(move |(index, parsed)| {
            parsed.map(|parsed| (Source { file: file.clone(), index, name: parsed.name().map(str::to_owned) }, parsed))
        })
    })
}

/// Runs `work` on each automaton and `emit` on the results in input order, as they come. Faults are reported in their
/// turn and stop nothing. Returns the worst status.
pub fn each<T: Send>(
    input: &Input,
    output: &mut dyn Write,
    work: impl Fn(Job) -> anyhow::Result<T> + Sync,
    mut emit: impl FnMut(&mut dyn Write, T) -> anyhow::Result<Status>,
) -> anyhow::Result<Status> {
    let stop = Arc::new(AtomicBool::new(false));
    let is_stopped = || stop.load(Ordering::Relaxed);
    let input = &Input { budget: input.budget.clone().with_cancellation(stop.clone()), ..*input };
    let jobs = Mutex::new(parsed(input.files, &input.budget).enumerate().fuse());
    let results = Mutex::new(BTreeMap::new());
    let (working, printer) = (AtomicUsize::new(input.threads), thread::current());
    let worker = || {
        let _done = Done { working: &working, printer: &printer, stop: &stop };
        while !is_stopped()
            && let Some((number, parsed)) = { locked(&jobs).next() }
        {
            let result = parsed.and_then(|parsed| Job::new(parsed, input)).map_err(anyhow::Error::from).and_then(&work);
            let mut waiting = locked(&results);
            waiting.insert(number, result);
            while waiting.len() >= MAX_WAITING && !is_stopped() {
                drop(waiting);
                thread::sleep(PRINT_INTERVAL);
                waiting = locked(&results);
            }
        }
    };
    let (mut next, mut worst) = (0, Status::Holds);
    let mut print_ready = || {
        let mut waiting = locked(&results);
        let ready: Vec<_> = (next..).map_while(|number| waiting.remove(&number)).collect();
        drop(waiting);
        next += ready.len();
        for result in ready {
            worst = worst.max(match result {
                Ok(value) => emit(output, value)?,
                Err(error) => {
                    output.flush()?;
                    note(format_args!("error: {error:#}"));
                    Status::Error
                }
            });
        }
        Ok(output.flush()?)
    };
    let printed = thread::scope(|scope| {
        let started = (0..input.threads).map_while(|_| thread::Builder::new().spawn_scoped(scope, worker).ok()).count();
        working.fetch_sub(input.threads - started, Ordering::Release);
        anyhow::ensure!(started > 0, "cannot start a thread");
        loop {
            thread::park_timeout(PRINT_INTERVAL);
            let is_last = working.load(Ordering::Acquire) == 0;
            match print_ready() {
                // A worker may be waiting for input that never comes, so it cannot be joined.
                Err(error) if status::is_closed_pipe(&error) => std::process::exit(status::report(&error).into()),
                Ok(()) if !is_last => {}
                printed => {
                    stop.store(true, Ordering::Relaxed);
                    return printed;
                }
            }
        }
    });
    printed.map(|()| worst)
}

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Tells the printer that a worker has ended. After a panic its result never comes, so the others stop too.
struct Done<'a> {
    working: &'a AtomicUsize,
    printer: &'a Thread,
    stop: &'a AtomicBool,
}

impl Drop for Done<'_> {
    fn drop(&mut self) {
        self.stop.fetch_or(thread::panicking(), Ordering::Relaxed);
        self.working.fetch_sub(1, Ordering::Release);
        self.printer.unpark();
    }
}
