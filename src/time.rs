//! Wall-clock time as the wire formats carry it.

use jiff::Timestamp;

pub fn now_ms() -> i64 {
    Timestamp::now().as_millisecond()
}

/// Always with three decimals, so that the texts sort as the times do.
pub fn iso(ms: i64) -> String {
    format!("{:.3}", Timestamp::from_millisecond(ms).unwrap_or_default())
}

pub fn now_iso() -> String {
    iso(now_ms())
}

/// A bare date is its midnight in UTC. A query string turns the `+` of an offset into a space.
pub fn parse_ms(text: &str) -> Result<i64, String> {
    text.parse::<Timestamp>()
        .or_else(|_| text.replace(' ', "+").parse())
        .or_else(|_| format!("{text}T00:00:00Z").parse())
        .map(Timestamp::as_millisecond)
        .map_err(|_| format!("`{text}` is not a time. Write it like 2027-01-05T09:00:00Z."))
}
