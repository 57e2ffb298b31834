//! Where input comes from and output goes.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rta_learn::{MAX_FILE_BYTES, Model, ReadError, ReadOptions, Rta, Sample};
use same_file::Handle;

/// A line on standard error. If that is closed, there is nowhere to say so.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call an input.
pub fn name(path: &Path) -> String {
    if is_standard(path) { "standard input".to_owned() } else { path.display().to_string() }
}

fn read<T>(path: &Path, parse: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
    let open_and_parse = || {
        if is_standard(path) {
            return parse(&mut io::stdin());
        }
        let mut file = File::open(path)?;
        ensure!(file.metadata()?.len() <= MAX_FILE_BYTES, ReadError::TooLarge);
        parse(&mut file)
    };
    open_and_parse().with_context(|| name(path))
}

pub fn read_sample(path: &Path, options: &ReadOptions) -> Result<Sample> {
    read(path, |input| Ok(Sample::read(input, options)?))
}

pub fn read_model(path: &Path) -> Result<Rta> {
    read(path, |input| Ok(Model::from_json(&io::read_to_string(input.take(MAX_FILE_BYTES))?)?.rta))
}

/// Runs `write` on buffered standard output.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    Ok(write(&mut output).and_then(|()| output.flush())?)
}

/// Refuses, before any work is done, an output that is the input or cannot be written.
pub fn check_output(output: &Path, input: &Path) -> Result<()> {
    // Devices and pipes are only written to, and opening a named pipe would wait for its other end.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    ensure!(!output.is_dir(), "{} is a folder; give the path of a file", output.display());
    if is_standard(output) || (output.exists() && !output.is_file()) {
        return Ok(());
    }
    ensure!(
        handle(output).is_none_or(|file| Handle::stdout().is_ok_and(|stdout| stdout != file)),
        "standard output goes to {} too; give --out -",
        output.display()
    );
    let input = if is_standard(input) { Handle::stdin().ok() } else { handle(input) };
    ensure!(input.is_none() || input != handle(output), "{} is the sample, and would be lost", output.display());
    beside(output).map(drop).with_context(|| format!("cannot write {}", output.display()))
}

/// A temporary file in the folder of the file that `path` names or links to, and that file's path.
fn beside(path: &Path) -> io::Result<(tempfile::NamedTempFile, std::path::PathBuf)> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    Ok((tempfile::Builder::new().prefix(".rta-unfinished-").make_in(folder, |path| File::create_new(path))?, target))
}

/// Writes all of `text` to `path`, or leaves what is there.
pub fn write(path: &Path, text: &str) -> Result<()> {
    if is_standard(path) {
        return print(|output| output.write_all(text.as_bytes()));
    }
    let replace = || {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return fs::write(path, text);
        }
        let (mut file, target) = beside(path)?;
        existing.map_or(Ok(()), |metadata| file.as_file().set_permissions(metadata.permissions()))?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(target).map(drop).map_err(io::Error::from)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
