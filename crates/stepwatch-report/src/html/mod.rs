//! The HTML report: one file that holds its data, its style and the script that draws it.

mod data;
mod machine_code;
mod packing;

use std::io::{self, BufWriter, Write};

use crate::wording::printable;
use crate::{CodeRow, Report};

pub(crate) const HEAD: &str = include_str!("assets/head.html");
pub(crate) const STYLE: &str = concat!(include_str!("assets/common.css"), include_str!("assets/style.css"));
const BODY: &str = include_str!("assets/body.html");
/// They share one scope, and each uses only those before it.
const SCRIPTS: [&str; 8] = [
    crate::dashboard::COMMON_SCRIPT,
    include_str!("assets/data.js"),
    include_str!("assets/format.js"),
    include_str!("assets/plot.js"),
    include_str!("assets/graph.js"),
    include_str!("assets/view.js"),
    include_str!("assets/cards.js"),
    include_str!("assets/page.js"),
];

pub(crate) fn write(report: &Report, code: &[CodeRow], out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write!(out, "<!doctype html>\n<html lang=\"en\">\n<head>\n{HEAD}<style>\n{STYLE}</style>\n</head>\n")?;
    let body = BODY.replacen("</main>", &(machine_code::section(code) + "</main>"), 1);
    write!(out, "<body>\n{body}<script type=\"application/json\" id=\"data\">")?;
    serde_json::to_writer(InsideScript(&mut out), &data::document(report))?;
    write!(out, "</script>\n<script type=\"module\">\n{}</script>\n</body>\n</html>\n", SCRIPTS.join("\n"))?;
    out.flush()
}

/// Users' text as the content of an HTML or SVG element.
pub(crate) fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Keeps JSON from ending its `<script>` element. JSON has `<` only in strings, where an escape
/// means the same.
struct InsideScript<W>(W);

impl<W: Write> Write for InsideScript<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for (index, part) in bytes.split(|&byte| byte == b'<').enumerate() {
            if index > 0 {
                self.0.write_all(br"\u003c")?;
            }
            self.0.write_all(part)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
