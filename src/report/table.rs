//! Columns that line up, also with Chinese text.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::term;

/// Styled text for `term::out`.
pub fn table(header: &[&str], rows: &[Vec<String>]) -> String {
    let header = header.iter().map(|title| (*title).to_owned()).collect();
    let cell = |text: &String| term::safe(text).replace(['\n', '\t'], " ");
    let rows: Vec<Vec<String>> =
        std::iter::once(&header).chain(rows).map(|row| row.iter().map(cell).collect()).collect();
    let widest = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max();
    let widths: Vec<usize> = (0..).map_while(widest).collect();
    let line = |(index, row): (usize, &Vec<String>)| {
        let padded = row.iter().zip(&widths).map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width() + 2));
        let style = if index == 0 { Style::new().bold() } else { Style::new() };
        format!("{style}{}{style:#}\n", padded.collect::<String>().trim_end())
    };
    rows.iter().enumerate().map(line).collect()
}
