//! Tests of the sandbox itself, through kubectl: every other test relies on what these show.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use indoc::{formatdoc, indoc};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Fault, Output, Project, Sandbox, eventually, proxy, sandbox};

/// A project with a namespace of its name, in which `kubectl` runs commands.
struct Namespace(Project);

impl Namespace {
    fn new() -> Self {
        let project = Project::new();
        project.kubectl(&["create", "namespace", "TEST_NAME"]);
        let namespace = Self(project);
        namespace.kubectl("wait --for=create serviceaccount/default");
        namespace
    }

    #[track_caller]
    fn kubectl(&self, line: &str) -> Output {
        self.0.kubectl(&line.split(' ').chain(["-n", "TEST_NAME"]).collect::<Vec<_>>())
    }

    #[track_caller]
    fn create(&self, yaml: &str) {
        self.0.kubectl_command(&["create", "-n", "TEST_NAME", "-f-"]).stdin(yaml).run().success();
    }

    #[track_caller]
    fn wait(&self, object: &str, field: &str, value: &str) {
        self.kubectl(&format!("wait {object} --timeout=100s --for=jsonpath={{{field}}}={value}"));
    }

    #[track_caller]
    fn status(&self, kind: &str, name: &str) -> Value {
        self.0.get(kind, "TEST_NAME", name).unwrap()["status"].take()
    }
}

#[test]
fn a_deployment_rolls_out_gets_endpoints_and_goes_away() {
    let namespace = Namespace::new();
    namespace.kubectl("create deployment web --image=nginx:1 --replicas=3");
    namespace.kubectl("expose deployment web --port=80");
    namespace.kubectl("rollout status deployment/web");
    namespace.kubectl("set image deployment/web nginx=nginx:2");
    namespace.kubectl("rollout status deployment/web");
    eventually("three addresses are ready", || {
        let endpoints = namespace.0.get("endpoints", "TEST_NAME", "web").unwrap_or_default();
        endpoints["subsets"][0]["addresses"].as_array().is_some_and(|ready| ready.len() == 3)
    });
    namespace.kubectl("delete deployment web --cascade=foreground");
    assert_eq!(namespace.kubectl("get pods --output=name").stdout, "");
}

#[test]
fn a_slow_pod_is_ready_only_after_its_delay() {
    let namespace = Namespace::new();
    namespace.kubectl("run web --image=sandbox.hullform.dev/slow:2");
    namespace.kubectl("wait pod/web --for=condition=Ready --timeout=100s");
    let status = namespace.status("pod", "web");
    let time = |value: &Value| value.as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    let ready = status["conditions"].as_array().unwrap().iter().find(|c| c["type"] == "Ready");
    let ready_at = time(&ready.unwrap()["lastTransitionTime"]);
    assert!(ready_at.duration_since(time(&status["startTime"])).as_secs() >= 2, "{status:#}");
}

#[test]
fn failing_pods_explain_themselves_in_status_events_and_logs() {
    let namespace = Namespace::new();
    for image in ["crashing", "unpullable", "never-ready"] {
        namespace.kubectl(&format!("run {image} --image={image}"));
    }
    namespace.kubectl("run oom --image=oom --restart=Never");
    let reason = ".status.containerStatuses[0].state.waiting.reason";
    namespace.wait("pod/crashing", reason, "CrashLoopBackOff");
    namespace.wait("pod/unpullable", reason, "ImagePullBackOff");
    namespace.wait("pod/never-ready", ".status.phase", "Running");
    namespace.wait("pod/oom", ".status.phase", "Failed");

    namespace.kubectl("describe pod oom").mentions("OOMKilled").mentions("137");
    namespace.kubectl("describe pod never-ready").mentions("Readiness probe failed");
    let logs = namespace.kubectl("logs crashing --previous --tail=1");
    assert_eq!(logs.stdout, "fatal: DATABASE_URL is not set\n");
    let no_logs = namespace.0.kubectl_command(&["logs", "unpullable", "-n", "TEST_NAME"]).run();
    no_logs.failure().mentions("is waiting to start: trying and failing to pull image");
}

#[test]
fn jobs_complete_or_fail() {
    let namespace = Namespace::new();
    for (image, condition) in [("busybox", "Complete"), ("crashing", "Failed")] {
        namespace.create(&formatdoc! {"
            apiVersion: batch/v1
            kind: Job
            metadata: {{name: {image}}}
            spec:
              backoffLimit: 0
              template:
                spec: {{restartPolicy: Never, containers: [{{name: main, image: {image}}}]}}
        "});
        namespace.kubectl(&format!("wait job/{image} --for=condition={condition} --timeout=100s"));
    }
}

#[test]
fn a_claim_is_bound_when_its_class_says_and_its_volume_goes_with_it() {
    let namespace = Namespace::new();
    for (name, mode) in [("late", "WaitForFirstConsumer"), ("eager", "Immediate")] {
        namespace.create(&formatdoc! {"
            apiVersion: storage.k8s.io/v1
            kind: StorageClass
            metadata: {{name: TEST_NAME-{name}}}
            provisioner: sandbox.hullform.dev/volumes
            volumeBindingMode: {mode}
            ---
            apiVersion: v1
            kind: PersistentVolumeClaim
            metadata: {{name: {name}}}
            spec:
              storageClassName: TEST_NAME-{name}
              accessModes: [ReadWriteOnce]
              resources: {{requests: {{storage: 1Gi}}}}
        "});
    }
    namespace.wait("pvc/eager", ".status.phase", "Bound");
    assert_eq!(namespace.status("pvc", "late")["phase"], "Pending");

    namespace.create(indoc! {"
        apiVersion: v1
        kind: Pod
        metadata: {name: consumer}
        spec:
          containers: [{name: main, image: nginx}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: late}}]
    "});
    namespace.wait("pod/consumer", ".status.phase", "Running");
    assert_eq!(namespace.status("pvc", "late")["phase"], "Bound");

    let volume = namespace.kubectl("get pvc eager --output=jsonpath={.spec.volumeName}").stdout;
    namespace.kubectl("delete pvc eager");
    eventually("the volume is deleted", || namespace.0.get("pv", "", &volume).is_none());
}

#[test]
fn load_balancers_and_ingresses_get_an_address_unless_their_class_is_pending() {
    let namespace = Namespace::new();
    for class in ["pending", "public"] {
        namespace.kubectl(&format!("create ingress {class} --class={class} --rule=/=web:80"));
        namespace.create(&formatdoc! {"
            apiVersion: v1
            kind: Service
            metadata: {{name: {class}}}
            spec: {{type: LoadBalancer, loadBalancerClass: {class}, ports: [{{port: 80}}]}}
        "});
    }
    for kind in ["service", "ingress"] {
        let address = ".status.loadBalancer.ingress[0].ip";
        namespace.wait(&format!("{kind}/public"), address, "127.0.0.1");
        assert_eq!(namespace.status(kind, "pending"), json!({ "loadBalancer": {} }));
    }
}

#[test]
fn a_spare_user_may_do_only_what_it_is_granted() {
    let namespace = Namespace::new();
    let user = sandbox().spare_user().unwrap();
    let list = ["get", "secrets", "-n", "TEST_NAME", "--token", &user.token];
    let list = || namespace.0.kubectl_command(&list).run();
    list().failure().mentions(&format!("User {:?} cannot list", user.name));
    namespace.kubectl(&format!(
        "create rolebinding all --clusterrole=cluster-admin --user={}",
        user.name
    ));
    eventually("the user may list", || list().code == 0);
}

#[test]
fn the_proxy_injects_each_fault() {
    let Namespace(project) = Namespace::new();
    for (name, fault, code, created) in [
        ("pass", Fault::Pass, 0, true),
        ("refuse", Fault::Status(503), 1, false),
        ("throttle", Fault::RetryAfter { status: 429, seconds: 1 }, 0, true),
        ("delay", Fault::Delay(Duration::from_millis(50)), 0, true),
        ("drop-request", Fault::DropRequest, 1, false),
        ("drop-reply", Fault::DropReply, 1, true),
        ("cut-reply", Fault::CutReply, 1, true),
    ] {
        let mut once = Some(fault);
        let proxy =
            proxy(move |request| once.take_if(|_| request.is_write()).unwrap_or(Fault::Pass));
        let create = ["create", "configmap", name, "-n", "TEST_NAME"];
        let output = project.kubectl_command(&create).via(&proxy).run().exits_with(code);
        assert_eq!(output.stderr.contains("reading response body"), name == "cut-reply", "{name}");
        assert_eq!(project.get("configmap", "TEST_NAME", name).is_some(), created, "{name}");
        assert_eq!(proxy.writes().len(), if name == "throttle" { 2 } else { 1 }, "{name}");
    }
}

#[test]
fn the_proxy_streams_watches_and_tells_writes_from_dry_runs() {
    let Namespace(project) = Namespace::new();
    let proxy = proxy(|_| Fault::Pass);
    for line in [
        "create deployment web --image=slow:1 --dry-run=server",
        "create deployment web --image=slow:1",
        "rollout status deployment/web",
        "delete deployment web --dry-run=server",
    ] {
        let args: Vec<_> = line.split(' ').chain(["-n", "TEST_NAME"]).collect();
        project.kubectl_command(&args).via(&proxy).run().success();
    }
    let requests = proxy.requests();
    assert!(requests.iter().any(|request| request.query.contains("watch=true")));
    assert_eq!(requests.iter().filter(|request| request.is_dry_run()).count(), 2);
    let writes: Vec<_> = proxy.writes().into_iter().map(|request| request.path).collect();
    assert_eq!(writes, [format!("/apis/apps/v1/namespaces/{}/deployments", project.name())]);
}

#[test]
fn output_hides_what_differs_between_runs() {
    let project = Project::new();
    let notes =
        format!("{} at {} in 1m20s or 0.5 s", project.directory().display(), sandbox().admin().url);
    project.write("notes", &notes);
    let create = ["create", "configmap", "TEST_NAME", "--from-file=notes"];
    let output =
        project.kubectl(&[&create[..], &["-ojsonpath={.data.notes}, {.metadata.uid}"]].concat());
    assert_snapshot!(output, @"
    exit code 0
    --- stdout
    [TEMP]/TEST_NAME at https://127.0.0.1:[PORT] in [TIME] or [TIME], [UID]
    ");
}

#[test]
fn a_killed_owner_leaves_no_process_and_no_file() {
    const OWN_A_SANDBOX_IN: &str = "OWN_A_SANDBOX_IN";
    if let Some(folder) = env::var_os(OWN_A_SANDBOX_IN) {
        let _sandbox = Sandbox::start_in(folder.as_ref()).unwrap();
        println!("\nstarted");
        std::io::stdin().lines().next();
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut owner = Command::new(env::current_exe().unwrap())
        .args(["--exact", "sandbox::a_killed_owner_leaves_no_process_and_no_file", "--nocapture"])
        .env(OWN_A_SANDBOX_IN, folder.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(owner.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "started"));
    let mut children = live_processes();
    children.retain(|(_, parent)| *parent == owner.id());
    assert_eq!(children.len(), 5, "the control plane and the watchdog");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    owner.kill().unwrap();
    owner.wait().unwrap();
    eventually("its processes are gone", || {
        live_processes().iter().all(|(id, _)| children.iter().all(|(child, _)| child != id))
    });
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

/// The id of each process that is not a zombie, and that of its parent.
fn live_processes() -> Vec<(u32, u32)> {
    let mut ps = Command::new("ps");
    let table = xtask::tools::stdout_of(ps.args(["-A", "-opid=", "-oppid=", "-ostat="])).unwrap();
    let ids = |row: &str| {
        let mut numbers = row.split_whitespace().flat_map(str::parse);
        numbers.next().zip(numbers.next())
    };
    table.lines().filter(|row| !row.contains('Z')).filter_map(ids).collect()
}
