//! Plain charts as SVG, on their own white ground so that they read on light and dark pages.

use std::io;

use plotters::coord::Shift;
use plotters::prelude::*;

const PANEL: (u32, u32) = (520, 380);
/// The colours of Okabe and Ito, which stay apart under colour blindness.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    BLACK,
];

/// Named points.
#[derive(Clone, Debug)]
pub struct Series {
    name: String,
    points: Vec<(f64, f64)>,
    is_joined: bool,
}

impl Series {
    /// Points joined in order.
    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            name: name.into(),
            points: points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect(),
            is_joined: true,
        }
    }

    /// Points on their own.
    pub fn dots(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { is_joined: false, ..Self::line(name, points) }
    }
}

/// One panel with labelled axes and a legend.
#[derive(Clone, Debug)]
pub struct Chart {
    title: String,
    axes: [String; 2],
    series: Vec<Series>,
}

impl Chart {
    /// A chart whose axes span its points.
    pub fn new(title: impl Into<String>, x: impl Into<String>, y: impl Into<String>, series: Vec<Series>) -> Self {
        Self { title: title.into(), axes: [x.into(), y.into()], series }
    }

    fn span(&self, coordinate: fn(&(f64, f64)) -> f64) -> (f64, f64) {
        let values = || self.series.iter().flat_map(|series| &series.points).map(coordinate);
        let (least, most) = (values().reduce(f64::min).unwrap_or(0.0), values().reduce(f64::max).unwrap_or(1.0));
        let margin = if most > least { (most - least) / 40.0 } else { 1.0 };
        (least - margin, most + margin)
    }

    fn draw(&self, area: &DrawingArea<SVGBackend, Shift>) -> Result<(), DrawingAreaErrorKind<io::Error>> {
        let (x, y) = (self.span(|point| point.0), self.span(|point| point.1));
        // Room above the data keeps the legend off it.
        let legend_share = 0.075 * self.series.len() as f64 + 0.04;
        let top = y.1 + (y.1 - y.0) * legend_share / (1.0 - legend_share).max(0.3);
        let mut builder = ChartBuilder::on(area);
        builder.caption(&self.title, ("sans-serif", 19)).margin(14).x_label_area_size(42).y_label_area_size(62);
        let mut chart = builder.build_cartesian_2d(x.0..x.1, y.0..top)?;
        let number = |value: &f64| format!("{}", (value * 1e6).round() / 1e6 + 0.0);
        let below_legend = |value: &f64| if *value <= y.1 { number(value) } else { String::new() };
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(&self.axes[0]).y_desc(&self.axes[1]).label_style(("sans-serif", 15)).x_labels(8).max_light_lines(0);
        mesh.bold_line_style(BLACK.mix(0.1)).x_label_formatter(&number).y_label_formatter(&below_legend).draw()?;
        for (series, &colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
            let points = series.points.iter().copied();
            let drawn = if series.is_joined {
                let dot = if series.points.len() <= 20 { 3 } else { 0 };
                chart.draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(dot))?
            } else {
                chart.draw_series(points.map(|point| Circle::new(point, 2, colour.mix(0.5).filled())))?
            };
            drawn
                .label(&series.name)
                .legend(move |(x, y)| Rectangle::new([(x, y - 3), (x + 16, y + 3)], colour.filled()));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(("sans-serif", 15))
            .background_style(WHITE)
            .draw()
    }
}

/// Draws `charts` in a grid with this many columns.
pub fn svg(charts: &[Chart], columns: usize) -> io::Result<String> {
    let columns = columns.max(1);
    let rows = charts.len().div_ceil(columns).max(1);
    let mut text = String::new();
    let mut draw = || {
        let page =
            SVGBackend::with_string(&mut text, (PANEL.0 * columns as u32, PANEL.1 * rows as u32)).into_drawing_area();
        page.fill(&WHITE)?;
        charts.iter().zip(page.split_evenly((rows, columns))).try_for_each(|(chart, area)| chart.draw(&area))?;
        page.present()
    };
    draw().map_err(io::Error::other)?;
    Ok(text)
}
