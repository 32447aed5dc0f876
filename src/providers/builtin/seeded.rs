//! Go's `math/rand`, so that a `seed` gives what it gives in Terraform. It is not for secrets.

use std::collections::VecDeque;
use std::num::Wrapping;
use std::sync::LazyLock;

/// Each number is the sum of those that came this many, and `SHORT_LAG`, before it.
const LONG_LAG: usize = 607;
const SHORT_LAG: usize = 273;
const GAP: usize = LONG_LAG - SHORT_LAG;
/// Go mixes each seed with the state that this many steps make of the seed 1.
const WARM_UP: u64 = 7_800_000_000_000;

type Word = Wrapping<u64>;

/// That state, in the order of Go's array. It is reached by squaring, as `x^WARM_UP` is.
static WARM: LazyLock<Vec<Word>> = LazyLock::new(|| {
    let mut weights = vec![Wrapping(1)];
    for bit in (0..=WARM_UP.ilog2()).rev() {
        weights = squared(&weights, usize::from(WARM_UP >> bit & 1 == 1));
    }
    let mut generator = Seeded::of_array(&spread(1, 10));
    let mut warm = vec![Wrapping(0); LONG_LAG];
    for step in WARM_UP..WARM_UP + LONG_LAG as u64 {
        warm[position(step)] = weights.iter().zip(&generator.0).map(|(a, b)| a * b).sum();
        generator.next();
    }
    warm
});

/// The last `LONG_LAG` numbers, the oldest first.
pub struct Seeded(VecDeque<Word>);

impl Seeded {
    /// The provider seeds with the CRC-64 of the text, by ISO's polynomial.
    pub fn new(seed: &str) -> Self {
        let shift = |sum: u64, _| sum >> 1 ^ ((sum & 1) * 0xD800_0000_0000_0000);
        let checksum =
            !seed.bytes().fold(!0, |sum, byte| (0..8).fold(sum ^ u64::from(byte), shift));
        let array = spread(checksum.cast_signed(), 20).into_iter().zip(&*WARM).map(|(a, b)| a ^ b);
        Self::of_array(&Vec::from_iter(array))
    }

    fn of_array(array: &[Word]) -> Self {
        Self((0..LONG_LAG as u64).map(|step| array[position(step)]).collect())
    }

    fn next(&mut self) -> u64 {
        let number = self.0[0] + self.0[GAP];
        self.0.pop_front();
        self.0.push_back(number);
        number.0
    }

    /// `Intn`: a number below `end`, which is from 1 to 2^63.
    pub fn below(&mut self, end: u64) -> u64 {
        let bits = if end < 1 << 31 { 31 } else { 63 };
        let fair = (1 << bits) - (1 << bits) % end;
        loop {
            let number = self.next() << 1 >> (64 - bits);
            if number < fair {
                return number % end;
            }
        }
    }
}

/// Where Go's array holds the number that a step replaces.
fn position(step: u64) -> usize {
    (GAP - 1 + LONG_LAG - (step % LONG_LAG as u64) as usize) % LONG_LAG
}

/// Fills an array from a Lehmer generator, with three of its numbers in each word.
fn spread(seed: i64, shift: usize) -> Vec<Word> {
    const MODULUS: i64 = (1 << 31) - 1;
    let mut state = Some(seed.rem_euclid(MODULUS)).filter(|it| *it != 0).unwrap_or(89_482_311);
    let mut next = || {
        state = state * 48_271 % MODULUS;
        Wrapping(state.cast_unsigned())
    };
    (0..20).for_each(|_| _ = next());
    (0..LONG_LAG).map(|_| next() << (2 * shift) ^ next() << shift ^ next()).collect()
}

/// The square of a polynomial times `x^shift`, where `x^LONG_LAG` is `x^GAP + 1`.
fn squared(polynomial: &[Word], shift: usize) -> Vec<Word> {
    let mut product = vec![Wrapping(0); 2 * polynomial.len()];
    for (power, a) in polynomial.iter().enumerate() {
        product[power + shift..].iter_mut().zip(polynomial).for_each(|(sum, b)| *sum += a * b);
    }
    for power in (LONG_LAG..product.len()).rev() {
        let excess = product[power];
        product[power - LONG_LAG] += excess;
        product[power - SHORT_LAG] += excess;
    }
    product.truncate(LONG_LAG);
    product
}
