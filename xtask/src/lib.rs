//! Development support for hullform: the programs it is tested against, and the sandbox cluster.

pub mod tools;
