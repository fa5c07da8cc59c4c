//! Numbers as messages and summaries give them.

use glam::DVec3;

/// A number to four significant digits.
pub(crate) fn rounded(number: f64) -> String {
    let short: f64 = format!("{number:.3e}").parse().unwrap_or(number) + 0.0;
    if short != 0.0 && !(1e-4..1e7).contains(&short.abs()) { format!("{short:e}") } else { short.to_string() }
}

/// A point as a scene would give it, to about a thousandth of `size`.
pub(crate) fn brief(point: DVec3, size: f64) -> String {
    let decimals = (3.0 - size.log10().floor()).clamp(0.0, 30.0);
    format!(
        "{:.*}",
        decimals as usize,
        (point * 10.0_f64.powf(decimals)).round() / 10.0_f64.powf(decimals) + 0.0
    )
}
