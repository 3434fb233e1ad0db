use super::*;

fn read(bytes: &[u8]) -> Result<Vec<Scenario>, SourceError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my scenario é.hcl");
    std::fs::write(&path, bytes).unwrap();
    parse_scenarios(&Source::read(&path)?)
}

#[test]
fn files_work_as_editors_save_them() {
    let text = include_str!("everything.hcl").replace("no id", "没有 😀");
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in [
        text.trim_end().replace("  ", "\t").into_bytes(),
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_eq!(print_scenario(&read(&bytes).unwrap()[0]), text);
    }
}

#[test]
fn other_encodings_get_a_place_and_a_remedy() {
    let latin1 = read(b"# fine\n# caf\xe9\n").unwrap_err();
    assert_eq!(complaint(&latin1), "2:6 this is not valid Unicode text (save the file as UTF-8)");
    assert!(complaint(&read(b"s\0c\0").unwrap_err()).contains("UTF-16"));
}

#[test]
fn an_excerpt_holds_the_lines_around_the_place() {
    let error = scenarios("#1\r\n#2\r\n#3\r\nx = 1\r\n#5").unwrap_err();
    let excerpt = error.span.excerpt().unwrap();
    assert_eq!((excerpt.first_line, excerpt.line, &*excerpt.text), (2, 4, "#2\n#3\nx = 1\n#5"));
}
