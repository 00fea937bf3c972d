//! One stage's results as a Markdown table.

use crate::measure::Cost;

/// What one set of programs made of one map.
pub struct Entry {
    pub cost: Cost,
    /// The size of the BSP.
    pub bytes: usize,
    /// Its faces, leafs and clipnodes.
    pub counts: Option<[usize; 3]>,
}

pub struct Row {
    pub map: String,
    /// Ours, then the peers'.
    pub entries: Vec<Entry>,
}

impl Row {
    /// How many times faster we are than the fastest peer.
    fn ratio(&self) -> f64 {
        let fastest = self.entries[1..].iter().map(|entry| entry.cost.seconds).fold(f64::INFINITY, f64::min);
        fastest / self.entries[0].cost.seconds
    }

    /// Whether the ratio is only the least that it can be.
    fn is_bound(&self) -> bool {
        self.entries[1..].iter().all(|entry| entry.cost.was_stopped)
    }

    fn cell(&self, figure: impl Fn(&Entry) -> Option<String>) -> String {
        let figures = self.entries.iter().map(|entry| figure(entry).unwrap_or_else(|| "?".to_owned()));
        figures.collect::<Vec<_>>().join(" / ")
    }
}

pub fn render(names: &[&str], rows: &[Row], with_counts: bool) -> String {
    let counted: &[&str] = if with_counts { &["Faces", "Leafs", "Clipnodes"] } else { &[] };
    let heading = [&["Map", "Seconds", "Times faster", "Peak MB", "BSP KB"], counted].concat();
    let mut lines = vec![heading.join(" | "), vec!["---"; heading.len()].join(" | ")];
    for row in rows {
        let mut cells = vec![
            row.map.clone(),
            row.cell(|entry| Some(format!("{}{:.3}", over(entry.cost.was_stopped), entry.cost.seconds))),
            format!("{}{:.1}", over(row.is_bound()), row.ratio()),
            row.cell(|entry| entry.cost.megabytes.map(|megabytes| format!("{megabytes:.0}"))),
            row.cell(|entry| Some((entry.bytes / 1024).to_string()).filter(|_| !entry.cost.was_stopped)),
        ];
        cells.extend((0..counted.len()).map(|kind| row.cell(|entry| Some(entry.counts?[kind].to_string()))));
        lines.push(cells.join(" | "));
    }
    let mean = (rows.iter().map(|row| row.ratio().ln()).sum::<f64>() / rows.len() as f64).exp();
    let bound = over(rows.iter().any(Row::is_bound));
    lines.push(format!("Geometric mean | | **{bound}{mean:.1}**{}", " |".repeat(heading.len() - 3)));

    let table: Vec<_> = lines.iter().map(|line| format!("| {line} |")).collect();
    format!("Each cell reads {}.\n\n{}", names[..rows[0].entries.len()].join(" / "), table.join("\n"))
}

fn over(is_bound: bool) -> &'static str {
    if is_bound { "over " } else { "" }
}
