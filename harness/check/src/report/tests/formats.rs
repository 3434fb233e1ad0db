use super::*;
use crate::model::Standing;

fn gated() -> Report {
    let known =
        Finding { standing: Some(Standing::Known), ..numbered(1, "apply-null", Level::Error) };
    let new = Finding { standing: Some(Standing::New), ..crash() };
    let coverage = vec![
        covered("example_bucket", Reached::Applied, None),
        covered("example_key", Reached::None, Some("Invalid PEM")),
        covered("example_queue", Reached::Api, Some("403 Forbidden")),
    ];
    report(vec![new, known], coverage)
}

#[test]
fn each_format_of_a_run_with_a_baseline() {
    for format in [Format::Junit, Format::Sarif, Format::Markdown] {
        let text = render(format, &gated()).replace(env!("CARGO_PKG_VERSION"), "VERSION");
        assert_snapshot(format.name(), &text);
    }
    assert_snapshot("annotations", &render_annotations(&gated()));
}

#[test]
fn markup_stays_text() {
    let report = saying("</pre><script>a</script>]]>&x; ```` [b](c) | d\u{ffff}");
    for format in [Format::Junit, Format::Html] {
        let page = render(format, &report)
            .replace(&format!("<script>{}", super::super::html_filter::SCRIPT), "");
        assert!(!page.contains("<script") && !page.contains("&x;"), "{page}");
        assert!(page.contains("&lt;script&gt;"), "{page}");
    }
    assert!(!render(Format::Junit, &report).contains('\u{ffff}'));
    let markdown = render(Format::Markdown, &report);
    let outside_fences: String = markdown.split("`````").step_by(2).collect();
    let unescaped = outside_fences.replace("\\<", "");
    assert!(!unescaped.contains("<script") && markdown.contains(r"\[b\]\(c\) \| d"), "{markdown}");
    assert!(render(Format::Sarif, &report).contains(r"\\[b\\](c)"));
}

#[test]
fn an_annotation_is_one_command_whatever_it_quotes() {
    let mut report = saying("a,line=9::b\n::error::c%0A:1");
    report.findings.truncate(1);
    let text = render_annotations(&report);
    assert_eq!(text.lines().count(), 1);
    assert!(
        text.starts_with(r"::warning file=a%2Cline=9%3A%3Ab\n%3A%3Aerror%3A%3Ac%250A,line=1,"),
        "{text}"
    );
}

#[test]
fn each_level_gets_its_ten_worst_as_annotations() {
    let of_level = |number| {
        numbered(number, "apply-null", if number < 12 { Level::Error } else { Level::Warning })
    };
    let text = render_annotations(&report((0..25).map(of_level).collect(), Vec::new()));
    assert_eq!(["::error ", "::warning "].map(|it| text.matches(it).count()), [10, 10], "{text}");
    assert!(text.ends_with("::notice::The reports have 5 more to fix.\n"), "{text}");
}
