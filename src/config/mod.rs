//! Modules, their variables and references, and where they come from.

mod source;
