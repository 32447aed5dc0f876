//! The parts that need no server. `tests/e2e/module_sources.rs` has the rest.

use super::*;
use crate::diagnostic::Source;
use crate::download::DEFAULT_HOST;

fn meaning(source: &str) -> String {
    let Address { location, subdirectory } = match Address::parse(source) {
        Ok(address) => address,
        Err(error) => return error.message.clone(),
    };
    let location = match location {
        Location::Local(path) => format!("local {}", path.display()),
        Location::Registry(module) => format!("registry {module}").replace(DEFAULT_HOST, "DEFAULT"),
        Location::Package(package) => package.identity(),
    };
    format!("{} | {subdirectory}", location.trim_end()).trim_end_matches([' ', '|']).into()
}

#[test]
fn each_form_of_source_is_recognised() {
    for (source, expected) in [
        ("./a/b/c", "local ./a/b/c"),
        (r"..\modules\web", "local ../modules/web"),
        ("..", "local .."),
        ("/srv/web", "local /srv/web"),
        ("file:///srv/my%20web", "local /srv/my web"),
        ("acme/web/kubernetes", "registry DEFAULT/acme/web/kubernetes"),
        ("acme/web/k8s//modules/a", "registry DEFAULT/acme/web/k8s | modules/a"),
        ("Example.TEST:443/acme/web/k8s", "registry example.test/acme/web/k8s"),
        ("example.test:8443/acme/web/k8s", "registry example.test:8443/acme/web/k8s"),
        ("github.com/acme/web", "git::https://github.com/acme/web.git"),
        ("github.com/acme/web/a", "git::https://github.com/acme/web.git | a"),
        ("github.com/acme/web.git//a?ref=v1", "git::https://github.com/acme/web.git v1 | a"),
        ("bitbucket.org/acme/web/a//b", "git::https://bitbucket.org/acme/web.git | a/b"),
        ("git@example.test:acme/web.git//a", "git::ssh://git@example.test/acme/web.git | a"),
        ("git::me@example.test:web?ref=a/b", "git::ssh://me@example.test/web a/b"),
        ("git::ssh://git@example.test:22/web", "git::ssh://git@example.test:22/web"),
        ("git::https://example.test/web.git//?ref=v1+b", "git::https://example.test/web.git v1+b"),
        ("git::https://me:pw@example.test/web?depth=1", "git::https://example.test/web"),
        ("git://example.test/web", "git::git://example.test/web"),
        ("git::/srv/web//a", "git::file:///srv/web | a"),
        ("http://[::1]/web.zip//*?x=//", "http://[::1]/web.zip?x=// | *"),
        ("s3::https://example.test/web.zip", "`s3` module sources are not supported"),
        ("b.s3.amazonaws.com/web.zip", "`s3` module sources are not supported"),
        ("gcs::https://example.test/web", "`gcs` module sources are not supported"),
        ("hg::http://example.test/web", "`hg` module sources are not supported"),
        ("oci://example.test/web", "`oci` module sources are not supported"),
        ("git::ftp://example.test/web", "git cannot fetch a `ftp` URL"),
        ("git::ext::program", "this is not a module source"),
        ("git::/srv/web?ref=--help", "`?ref=` must name a branch, a tag or a commit"),
        ("git::/srv/web?ref=v1//a", "`?ref=` must name a branch, a tag or a commit"),
        ("git::/srv/web?sshkey=a", "`?sshkey=` is not supported"),
        ("git::/srv/web?tag=a", "a git source takes only `?ref=` and `?depth=`"),
        ("modules/web", "this is not a module source"),
        ("", "this is not a module source"),
    ] {
        assert_eq!(meaning(source), expected, "{source}");
    }
}

#[test]
fn a_local_directory_is_cleaned_and_stays_relative() {
    let span = Span::new(&Source::new("main.tf", ""), 0..0);
    for (caller, source, expected) in
        [(".", "./src/", "src"), ("src/config", r"..\syntax", "src/syntax"), ("src", "../", ".")]
    {
        let caller = Path::new(caller);
        let call = ModuleSource { address: "", source, source_span: &span, version: None, caller };
        let directory = Fetcher::new(&Environment::for_tests(), false).directory(&call).unwrap();
        assert_eq!(directory.to_str(), Some(expected));
    }
    assert_eq!(path::clean("a/../../b/.".as_ref()).to_str(), Some("../b"));
}

#[test]
fn a_page_is_read() {
    let page = "<meta name=a content=b><META content='git::x?a=1&amp;b=2' name=\"terraform-get\"/>";
    assert_eq!(web::meta_tag(page).as_deref(), Some("git::x?a=1&b=2"));
    assert_eq!(web::meta_tag("<meta name=\"terraform-gets\" content=\"a\">"), None);
}
