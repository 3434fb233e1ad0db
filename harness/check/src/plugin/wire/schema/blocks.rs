//! Converts blocks, sharing all that are equal.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bytes::Bytes;
use cty::{Path, Step, Text, Type};
use proto::v5;

use super::shallow;
use crate::model::schema::{Attribute, Block, DefectKind, NestedBlock, Nesting, Shape};
use crate::plugin::wire::decode;

/// The deepest released schemas have about 20 levels.
pub const MAX_DEPTH: usize = 64;
/// Sharing lets a small reply repeat one defect a great many times.
const MAX_DEFECTS: usize = 100;

#[derive(Clone, Default)]
pub struct Converted {
    pub block: Arc<Block>,
    /// Paths start at this block.
    pub defects: Vec<(Path, DefectKind)>,
    /// The levels of blocks below this one.
    height: usize,
}

#[derive(Default)]
pub struct Converter {
    is_protocol_5: bool,
    blocks: HashMap<Bytes, Converted>,
    objects: HashMap<Bytes, (i32, Converted)>,
    types: HashMap<Bytes, Result<Type, DefectKind>>,
    names: HashSet<Text>,
}

/// A block in the making.
#[derive(Default)]
struct Draft {
    block: Block,
    defects: Vec<(Path, DefectKind)>,
    height: usize,
}

impl Converter {
    pub fn new(protocol: u8) -> Self {
        Self { is_protocol_5: protocol == 5, ..Self::default() }
    }

    pub fn block(&mut self, bytes: Bytes, depth: usize) -> Result<Converted, String> {
        if let Some(known) = self.blocks.get(&bytes) {
            return check_depth(depth + known.height).map(|()| known.clone());
        }
        check_depth(depth)?;
        let message: shallow::Block = decode(bytes.clone())?;
        let mut draft = self.attributes(message.attributes, depth)?;
        draft.block.description = message.description;
        draft.block.deprecated = message.deprecated;
        draft.block.deprecation_message = message.deprecation_message;
        for nested in message.blocks {
            let name = self.name(&nested.name);
            match (nested.block, nesting(nested.nesting)) {
                (None, _) => draft.note(&name, DefectKind::BlockMissing),
                (_, None) => draft.note(&name, DefectKind::NestingUndefined(nested.nesting)),
                (Some(inner), Some(nesting)) => {
                    let block = draft.adopt(&name, self.block(inner, depth + 1)?);
                    let (min_items, max_items) = (nested.min_items, nested.max_items);
                    let nested = NestedBlock { nesting, block, min_items, max_items };
                    draft.block.blocks.insert(name, nested);
                }
            }
        }
        Ok(self.blocks.entry(bytes).or_insert(draft.finish()).clone())
    }

    fn object(&mut self, bytes: Bytes, depth: usize) -> Result<(i32, Converted), String> {
        if let Some(known) = self.objects.get(&bytes) {
            return check_depth(depth + known.1.height).map(|()| known.clone());
        }
        check_depth(depth)?;
        let message: shallow::Object = decode(bytes.clone())?;
        let converted = self.attributes(message.attributes, depth)?.finish();
        Ok(self.objects.entry(bytes).or_insert((message.nesting, converted)).clone())
    }

    fn attributes(&mut self, attributes: Vec<Bytes>, depth: usize) -> Result<Draft, String> {
        let mut draft = Draft::default();
        for bytes in attributes {
            let message: shallow::Attribute = if self.is_protocol_5 {
                decode::<v5::schema::Attribute>(bytes)?.into()
            } else {
                decode(bytes)?
            };
            let name = self.name(&message.name);
            let shape = match (message.ty.is_empty(), message.object) {
                (false, None) => self.ty(message.ty).map(Shape::Plain),
                (true, Some(object)) => {
                    let (number, inner) = self.object(object, depth + 1)?;
                    nesting(number)
                        .filter(|nesting| *nesting != Nesting::Group)
                        .map(|nesting| Shape::Nested(nesting, draft.adopt(&name, inner)))
                        .ok_or(DefectKind::NestingUndefined(number))
                }
                _ => Err(DefectKind::TypeAmbiguous),
            };
            let Ok(shape) = shape.map_err(|defect| draft.note(&name, defect)) else { continue };
            let attribute = Attribute {
                shape,
                description: message.description,
                required: message.required,
                optional: message.optional,
                computed: message.computed,
                sensitive: message.sensitive,
                write_only: message.write_only,
                deprecated: message.deprecated,
                deprecation_message: message.deprecation_message,
            };
            draft.block.attributes.insert(name, attribute);
        }
        Ok(draft)
    }

    fn ty(&mut self, json: Bytes) -> Result<Type, DefectKind> {
        self.types.entry(json).or_insert_with_key(|json| parse_type(json)).clone()
    }

    fn name(&mut self, name: &str) -> Text {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let name = Text::from(name);
            self.names.insert(name.clone());
            name
        })
    }
}

impl Draft {
    fn note(&mut self, name: &Text, defect: DefectKind) {
        self.note_below(name, &Path::default(), defect);
    }

    fn note_below(&mut self, name: &Text, below: &Path, defect: DefectKind) {
        if self.defects.len() < MAX_DEFECTS {
            let steps = [Step::Attribute(name.clone())].into_iter().chain(below.0.iter().cloned());
            self.defects.push((Path(steps.collect()), defect));
        }
    }

    fn adopt(&mut self, name: &Text, inner: Converted) -> Arc<Block> {
        self.height = self.height.max(inner.height + 1);
        for (below, defect) in inner.defects {
            self.note_below(name, &below, defect);
        }
        inner.block
    }

    fn finish(self) -> Converted {
        Converted { block: Arc::new(self.block), defects: self.defects, height: self.height }
    }
}

pub fn parse_type(json: &[u8]) -> Result<Type, DefectKind> {
    Type::from_json(json).map_err(|error| DefectKind::TypeUnparsable(error.to_string()))
}

fn check_depth(depth: usize) -> Result<(), String> {
    if depth > MAX_DEPTH {
        return Err(format!("the schema nests blocks more than {MAX_DEPTH} deep"));
    }
    Ok(())
}

fn nesting(number: i32) -> Option<Nesting> {
    match number {
        1 => Some(Nesting::Single),
        2 => Some(Nesting::List),
        3 => Some(Nesting::Set),
        4 => Some(Nesting::Map),
        5 => Some(Nesting::Group),
        _ => None,
    }
}
