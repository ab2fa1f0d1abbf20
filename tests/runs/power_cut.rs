//! A power cut: `var/` goes back to what was synced, under the weakest guarantees of POSIX. A file
//! has the bytes of its last sync, and a folder the entries of its own last sync.

use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use crate::support::Site;

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let built =
        tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap().into_temp_path();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/runs/power_cut.c");
    let mut compiler = Command::new("cc");
    assert!(
        compiler
            .args(["-shared", "-fPIC", "-o"])
            .arg(&built)
            .arg(source)
            .status()
            .unwrap()
            .success()
    );
    let library = built.with_file_name("power_cut.so");
    fs::rename(&built, &library).unwrap();
    library
});

pub struct Disk {
    root: PathBuf,
    copies: tempfile::TempDir,
}

impl Disk {
    pub fn new(site: &Site) -> Self {
        Self { root: site.path(""), copies: tempfile::tempdir().unwrap() }
    }

    /// Takes all that is there now as synced, and notes what the command syncs.
    pub fn watch(&self, command: &mut Command) {
        fs::remove_dir_all(self.copies.path()).unwrap();
        fs::create_dir(self.copies.path()).unwrap();
        let variables = [("LD_PRELOAD", LIBRARY.as_path()), ("DISK_COPY", self.copies.path())];
        let mut sync = Command::new("find");
        sync.arg(&self.root).args(["-exec", "sync", "{}", "+"]).envs(variables);
        assert!(sync.status().unwrap().success());
        command.envs(variables);
    }

    pub fn cut_power(&self) {
        let start = format!("d{}-", self.root.metadata().unwrap().ino());
        let mut copies =
            fs::read_dir(self.copies.path()).unwrap().map(|copy| copy.unwrap().file_name());
        let root =
            copies.find_map(|name| name.into_string().ok().filter(|it| it.starts_with(&start)));
        let _ = fs::remove_dir_all(self.root.join("var"));
        for (key, name) in self.entries(&root.unwrap()).iter().filter(|(_, name)| name == "var") {
            self.restore(key, &self.root.join(name));
        }
    }

    fn entries(&self, folder: &str) -> Vec<(String, String)> {
        let listing = fs::read_to_string(self.copies.path().join(folder)).unwrap_or_default();
        let entries = listing.lines().map(|line| line.split_once(' ').unwrap());
        entries.map(|(key, name)| (key.to_owned(), name.to_owned())).collect()
    }

    fn restore(&self, key: &str, path: &Path) {
        if key.starts_with('d') {
            fs::create_dir(path).unwrap();
            self.entries(key).iter().for_each(|(key, name)| self.restore(key, &path.join(name)));
        } else {
            fs::write(path, fs::read(self.copies.path().join(key)).unwrap_or_default()).unwrap();
        }
    }
}
