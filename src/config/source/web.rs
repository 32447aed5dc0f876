//! Web pages that point to a module, with `X-Terraform-Get` or a `<meta>` tag.

use regex::Regex;
use url::Url;

use super::address::Package;
use super::archive;
use crate::diagnostic::Diagnostic;
use crate::download::{Http, LOGIN_HINT, MAX_PAGE_MEBIBYTES, Result, redact};

pub const POINTER_HEADER: &str = "x-terraform-get";
const IF_GIT: &str = "if it is a git repository, put `git::` before it";
const MAX_PAGES: usize = 10;

/// Follows pages to a repository or an archive. Returns it with the subdirectory that they name.
pub fn follow(http: &Http, start: &Package) -> Result<(Package, String)> {
    let (mut package, mut subdirectory) = (start.clone(), String::new());
    for _ in 0..=MAX_PAGES {
        let (next, outer) = match &package {
            Package::Web(url) if !archive::is_archive(url) => follow_page(http, url)?,
            _ => return Ok((package, subdirectory)),
        };
        (package, subdirectory) = (next, format!("{outer}/{subdirectory}"));
    }
    Err(Diagnostic::error(format!("over {MAX_PAGES} pages in a row point to another page")))
}

fn follow_page(http: &Http, page: &Url) -> Result<(Package, String)> {
    let mut url = page.clone();
    url.query_pairs_mut().append_pair("terraform-get", "1");
    let response = http.get(&url, None)?.success(LOGIN_HINT).map_err(|error| error.hint(IF_GIT))?;
    let base = response.url.clone();
    let pointer = match response.header(POINTER_HEADER) {
        Some(pointer) => Some(pointer.into()),
        None => meta_tag(&String::from_utf8_lossy(&response.bytes(MAX_PAGE_MEBIBYTES)?)),
    };
    let pointer = pointer.ok_or_else(|| {
        let message = format!("{} does not say where the module is", redact::url(page));
        Diagnostic::error(message)
            .hint(IF_GIT)
            .hint("if it is an archive, add `?archive=zip` or `?archive=tar.gz`")
    })?;
    Package::named_by(&base, &pointer)
}

/// The content of `<meta name="terraform-get" content="...">`.
pub fn meta_tag(page: &str) -> Option<String> {
    let tags =
        Regex::new(r#"(?i)<meta\s[^>]*\bname\s*=\s*["']?terraform-get["'\s/>][^>]*"#).ok()?;
    let content = Regex::new(r#"(?i)\bcontent\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))"#).ok()?;
    let (_, [text]) = content.captures(tags.find(page)?.as_str())?.extract();
    Some(text.replace("&amp;", "&"))
}
