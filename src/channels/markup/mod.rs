//! Markdown, parsed once, then split and rendered for each platform.
