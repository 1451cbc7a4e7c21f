//! Standard output, where a closed pipe is an error and not a panic.

use std::fmt::Display;
use std::io::{self, Write};

pub fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{line}")
}
