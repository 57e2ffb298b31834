//! `reproduce` in parts.

use std::path::Path;
use std::process::Command;

fn reproduce(out: &Path, options: &str) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.args("reproduce table-8 figure-10 --scale smoke".split(' ')).args(options.split_whitespace());
    let run = command.arg("--out").arg(out).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}

#[test]
fn shards_assemble_to_the_unsharded_tables() {
    let [whole, sharded] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let read = |out: &Path| {
        ["table-8.md", "table-8.csv", "figure-10.csv"].map(|file| std::fs::read_to_string(out.join(file)).unwrap())
    };
    reproduce(whole.path(), "");
    reproduce(sharded.path(), "--shard 0/2");
    reproduce(sharded.path(), "--assemble");
    assert_ne!(read(sharded.path()), read(whole.path()));
    reproduce(sharded.path(), "--shard 1/2 --jobs 1");
    reproduce(sharded.path(), "--assemble");
    assert_eq!(read(sharded.path()), read(whole.path()));
    assert!(!read(whole.path())[0].contains("not run"));
}
