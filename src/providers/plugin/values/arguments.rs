//! An evaluated block as the object that its schema describes.

use itertools::Itertools;

use super::schema::{Field, Nesting, Object};
use super::tree::{collect, members};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::object::Segment;
use crate::value::{Block, Content, Entry, Type, Value};

/// The object has every field. One that is wrong is reported, and unknown.
pub fn read(object: &Object, block: &Block, errors: &mut Diagnostics) -> Value {
    for Entry { name, name_span, .. } in &block.entries {
        let error = match object.fields.get(name) {
            Some(field) if field.is_argument => continue,
            Some(_) => Diagnostic::error(format!("`{name}` is set by the provider")),
            None => {
                let known = object.fields.iter().filter(|(_, it)| it.is_argument);
                Diagnostic::error(format!("unknown argument `{name}`"))
                    .suggest(name, known.map(|(name, _)| name))
            }
        };
        errors.push(error.at(name_span));
    }
    Value::object(object.fields.iter().map(|(name, field)| {
        let entries = block.entries.iter().filter(|it| it.name == *name).collect_vec();
        let value = read_field(name, field, &entries, errors).map_err(|it| it.or_at(&block.span));
        (name, errors.take(value).unwrap_or_else(|| Value::unknown_of(field.ty.clone())))
    }))
}

fn read_field(
    name: &str,
    field: &Field,
    entries: &[&Entry],
    errors: &mut Diagnostics,
) -> Result<Value, Diagnostic> {
    let invalid = |why: String, span: &Span| {
        Diagnostic::error(format!("invalid value for `{name}`")).label(span, why)
    };
    let value = match (entries, &field.blocks) {
        (_, Some(_)) => return read_blocks(name, field, entries, errors),
        ([], None) => Value::null_of(field.ty.clone()),
        ([Entry { content: Content::Value(value, span), .. }], None) => {
            convert(field, value).map_err(|why| invalid(why, span))?
        }
        // Terraform 0.11 wrote maps so.
        ([Entry { content: Content::Block(block), .. }], None)
            if field.nested.is_none() && matches!(field.ty, Type::Map(_)) =>
        {
            convert(field, &block.to_value()).map_err(|why| invalid(why, &block.span))?
        }
        ([first, ..], None) => {
            let as_blocks = as_blocks(field).ok_or_else(|| {
                Diagnostic::error(format!("`{name}` is an argument, not a block"))
                    .at(&first.name_span)
                    .hint(format!("write `{name} = ...`"))
            })?;
            read_blocks(name, &as_blocks, entries, errors)?
        }
    };
    if field.is_required && value.is_null() {
        return Err(Diagnostic::error(format!("the argument `{name}` is required")));
    }
    Ok(value)
}

/// A list or set of objects can be written as blocks too, as `ingress` of a security group is.
fn as_blocks(field: &Field) -> Option<Field> {
    let (nesting, element) = match &field.ty {
        Type::List(element) => (Nesting::List, element),
        Type::Set(element) => (Nesting::Set, element),
        _ => return None,
    };
    let (Type::Object(types), None) = (&**element, &field.nested) else { return None };
    let fields = types.iter().map(|(name, ty)| (name.clone(), Field::optional(ty.clone())));
    Some(Field::block(nesting, Object::new(fields), 0..=usize::MAX))
}

fn read_blocks(
    name: &str,
    field: &Field,
    entries: &[&Entry],
    errors: &mut Diagnostics,
) -> Result<Value, Diagnostic> {
    let unknown = Value::unknown_of(field.ty.clone());
    let (Some((nesting, object)), Some(count)) = (&field.nested, &field.blocks) else {
        return Ok(unknown);
    };
    let (mut values, mut is_known) = (vec![], true);
    for Entry { name_span, content, .. } in entries {
        let error = match content {
            _ if *nesting == Nesting::Map => {
                Diagnostic::error(format!("`{name}` blocks need labels, which are not supported"))
            }
            Content::Value(..) => {
                Diagnostic::error(format!("`{name}` is a block, not an argument"))
                    .hint(format!("write `{name} {{ ... }}`, or a `dynamic` block"))
            }
            Content::Block(_) if values.len() == *count.end() => {
                Diagnostic::error(format!("too many `{name}` blocks: at most {}", count.end()))
            }
            Content::Block(block) => {
                values.push((Segment::Index(values.len()), read(object, block, errors)));
                continue;
            }
            Content::UnknownBlocks(block) => {
                read(object, block, errors);
                is_known = false;
                continue;
            }
        };
        return Err(error.at(name_span));
    }
    if !is_known {
        return Ok(unknown);
    }
    if values.len() < *count.start() {
        return Err(Diagnostic::error(format!(
            "too few `{name}` blocks: at least {}",
            count.start()
        )));
    }
    Ok(match nesting {
        Nesting::Single | Nesting::Group => values.pop().map_or_else(|| absent(field), |it| it.1),
        _ => collect(&field.ty, values),
    })
}

/// What a field is when the configuration leaves it out.
pub fn absent(field: &Field) -> Value {
    match (&field.nested, &field.blocks) {
        (Some((Nesting::Group, object)), _) => {
            Value::object(object.fields.iter().map(|(name, it)| (name, absent(it))))
        }
        (Some((Nesting::List | Nesting::Set | Nesting::Map, _)), Some(_)) => {
            collect(&field.ty, vec![])
        }
        _ => Value::null_of(field.ty.clone()),
    }
}

pub fn convert(field: &Field, value: &Value) -> Result<Value, String> {
    let is_keyed = value.attributes().is_some();
    match &field.nested {
        Some((Nesting::Single | Nesting::Group, object)) => convert_object(object, value),
        Some((nesting, object))
            if (is_keyed || value.elements().is_some())
                && is_keyed == (*nesting == Nesting::Map) =>
        {
            let each =
                members(value).map(|(segment, it)| Ok((segment, convert_object(object, it)?)));
            let converted = collect(&field.ty, each.collect::<Result<_, String>>()?);
            Ok(converted.sensitive_if(value.is_sensitive()))
        }
        _ => convert_plain(value, &field.ty),
    }
}

/// As in Terraform, optional attributes may be left out, and others are dropped.
fn convert_object(object: &Object, value: &Value) -> Result<Value, String> {
    let Some(given) = value.attributes() else { return convert_plain(value, &object.ty) };
    let fields = object.fields.iter().map(|(name, field)| match given.get(name) {
        Some(it) => Ok((name, convert(field, it).map_err(|why| format!("`{name}`: {why}"))?)),
        None if field.is_required => Err(format!("the attribute `{name}` is required")),
        None => Ok((name, absent(field))),
    });
    Ok(Value::object(fields.collect::<Result<Vec<_>, _>>()?).sensitive_if(value.is_sensitive()))
}

fn convert_plain(value: &Value, ty: &Type) -> Result<Value, String> {
    value.convert(ty).map_err(|error| error.to_string())
}

/// Where a path is written, or the nearest place that holds it.
pub fn locate<'a>(block: &'a Block, path: &[Segment]) -> &'a Span {
    let Some((Segment::Key(name), rest)) = path.split_first() else { return &block.span };
    let (index, rest) = match rest {
        [Segment::Index(index), rest @ ..] => (*index, rest),
        _ => (0, rest),
    };
    let named = block.entries.iter().filter(|it| it.name == *name);
    match named.take(index.saturating_add(1)).last().map(|it| &it.content) {
        Some(Content::Value(_, span)) => span,
        Some(Content::Block(inner) | Content::UnknownBlocks(inner)) => locate(inner, rest),
        None => &block.span,
    }
}
