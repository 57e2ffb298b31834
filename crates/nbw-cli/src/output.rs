//! Where results and messages go.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use nbw_datasets::container::write_atomically;
use same_file::Handle;

use crate::status::Status;

/// A line on standard error. If that is closed, there is nowhere to say so.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// One line of JSON.
pub fn json_line(value: &impl serde::Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("results have string keys");
    line.push(b'\n');
    line
}

/// Refuses, before any work is done, an output that is one of the inputs or cannot be written.
pub fn check_output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> anyhow::Result<()> {
    ensure!(output.as_os_str() != "-", "this result cannot go to standard output; give the path of a file");
    ensure!(
        !output.is_dir() && !output.to_string_lossy().ends_with(std::path::is_separator),
        "{} is a folder; give the path of a file",
        output.display()
    );
    if !output.exists() {
        let folder = std::path::absolute(output)?.with_file_name("");
        ensure!(folder.is_dir(), "cannot write {}: there is no folder {}", output.display(), folder.display());
        let probe = tempfile::tempfile_in(folder);
        probe.map_err(|cause| anyhow!("cannot write {}: {}", output.display(), cause.kind()))?;
    }
    // Opening a named pipe would wait for its other end.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(existing) = handle(output) else { return Ok(()) };
    ensure!(!is_standard_output(output), "standard output goes to {} too; choose another output", output.display());
    for input in inputs {
        if (if input.as_os_str() == "-" { Handle::stdin().ok() } else { handle(input) })
            .is_some_and(|input| input == existing)
        {
            bail!("{} is an input of this command, and would be lost; choose another output", output.display());
        }
    }
    Ok(())
}

fn is_standard_output(path: &Path) -> bool {
    path.is_file()
        && Handle::from_path(path).ok().is_some_and(|file| Handle::stdout().is_ok_and(|stdout| stdout == file))
}

/// The checked file of an optional `--out`, or `None` if it means standard output.
pub fn checked_destination<'a>(out: Option<&'a Path>, input: &PathBuf) -> anyhow::Result<Option<&'a Path>> {
    let file = out.filter(|path| path.as_os_str() != "-" && !is_standard_output(path));
    file.map_or(Ok(()), |file| check_output(file, [input])).map(|()| file)
}

/// Runs `write` on standard output, or on a file that replaces `path` only if everything went well.
pub fn write_to(
    path: Option<&Path>,
    write: impl FnOnce(&mut dyn Write) -> anyhow::Result<Status>,
) -> anyhow::Result<Status> {
    let Some(path) = path else {
        let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let status = write(&mut output)?;
        return Ok(output.flush().map(|()| status)?);
    };
    let mut failure = None;
    let written = write_atomically(path, |output| match write(output) {
        Ok(Status::Holds) => Ok(()),
        other => {
            failure = Some(other);
            Err(io::Error::other("incomplete"))
        }
    });
    match failure {
        Some(failure) => {
            let message = format!("{} was not written", path.display());
            failure.inspect(|_| note(&message)).context(message)
        }
        None => Ok(written.map(|()| Status::Holds)?),
    }
}
