//! The `rta` command as its users run it.

use std::fs;
use std::process::Stdio;

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::TempDir;

const RTA: &str = env!("CARGO_BIN_EXE_rta");

/// A folder with `log.csv`, where a case is positive if its delay is at most 20, and `model`, learned from it.
fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    let rows: String = (1..=40).map(|delay| format!("=c{delay},reply,{delay},{}\n", delay <= 20)).collect();
    fs::write(folder.path().join("log.csv"), format!("case,event,delay,label\n{rows}")).unwrap();
    rta(&folder, "learn log.csv --out model", "", 0);
    folder
}

/// Standard output, and then standard error.
fn rta(folder: &TempDir, arguments: &str, input: &str, code: i32) -> [String; 2] {
    let run = Command::new(RTA).current_dir(folder).args(arguments.split(' ')).write_stdin(input).assert().code(code);
    [&run.get_output().stdout, &run.get_output().stderr].map(|bytes| String::from_utf8(bytes.clone()).unwrap())
}

#[test]
fn a_learned_model_classifies_evaluates_and_draws() {
    let folder = folder();
    let evaluation: Value = serde_json::from_str(&rta(&folder, "evaluate model log.csv --json", "", 0)[0]).unwrap();
    let expected = json!({"accuracy": 1.0, "true_positives": 20, "false_positives": 0, "true_negatives": 20, "false_negatives": 0});
    assert_eq!(evaluation, expected);
    let table = &rta(&folder, "classify model log.csv", "", 0)[0];
    assert!(table.starts_with("index,line,case,accepted,state,unknown_symbol\n0,2,'=c1,true,"), "{table}");
    let [lines, warning] = rta(&folder, "classify model - --json", "1 1\n-1 1 other 3", 0);
    assert!(
        lines.ends_with("\"accepted\":false,\"state\":null,\"unknown_symbol\":\"other\"}\n")
            && warning.contains("other")
    );
    assert!(rta(&folder, "draw model", "", 0)[0].contains("reply, t ≤ 20.5"));
}

#[test]
fn a_failure_destroys_nothing() {
    let folder = folder();
    let contents = || ["log.csv", "model"].map(|name| fs::read(folder.path().join(name)).unwrap());
    let before = contents();
    assert!(rta(&folder, "learn log.csv --out ./log.csv", "", 2)[1].contains("would be lost"));
    assert!(rta(&folder, "learn log.csv --out missing/model", "", 2)[1].contains("cannot write"));
    assert!(
        rta(&folder, "learn - --out model --method paper", "2 1\n1 1 a 1\n\n0 1 a 1", 2)[1].contains("lines 2 and 4")
    );
    rta(&folder, "learn log.csv --out model --method paper --time-limit 1e-9", "", 3);
    rta(&folder, "learn log.csv --out model --time-limit nan", "", 2);
    assert_eq!((contents(), fs::read_dir(&folder).unwrap().count()), (before, 2));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = folder();
    fs::write(folder.path().join("many"), format!("20000 1\n{}", "1 1 reply 3\n".repeat(20_000))).unwrap();
    for arguments in ["generate --strings 5000", "classify model many", "classify model many --json"] {
        let mut command = std::process::Command::new(RTA);
        command.current_dir(&folder).args(arguments.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(141), Vec::new()), "{arguments}");
    }
}
