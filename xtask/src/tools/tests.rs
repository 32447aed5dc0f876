//! Tests of finding and installing tools, against a release server on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::*;

static ARCHIVE_REQUESTS: AtomicUsize = AtomicUsize::new(0);

/// The URL of a release with a bare program, an archived one, and one that was tampered with.
static RELEASE: LazyLock<String> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("v1")).unwrap();
    fs::write(folder.path().join("v1/packed"), "#!/bin/sh\necho packed").unwrap();
    let mut tar = Command::new("tar");
    let archive = tar.args(["-czf", "-", "v1"]).current_dir(&folder).output().unwrap().stdout;
    let bare = b"#!/bin/sh\necho bare".to_vec();
    let sums = format!("0000  other.zip\n{}  packed.tar.gz\n", release::sha256(&archive));
    let files = [
        ("/bare.sha256", release::sha256(&bare).into_bytes()),
        ("/bare", bare),
        ("/tampered", b"something else".to_vec()),
        ("/SHA256SUMS", sums.into_bytes()),
        ("/packed.tar.gz", archive),
    ];
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = head[0].split(' ').nth(1).unwrap();
            ARCHIVE_REQUESTS.fetch_add(path.ends_with(".tar.gz").into(), Ordering::SeqCst);
            let reply = match files.iter().find(|(name, _)| *name == path) {
                Some((_, body)) => [b"HTTP/1.0 200 OK\r\n\r\n", &body[..]].concat(),
                None => b"HTTP/1.0 404 Not Found\r\n\r\n".to_vec(),
            };
            stream.write_all(&reply).unwrap();
        }
    });
    url
});

fn download(program: &'static str, file: &str, checksums: &str) -> Download {
    let member = file.ends_with(".tar.gz").then(|| format!("v1/{program}"));
    let folder_url = RELEASE.clone();
    Download { program, folder_url, file: file.into(), member, checksums: checksums.into() }
}

const EXAMPLE: Tool = Tool {
    folder: "example-1.0",
    programs: &["bare", "packed"],
    data: &[],
    conda_packages: &[],
    downloads: Some(|| {
        Ok(vec![
            download("bare", "bare", "bare.sha256"),
            download("packed", "packed.tar.gz", "SHA256SUMS"),
        ])
    }),
};

fn install_without_conda(tool: &Tool, cache: &Path) -> Result<PathBuf> {
    install::once(tool, cache, &SearchPath(cache.into()))
}

#[test]
fn racing_installs_download_once_and_replace_an_interrupted_one() {
    let cache = tempfile::tempdir().unwrap();
    let prefix = cache.path().join(EXAMPLE.folder);
    fs::create_dir_all(prefix.join("left-over")).unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| install_without_conda(&EXAMPLE, cache.path()).unwrap());
        }
    });
    assert_eq!(ARCHIVE_REQUESTS.load(Ordering::SeqCst), 1);
    assert!(!prefix.join("left-over").exists());
    for program in EXAMPLE.programs {
        let printed = stdout_of(&mut Command::new(prefix.join("bin").join(program))).unwrap();
        assert_eq!(printed.trim(), *program);
    }
}

#[test]
fn a_download_that_cannot_be_verified_is_not_installed() {
    for (file, checksums, reason) in [
        ("tampered", "bare.sha256", "was published"),
        ("bare", "SHA256SUMS", "SHA256SUMS does not list bare"),
        ("bare", "missing", "404"),
    ] {
        let bin = tempfile::tempdir().unwrap();
        let error = download("bare", file, checksums).install(bin.path()).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
        assert_eq!(fs::read_dir(&bin).unwrap().count(), 0);
    }
}

#[test]
fn a_failed_install_is_not_taken_for_done() {
    let cache = tempfile::tempdir().unwrap();
    let downloads = || Ok(vec![download("bare", "tampered", "bare.sha256")]);
    let tool = Tool { downloads: Some(downloads), ..EXAMPLE };
    assert!(install_without_conda(&tool, cache.path()).is_err());
    assert!(install_without_conda(&tool, cache.path()).is_err());
}

#[test]
fn a_tool_is_taken_from_path_only_when_it_is_whole() {
    let prefix = tempfile::tempdir().unwrap();
    let bin = prefix.path().join("bin");
    let path = SearchPath(bin.clone().into());
    let tool = Tool { data: &["plugins"], ..EXAMPLE };
    fs::create_dir(&bin).unwrap();
    fs::write(bin.join("bare"), "").unwrap();
    assert_eq!(EXAMPLE.find_on(&path, "bare"), None);
    fs::write(bin.join("packed"), "").unwrap();
    assert_eq!(tool.find_on(&path, "bare"), None);
    fs::create_dir(prefix.path().join("plugins")).unwrap();
    assert_eq!(tool.find_on(&path, "bare"), Some(bin.join("bare")));
}
