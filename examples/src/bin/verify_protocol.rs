//! Verifies by inclusion that a server grants every request: it does only if its wait for a lock is fair.

use nbw_complement::{Budget, Inclusion, included};

/// With `Inf(0)` the server cannot wait for ever; with `t` it can.
fn server(fairness: &str) -> String {
    format!(
        r#"HOA: v1  Start: 0  AP: 3 "request" "locked" "grant"  Acceptance: 1 {fairness}
           --BODY--
           State: 0 "idle" {{0}}  [!0 & !2] 0  [0 & !2] 1
           State: 1 "waiting"     [1 & !2] 1   [!1 & !2] 2
           State: 2 "serving"     [2] 0
           --END--"#
    )
}

fn main() -> anyhow::Result<()> {
    let specification = nbw_io::read_one(nbw_examples::sample("requests-are-granted.hoa"))?;
    for (name, fairness) in [("fair", "Inf(0)"), ("unfair", "t")] {
        match included(&nbw_io::parse_one(&server(fairness))?, &specification, &Budget::seconds(2))? {
            Inclusion::Included => println!("the {name} server grants every request"),
            Inclusion::NotIncluded(run) => {
                println!("the {name} server can do {}", nbw_io::format_word(&run.word, &run.alphabet))
            }
        }
    }
    Ok(())
}
