//! Writes quantities as the API server stores them, so that an unchanged one compares equal.

/// The finest powers of ten that the server keeps. It rounds up to them.
pub const NANO: i32 = -9;
pub const MILLI: i32 = -3;

/// The decimal suffixes, from nano upwards in steps of a thousand.
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

#[derive(Clone, Copy)]
enum Suffix {
    /// A power of ten, written as a letter.
    Decimal(i32),
    /// A power of ten, written as in `e3`.
    Exponent(i32),
    /// A power of 1024.
    Binary(u32),
}

/// The canonical form of a quantity, or `None` if `text` is not one. One that overflows is left as
/// it is.
pub fn canonical(text: &str, finest: i32) -> Option<String> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
    let (number, suffix) = unsigned.split_at(end);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let suffix = Suffix::parse(suffix)?;
    if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
        return None;
    }
    Some(match rewrite(whole, fraction, suffix, finest) {
        Some(amount) if text.starts_with('-') && amount != "0" => format!("-{amount}"),
        Some(amount) => amount,
        None => text.to_owned(),
    })
}

/// The size of a quantity that is not negative, near enough to compare two.
pub fn magnitude(text: &str) -> Option<f64> {
    let (number, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let factor = match Suffix::parse(suffix)? {
        Suffix::Decimal(exponent) | Suffix::Exponent(exponent) => 10_f64.powi(exponent),
        Suffix::Binary(power) => 1024_f64.powf(power.into()),
    };
    Some(number.parse::<f64>().ok()? * factor)
}

impl Suffix {
    fn parse(text: &str) -> Option<Self> {
        let decimal = DECIMAL.iter().zip((NANO..).step_by(3)).find(|(name, _)| **name == text);
        let binary = BINARY.iter().zip(0..).find(|(name, _)| **name == text);
        match (decimal, binary) {
            (Some((_, exponent)), _) => Some(Self::Decimal(exponent)),
            (_, Some((_, power))) => Some(Self::Binary(power)),
            _ => text.strip_prefix(['e', 'E'])?.parse().ok().map(Self::Exponent),
        }
    }
}

fn rewrite(whole: &str, fraction: &str, suffix: Suffix, finest: i32) -> Option<String> {
    let digits: u128 = [whole, fraction].concat().parse().ok()?;
    let (digits, exponent) = match suffix {
        Suffix::Decimal(exponent) | Suffix::Exponent(exponent) => (digits, exponent),
        Suffix::Binary(power) => (digits.checked_mul(1024_u128.pow(power))?, 0),
    };
    // From here on the value is `amount` times ten to the `exponent`.
    let shift = exponent.checked_sub(i32::try_from(fraction.len()).ok()?)?.checked_sub(finest)?;
    let scale = 10_u128.checked_pow(shift.unsigned_abs())?;
    let amount = if shift < 0 { digits.div_ceil(scale) } else { digits.checked_mul(scale)? };
    if amount == 0 {
        return Some("0".into());
    }

    let one = 10_u128.pow(finest.unsigned_abs());
    if matches!(suffix, Suffix::Binary(_)) && amount.is_multiple_of(1024 * one) {
        let (amount, steps) = divide_out(amount / one, 1024);
        return Some(format!("{amount}{}", BINARY.get(steps)?));
    }
    let (amount, steps) = divide_out(amount, 1000);
    let exponent = finest + 3 * i32::try_from(steps).ok()?;
    Some(match suffix {
        Suffix::Exponent(_) if exponent != 0 => format!("{amount}e{exponent}"),
        _ => format!("{amount}{}", DECIMAL.get(usize::try_from((exponent - NANO) / 3).ok()?)?),
    })
}

fn divide_out(mut amount: u128, base: u128) -> (u128, usize) {
    let mut steps = 0;
    while amount.is_multiple_of(base) {
        amount /= base;
        steps += 1;
    }
    (amount, steps)
}
