//! Running the README's commands as they are printed.

use std::process::Stdio;

use anyhow::ensure;

use crate::process::{in_workspace, measure_to, path_with, target, workspace};

/// Each command of the `console` blocks, with the output that is shown after it.
fn commands(page: &str) -> Vec<(&str, Vec<&str>)> {
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("console"));
    let steps =
        blocks.flat_map(|block| block.split("\n$ ").skip(1)).map(|step| step.lines().filter(|line| !line.is_empty()));
    steps.filter_map(|mut lines| Some((lines.next()?, lines.collect()))).collect()
}

/// A command must succeed, or else print what the README shows.
pub fn run_commands() -> anyhow::Result<()> {
    let (page, root) = (std::fs::read_to_string(workspace().join("README.md"))?, tempfile::tempdir()?);
    std::fs::create_dir_all(workspace().join("target"))?;
    let commands = commands(&page);
    ensure!(commands.iter().any(|(line, _)| line.starts_with("cargo test")), "the README has no test command");
    for (line, shown) in commands {
        eprintln!("$ {line}");
        let mut shell = in_workspace("sh");
        shell.args(["-c", line]).env("PATH", path_with(&root.path().join("bin"))?);
        shell.env("CARGO_INSTALL_ROOT", root.path()).env("CARGO_TARGET_DIR", target());
        let run = measure_to(&mut shell, if shown.is_empty() { Stdio::inherit() } else { Stdio::piped() })?;
        let is_as_shown = if shown.is_empty() { run.code == Some(0) } else { run.output.lines().eq(shown) };
        ensure!(is_as_shown, "`{line}` ended with {:?}, and printed:\n{}", run.code, run.output);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn commands_come_from_console_blocks_with_their_output() {
        let page = "$ no\n```console\n$ one\n$ two\nshown\n\n$ three\n```\n```rust\n$ no\n```";
        assert_eq!(super::commands(page), [("one", vec![]), ("two", vec!["shown"]), ("three", vec![])]);
    }
}
