//! The ids in the `terraform import` commands of a script or a page.

use std::sync::LazyLock;

use regex::Regex;

/// Each after the name of its type.
pub fn imports(script: &str) -> Vec<(String, String)> {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        let address = r#"['"]?(?:\S*\.)?(\w+)\.[\w-]+(?:\[\S*\])?['"]?"#;
        let id = r#"(?:"([^"\n]+)"|'([^'\n]+)'|((?:<[^>\n]*>|\{\{[^}\n]*\}\}|[^\s`])+))"#;
        let pattern = format!(r"\b(?:terraform|tofu) +import +(?:-\S+ +)*{address}[ \t]+{id}");
        Regex::new(&pattern).expect("the pattern is constant and tested")
    });
    let joined = script.replace("\r\n", "\n").replace("\\\n", " ");
    let import = |found: regex::Captures<'_>| {
        let (_, [type_name, id]) = found.extract();
        (type_name.to_owned(), id.to_owned())
    };
    COMMAND.captures_iter(&joined).map(import).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_read_however_the_command_is_written() {
        for (script, id) in [
            ("# By its id.\nterraform import acme_hook.example 12:ab\n", "12:ab"),
            ("$ tofu import 'module.a.acme_hook.b[0]' \"a b/c\"\r\n", "a b/c"),
            ("terraform import acme_hook.example \\\r\n  <team id>/<name>\r\n", "<team id>/<name>"),
        ] {
            assert_eq!(imports(script), [("acme_hook".to_owned(), id.to_owned())]);
        }
    }
}
