//! Real containers inside a Helm release.

use super::*;
use crate::support::chart::release;

/// `container` holds further fields, in YAML's flow style.
fn pod(script: &str, container: &str) -> String {
    let image = busybox();
    format!(
        "containers: [{{name: main, image: {image:?}, command: [sh, -c, {script:?}], {container}}}]"
    )
}

fn deployment(pod: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec:\n  selector: {{matchLabels: {{app: web}}}}\n  \
         template: {{metadata: {{labels: {{app: web}}}}, spec: {{{pod}}}}}"
    )
}

fn with_chart(template: &str) -> Project {
    let project = project().with_helm();
    project.write_chart("shop", &[template]);
    project.configure(&[&release("")]);
    project
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn a_hook_that_helm_deletes_after_its_failure() {
    let hook = "{helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-failed}";
    let project = with_chart(&format!(
        "apiVersion: batch/v1\nkind: Job\nmetadata: {{name: once, annotations: {hook}}}\nspec:\n  backoffLimit: 0\n  \
         template: {{spec: {{restartPolicy: Never, {}}}}}",
        pod(CRASH, "")
    ));
    let errors = project.apply().failure().messages();
    assert!(errors.contains("exits with code 3") && errors.contains(LAST_WORDS), "{errors}");
    assert!(project.live("job", "once").is_null());
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn a_startup_probe_that_fails() {
    let probe = "startupProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}";
    let errors =
        with_chart(&deployment(&pod(IDLE, probe))).apply_within(PATIENCE, &[]).failure().messages();
    assert!(errors.contains("Startup probe failed"), "{errors}");
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn an_uninstall_ends_when_the_pods_have() {
    let hook = "lifecycle: {preStop: {exec: {command: [sleep, \"5\"]}}}";
    let project = with_chart(&deployment(&pod(IDLE, hook)));
    project.apply().success();
    project.destroy().success();
    assert_eq!(project.pods(), "");
}
