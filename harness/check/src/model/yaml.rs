//! Reads one YAML document, and leaves it to the caller what a scalar means.

use std::collections::HashMap;
use std::rc::Rc;

use saphyr_parser::{Event, Parser, ScalarStyle};

const MAX_DEPTH: usize = 128;
/// With each alias written out.
const MAX_BYTES: usize = 256 << 20;
const NODE_BYTES: usize = 64;

pub enum Node {
    /// The tag is `str` for `!!str`, and `!x` for `!x`.
    Scalar {
        text: String,
        is_plain: bool,
        tag: Option<String>,
    },
    Items(Vec<Rc<Node>>),
    Entries(Vec<(Rc<Node>, Rc<Node>)>),
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        if let Self::Scalar { text, .. } = self { Some(text) } else { None }
    }

    pub fn items(&self) -> &[Rc<Self>] {
        if let Self::Items(items) = self { items } else { &[] }
    }

    pub fn entries(&self) -> &[(Rc<Self>, Rc<Self>)] {
        if let Self::Entries(entries) = self { entries } else { &[] }
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        self.entries().iter().find(|(key, _)| key.text() == Some(name)).map(|(_, it)| &**it)
    }
}

/// What a node comes to once its aliases are written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    bytes: usize,
    depth: usize,
}

/// A collection whose end is still to come.
#[derive(Default)]
struct Open {
    anchor: usize,
    parts: Vec<Rc<Node>>,
    extent: Extent,
}

/// Gives nothing for a text without a document.
pub fn parse(text: &str) -> Result<Option<Rc<Node>>, String> {
    let (mut outer, mut open) = (Vec::<Open>::new(), Open::default());
    let mut anchors = HashMap::<usize, (Rc<Node>, Extent)>::new();
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|it| format!("line {}: {}", it.marker().line(), it.info()))?;
        let fail = |why: &str| format!("line {}: {why}", span.start.line());
        let too_deep = || fail(&format!("this is nested more than {MAX_DEPTH} levels deep"));
        let (anchor, node, extent) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                outer.push(std::mem::replace(&mut open, Open { anchor, ..Open::default() }));
                if outer.len() > MAX_DEPTH {
                    return Err(too_deep());
                }
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Open { anchor, parts, extent } =
                    std::mem::replace(&mut open, outer.pop().unwrap_or_default());
                let pairs = parts.as_chunks().0.iter().map(|pair: &[_; 2]| pair.clone().into());
                let node = match event {
                    Event::MappingEnd => Node::Entries(pairs.collect()),
                    _ => Node::Items(parts),
                };
                (anchor, node.into(), Extent { depth: extent.depth + 1, ..extent })
            }
            Event::Scalar(text, style, anchor, tag) => {
                let tag = tag.map(|it| it.handle.replace("tag:yaml.org,2002:", "") + &it.suffix);
                let (extent, is_plain) =
                    (Extent { bytes: text.len(), depth: 0 }, style == ScalarStyle::Plain);
                (anchor, Node::Scalar { text: text.into(), is_plain, tag }.into(), extent)
            }
            Event::Alias(anchor) => {
                let (node, extent) =
                    anchors.get(&anchor).ok_or_else(|| fail("this alias is inside its anchor"))?;
                (0, node.clone(), *extent)
            }
            Event::DocumentStart(_) if !open.parts.is_empty() => {
                return Err(fail("a second document starts here"));
            }
            _ => continue,
        };
        open.extent.bytes += extent.bytes + NODE_BYTES;
        open.extent.depth = open.extent.depth.max(extent.depth);
        if open.extent.bytes > MAX_BYTES {
            return Err(fail(&format!("this comes to more than {} MiB", MAX_BYTES >> 20)));
        }
        if extent.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        anchors.extend((anchor != 0).then(|| (anchor, (node.clone(), extent))));
        open.parts.push(node);
    }
    Ok(open.parts.pop())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_cannot_make_a_document_huge_or_deep() {
        let chain = |levels: usize, uses: usize| {
            let level = |n| format!("- &a{n} [{}]\n", vec![format!("*a{}", n - 1); uses].join(","));
            parse(&format!("- &a0 x\n{}", String::from_iter((1..levels).map(level)))).err()
        };
        assert_eq!(chain(3, 9), None);
        assert!(chain(30, 9).unwrap().contains("more than 256 MiB"));
        assert!(chain(200, 1).unwrap().contains("128 levels"));
    }
}
