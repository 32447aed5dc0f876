//! Values in the shape of a plugin's schema. Nothing here calls a plugin.

pub mod arguments;
pub mod diff;
pub mod ignore;
pub mod marks;
pub mod proposed;
pub mod schema;
pub mod tree;
pub mod wire;

#[cfg(test)]
mod tests;
