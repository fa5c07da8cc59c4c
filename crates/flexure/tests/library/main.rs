//! The library as a program uses it. These are one program, so that they are linked once and share all cores.

mod characters;
mod common;
mod contact;
mod folding;
mod forces;
mod frames;
mod invariance;
mod layout;
mod paths;
mod released;
mod sheets;
mod skins;
mod solids;
mod springs;
mod structures;
