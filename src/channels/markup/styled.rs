//! The words that a reader sees, and the formatting over them. Any range of it can be rendered alone.

use std::ops::Range;
use std::rc::Rc;

/// In nesting order, outermost first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Quote,
    Link(Rc<str>),
    Bold,
    Italic,
    Strike,
    Code,
    /// A code block and its language, which may be empty.
    Block(Rc<str>),
}

impl Mark {
    pub fn is_verbatim(&self) -> bool {
        matches!(self, Self::Code | Self::Block(_))
    }
}

/// Sorted marks over the text from the end of the run before.
#[derive(Debug)]
struct Run {
    end: usize,
    marks: Vec<Mark>,
}

#[derive(Debug, Default)]
pub struct Styled {
    text: String,
    runs: Vec<Run>,
}

/// What a renderer writes next. Marks nest properly, and each that opens is closed.
#[derive(Debug)]
pub enum Step<'a> {
    Open(&'a Mark),
    Close(&'a Mark),
    Text(Range<usize>),
}

impl Styled {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn push(&mut self, text: &str, marks: Vec<Mark>) {
        if text.is_empty() {
            return;
        }
        self.text.push_str(text);
        let end = self.text.len();
        match self.runs.last_mut() {
            Some(run) if run.marks == marks => run.end = end,
            _ => self.runs.push(Run { end, marks }),
        }
    }

    /// Removes everything from `start` on, and returns it run by run.
    pub fn take_from(&mut self, start: usize) -> Vec<(String, Vec<Mark>)> {
        let taken: Vec<_> = self
            .runs_in(start..self.text.len())
            .map(|(range, marks)| (self.text[range].to_owned(), marks.to_vec()))
            .collect();
        let kept = self.runs.partition_point(|run| run.end < start);
        self.runs.truncate(if start == 0 { 0 } else { kept + 1 });
        if let Some(run) = self.runs.last_mut() {
            run.end = start;
        }
        self.text.truncate(start);
        taken
    }

    pub fn is_block(&self, at: usize) -> bool {
        self.runs_in(at..at + 1).any(|(_, marks)| matches!(marks, [Mark::Block(_)]))
    }

    fn runs_in(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, &[Mark])> {
        let mut start = range.start;
        self.runs[self.runs.partition_point(|run| run.end <= start)..].iter().map_while(move |run| {
            let end = run.end.min(range.end);
            (start < end).then(|| (std::mem::replace(&mut start, end)..end, run.marks.as_slice()))
        })
    }

    /// White space at the edge of a mark is moved outside it, where Discord needs it to be.
    pub fn steps(&self, range: Range<usize>) -> Vec<Step<'_>> {
        let mut steps = Vec::new();
        let mut open: &[Mark] = &[];
        // How many of the open marks have held through the white space since `written`.
        let (mut written, mut held) = (range.start, 0);
        for (run, marks) in self.runs_in(range.clone()) {
            held = open.iter().zip(marks).take(held).take_while(|(old, new)| old == new).count();
            let text = &self.text[run.clone()];
            if text.trim().is_empty() {
                continue;
            }
            let words = if marks.iter().any(Mark::is_verbatim) {
                run
            } else {
                run.end - text.trim_start().len()..run.start + text.trim_end().len()
            };
            steps.extend(open[held..].iter().rev().map(Step::Close));
            steps.extend((written < words.start).then_some(Step::Text(written..words.start)));
            steps.extend(marks[held..].iter().map(Step::Open));
            (open, written, held) = (marks, words.end, marks.len());
            steps.push(Step::Text(words));
        }
        steps.extend(open.iter().rev().map(Step::Close));
        steps
    }

    /// No formatting, and each link's address spelled out.
    pub fn plain(&self, range: Range<usize>, around_code: &str) -> String {
        let mut out = String::new();
        for step in self.steps(range) {
            match step {
                Step::Text(range) => out.push_str(&self.text[range]),
                Step::Close(Mark::Link(url)) => out.extend([" (", url, ")"]),
                Step::Open(Mark::Code) | Step::Close(Mark::Code) => out.push_str(around_code),
                Step::Open(_) | Step::Close(_) => {}
            }
        }
        out
    }
}
