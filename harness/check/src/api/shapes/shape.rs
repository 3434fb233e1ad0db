//! A Go type, as far as it tells what JSON or XML it is decoded from.

use crate::elf::descriptor::{Descriptors, Header, Name, kind, read_whole};

/// Pointers and wrappers around one type, and structs that are embedded in each other.
const MAX_NESTING: usize = 7;
const MAX_EMBEDDED: usize = 8;
const MAX_FIELDS: usize = 4_096;

#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// With its package, as in `api.Item`.
    pub name: String,
    pub form: Form,
    /// It has its own `UnmarshalJSON`, which may want anything.
    pub decodes_itself: bool,
}

/// Types refer to each other in circles, so an inner one is only an address.
#[derive(Clone, Debug, Default)]
pub enum Form {
    Bool,
    Number,
    Text,
    /// In base64.
    Bytes,
    Time,
    List(u64),
    Map(u64),
    Struct(Vec<Field>),
    #[default]
    Any,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// From its tag, if it has one.
    pub name: String,
    /// In lower case, and without separators.
    pub plain: String,
    pub shape: u64,
    /// A number or a bool that is written as a string.
    pub is_quoted: bool,
}

/// `Item-ID`, `itemId` and `item_id` are all `itemid`.
pub fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect()
}

impl Shape {
    pub fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    pub fn fields(&self) -> &[Field] {
        if let Form::Struct(fields) = &self.form { fields } else { &[] }
    }

    pub(super) fn read(all: &Descriptors, address: u64, nesting: usize) -> Option<Self> {
        let whole = read_whole(&all.image, address).filter(|_| nesting <= MAX_NESTING)?;
        let header = Header(&whole);
        let inner = |address| Self::read(all, address, nesting + 1);
        let kind_of = |address| Some(Header(&read_whole(&all.image, address)?).kind());
        let name = all.name_of(header)?;
        let form = match header.kind() {
            kind::POINTER => return inner(header.link(0)),
            // So some clients tell null from absent.
            kind::MAP if kind_of(header.link(0))? == kind::BOOL => return inner(header.link(1)),
            kind::MAP => Form::Map(header.link(1)),
            kind::BOOL => Form::Bool,
            kind::STRING => Form::Text,
            kind::INTERFACE => Form::Any,
            kind::SLICE if kind_of(header.link(0))? == kind::BYTE => {
                if name.starts_with('[') {
                    Form::Bytes
                } else {
                    Form::Any
                }
            }
            // A UUID.
            kind::ARRAY if kind_of(header.link(0))? == kind::BYTE => {
                return Some(Self {
                    name: "string".to_owned(),
                    form: Form::Text,
                    decodes_itself: false,
                });
            }
            kind::SLICE | kind::ARRAY => Form::List(header.link(0)),
            kind::STRUCT => match &all.fields_of(header)[..] {
                [(first, _), _, _] if first.text == "wall" => Form::Time,
                [(only, address)] if only.text == "Time" && only.tag.is_empty() => {
                    inner(*address)?.form
                }
                [(first, address), (second, _)] if first.text == "value" && !second.is_exported => {
                    return inner(*address);
                }
                fields => Form::Struct(on_the_wire(all, fields, nesting)),
            },
            other if kind::INTEGERS.contains(&other) => Form::Number,
            _ => return None,
        };
        Some(Self { name, form, decodes_itself: all.has_method(header, "UnmarshalJSON") })
    }
}

fn json_tag(tag: &str) -> Option<&str> {
    tag.split_once("json:\"")?.1.split('"').next()
}

fn on_the_wire(all: &Descriptors, declared: &[(Name, u64)], nesting: usize) -> Vec<Field> {
    let has_tags = declared.iter().any(|(name, _)| json_tag(&name.tag).is_some());
    let bears_types_name = |name: &Name, address| {
        let of_type = read_whole(&all.image, address).and_then(|it| all.name_of(Header(&it)));
        of_type.is_some_and(|it| it.rsplit('.').next() == Some(&name.text))
    };
    let (mut fields, mut embeddings) = (Vec::new(), 0);
    for (name, shape) in declared {
        let mut options = json_tag(&name.tag).unwrap_or_default().split(',');
        let given = options.next().filter(|it| !it.is_empty());
        let is_embedded =
            given.is_none() && (name.is_embedded || (has_tags && bears_types_name(name, *shape)));
        embeddings += usize::from(is_embedded);
        match (is_embedded && embeddings <= MAX_EMBEDDED)
            .then(|| Shape::read(all, *shape, nesting + 2))
            .flatten()
        {
            _ if given == Some("-") || fields.len() >= MAX_FIELDS => {}
            Some(Shape { form: Form::Struct(inner), .. }) => fields.extend(inner),
            _ if name.is_exported => fields.push(Field {
                name: given.unwrap_or(&name.text).to_owned(),
                plain: plain(given.unwrap_or(&name.text)),
                shape: *shape,
                is_quoted: options.any(|it| it == "string"),
            }),
            _ => {}
        }
    }
    fields
}
