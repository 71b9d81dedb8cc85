//! One page that needs no other file and no script.

use super::{Block, Entry, blocks, overview, picture, summary};
use crate::html::{HEAD, STYLE, escape};
use crate::parting;
use crate::wording::shorten;

/// The others have only their row, or the page would grow too heavy to open.
const MOST_SECTIONS: usize = 200;

/// Without `all`, long lists within a section keep only their first entries.
pub fn html(entries: &[Entry], all: bool) -> String {
    let heading = if let [only] = entries { only.title() } else { summary(entries) };
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n{HEAD}<style>\n{STYLE}{}</style>\n</head>\n<body>\n\
         <header><span class=\"brand\">stepwatch explain</span><h1>{}</h1></header>\n<main>\n",
        include_str!("page.css"),
        escape(&shorten(&heading, 200))
    );
    if entries.len() > 1 {
        page += &format!("<div class=\"overview\">{}</div>\n", table(&overview(entries), MOST_SECTIONS));
    }
    for (number, entry) in (1..).zip(entries).take(MOST_SECTIONS) {
        let title =
            if entries.len() > 1 { format!("<h2>{}</h2>\n", escape(&entry.title())) } else { String::new() };
        let body: String = blocks(entry, all).iter().map(block).collect();
        page += &format!("<section id=\"benchmark-{number}\">\n{title}{body}</section>\n");
    }
    page + "</main>\n</body>\n</html>\n"
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("<h3>{text}</h3>\n"),
        Block::Text(text) => format!("<p>{}</p>\n", escape(text)),
        Block::Aside(text) => format!("<p class=\"faint\">{}</p>\n", escape(text)),
        Block::Table(rows) => format!("<div class=\"scroll\">{}</div>\n", table(rows, 0)),
        Block::Picture(explanation) => picture::svg(explanation),
        Block::Parting(it) => parting::html(it),
    }
}

/// The first cells of the first `linked` rows lead to their sections.
fn table(rows: &[Vec<String>], linked: usize) -> String {
    let row = |(number, cells): (usize, &Vec<String>)| {
        let cell = |(column, text): (usize, &String)| match (number, escape(text)) {
            (0, text) => format!("<th>{text}</th>"),
            (_, text) if column == 0 && number <= linked => {
                format!("<td><a href=\"#benchmark-{number}\">{text}</a></td>")
            }
            (_, text) => format!("<td>{text}</td>"),
        };
        format!("<tr>{}</tr>\n", cells.iter().enumerate().map(cell).collect::<String>())
    };
    format!("<table>\n{}</table>", rows.iter().enumerate().map(row).collect::<String>())
}
