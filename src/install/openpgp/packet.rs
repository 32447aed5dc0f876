//! The encoding of OpenPGP: armor, packets and their fields.

use base64::prelude::*;

pub const SIGNATURE: u8 = 2;
pub const PUBLIC_KEY: u8 = 6;
pub const PUBLIC_SUBKEY: u8 = 14;

pub struct Packet<'a> {
    pub tag: u8,
    pub body: &'a [u8],
}

/// The bytes that are still to be read. Each method returns `None` at an early end.
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        Some(self.take(width)?.iter().fold(0, |number, byte| number << 8 | usize::from(*byte)))
    }

    /// A field that starts with its length, in `width` bytes.
    pub fn counted(&mut self, width: usize) -> Option<&'a [u8]> {
        let length = self.number(width)?;
        self.take(length)
    }

    /// A large integer, which starts with its length in bits.
    pub fn integer(&mut self) -> Option<&'a [u8]> {
        let bits = self.number(2)?;
        self.take(bits.div_ceil(8))
    }

    fn packet(&mut self) -> Option<Packet<'a>> {
        let header = self.byte()?;
        let (tag, body) = match (header >> 6, header & 3) {
            (0b11, _) => (header & 0x3f, self.body_in_new_format()?),
            (0b10, 3) => (header >> 2 & 0xf, self.take(self.0.len())?),
            (0b10, size) => (header >> 2 & 0xf, self.counted(1 << size)?),
            _ => return None,
        };
        Some(Packet { tag, body })
    }

    fn body_in_new_format(&mut self) -> Option<&'a [u8]> {
        let length = match self.number(1)? {
            first @ ..192 => first,
            first @ ..224 => ((first - 192) << 8) + self.number(1)? + 192,
            255 => self.number(4)?,
            // A body in several parts, which no key or signature has.
            _ => return None,
        };
        self.take(length)
    }
}

/// The packets, up to the first that is damaged.
pub fn all(bytes: &[u8]) -> impl Iterator<Item = Packet<'_>> {
    let mut fields = Fields(bytes);
    std::iter::from_fn(move || fields.packet())
}

/// The bytes of each armored block in `text`.
pub fn unarmored(text: &str) -> Vec<u8> {
    let blocks = text.split("-----BEGIN PGP ").skip(1).filter_map(|block| {
        let lines = block.lines().skip(1).map(str::trim).skip_while(|line| line.contains(':'));
        // The checksum of the armor follows the data, and starts with `=`.
        let data: String = lines.take_while(|line| !line.starts_with(['=', '-'])).collect();
        BASE64_STANDARD.decode(data).ok()
    });
    blocks.flatten().collect()
}
