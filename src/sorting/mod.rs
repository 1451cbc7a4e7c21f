//! Sorts a brain dump into tasks, ideas, decisions, people and notes, by rules.
