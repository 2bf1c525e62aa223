//! Paths and files in the forms that work on Windows too.

use std::io;
use std::path::{self, Component, Path, PathBuf};
use std::time::Duration;

/// Windows reads these as devices, in any letter case and before any extension.
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];
const PAUSES_MS: [u64; 7] = [10, 30, 100, 200, 400, 600, 1000];
const SHARING_VIOLATION: i32 = 32;

pub trait RealPath {
    /// The absolute path with no link in it. On Windows it has no `\\?\`, which would make it equal to no other path.
    fn real(&self) -> io::Result<PathBuf>;

    /// For comparing paths, of which some may not exist.
    fn real_or_same(&self) -> PathBuf;
}

impl RealPath for Path {
    fn real(&self) -> io::Result<PathBuf> {
        let real = dunce::canonicalize(self)?;
        // dunce keeps the prefix on shares and long paths. Such a file would then lie outside its own project.
        let rest = real.to_str().and_then(|text| text.strip_prefix(r"\\?\"));
        let plain = rest.map(|rest| rest.strip_prefix(r"UNC\").map_or(rest.to_owned(), |share| format!(r"\\{share}")));
        let means_the_same = |plain: &PathBuf| path::absolute(plain).is_ok_and(|full| full == *plain);
        Ok(plain.map(PathBuf::from).filter(means_the_same).unwrap_or(real))
    }

    fn real_or_same(&self) -> PathBuf {
        self.real().unwrap_or_else(|_| self.to_owned())
    }
}

/// A relative path with `/` on every system, so that reports and prompts are the same everywhere.
pub fn portable(path: PathBuf) -> PathBuf {
    match path.to_str() {
        Some(text) if cfg!(windows) && path.is_relative() => text.replace('\\', "/").into(),
        _ => path,
    }
}

/// Whether this part of a path is a name that is not hidden, and that a file can have on every system.
pub fn is_plain_name(part: Component) -> bool {
    let Component::Normal(name) = part else { return false };
    let name = name.to_string_lossy().to_lowercase();
    let stem = name.split('.').next().unwrap_or_default().trim_end();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    let is_port = port.is_some_and(|number| number.chars().count() == 1 && number.chars().all(char::is_numeric));
    let is_forbidden = |c: char| c.is_control() || r#"<>:"\|?*"#.contains(c);
    let is_device = is_port || DEVICES.contains(&stem);
    !(is_device || name.starts_with('.') || name.ends_with(['.', ' ']) || name.contains(is_forbidden))
}

/// Renames or removes a file. On Windows a virus scanner or an indexer may hold it for a moment.
pub fn when_free(mut change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let is_held = |cause: &io::Error| {
        cause.kind() == io::ErrorKind::PermissionDenied || cause.raw_os_error() == Some(SHARING_VIOLATION)
    };
    for pause in PAUSES_MS {
        match change() {
            Err(cause) if cfg!(windows) && is_held(&cause) => std::thread::sleep(Duration::from_millis(pause)),
            done => return done,
        }
    }
    change()
}
