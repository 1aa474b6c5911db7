//! The files of a git revision, under the paths that they have in the work tree. Nothing is written anywhere.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow, bail};

use super::paths::{absolute, shown};

/// Where `dbt deps` installs packages, whether or not git is told to ignore them.
const INSTALLED: [&str; 2] = ["dbt_packages", "dbt_modules"];
const MOST_LINKS: usize = 8;

pub struct Revision {
    top: PathBuf,
    /// Each file's object id, by its absolute path.
    files: BTreeMap<PathBuf, String>,
    /// Each symbolic link's absolute target.
    links: BTreeMap<PathBuf, PathBuf>,
    /// What git does not keep is taken as it is now: ignored files, and submodules.
    on_disk: Vec<PathBuf>,
    objects: Mutex<Objects>,
}

impl Revision {
    /// `folder` is any in the repository.
    pub fn open(name: &str, folder: &Path) -> Result<Revision> {
        let way_up = output(folder, &["rev-parse", "--show-cdup"])
            .with_context(|| format!("--base needs a git repository, and cannot open one at {}", shown(folder)))?;
        let top = absolute(&folder.join(way_up.trim_end()));
        let commit = commit_named(name, &top)?;
        let mut objects = Objects::start(&top)?;
        let mut files = BTreeMap::new();
        let mut links = BTreeMap::new();
        let mut on_disk = Vec::new();
        for entry in output(&top, &["ls-tree", "-r", "-z", &commit])?.split_terminator('\0') {
            let (about, path) = entry.split_once('\t').context("git listed a file in a form that we do not know")?;
            let path = top.join(path);
            match about.split(' ').collect::<Vec<_>>()[..] {
                ["120000", _, id] => {
                    let target = path.with_file_name(&*String::from_utf8_lossy(&objects.read(id)?));
                    links.insert(path, absolute(&target));
                }
                [_, "blob", id] => {
                    files.insert(path, id.to_owned());
                }
                _ => on_disk.push(path),
            }
        }
        let ignored = output(&top, &["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
        on_disk.extend(ignored.split_terminator('\0').map(|path| top.join(path)));
        let mut revision = Revision { top, files, links, on_disk: Vec::new(), objects: Mutex::new(objects) };
        revision.take_from_disk_if_absent(&on_disk);
        Ok(revision)
    }

    fn take_from_disk_if_absent(&mut self, paths: &[PathBuf]) {
        let absent: Vec<PathBuf> = paths.iter().filter(|path| !self.has(path)).map(|path| absolute(path)).collect();
        self.on_disk.extend(absent);
    }

    /// Whether this path is to be looked up here, and not on the disk.
    pub fn answers_for(&self, path: &Path) -> bool {
        let path = self.resolved(path);
        let is_installed = |folder: &Path| INSTALLED.iter().any(|name| folder.ends_with(name)) && !self.has(folder);
        path.starts_with(&self.top)
            && !self.on_disk.iter().any(|kept| path.starts_with(kept))
            && !path.ancestors().take_while(|folder| *folder != self.top).any(is_installed)
    }

    fn has(&self, path: &Path) -> bool {
        self.is_file(path) || self.is_folder(path)
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.files.contains_key(&self.resolved(path))
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        let path = self.resolved(path);
        below(&self.files, &path).chain(below(&self.links, &path)).next().is_some()
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let id = self.files.get(&self.resolved(path)).context("the revision has no such file")?;
        self.objects.lock().map_err(|_| anyhow!("git stopped answering"))?.read(id)
    }

    /// By name, without hidden files, and spelled from `folder` on.
    pub fn files_below(&self, folder: &Path) -> Vec<PathBuf> {
        let real = self.resolved(folder);
        let mut found: Vec<PathBuf> = below(&self.files, &real).map(Path::to_owned).collect();
        for link in below(&self.links, &real) {
            let target = self.resolved(&real.join(link));
            if self.files.contains_key(&target) {
                found.push(link.to_owned());
            } else if !real.join(link).starts_with(&target) {
                found.extend(below(&self.files, &target).map(|rest| link.join(rest)));
            }
        }
        found.retain(|rest| !rest.iter().any(|name| name.as_encoded_bytes().starts_with(b".")));
        found.sort();
        found.into_iter().map(|rest| folder.join(rest)).collect()
    }

    /// Absolute, with the revision's own links followed.
    fn resolved(&self, path: &Path) -> PathBuf {
        let mut path = absolute(path);
        for _ in 0..MOST_LINKS {
            let followed = |link: &Path| Some(self.links.get(link)?.join(path.strip_prefix(link).ok()?));
            match path.ancestors().find_map(followed) {
                Some(target) => path = target,
                None => break,
            }
        }
        path
    }
}

/// The keys below a folder, each from there on.
fn below<'a, T>(entries: &'a BTreeMap<PathBuf, T>, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
    let rests = entries.range(folder.to_owned()..).map_while(move |(path, _)| path.strip_prefix(folder).ok());
    rests.filter(|rest| !rest.as_os_str().is_empty())
}

fn commit_named(name: &str, top: &Path) -> Result<String> {
    let wanted = format!("{name}^{{commit}}");
    if let Ok(id) = output(top, &["rev-parse", "--verify", "--quiet", "--end-of-options", &wanted]) {
        return Ok(id.trim_end().to_owned());
    }
    if output(top, &["rev-parse", "--is-shallow-repository"])?.trim_end() == "true" {
        bail!(
            "this clone is shallow, and lacks the revision `{name}`. Run `git fetch --unshallow origin \
             '+refs/heads/*:refs/remotes/origin/*'`, or give actions/checkout `fetch-depth: 0`"
        );
    }
    if output(top, &["rev-parse", "--verify", "--quiet", &format!("refs/remotes/origin/{name}")]).is_ok() {
        bail!("git has no revision `{name}`; did you mean `origin/{name}`?");
    }
    bail!("git has no revision `{name}`; name one commit, branch or tag, and `git fetch` it if it is a remote's");
}

/// The files below a folder that git tracks although a `.gitignore` names them. There are none where git cannot say.
pub fn tracked_though_ignored(folder: &Path) -> Vec<PathBuf> {
    let listing = output(folder, &["ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore"]);
    listing.unwrap_or_default().split_terminator('\0').map(|path| folder.join(path)).collect()
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
    // A hook sets these for the top of the repository, and they would make git take `folder` for it.
    if std::env::var_os("GIT_WORK_TREE").is_none() {
        command.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
    }
    command
}

fn output(folder: &Path, args: &[&str]) -> Result<String> {
    let output = git(folder).args(args).output().context("cannot run git; is it installed?")?;
    if !output.status.success() {
        bail!("git says: {}", String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" "));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// One `git cat-file`, which gives each object that it is asked for.
struct Objects {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Objects {
    fn start(top: &Path) -> Result<Objects> {
        let mut command = git(top);
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().context("cannot run git")?;
        let answers = BufReader::new(process.stdout.take().context("git has no output")?);
        Ok(Objects { process, answers })
    }

    fn read(&mut self, id: &str) -> Result<Vec<u8>> {
        self.process.stdin.as_mut().context("git has no input")?.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let size = size.context("this clone lacks its content; fetch it with no --filter")?;
        // A line break follows the content.
        let mut content = vec![0; size + 1];
        self.answers.read_exact(&mut content)?;
        content.pop();
        Ok(content)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // Waiting closes its input, at which it ends.
        drop(self.process.wait());
    }
}
