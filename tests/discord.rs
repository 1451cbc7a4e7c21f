//! The Discord adapter against its fake.
