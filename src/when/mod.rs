//! Reads the time out of a Korean or English sentence.
