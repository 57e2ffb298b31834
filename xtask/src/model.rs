//! The model that ships in nbw-gnn: training it from seeds, and measuring it.

mod data;
mod evaluate;
mod logic;
mod train;
mod widen;

#[derive(clap::Subcommand)]
pub enum ModelTask {
    /// Train it from seeds alone. A killed run goes on from its last epoch
    Train(train::Train),
    /// Its accuracy, calibration and time, beside baselines and the exact check
    Evaluate(evaluate::Evaluate),
}

impl ModelTask {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Train(task) => task.run(),
            Self::Evaluate(task) => task.run(),
        }
    }
}
