//! A package that a server offers, and its download.

use http::header::CONTENT_LENGTH;
use url::Url;

use super::checksum::Checksums;
use super::folder::{MAX_MEBIBYTES, platform};
use crate::diagnostic::Diagnostic;
use crate::download::{Http, LOGIN_HINT, Result, redact};

/// Is told the bytes that have arrived, and how many there are in all, if the server says so.
pub type Progress<'a> = &'a dyn Fn(u64, Option<u64>);

/// What a registry or a mirror says of one version for this platform.
pub struct Offer {
    pub url: Url,
    /// The package must have one of these, unless there is none.
    pub checksums: Vec<String>,
    /// The checksums of every platform's package, for the lock file.
    pub of_all_platforms: Vec<String>,
    /// The id of the key that signed them.
    pub signed_by: Option<String>,
}

impl Offer {
    pub fn download(&self, http: &Http, progress: Progress) -> Result<Vec<u8>> {
        let response = http.get(&self.url, None)?.success(LOGIN_HINT)?;
        let size = response.header(CONTENT_LENGTH.as_str()).and_then(|it| it.parse().ok());
        progress(0, size);
        response.bytes_with_progress(MAX_MEBIBYTES, |done| progress(done, size))
    }

    pub fn check(&self, checksums: &Checksums) -> Result<()> {
        if checksums.satisfy(&self.checksums) { Ok(()) } else { Err(self.mismatch()) }
    }

    pub fn mismatch(&self) -> Diagnostic {
        let url = redact::url(&self.url);
        Diagnostic::error(format!("{url} does not have the checksum that is published for it"))
            .hint("try again; if it still differs, tell those who run the server")
    }
}

/// Resolves a link in the answer that came from `page`.
pub fn link(page: &Url, target: &str) -> Result<Url> {
    let url = page.join(target).ok().filter(|it| ["http", "https"].contains(&it.scheme()));
    url.ok_or_else(|| Diagnostic::error(format!("{} has an invalid link", redact::url(page))))
}

pub fn not_for_this_platform(version: &str) -> Diagnostic {
    Diagnostic::error(format!("version {version} has no package for {}", platform().join("_")))
        .hint("ask for another `version` in `required_providers`")
}
