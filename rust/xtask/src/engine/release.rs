//! The official build of Godot, downloaded into the cache and checked against its checksum.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};

use crate::workspace;

pub const OFFICIAL_HOST: &str = "https://github.com/godotengine/godot-builds/releases/download";
const VERSION: &str = "4.6.3-stable";
const CHECKSUMS: &str = "SHA512-SUMS.txt";

/// The download for one system.
pub struct Release {
    archive: String,
    /// The editor's path inside the archive.
    program: String,
}

impl Release {
    pub fn for_system(os: &str, arch: &str) -> Result<Self> {
        let platform = match (os, arch) {
            ("linux", "x86_64") => "linux.x86_64",
            ("linux", "aarch64") => "linux.arm64",
            ("windows", "x86_64") => "win64",
            ("windows", "aarch64") => "windows_arm64",
            ("macos", _) => "macos.universal",
            _ => bail!("Ferrokit knows no Godot release for {os} on {arch}"),
        };
        let name = format!("Godot_v{VERSION}_{platform}");
        let (archive, program) = match os {
            "windows" => (format!("{name}.exe.zip"), format!("{name}_console.exe")),
            "macos" => (
                format!("{name}.zip"),
                "Godot.app/Contents/MacOS/Godot".into(),
            ),
            _ => (format!("{name}.zip"), name),
        };
        Ok(Self { archive, program })
    }

    pub fn installed(&self, cache: &Path) -> Option<PathBuf> {
        Some(folder(cache).join(&self.program)).filter(|program| program.is_file())
    }

    /// Nothing reaches its place in the cache until it is whole and checked.
    pub fn install(&self, host: &str, cache: &Path) -> Result<PathBuf> {
        workspace::announce(format_args!("Downloading {}", self.archive));
        fs::create_dir_all(cache)?;
        let staging = tempfile::tempdir_in(cache)?;
        let sums = fs::read_to_string(download(host, CHECKSUMS, staging.path())?)?;
        let expected = self.checksum_in(&sums)?;
        let archive = download(host, &self.archive, staging.path())?;

        workspace::announce("Checking and unpacking it");
        let actual = checksum(&fs::read(&archive)?);
        ensure!(
            actual.eq_ignore_ascii_case(expected),
            "{} does not match its checksum, and was thrown away",
            self.archive
        );
        let unpacked = staging.path().join("unpacked");
        zip::ZipArchive::new(File::open(archive)?)?.extract(&unpacked)?;
        let program = unpacked.join(&self.program);
        ensure!(
            program.is_file(),
            "{} holds no {}",
            self.archive,
            self.program
        );
        #[cfg(unix)]
        fs::set_permissions(program, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;

        if folder(cache).exists() {
            fs::remove_dir_all(folder(cache))?;
        }
        fs::rename(unpacked, folder(cache))?;
        Ok(folder(cache).join(&self.program))
    }

    fn checksum_in<'a>(&self, sums: &'a str) -> Result<&'a str> {
        sums.lines()
            .filter_map(|line| line.split_once(' '))
            .find(|(_, name)| name.trim_matches([' ', '*']) == self.archive)
            .map(|(sum, _)| sum)
            .with_context(|| format!("{CHECKSUMS} does not list {}", self.archive))
    }
}

fn checksum(bytes: &[u8]) -> String {
    let digest = Sha512::digest(bytes);
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn folder(cache: &Path) -> PathBuf {
    cache.join(format!("godot-{VERSION}"))
}

/// Windows and macOS come with curl, which knows the machine's proxies and certificates and saves
/// every checkout from compiling a TLS stack.
fn download(host: &str, name: &str, folder: &Path) -> Result<PathBuf> {
    let url = format!("{}/{VERSION}/{name}", host.trim_end_matches('/'));
    let file = folder.join(name);
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--location", "--proto-redir", "=https"])
        .args(["--connect-timeout", "30", "--speed-time", "60"])
        .args(["--progress-bar", "--output"])
        .arg(&file)
        .args(["--url", &url]);
    #[cfg(test)]
    curl.args(["--silent", "--noproxy", "127.0.0.1"]);
    workspace::run(&mut curl).with_context(|| format!("could not download {url}"))?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Cursor, Write};
    use std::net::TcpListener;

    use super::*;

    /// Serves files on the loopback interface, and gives the address.
    fn serve(files: Vec<(String, Vec<u8>)>) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request: String = lines.take_while(|line| !line.is_empty()).collect();
                let is_asked = |name| request.starts_with(&format!("GET /{VERSION}/{name} "));
                let (status, body) = match files.iter().find(|(name, _)| is_asked(name)) {
                    Some((_, body)) => ("200 OK", body.as_slice()),
                    None => ("404 Not Found", &[][..]),
                };
                let head = format!(
                    "HTTP/1.0 {status}\r\nContent-Length: {}\r\n\r\n",
                    body.len()
                );
                stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
            }
        });
        host
    }

    fn archive_of(name: &str) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let options = zip::write::SimpleFileOptions::default();
        zip.start_file(name, options).unwrap();
        zip.write_all(b"an engine").unwrap();
        zip.finish().unwrap().into_inner()
    }

    fn sums(name: &str, archive: &[u8]) -> (String, Vec<u8>) {
        let sums = format!("00  {name}.other\n{}  {name}\n", checksum(archive));
        (CHECKSUMS.to_owned(), sums.into_bytes())
    }

    #[test]
    fn checksum_is_sha_512_in_hexadecimal() {
        assert!(checksum(b"abc").starts_with("ddaf35a193617abacc417349ae204131"));
    }

    #[test]
    fn download_is_unpacked_into_the_cache_for_each_system() {
        for os in ["linux", "windows", "macos"] {
            let release = Release::for_system(os, "x86_64").unwrap();
            let archive = archive_of(&release.program);
            let sums = sums(&release.archive, &archive);
            let host = serve(vec![sums, (release.archive.clone(), archive)]);
            let cache = tempfile::tempdir().unwrap();

            assert_eq!(release.installed(cache.path()), None);
            let godot = release.install(&host, cache.path()).unwrap();
            assert_eq!(fs::read(&godot).unwrap(), b"an engine");
            assert_eq!(release.installed(cache.path()), Some(godot));
        }
    }

    #[test]
    fn bad_download_is_refused_and_leaves_nothing() {
        let release = Release::for_system("linux", "x86_64").unwrap();
        let name = &release.archive;
        let (good, other) = (archive_of(&release.program), archive_of("other"));
        let file = |bytes: &[u8]| (name.clone(), bytes.to_vec());
        for (files, expected) in [
            (
                vec![sums(name, &good), file(&good[1..])],
                "does not match its checksum",
            ),
            (
                vec![sums("another.zip", &good), file(&good)],
                "does not list",
            ),
            (vec![sums(name, &other), file(&other)], "holds no"),
            (vec![sums(name, &good)], "could not download"),
            (vec![file(&good)], "could not download"),
        ] {
            let cache = tempfile::tempdir().unwrap();
            let error = release.install(&serve(files), cache.path()).unwrap_err();
            assert!(format!("{error:#}").contains(expected), "{error:#}");
            assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0);
        }
    }
}
