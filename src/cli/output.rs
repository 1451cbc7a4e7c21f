//! Standard output, where a closed pipe is an error and not a panic.

use std::fmt::Display;
use std::io::{self, Write};

pub fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{line}")
}

/// Prints Markdown as plain text.
pub fn tell(markdown: impl AsRef<str>) -> io::Result<()> {
    print(crate::channels::markup::printed(markdown.as_ref()))
}
