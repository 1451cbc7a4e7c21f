//! Speech fixtures and the model that tests share.
