//! The `time_*` types.

use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};
use jiff::{Span, Timestamp, Zoned};
use serde_json::json;

use super::make::MakeMode;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::manifest::Arguments;
use crate::object::{Json, JsonExt};
use crate::value::Value;

type Made = Result<Json, Diagnostic>;

/// In the order in which the provider adds them, or lets the last one win.
const UNITS: [&str; 6] = ["days", "hours", "minutes", "months", "seconds", "years"];

pub fn moment(arguments: &Arguments, mode: MakeMode) -> Made {
    let time = base(arguments, "rfc3339", mode)?;
    let mut results = results(&time, &time, ["id", "rfc3339"], []);
    // Only this type keeps the fraction of a second.
    if let Some(written) = arguments.setting("rfc3339") {
        results["id"] = written.into();
    }
    Ok(results)
}

/// Checks the durations and records the time. The caller does the waiting, so that no thread is
/// blocked.
pub fn sleep(arguments: &Arguments, mode: MakeMode) -> Made {
    arguments.duration("create_duration")?;
    arguments.duration("destroy_duration")?;
    moment(arguments, mode)
}

pub fn offset(arguments: &Arguments, mode: MakeMode) -> Made {
    let base = base(arguments, "base_rfc3339", mode)?;
    let mut end = None;
    for unit in UNITS {
        end = moved(arguments, "offset", unit, end.as_ref().unwrap_or(&base), i64::MIN)?.or(end);
    }
    let end = end.ok_or_else(|| lacks_amount(arguments, "offset"))?;
    Ok(results(&base, &end, ["id", "base_rfc3339"], ["rfc3339"]))
}

pub fn rotating(arguments: &Arguments, mode: MakeMode) -> Made {
    let base = base(arguments, "rfc3339", mode)?;
    let mut end = None;
    for unit in UNITS {
        end = match unit {
            // It has no `rotation_seconds`, and a written time takes that place in the order.
            "seconds" => written(arguments, "rotation_rfc3339")?,
            _ => moved(arguments, "rotation", unit, &base, 1)?,
        }
        .or(end);
    }
    let end = end.ok_or_else(|| lacks_amount(arguments, "rotation"))?;
    Ok(results(&base, &end, ["id", "rfc3339"], ["rotation_rfc3339"]))
}

/// Why a `time_rotating` must be replaced although its arguments may be unchanged.
pub fn replacement_cause(old: &Json, now: Timestamp) -> Option<String> {
    let end: Timestamp = old["rotation_rfc3339"].text().parse().ok()?;
    (end < now).then(|| "its rotation time".to_owned())
}

/// The arguments that give the results of an update in place, which keeps the `old` base time.
/// `None` for a type whose results an update leaves alone.
pub fn for_update(
    ty: &str,
    arguments: &Arguments,
    body: &Json,
    old: &Json,
) -> Option<Outcome<Arguments>> {
    let base = match ty {
        "time_offset" => "base_rfc3339",
        "time_rotating" => "rfc3339",
        _ => return None,
    };
    // The body has what `ignore_changes` keeps.
    let values = arguments.iter().map(|(it, _)| (it.name, Value::from_json(&body[it.name])));
    let arguments = arguments.clone().with_values(values.collect());
    Some(arguments.map(|it| it.with_default(base, Value::from_json(&old[base]))))
}

fn lacks_amount(arguments: &Arguments, prefix: &str) -> Diagnostic {
    Diagnostic::error(format!("one of the `{prefix}_` arguments is required")).at(&arguments.header)
}

fn base(arguments: &Arguments, name: &str, mode: MakeMode) -> Result<Zoned, Diagnostic> {
    Ok(written(arguments, name)?.unwrap_or_else(|| mode.now().to_zoned(TimeZone::UTC)))
}

/// A time keeps the offset that it is written with.
fn written(arguments: &Arguments, name: &str) -> Result<Option<Zoned>, Diagnostic> {
    let parse = |text: &str| {
        let offset = Pieces::parse(text).ok()?.to_numeric_offset()?;
        Some(text.parse::<Timestamp>().ok()?.to_zoned(offset.to_time_zone()))
    };
    let invalid = || arguments.invalid(name, "write it as in 2026-01-31T12:00:00Z");
    arguments.setting(name).map(|text| parse(text).ok_or_else(invalid)).transpose()
}

/// `start` plus an argument such as `offset_days`, if that is set.
fn moved(
    arguments: &Arguments,
    prefix: &str,
    unit: &str,
    start: &Zoned,
    least: i64,
) -> Result<Option<Zoned>, Diagnostic> {
    let name = format!("{prefix}_{unit}");
    if arguments.get(&name).is_null() {
        return Ok(None);
    }
    let (amount, span) = (arguments.whole_number(&name, least..=i64::MAX)?, Span::new());
    let span = match unit {
        "years" => span.try_years(amount),
        "months" => span.try_months(amount),
        "days" => span.try_days(amount),
        "hours" => span.try_hours(amount),
        "minutes" => span.try_minutes(amount),
        _ => span.try_seconds(amount),
    };
    // In Go a day that the month lacks runs over: a month after 31 January is in March.
    let days = Span::new().days(start.day() - 1);
    let end = span.and_then(|span| start.first_of_month()?.checked_add(span)?.checked_add(days));
    end.map(Some).map_err(|_| arguments.invalid(&name, "it leads beyond the year 9999"))
}

/// The parts of `end`, with the names under which each time is given whole.
fn results<const N: usize>(
    base: &Zoned,
    end: &Zoned,
    of_base: [&str; 2],
    of_end: [&str; N],
) -> Json {
    let mut results = json!({
        "unix": end.timestamp().as_second(),
        "year": end.year(), "month": end.month(), "day": end.day(),
        "hour": end.hour(), "minute": end.minute(), "second": end.second(),
    });
    for (name, time) in of_base.map(|it| (it, base)).into_iter().chain(of_end.map(|it| (it, end))) {
        let zone = if time.offset() == Offset::UTC { "Z" } else { "%:z" };
        results[name] = time.strftime(&format!("%Y-%m-%dT%H:%M:%S{zone}")).to_string().into();
    }
    results
}
