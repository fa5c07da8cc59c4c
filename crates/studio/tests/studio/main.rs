//! Drives the real interface as a user would, with no graphics driver.

mod creases;
mod fits;
mod frames;
mod journeys;
mod keeping;
mod loads;
mod phone;
mod pins;
mod showing;
mod user;
