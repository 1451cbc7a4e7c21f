//! Agents: the models that think for biseo.

pub mod claude;
