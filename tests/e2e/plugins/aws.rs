//! The real aws provider, against moto.

use indoc::formatdoc;
use xtask::offline::AWS_VARIABLES;
use xtask::sandbox::Moto;

use super::pair::Pair;

#[test]
#[ignore = "needs a network with no route out: run `cargo xtask aws`"]
fn from_the_first_plan_to_the_destroy() {
    let moto = Moto::start().unwrap();
    let provider = formatdoc! {r#"
        terraform {{
          required_providers {{
            aws = {{ source = "hashicorp/aws", version = "~> 6.0" }}
          }}
        }}
        provider "aws" {{
          skip_metadata_api_check = true
          default_tags {{ tags = {{ team = "shop" }} }}
          endpoints {{
            iam = "{0}"
            sts = "{0}"
            ec2 = "{0}"
          }}
        }}
        data "aws_caller_identity" "this" {{}}
        data "aws_eks_cluster_auth" "this" {{ name = "shop" }}
        ephemeral "aws_eks_cluster_auth" "this" {{ name = "shop" }}
        data "aws_iam_policy_document" "trust" {{
          statement {{
            actions = ["sts:AssumeRole"]
            principals {{
              type        = "AWS"
              identifiers = [data.aws_caller_identity.this.account_id]
            }}
          }}
        }}
        output "service" {{ value = provider::aws::arn_parse(data.aws_caller_identity.this.arn).service }}
        output "token" {{
          value     = substr(data.aws_eks_cluster_auth.this.token, 0, 11)
          sensitive = true
        }}
    "#, moto.url};
    let mut pair = Pair::new(|project| {
        project.use_mirrors(&["moto_server"]);
        project.write("providers.tf", &provider);
    });
    pair.variables.extend(AWS_VARIABLES);
    let role = |suffix: &str, description: &str| {
        formatdoc! {r#"
            resource "aws_iam_role" "app" {{
              name               = "TEST_NAME{suffix}"
              description        = "{description}"
              assume_role_policy = data.aws_iam_policy_document.trust.json
            }}
            output "arn" {{ value = aws_iam_role.app.arn }}
        "#}
    };
    // IAM refuses to delete a role that has one.
    let policy = formatdoc! {r#"
        resource "aws_iam_role_policy" "app" {{
          name   = "read"
          role   = aws_iam_role.app.name
          policy = jsonencode({{
            Version   = "2012-10-17"
            Statement = [{{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }}]
          }})
        }}
    "#};
    // Its `ingress` is an attribute that is written as blocks, and a set.
    let group = formatdoc! {r#"
        resource "aws_security_group" "app" {{
          name = "TEST_NAME"
          dynamic "ingress" {{
            for_each = [443]
            content {{
              from_port   = ingress.value
              to_port     = ingress.value
              protocol    = "tcp"
              cidr_blocks = ["10.0.0.0/8"]
            }}
          }}
        }}
    "#};
    let [of_role, of_policy, of_group] = ["iam_role", "iam_role_policy", "security_group"]
        .map(|ty| move |actions| format!("aws_{ty}.app {actions}"));
    let first = [&*role("", "one"), &policy, &group];
    pair.apply(&first, &[&of_role("create"), &of_policy("create"), &of_group("create")]);
    pair.apply(&first, &[]);
    pair.meddle(|name| {
        drop(moto.iam(&format!("Action=UpdateRole&RoleName={name}&Description=x")).unwrap())
    });
    pair.apply(&first, &[&of_role("update")]);
    pair.apply(&[&role("", "two"), &policy], &[&of_role("update"), &of_group("delete")]);
    let replaced = "delete,create";
    pair.apply(&[&role("-new", "two"), &policy], &[&of_role(replaced), &of_policy(replaced)]);

    // The group is made before its rule is refused.
    let last = [&*role("-new", "two"), &policy, &group];
    let faulty =
        group.replace("cidr_blocks = [\"10.0.0.0/8\"]", "security_groups = [\"sg-00000000\"]");
    pair.fail(&[last[0], last[1], &faulty]);
    pair.apply(&last, &[&of_group(replaced)]);
    pair.destroy(&[&of_role("delete"), &of_policy("delete"), &of_group("delete")]);
    assert!(!moto.iam("Action=ListRoles").unwrap().contains(pair.ours.name()));
}
