//! Writes every path of the provider's schema, and looks for it in what is read back.

use std::collections::BTreeSet;

use super::*;
use crate::schema::{BlockType, Collection, Element, Family, Layout, Member, Place, Scalar};
use crate::value::{Content, Entry};

fn declared(layout: &Layout) -> impl Iterator<Item = &Member> {
    layout
        .members
        .iter()
        .filter(|member| member.declared.is_some() && member.place != Place::ReadOnly)
}

/// A value that is no zero, and that reads back as it is written.
fn sample(member: &Member, scalar: Scalar) -> Json {
    let one = match scalar {
        Scalar::Bool => json!(true),
        Scalar::Base64 => json!("eA=="),
        Scalar::Mode => json!("0640"),
        Scalar::Duration => json!("1m"),
        _ if member.element_type == crate::value::Type::Number => json!(7),
        _ => json!("7"),
    };
    match member.collection {
        Collection::One => one,
        Collection::List | Collection::Set => json!([one]),
        Collection::Map => json!({ &*member.name: one }),
    }
}

fn full_block(layout: &Layout, span: &Span) -> Block {
    let entries = declared(layout).map(|member| {
        let content = match (member.layout(), member.element) {
            (Some(inside), _) => Content::Block(full_block(inside, span)),
            (None, Element::Scalar(scalar)) => {
                Content::Value(Value::from_json(&sample(member, scalar)), span.clone())
            }
            (None, Element::Struct(name)) => panic!("{name} has no layout"),
        };
        Entry { name: member.name.to_string(), name_span: span.clone(), content }
    });
    Block { span: span.clone(), entries: entries.collect() }
}

/// Adds the members that were written and are not in any of `read`, and counts those that are.
fn lost(layout: &Layout, read: &[Value], found: &mut BTreeSet<String>) -> usize {
    let mut count = 0;
    for member in declared(layout) {
        let values =
            read.iter().map(|block| at(block, &member.name)).filter(|value| !value.is_null());
        let inner = match (member.layout(), member.element) {
            (Some(inside), _) => {
                let blocks = values.flat_map(|value| legacy::flatten(&value)).collect_vec();
                (!blocks.is_empty()).then(|| lost(inside, &blocks, found))
            }
            (None, Element::Scalar(scalar)) => {
                values.map(|value| value.to_json()).contains(&sample(member, scalar)).then_some(0)
            }
            (None, Element::Struct(_)) => None,
        };
        count += inner.map_or(0, |inner| inner + 1);
        if inner.is_none() {
            found.insert(format!("{}.{}", layout.owner(), member.name));
        }
    }
    count
}

#[test]
fn every_attribute_of_every_object_comes_back() {
    let span = declare("pod", "").block.span;
    let (mut found, mut count) = (BTreeSet::new(), 0);
    for ty in ResourceType::all().filter(|ty| ty.kind.is_some()) {
        let manifest = Manifest::new(ty, &full_block(ty.layout(), &span));
        let manifest = manifest.unwrap_or_else(|errors| panic!("{}: {}", ty.name, show(&errors)));
        count +=
            lost(ty.layout(), &[manifest.read_back(Observed::Live(&manifest.body))], &mut found);
    }
    let no_such_field = [
        "AzureFileVolumeSource.secret_namespace",
        "HorizontalPodAutoscalerSpec.target_cpu_utilization_percentage",
        "LocalObjectReference.namespace",
        "ObjectMeta.namespace",
        "Volume.local",
    ];
    let sent_on_a_condition = [
        "JobSpec.backoff_limit_per_index",
        "JobSpec.max_failed_indexes",
        // In the versionless autoscaler, whose `metric` is read by the layout of version 2.
        ".average_utilization",
        ".average_value",
        ".value",
        "MetricTarget.average_utilization",
        "MetricTarget.average_value",
        "MetricTarget.value",
        "SeccompProfile.localhost_profile",
        "ServiceSpec.load_balancer_class",
    ];
    let write_only_or_replaced_by_that = ["Secret.binary_data_wo", "Secret.data", "Secret.data_wo"];
    let explained = [&no_such_field[..], &sent_on_a_condition, &write_only_or_replaced_by_that];
    assert_eq!(found, explained.concat().into_iter().map(String::from).collect());
    assert!(count > 11_000, "only {count} paths were tried");
}

/// Adds the members that stand for no field of the API.
fn unmapped(layout: &Layout, found: &mut BTreeSet<String>) {
    for member in layout.members.iter().filter(|member| member.declared.is_some()) {
        if member.field.is_none() && !member.path.is_empty() {
            found.insert(member.name.to_string());
        } else if let Some(inside) = member.layout() {
            unmapped(inside, found);
        }
    }
}

/// Each name here has a test of its own, or is among the warnings of the test above.
#[test]
fn all_else_is_a_field_of_the_api() {
    let mut lines = Vec::new();
    for family in [Family::Object, Family::Patch, Family::Request, Family::Ephemeral, Family::Data]
    {
        let objects =
            ResourceType::all().filter(|_| family == Family::Object).map(ResourceType::layout);
        let mut found = BTreeSet::new();
        for layout in objects.chain(BlockType::all(family).map(BlockType::layout)) {
            unmapped(layout, &mut found);
        }
        lines.push(format!("{family:?}: {}", found.iter().join(" ")));
    }
    insta::assert_snapshot!(lines.join("\n"));
}
