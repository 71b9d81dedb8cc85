//! Internal to stepwatch: Markdown, HTML and SVG reports.
