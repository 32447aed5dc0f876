//! Making up a name as the server does for `generateName`.

/// The server's own: no vowels, so no words.
const LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_LENGTH: usize = 5;
const LONGEST_NAME: usize = 63;

pub fn generate(prefix: &str) -> String {
    let random = uuid::Uuid::new_v4()
        .into_bytes()
        .map(|byte| char::from(LETTERS[usize::from(byte) % LETTERS.len()]));
    prefix
        .chars()
        .take(LONGEST_NAME - SUFFIX_LENGTH)
        .chain(random.into_iter().take(SUFFIX_LENGTH))
        .collect()
}
