//! Standard output and standard error, where a closed pipe is no panic.

use std::fmt::Display;
use std::io::{self, Write};

pub fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{line}")
}

/// Prints Markdown as plain text.
pub fn tell(markdown: impl AsRef<str>) -> io::Result<()> {
    print(crate::channels::markup::printed(markdown.as_ref()))
}

/// To stderr. If nobody reads that, there is nobody left to tell.
pub fn remark(line: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}
