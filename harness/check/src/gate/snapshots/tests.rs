use cty::Step;
use tempfile::{TempDir, tempdir};

use super::*;
use crate::model::{Diagnostic, Entry, Kind, Rpc};

fn bucket() -> Subject {
    Subject::new(Kind::Resource, "example_bucket")
}

fn queue() -> Subject {
    Subject::new(Kind::Data, "example_queue")
}

fn open(dir: &TempDir, update: bool, suite: u32) -> Snapshots {
    let redactions = [Regex::new("(acct-[a-z]+)?").unwrap()];
    Snapshots::open(dir.path(), update, suite, &redactions).unwrap()
}

fn with(flags: &str) -> Selection {
    let (no_apply, is_partial) = (flags.contains("--no-apply"), flags.contains("--live"));
    Selection { flags: flags.into(), no_apply, is_partial, is_repeatable: true }
}

impl Snapshots {
    fn check_plain(
        &self,
        subject: &Subject,
        transcripts: &[Transcript],
    ) -> Result<Option<Mismatch>, GateError> {
        self.check(subject, transcripts, &with("no flags"))
    }
}

fn bucket_file(dir: &TempDir) -> PathBuf {
    dir.path().join("resource.example_bucket.snap")
}

fn error(summary: &str, detail: &str) -> Entry {
    let path = cty::Path(vec![Step::Attribute("name".into())]);
    let diagnostic = Diagnostic { path, ..Diagnostic::error(summary, detail) };
    Entry::Diagnostic(Rpc::ValidateResourceConfig, diagnostic)
}

fn played(name: &str, built_in: bool, entries: &[Entry]) -> Transcript {
    let entries = [&[Entry::Step("validate")], entries].concat();
    Transcript { scenario: name.into(), built_in, is_cut_short: false, entries }
}

fn run(built_in_says: &str, own_says: &str) -> Vec<Transcript> {
    let create = Entry::Outcome("example_bucket.b: create".into());
    vec![
        played("lifecycle", false, &[Entry::Step("apply"), create, Entry::Step("destroy")]),
        played("empty: name", false, &[error("Invalid name", built_in_says)]),
        played("a long name", false, &[error("Invalid name", own_says)]),
    ]
}

fn recorded(suite: u32) -> TempDir {
    let dir = tempdir().unwrap();
    assert_eq!(
        open(&dir, true, suite).check_plain(&bucket(), &run("empty", "long")).unwrap(),
        None
    );
    dir
}

#[test]
fn a_file_reads_well() {
    let dir = tempdir().unwrap();
    let transcripts = run("acct-abc at 10.0.0.1:443  \r\n\n\x1b[2J\u{202e}", "Too long.");
    open(&dir, true, 3).check_plain(&bucket(), &transcripts).unwrap();
    assert_eq!(
        fs::read_to_string(bucket_file(&dir)).unwrap(),
        r"# provider-check snapshot, format 3, suite 3, recorded with no flags
[scenario] a long name
  validate
    error in ValidateResourceConfig at name: Invalid name
      | Too long.
[scenario] empty: name
  validate
    error in ValidateResourceConfig at name: Invalid name
      | <redacted> at <address>
      | \u{1b}[2J\u{202e}
[scenario] lifecycle => validate; apply (example_bucket.b: create); destroy
"
    );
}

#[test]
fn order_and_volatile_text_make_no_difference() {
    let dir = tempdir().unwrap();
    let first = [error("1s", "b"), error("2s", "a"), error("3s", "a")];
    let second = [error("4s", "a"), error("5s", "b"), error("6s", "a")];
    let before = [played("x", false, &first), played("y", false, &[])];
    let after = [played("y", false, &[]), played("x", false, &second)];
    open(&dir, true, 1).check_plain(&bucket(), &before).unwrap();
    assert_eq!(open(&dir, false, 1).check_plain(&bucket(), &after).unwrap(), None);
    assert!(fs::read_to_string(bucket_file(&dir)).unwrap().contains("<duration> (2 times)"));
}

#[test]
fn any_text_reads_back_as_it_was_written() {
    let long = "é ".repeat(10_000);
    for text in ["", " ", "\n[scenario] x\n<<<<<<< y", "a\u{a0}", "a\r", "\t\u{85}", &long] {
        let dir = tempdir().unwrap();
        let outcome = Entry::Outcome(text.into());
        let transcripts = [
            played(text, true, &[error(text, text), outcome.clone()]),
            played(text, true, &[outcome]),
        ];
        open(&dir, true, 1).check_plain(&bucket(), &transcripts).unwrap();
        assert_eq!(open(&dir, false, 1).check_plain(&bucket(), &transcripts).unwrap(), None);
        assert!(fs::metadata(bucket_file(&dir)).unwrap().len() < 50_000);
    }
}

#[test]
fn a_change_gives_a_diff_and_writes_nothing() {
    let dir = recorded(1);
    let before = fs::read(bucket_file(&dir)).unwrap();
    let mismatch =
        open(&dir, false, 1).check_plain(&bucket(), &run("blank", "long")).unwrap().unwrap();
    assert!(!mismatch.is_of_older_suite && !mismatch.missing);
    assert_eq!(
        mismatch.diff[1..],
        [
            "+++ this run",
            "@@ -7,4 +7,4 @@ [scenario] empty: name",
            "   validate",
            "     error in ValidateResourceConfig at name: Invalid name",
            "-      | empty",
            "+      | blank",
            " [scenario] lifecycle => validate; apply (example_bucket.b: create); destroy",
        ]
    );
    assert_eq!(fs::read(bucket_file(&dir)).unwrap(), before);
}

#[test]
fn a_missing_folder_fails_and_is_not_created() {
    let dir = tempdir().unwrap();
    let folder = dir.path().join("typo");
    let snapshots = Snapshots::open(&folder, false, 2, &[]).unwrap();
    let mismatch = snapshots.check_plain(&bucket(), &[played("x", true, &[])]).unwrap().unwrap();
    assert!(mismatch.missing && !mismatch.is_of_older_suite);
    assert!(mismatch.diff[0].contains("--update-snapshots"));
    assert!(!folder.exists());
}

#[test]
fn an_older_suite_is_named_and_excuses_nothing() {
    let dir = recorded(2);
    let is_older = |suite, subject, transcripts: &[Transcript]| {
        let mismatch = open(&dir, false, suite).check_plain(&subject, transcripts).unwrap();
        mismatch.map(|mismatch| mismatch.is_of_older_suite)
    };
    assert_eq!(is_older(3, bucket(), &run("empty", "long")), None);
    assert_eq!(is_older(3, bucket(), &run("blank", "long")), Some(true));
    assert_eq!(is_older(2, bucket(), &run("blank", "long")), Some(false));
    assert_eq!(is_older(3, queue(), &[played("new", true, &[])]), Some(true));
}

#[test]
fn what_was_not_played_is_gone_only_under_the_same_flags() {
    let dir = recorded(1);
    let (before, part) = (fs::read(bucket_file(&dir)).unwrap(), &run("empty", "long")[2..]);
    for update in [false, true] {
        assert_eq!(open(&dir, update, 1).check(&bucket(), part, &with("--live")).unwrap(), None);
    }
    assert_eq!(fs::read(bucket_file(&dir)).unwrap(), before);

    let changed = run("empty", "short");
    assert!(
        open(&dir, false, 1).check(&bucket(), &changed[2..], &with("--live")).unwrap().is_some()
    );
    open(&dir, true, 1).check(&bucket(), &changed[2..], &with("--live")).unwrap();
    assert_eq!(open(&dir, false, 1).check_plain(&bucket(), &changed).unwrap(), None);

    assert!(open(&dir, false, 1).check_plain(&bucket(), &changed[2..]).unwrap().is_some());
    open(&dir, true, 1).check_plain(&bucket(), &changed[2..]).unwrap();
    assert!(!fs::read_to_string(bucket_file(&dir)).unwrap().contains("lifecycle"));
}

#[test]
fn what_other_flags_added_survives_a_plain_update() {
    let dir = recorded(1);
    open(&dir, true, 1).check(&bucket(), &[played("more", false, &[])], &with("--live")).unwrap();
    for update in [false, true] {
        assert_eq!(
            open(&dir, update, 1).check_plain(&bucket(), &run("empty", "long")).unwrap(),
            None
        );
    }
    assert!(fs::read_to_string(bucket_file(&dir)).unwrap().contains("[scenario] more"));
}

fn set_header(dir: &TempDir, header: &str) {
    let text = fs::read_to_string(bucket_file(dir)).unwrap();
    let body = text.split_once('\n').unwrap().1;
    fs::write(bucket_file(dir), format!("# provider-check snapshot, {header}\n{body}")).unwrap();
}

const FORMAT_1: &str = "format 1, suite 1";
const SEVERAL: &str = "format 3, suite 1, recorded with several sets of flags";

#[test]
fn format_1_is_compared_as_it_is_and_taken_over_by_a_whole_run() {
    let dir = recorded(1);
    let text = || fs::read_to_string(bucket_file(&dir)).unwrap();
    let (current, all) = (text(), run("empty", "long"));
    set_header(&dir, FORMAT_1);
    assert_eq!(open(&dir, false, 1).check_plain(&bucket(), &all).unwrap(), None);
    assert!(open(&dir, false, 1).check_plain(&bucket(), &all[1..]).unwrap().is_some());
    open(&dir, true, 1).check_plain(&bucket(), &all).unwrap();
    assert_eq!(text(), current);

    set_header(&dir, FORMAT_1);
    let changed = run("empty", "short");
    open(&dir, true, 1).check(&bucket(), &changed[2..], &with("--live")).unwrap();
    assert!(
        text().contains("format 3, suite 1\n")
            && text().contains("lifecycle")
            && text().contains("short")
    );
    open(&dir, true, 1).check_plain(&bucket(), &changed[1..]).unwrap();
    assert!(text().contains("recorded with no flags") && !text().contains("lifecycle"));
}

fn cut_short(name: &str, action: &str) -> Transcript {
    let entries = [Entry::Step("apply"), Entry::Outcome(format!("example_bucket.b: {action}"))];
    Transcript { is_cut_short: true, ..played(name, false, &entries) }
}

fn differs_without_applies(dir: &TempDir, transcripts: &[Transcript]) -> bool {
    let selection = with("--cases 1 --no-apply");
    open(dir, false, 1).check(&bucket(), transcripts, &selection).unwrap().is_some()
}

#[test]
fn a_file_that_was_recorded_without_applies_is_compared_without_them() {
    for header in ["format 3, suite 1, recorded with --no-apply", FORMAT_1, SEVERAL] {
        let (dir, same) = (tempdir().unwrap(), cut_short("lifecycle", "create"));
        let only = std::slice::from_ref(&same);
        open(&dir, true, 1).check(&bucket(), only, &with("--no-apply")).unwrap();
        set_header(&dir, header);
        assert!(!differs_without_applies(&dir, only), "{header}");
        assert!(differs_without_applies(&dir, &[cut_short("lifecycle", "replace")]), "{header}");
        assert!(differs_without_applies(&dir, &[same, cut_short("new", "create")]), "{header}");
    }
}

#[test]
fn a_run_without_applies_passes_over_only_what_went_further() {
    for header in ["format 3, suite 1, recorded with no flags", FORMAT_1, SEVERAL] {
        let dir = recorded(1);
        set_header(&dir, header);
        let before = fs::read(bucket_file(&dir)).unwrap();
        let less = [cut_short("lifecycle", "create"), cut_short("new", "create")];
        assert!(!differs_without_applies(&dir, &less), "{header}");
        open(&dir, true, 1).check(&bucket(), &less, &with("--no-apply")).unwrap();
        assert_eq!(fs::read(bucket_file(&dir)).unwrap(), before, "{header}");

        let lost_error = [cut_short("lifecycle", "create"), cut_short("empty: name", "create")];
        assert!(differs_without_applies(&dir, &lost_error), "{header}");
    }
}

#[test]
fn a_difference_counts_only_if_no_replay_agrees_with_the_file() {
    let dir = recorded(1);
    let snapshots = open(&dir, false, 1);
    let says = |text: &str| run(text, "long").remove(1);
    let mut by_chance = (0..).map(|turn| says(if turn == 40 { "empty" } else { "blank" }));
    let mut expected = snapshots.expected(&bucket());
    assert_eq!(expected.settle(&says("blank"), || by_chance.next()), says("empty"));
    assert_eq!(expected.settle(&says("blank"), || Some(says("blank"))), says("blank"));
    assert_eq!(expected.settle(&says("empty"), || panic!("it agrees")), says("empty"));

    let slow = played("lifecycle", false, &[Entry::Outcome("too slow".into())]);
    let usual = run("", "").remove(0);
    assert_eq!(expected.settle(&slow, || Some(usual.clone())), usual);
}

#[test]
fn a_token_that_passed_for_a_word_is_not_recorded() {
    let dir = tempdir().unwrap();
    let snapshots = open(&dir, true, 1);
    let [like_a_word, usual] =
        ["Qwertyuiop7Asdfghjklzx", "q3Zk9xW1bT0aLm7RpV2cYg"].map(|it| run(it, "").remove(1));
    assert_eq!(snapshots.expected(&bucket()).settle(&like_a_word, || Some(usual.clone())), usual);
}

#[test]
fn a_windows_checkout_is_no_difference() {
    let dir = recorded(1);
    let text = fs::read_to_string(bucket_file(&dir)).unwrap();
    let converted = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    fs::write(bucket_file(&dir), &converted).unwrap();
    for update in [false, true] {
        assert_eq!(
            open(&dir, update, 1).check_plain(&bucket(), &run("empty", "long")).unwrap(),
            None
        );
    }
    assert_eq!(fs::read_to_string(bucket_file(&dir)).unwrap(), converted);
}

#[test]
fn a_bad_file_is_an_error_and_survives_an_update() {
    let cases: [(&[u8], &str); 8] = [
        (b"", "it is empty"),
        (b"#\ncaf\xe9", "line 2 is neither UTF-8 nor UTF-16"),
        (
            b"# provider-check snapshot, format 3, suite 1, recorded with x\r[scenario] a",
            "line 1 is not",
        ),
        (b"my notes\n", "line 1 is not"),
        (b"# provider-check snapshot, format 1, suite x\n", "line 1 is not"),
        (b"# provider-check snapshot, format 4, other\n", "has format 4"),
        (b"# provider-check snapshot, format 1, suite 1\n  plan\n", "line 2 belongs to no"),
        (b"# provider-check snapshot, format 1, suite 1\n<<<<<<< HEAD\n", "merge conflict"),
    ];
    for (contents, cause) in cases {
        let dir = tempdir().unwrap();
        fs::write(bucket_file(&dir), contents).unwrap();
        for update in [false, true] {
            let message =
                open(&dir, update, 1).check_plain(&bucket(), &[]).unwrap_err().to_string();
            assert!(
                message.contains(cause) && message.contains("example_bucket.snap"),
                "{message}"
            );
        }
        open(&dir, true, 1).orphans(&[], |_| true).map(drop).unwrap_err();
        assert_eq!(fs::read(bucket_file(&dir)).unwrap(), contents);
    }
}

#[test]
fn a_file_is_no_folder() {
    let dir = recorded(1);
    let result = Snapshots::open(&bucket_file(&dir), true, 1, &[]);
    assert!(matches!(result, Err(GateError::NotAFolder(_))));
}

#[test]
fn an_orphan_is_a_snapshot_of_no_given_subject() {
    let dir = recorded(1);
    open(&dir, true, 1).check_plain(&queue(), &[]).unwrap();
    fs::write(dir.path().join("other.snap"), "not ours").unwrap();
    let orphans = open(&dir, true, 1).orphans(&[&queue()], |_| true).unwrap();
    let found: Vec<_> = orphans.into_iter().map(|it| (it.file, it.subject)).collect();
    assert_eq!(found, [(bucket_file(&dir), bucket())]);
}

fn digest_of(cases: &[Transcript]) -> (TempDir, String) {
    let dir = tempdir().unwrap();
    open(&dir, true, 1).check_plain(&bucket(), cases).unwrap();
    let text = fs::read_to_string(bucket_file(&dir)).unwrap();
    (dir, text.split_once('\n').unwrap().1.to_owned())
}

fn rejected(case: &str, attribute: &str, summary: &str) -> Transcript {
    let path = cty::Path(vec![Step::Attribute(attribute.into())]);
    let diagnostic = Diagnostic { path, ..Diagnostic::error(summary, "") };
    played(case, true, &[Entry::Diagnostic(Rpc::ValidateResourceConfig, diagnostic)])
}

fn built_in_cases(change_of_size: &str) -> Vec<Transcript> {
    let outcome = |case, text: &str| played(case, true, &[Entry::Outcome(text.into())]);
    vec![
        outcome("run", "example_bucket.subject: create"),
        outcome("change: name", "replace"),
        rejected("empty: name", "name", "expected name to be a slug, got \"\""),
        rejected("text: name", "name", "expected name to be a slug, got \"A\""),
        rejected("empty: zone", "zone", "expected zone to be a slug, got \"\""),
        outcome("change: size", change_of_size),
    ]
}

#[test]
fn built_in_cases_give_each_diagnostic_and_outcome_once() {
    let (dir, text) = digest_of(&built_in_cases("update"));
    let expected = r#"[built-in] applying and reading
[built-in] validating and planning
  create
    from the least configuration
  error in ValidateResourceConfig: expected <attribute> to be a slug, got ""
    from name (empty, text), zone (empty)
  replace
    from name
  update
    from size
"#;
    assert_eq!(text, expected);
    for flags in ["no flags", "--no-apply", "--examples ."] {
        let check = |change| {
            open(&dir, false, 1).check(&bucket(), &built_in_cases(change), &with(flags)).unwrap()
        };
        assert_eq!(check("update"), None);
        assert!(check("replace").unwrap().diff.contains(&"+    from name, size".into()), "{flags}");
    }
}

#[test]
fn a_built_in_case_is_played_again_for_an_error_in_place_of_another() {
    let says = |summary| rejected("empty: name", "name", summary);
    let (dir, _) = digest_of(&[says("too short")]);
    let snapshots = open(&dir, false, 1);
    let mut by_chance = (0..).map(|turn| says(if turn == 40 { "too short" } else { "blank" }));
    let mut expected = snapshots.expected(&bucket());
    assert_eq!(expected.settle(&says("blank"), || by_chance.next()), says("too short"));
    assert_eq!(expected.settle(&says("too short"), || panic!("it agrees")), says("too short"));
}

#[test]
fn the_cases_of_format_1_are_condensed_and_its_scenarios_kept() {
    let dir = tempdir().unwrap();
    let old = "# provider-check snapshot, format 1, suite 1
[scenario] mine => plan (example_bucket.b: create)
[built-in] an empty value: name
  apply
    error in ApplyResourceChange at name: No name
      | Give one.
[built-in] update: size => apply (example_bucket.subject: update)
";
    fs::write(bucket_file(&dir), old).unwrap();
    open(&dir, true, 1).check(&bucket(), &[played("more", false, &[])], &with("--live")).unwrap();
    let expected = "[scenario] mine => plan (example_bucket.b: create)
[scenario] more => validate
[built-in] applying and reading
  error in ApplyResourceChange: No <attribute>
    | Give one.
    from name (an empty value)
[built-in] validating and planning
  update
    from size
";
    assert_eq!(
        fs::read_to_string(bucket_file(&dir)).unwrap().split_once('\n').unwrap().1,
        expected
    );
}
