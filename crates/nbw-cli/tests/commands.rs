//! The commands as a user runs them.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

const UNIVERSAL: &str = "HOA: v1 name: \"all\" Start: 0 AP: 1 \"p\" Acceptance: 0 t --BODY-- State: 0 [t] 0 --END--\n";
const OFTEN_P: &str = "HOA: v1 Start: 0 AP: 1 \"p\" Acceptance: 1 Inf(0) --BODY-- State: 0 [0] 0 {0} [!0] 0 --END--\n";
const ALWAYS_P_AND_Q: &str = "HOA: v1 Start: 0 AP: 2 \"Q\" \"p\" Acceptance: 0 t --BODY-- State: 0 [0&1] 0 --END--\n";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, text) in [("all", UNIVERSAL), ("often", OFTEN_P), ("always", ALWAYS_P_AND_Q)] {
            folder.write(name, text);
        }
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    /// Standard output and standard error of a command that must exit with `code`.
    #[track_caller]
    fn run_with(&self, arguments: &[&str], code: i32) -> (String, String) {
        let finished = Command::new(env!("CARGO_BIN_EXE_nbw")).current_dir(&self.0).args(arguments).assert().code(code);
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        (text(&finished.get_output().stdout), text(&finished.get_output().stderr))
    }

    #[track_caller]
    fn run(&self, line: &str, code: i32) -> (String, String) {
        self.run_with(&line.split(' ').collect::<Vec<_>>(), code)
    }

    #[track_caller]
    fn json(&self, line: &str, code: i32) -> Vec<Value> {
        self.run(&format!("{line} --json"), code).0.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Rejects one word, whose cycle is this long.
fn slow(length: usize) -> String {
    let states: String = (0..length)
        .map(|state| {
            format!("State: {state} [{}0] {} [t] {length} ", if state == 0 { "" } else { "!" }, (state + 1) % length)
        })
        .collect();
    let states = states.replacen("[t]", "[!0]", 1).replace("[t]", "[0]");
    format!(
        "HOA: v1 Start: 0 AP: 1 \"p\" Acceptance: 1 Inf(0) --BODY-- {states} State: {length} {{0}} [t] {length} --END--\n"
    )
}

#[test]
fn check_prints_in_input_order_and_its_counterexamples_are_rejected() {
    let folder = Folder::new();
    folder.write("many", &[slow(300), [UNIVERSAL, OFTEN_P].concat().repeat(200)].concat());
    let lines = folder.json("check many all --threads 4", 1);
    assert_eq!(lines.len(), 402);
    for (index, line) in lines[..401].iter().enumerate() {
        assert_eq!(
            (&line["index"], &line["verdict"]),
            (&index.into(), &["not-universal", "universal"][index % 2].into())
        );
    }
    assert_eq!(
        (&lines[401]["file"], &lines[401]["name"], &lines[401]["counterexample"]),
        (&"all".into(), &"all".into(), &Value::Null)
    );
    folder.run_with(&["accepts", "often", lines[2]["counterexample"].as_str().unwrap()], 1);
    folder.run("accepts often cycle{p;!p}", 0);
    folder.run("accepts often cycle{q}", 2);
}

#[test]
fn the_worst_result_sets_the_exit_code_and_stops_nothing() {
    let folder = Folder::new();
    folder.write("slow", &slow(3000));
    folder.run("check all", 0);
    let lines = folder.json("check slow all --memory 300K", 3);
    assert_eq!((&lines[0]["verdict"], &lines[1]["verdict"]), (&"unknown".into(), &"universal".into()));
    folder.run("check slow often --memory 300K", 1);
    let (output, messages) = folder.run("check missing often", 2);
    assert!(output.contains("not-universal") && messages.starts_with("error: missing: "));
    folder.run("complement all --timeout 0", 3);
}

#[test]
fn a_guess_is_added_to_unknown_results_only() {
    let folder = Folder::new();
    folder.write("slow", &slow(300));
    let lines = folder.json("check slow all --guess --memory 40K", 3);
    assert!(lines[0]["verdict"] == "unknown" && lines[0]["guessed_probability_universal"].is_f64());
    assert!(lines[1].get("guessed_probability_universal").is_none());
}

#[test]
fn results_come_while_the_input_is_still_open_and_a_closed_pipe_ends_quietly() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_nbw"));
    let mut child = command
        .args(["check", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(UNIVERSAL.as_bytes()).unwrap();
    assert_eq!(
        BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(),
        "-[0] \"all\": universal"
    );
    // Another test's child may hold the pipe's end for a moment, so this goes on until nbw notices.
    while input.write_all(UNIVERSAL.as_bytes()).is_ok() {}
    let finished = child.wait_with_output().unwrap();
    assert_eq!((finished.status.code(), finished.stderr), (Some(141), Vec::new()));
}

#[test]
fn inclusion_matches_propositions_by_name() {
    let folder = Folder::new();
    assert_eq!(folder.json("included always often", 0)[0]["verdict"], "included");
    for line in ["included often always", "equivalent always often"] {
        let word = folder.json(line, 1)[0]["counterexample"].as_str().unwrap().to_owned();
        folder.run_with(&["accepts", "often", &word], 0);
        folder.run_with(&["accepts", "always", &word], 1);
    }
}

#[test]
fn named_letters_keep_their_meaning_through_hoa() {
    let folder = Folder::new();
    for letter in ["a", "b"] {
        folder.write(letter, &format!("{letter},s->s"));
        folder.run(&format!("reduce {letter} --out {letter}.hoa"), 0);
    }
    folder.run("equivalent a a.hoa", 0);
    folder.run("equivalent a.hoa b.hoa", 1);
    assert_eq!(folder.run("convert a.hoa --to ba --out -", 0).0, "s\na,s->s\ns\n");
}

#[test]
fn an_output_that_is_standard_output_is_appended_to() {
    let folder = Folder::new();
    let log = std::fs::File::options().append(true).open(folder.0.path().join("often")).unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_nbw"));
    assert!(
        command
            .current_dir(&folder.0)
            .args(["convert", "all", "--out", "often"])
            .stdout(log)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(folder.json("check often", 1).len(), 2);
}

#[test]
fn complementing_twice_and_reducing_keep_the_language() {
    let folder = Folder::new();
    for method in ["", " --method rank", " --method tuple"] {
        folder.run(&format!("complement often --out once{method}"), 0);
        folder.run("reduce once --out small", 0);
        folder.write("twice", &folder.run("complement small", 0).0);
        assert_eq!(folder.json("equivalent twice often", 0)[0]["verdict"], "equivalent");
    }
    assert!(folder.run("convert often --to dot", 0).0.starts_with("digraph"));
}

#[test]
fn an_output_never_replaces_an_input_and_a_failure_keeps_the_old_output() {
    let folder = Folder::new();
    folder.run("dataset er --size 20 --out data", 0);
    let data = folder.read("data");
    for line in [
        "convert all --out ./all",
        "label often all --out all",
        "export data --to hoa --out data",
        "train data --out data",
        "predict all --embeddings all",
    ] {
        assert!(folder.run(line, 2).1.contains("is an input"), "{line}");
    }
    folder.write("bad", &[UNIVERSAL, "HOA: v1"].concat());
    for line in ["convert bad --out data", "label bad --out data", "dataset er --size 3 --out data"] {
        folder.run(line, 2);
    }
    assert_eq!((folder.read("all"), folder.read("data")), (UNIVERSAL.into(), data));
}

#[test]
fn shards_merge_to_the_unsharded_file() {
    let folder = Folder::new();
    for ending in ["whole", "first --shard 1/2", "second --shard 2/2"] {
        folder.run(&format!("dataset trfs --size 100 --bases 50 --weight add-state=1 --seed 4 --out {ending}"), 0);
    }
    folder.run("merge second first --out merged", 0);
    assert_eq!(folder.read("merged"), folder.read("whole"));
    assert!(folder.run("merge first --out merged", 2).1.contains("missing"));
}

#[test]
fn the_pipeline_runs_from_data_to_predictions() {
    let folder = Folder::new();
    folder.run("dataset er --size 300 --out data", 0);
    folder.run("export data --to hoa --out data.hoa", 0);
    for line in folder.json("check data.hoa", 1) {
        assert!(line["name"].as_str().unwrap().ends_with(&format!(" {}", line["verdict"].as_str().unwrap())));
    }
    let train = |options: &str| folder.json(&format!("train data --architecture rgcn --width 8 {options}"), 0);
    assert_eq!(train("--out model --epochs 3").len(), 3);
    train("--out resumed --epochs 1");
    assert_eq!(train("--out resumed --epochs 3 --resume")[0]["epoch"], 2);
    assert_eq!(folder.read("resumed"), folder.read("model"));
    assert!(
        folder.read("model.history.csv").starts_with(b"epoch,seconds,loss,")
            && folder.read("model.curves.svg").starts_with(b"<svg")
    );

    let guesses = folder.json("predict data.hoa --model model --embeddings vectors", 0);
    let is_right = |guess: &&Value| {
        (guess["probability_universal"].as_f64().unwrap() > 0.5)
            == guess["name"].as_str().unwrap().ends_with(" universal")
    };
    assert_eq!(
        folder.json("evaluate data --model model", 0)[0]["accuracy"],
        guesses.iter().filter(is_right).count() as f64 / 300.0
    );
    assert!(guesses[0].get("verdict").is_none());
    assert_eq!(
        folder.read("vectors").split(|&byte| byte == b'\n').nth(300).unwrap().split(|&byte| byte == b',').count(),
        4 + 8
    );

    folder.run("train data --from model --out resumed --epochs 3 --resume", 2);
    folder.run("label data.hoa often --out own", 0);
    assert_eq!(folder.json("train own --from model --out tuned --epochs 1", 0).len(), 1);
}

#[test]
fn the_safetensors_export_has_the_automatons_edges() {
    let folder = Folder::new();
    folder.write("chain", "a,x->y\nb,y->y\ny");
    folder.run("label chain all --out data", 0);
    folder.run("export data --to safetensors --out tensors", 0);
    let bytes = folder.read("tensors");
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    let numbers = |name| {
        tensors
            .tensor(name)
            .unwrap()
            .data()
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| i64::from_le_bytes(bytes))
            .collect::<Vec<_>>()
    };
    let expected = [vec![1, 1, 0, 0, 0, 1, 0, 0], vec![0, 1, 0, 1], vec![0, 1], vec![0, 2, 3], vec![0, 2, 4]];
    assert_eq!(["edge_index", "edge_type", "y", "node_ptr", "edge_ptr"].map(numbers), expected);
    assert_eq!(tensors.tensor("x").unwrap().data(), [1.0f32, 0.0, 0.0, 1.0, 1.0, 1.0].map(f32::to_le_bytes).concat());
}

#[test]
#[cfg(not(feature = "cuda"))]
fn a_missing_device_is_a_clear_error() {
    assert!(Folder::new().run("predict all --device cuda", 2).1.contains("--features cuda"));
}

#[test]
fn hoa_made_of_named_letters_takes_words_of_both_kinds() {
    let folder = Folder::new();
    folder.write("ba", "q\na,q->q\nb,q->r\nq");
    folder.run("convert ba --out hoa", 0);
    for (word, code) in [("cycle{a}", 0), ("cycle{b}", 1), ("cycle{!p0}", 0), ("cycle{p0}", 1)] {
        folder.run(&format!("accepts hoa {word}"), code);
    }
}

#[test]
fn a_simulation_that_does_not_fit_in_memory_is_done_without() {
    let folder = Folder::new();
    let chain: String = (0..15_000).map(|state| format!("a,{state}->{}\n", state + 1)).collect();
    folder.write("chain", &(chain + "b,15000->15000\n15000"));
    folder.run("reduce chain --memory 30M", 0);
    folder.run("complement chain --memory 30M", 0);
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new();
    folder.write("many", &OFTEN_P.repeat(5000));
    let files = || folder.0.path().read_dir().unwrap().count();
    let before = files();
    for command in ["convert many", "label many", "dataset er --size 500"] {
        let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {command} --out all");
        Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_nbw")]).current_dir(&folder.0).assert().code(2);
        assert_eq!((folder.read("all"), files()), (UNIVERSAL.into(), before));
    }
}
