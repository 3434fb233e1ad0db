//! The configurations in a page of documentation.

use std::sync::Arc;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::recognition::has_block;
use crate::scenario::Source;

/// Most fences that name none hold a configuration too.
const LANGUAGES: [&str; 6] = ["", "terraform", "hcl", "tf", "opentofu", "tofu"];

pub fn fenced_blocks(page: &Source) -> Vec<Arc<Source>> {
    let (mut blocks, mut open) = (Vec::new(), None::<String>);
    let (mut counted, mut lines) = (0, 1);
    for (event, range) in Parser::new(&page.text).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let language =
                    info.split([' ', ',', '{']).next().unwrap_or_default().to_lowercase();
                open = LANGUAGES.contains(&&*language).then(String::new);
                lines += page.text[counted..range.start].matches('\n').count();
                counted = range.start;
            }
            Event::Text(text) => open.iter_mut().for_each(|block| *block += &text),
            Event::End(TagEnd::CodeBlock) => {
                let text = open.take().filter(|text| has_block(text));
                blocks.extend(text.map(|text| Source::part(&page.path, text, lines)));
            }
            _ => {}
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_keeps_the_numbers_of_its_lines() {
        let page = "# A\n\n```shell\nresource \"a\" \"b\" {}\n```\n\n1. Then:\n\n   ~~~HCL\n   \n   data \"a\" \"b\" {}\n   ~~~\n";
        for page in [page.to_owned(), page.replace('\n', "\r\n")] {
            let [block] = &fenced_blocks(&Source::new("a.md", page))[..] else { panic!() };
            let start = block.text.find("data").unwrap();
            assert_eq!(block.span(start..start).position(), Some((11, 1)));
        }
    }
}
