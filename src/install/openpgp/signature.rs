//! A signature packet.

use super::packet::{Fields, Packet, SIGNATURE};

const OF_BINARY: u8 = 0x00;
const OF_TEXT: u8 = 0x01;
pub const KEY_REVOCATION: u8 = 0x20;
pub const SUBKEY_REVOCATION: u8 = 0x28;

pub struct Signature<'a> {
    pub kind: u8,
    pub hash: Hash,
    /// The start of the packet, which is signed together with the document.
    signed_fields: &'a [u8],
    /// One for RSA, and two for the others.
    pub integers: Vec<&'a [u8]>,
}

#[derive(Clone, Copy)]
pub enum Hash {
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

impl<'a> Signature<'a> {
    pub fn read(packet: &Packet<'a>) -> Option<Self> {
        let mut fields = Fields(packet.body);
        let (SIGNATURE, &[4, kind, _algorithm, hash]) = (packet.tag, fields.take(4)?) else {
            return None;
        };
        let hash = match hash {
            2 => Hash::Sha1,
            8 => Hash::Sha256,
            9 => Hash::Sha384,
            10 => Hash::Sha512,
            _ => return None,
        };
        let signed_fields = &packet.body[..6 + fields.counted(2)?.len()];
        let (_unsigned_fields, _start_of_digest) = (fields.counted(2)?, fields.take(2)?);
        let integers = std::iter::from_fn(|| fields.integer()).collect();
        Some(Self { kind, hash, signed_fields, integers })
    }

    /// What the key has signed, if this is a signature of `document`.
    pub fn message(&self, document: &[u8]) -> Option<Vec<u8>> {
        let document = match self.kind {
            OF_BINARY => document.to_vec(),
            OF_TEXT => {
                str::from_utf8(document).ok()?.replace("\r\n", "\n").replace('\n', "\r\n").into()
            }
            _ => return None,
        };
        let length = u32::try_from(self.signed_fields.len()).ok()?.to_be_bytes();
        Some([&document, self.signed_fields, &[4, 0xff], &length].concat())
    }
}
