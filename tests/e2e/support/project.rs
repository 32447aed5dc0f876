//! A configuration directory with a name that no other test uses.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;
use xtask::sandbox::{Collection, Objects};

use super::{Invocation, Output, Running, Sandbox, eventually, sandbox};

/// Stands for the project's name in files, arguments, variables, input and expected output.
pub(super) const PLACEHOLDER: &str = "TEST_NAME";

/// Tests share the cluster, so each names its namespaces and cluster-wide objects `TEST_NAME`.
/// That is also the name of its directory, and so of its stack.
pub struct Project {
    root: TempDir,
    name: String,
    kubeconfig: Option<PathBuf>,
    /// A faster way than kubectl, if the cluster is a sandbox.
    objects: Option<Objects>,
    /// Folders that its programs find before those of `PATH`.
    pub(super) search_path: Vec<PathBuf>,
    /// The version of Helm, by its name among the tools.
    pub(super) helm_tool: &'static str,
}

impl Project {
    pub fn new() -> Self {
        Self::on(sandbox())
    }

    /// For a test that needs a cluster of its own.
    pub fn on(sandbox: &Sandbox) -> Self {
        let objects = Some(sandbox.objects().clone());
        Self { objects, ..Self::with_kubeconfig(sandbox.kubeconfig()) }
    }

    pub fn with_kubeconfig(kubeconfig: PathBuf) -> Self {
        Self { kubeconfig: Some(kubeconfig), ..Self::offline() }
    }

    /// With a namespace of its name, which is not part of its stack.
    pub fn with_namespace() -> Self {
        let project = Self::new();
        let namespace = serde_json::json!({"metadata": {"name": project.name}});
        project.collection("namespace", "").unwrap().create(namespace).unwrap();
        project
    }

    /// A project that starts no cluster and is given no kubeconfig.
    pub fn offline() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        // As long as the placeholder, so that columns and carets line up in snapshots.
        let name = format!("test-{:04}", COUNT.fetch_add(1, Ordering::Relaxed));
        let temp = std::env::temp_dir().canonicalize().unwrap();
        let root = TempDir::with_prefix_in("hullform-test-", temp).unwrap();
        let project = Self {
            root,
            name,
            kubeconfig: None,
            objects: None,
            search_path: vec![],
            helm_tool: "helm",
        };
        fs::create_dir(project.directory()).unwrap();
        fs::create_dir(project.home()).unwrap();
        project
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn directory(&self) -> PathBuf {
        self.root().join(&self.name)
    }

    /// The HOME of the programs that it runs.
    pub fn home(&self) -> PathBuf {
        self.root().join("home")
    }

    /// Writes a file, and the folders above it, at a path relative to the directory.
    pub fn write(&self, path: impl AsRef<Path>, text: &str) {
        let path = self.directory().join(self.expand(path.as_ref().to_str().unwrap()));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, self.expand(text)).unwrap();
    }

    /// Makes `main.tf` of these blocks.
    pub fn configure(&self, blocks: &[&str]) {
        self.write("main.tf", &blocks.join("\n"));
    }

    /// Applies these blocks, and checks that a plan then finds nothing to change.
    #[track_caller]
    pub fn converge(&self, blocks: &[&str]) -> Output {
        self.configure(blocks);
        let output = self.apply().success();
        self.assert_settled();
        output
    }

    #[track_caller]
    pub fn assert_settled(&self) {
        self.run(&["plan", "--detailed-exitcode"]).success();
        self.run(&["plan", "--detailed-exitcode", "--verify"]).success();
    }

    #[track_caller]
    pub fn plan(&self) -> Output {
        self.run(&["plan"])
    }

    #[track_caller]
    pub fn apply(&self) -> Output {
        self.run(&["apply", "--auto-approve"])
    }

    /// An apply that gives up on a pod that has been stuck for this long.
    #[track_caller]
    pub fn apply_within(&self, patience: &str, flags: &[&str]) -> Output {
        let apply = self.command(&[&["apply", "--auto-approve"], flags].concat());
        apply.env("HULLFORM_PATIENCE", patience).run()
    }

    #[track_caller]
    pub fn destroy(&self) -> Output {
        self.run(&["destroy", "--auto-approve"])
    }

    /// Runs kubectl in the project's namespace. No argument may hold a space.
    #[track_caller]
    pub fn by_hand(&self, line: &str) -> Output {
        self.kubectl(&["-n", PLACEHOLDER].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
    }

    /// Runs `kubectl VERB` on a manifest, in the project's namespace.
    #[track_caller]
    pub fn send(&self, verb: &str, manifest: &str) {
        let arguments: Vec<_> = verb.split(' ').chain(["-n", PLACEHOLDER, "-f-"]).collect();
        self.kubectl_command(&arguments).stdin(manifest).run().success();
    }

    /// An object in the project's namespace, or a cluster-wide one. Null if there is none.
    #[track_caller]
    pub fn live(&self, kind: &str, name: &str) -> Value {
        self.get(kind, PLACEHOLDER, name).unwrap_or_default()
    }

    /// Like `live`, for a check that the lack of the whole object would pass.
    #[track_caller]
    pub fn existing(&self, kind: &str, name: &str) -> Value {
        let object = self.live(kind, name);
        assert!(object.is_object(), "there is no {kind} {name}");
        object
    }

    #[track_caller]
    pub fn uid(&self, kind: &str, name: &str) -> String {
        self.existing(kind, name)["metadata"]["uid"].as_str().unwrap().to_owned()
    }

    /// The objects of some kinds in the project's namespace by name, without those that Kubernetes adds.
    #[track_caller]
    pub fn contents(&self, kinds: &str) -> BTreeMap<String, Value> {
        let items = self.collection(kinds, PLACEHOLDER).map_or_else(
            || self.by_hand(&format!("get {kinds} --output=json")).json()["items"].take(),
            |all| all.list().unwrap().into(),
        );
        let items = items.as_array().unwrap().iter();
        let named =
            items.map(|it| (it["metadata"]["name"].as_str().unwrap().to_owned(), it.clone()));
        named.filter(|(name, _)| name != "kube-root-ca.crt").collect()
    }

    /// Plays a controller: merges `status` into an object's.
    #[track_caller]
    pub fn report(&self, kind: &str, name: &str, status: Value) {
        let patch = serde_json::json!({"status": status}).to_string();
        self.kubectl(&[
            "-n",
            PLACEHOLDER,
            "patch",
            kind,
            name,
            "--subresource=status",
            "--type=merge",
            "--patch",
            &patch,
        ]);
    }

    #[track_caller]
    pub fn await_object(&self, kind: &str, name: &str) {
        eventually(name, || self.live(kind, name).is_object());
    }

    /// Starts an apply, and does not wait for it.
    pub fn start_apply(&self) -> Running<'_> {
        self.command(&["apply", "--auto-approve"]).start()
    }

    /// The uids of the pods in the project's namespace.
    #[track_caller]
    pub fn pods(&self) -> String {
        self.by_hand("get pods --output=jsonpath={.items[*].metadata.uid}").stdout
    }

    pub fn copy_example(&self, name: &str) {
        self.copy(&format!("examples/{name}"), "");
    }

    /// Copies a folder of `testdata` into the directory.
    pub fn copy(&self, from: &str, to: &str) {
        let folder = xtask::workspace_root().join("testdata").join(from);
        for entry in WalkDir::new(&folder).into_iter().map(Result::unwrap) {
            if entry.file_type().is_file() {
                let copy =
                    self.directory().join(to).join(entry.path().strip_prefix(&folder).unwrap());
                fs::create_dir_all(copy.parent().unwrap()).unwrap();
                fs::copy(entry.path(), copy).unwrap();
            }
        }
    }

    /// Runs hullform in the directory.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).run()
    }

    /// Prepares a run of hullform that needs more than arguments.
    pub fn command(&self, args: &[&str]) -> Invocation<'_> {
        self.invocation(Path::new(env!("CARGO_BIN_EXE_hullform")), args)
    }

    /// Runs kubectl in the directory, and fails the test unless it succeeds.
    #[track_caller]
    pub fn kubectl(&self, args: &[&str]) -> Output {
        self.kubectl_command(args).run().success()
    }

    /// Prepares a run of kubectl that needs more than arguments, or may fail.
    pub fn kubectl_command(&self, args: &[&str]) -> Invocation<'_> {
        assert!(self.kubeconfig.is_some(), "an offline project has no cluster");
        self.invocation(&xtask::tools::program("kubectl").unwrap(), args)
    }

    /// The live object, with its managed fields. A cluster-wide kind takes `""` as its namespace.
    #[track_caller]
    pub fn get(&self, kind: &str, namespace: &str, name: &str) -> Option<Value> {
        if let Some(all) = self.collection(kind, namespace) {
            return all.get(&self.expand(name)).unwrap();
        }
        let format = ["--output=json", "--show-managed-fields", "--ignore-not-found"];
        let output = self.kubectl(&[&["get", kind, name, "-n", namespace], &format[..]].concat());
        (!output.stdout.is_empty()).then(|| output.json())
    }

    /// `None` for what only kubectl knows how to find.
    pub fn collection(&self, kind: &str, namespace: &str) -> Option<Collection<'_>> {
        self.objects.as_ref()?.of(kind, &self.expand(namespace))
    }

    /// The text of a file, which must exist.
    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        match fs::read_to_string(self.directory().join(path)) {
            Ok(text) => text,
            Err(error) => panic!("cannot read {path}: {error}"),
        }
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.directory().join(path).exists()
    }

    /// Prepares a run of any program.
    pub fn invocation(&self, program: &Path, args: &[&str]) -> Invocation<'_> {
        let invocation = Invocation::new(self, program, args);
        match &self.kubeconfig {
            Some(kubeconfig) => invocation.env("KUBECONFIG", kubeconfig),
            None => invocation,
        }
    }

    pub(super) fn root(&self) -> &Path {
        self.root.path()
    }

    pub(super) fn expand(&self, text: &str) -> String {
        text.replace(PLACEHOLDER, &self.name)
    }
}
