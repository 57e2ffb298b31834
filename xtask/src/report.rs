//! Tables and figures as files.

use std::path::Path;

use nbw_datasets::container::write_atomically;
use nbw_gnn::chart::{Chart, svg};

pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    Ok(write_atomically(path, |file| file.write_all(text.as_bytes()))?)
}

pub fn write_figure(path: &Path, charts: &[Chart], columns: usize) -> anyhow::Result<()> {
    write(path, &svg(charts, columns)?)
}

/// Builds a row of cells from values of any printable types.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

/// The header is the first row.
pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new(header: &[&str]) -> Self {
        Self(vec![header.iter().map(|&name| name.to_owned()).collect()])
    }

    pub fn push(&mut self, row: Vec<String>) {
        self.0.push(row);
    }

    pub fn markdown(&self) -> String {
        let line = |row: &Vec<String>| {
            format!("| {} |\n", row.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
        };
        let rule = format!("{}|\n", "|---".repeat(self.0[0].len()));
        [line(&self.0[0]), rule].into_iter().chain(self.0[1..].iter().map(line)).collect()
    }

    pub fn csv(&self) -> anyhow::Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        self.0.iter().try_for_each(|row| writer.write_record(row))?;
        Ok(String::from_utf8(writer.into_inner()?)?)
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The sample standard deviation.
pub fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len() - 1).max(1) as f64).sqrt()
}

pub fn sorted(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values
}

pub fn median(values: &[f64]) -> f64 {
    sorted(values).get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

/// Three significant digits, or all before the point.
pub fn rounded(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.abs().max(1e-6).log10().floor()).max(0.0) as usize)
}

pub fn percent(share: f64) -> String {
    format!("{:.2}", 100.0 * share)
}
