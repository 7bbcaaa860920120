//! What follows for a DXIL library from which of its functions survive.

mod runtime_data;
mod subobjects;
