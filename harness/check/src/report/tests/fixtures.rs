//! Reports to render.

use crate::model::{
    AttributeCoverage, Coverage, Excerpt, Finding, Kind, Level, Occurrence, Operation,
    ProviderInfo, Reach, Reached, Report, Stats,
};

pub fn crash() -> Finding {
    let location = Some("internal/provider/bucket.go:136".to_owned());
    let occurrence = |type_name: &str| Occurrence {
        type_name: type_name.into(),
        kind: Kind::Resource,
        path: Some("size".into()),
        location: location.clone(),
    };
    let names = ["example_bucket", "example_a", "example_b", "example_c", "example_d"];
    Finding {
        id: "3f9a1c0e".into(),
        rule: "provider-crashed".into(),
        level: Level::Error,
        reach: Reach::Config,
        kind: Kind::Resource,
        type_name: "example_bucket".into(),
        rpc: Some("ApplyResourceChange".into()),
        path: Some("size".into()),
        message: "panic: runtime error: makeslice: len out of range".into(),
        occurrences: names.map(occurrence).into(),
        location,
        source: None,
        flaky: false,
        reproducer: Some(".provider-check/3f9a1c0e".into()),
        scenario: "negative: size".into(),
        details: vec![
            "provider.(*bucket).Create\n\tinternal/provider/bucket.go:136".into(),
            "fwserver.(*Server).CreateResource".into(),
        ],
        requests: Vec::new(),
        user_sees: None,
        only_in: None,
        confirmed: None,
        excerpt: Some(Excerpt {
            file: ".provider-check/3f9a1c0e/scenario.hcl".into(),
            first_line: 8,
            text:
                "  apply {\n    resource \"example_bucket\" \"b\" {\n      size = -1\n    }\n  }\n"
                    .into(),
            line: 10,
        }),
        replay: Some("provider-check ./p --scenario .provider-check/3f9a1c0e/scenario.hcl".into()),
        scenario_text: Some("scenario \"negative: size\" {}\n".into()),
        generated: true,
        former_ids: Vec::new(),
        group: "3f9a1c0e".into(),
        cause: None,
        trigger: Default::default(),
        other_lines: Vec::new(),
        standing: None,
        new_occurrences: Vec::new(),
    }
}

pub fn numbered(number: usize, rule: &str, level: Level) -> Finding {
    Finding {
        id: format!("{number:08x}"),
        group: format!("{number:08x}"),
        rule: rule.into(),
        level,
        type_name: format!("example_type{number}"),
        message: format!("fault {number}"),
        location: None,
        occurrences: Vec::new(),
        details: Vec::new(),
        excerpt: None,
        ..crash()
    }
}

pub fn covered(type_name: &str, reached: Reached, blocked_by: Option<&str>) -> Coverage {
    let depth = |&operation: &Operation| match (operation, reached) {
        (Operation::Import, Reached::Applied) => (operation, None),
        (_, Reached::Applied) | (Operation::Create | Operation::Read, Reached::Api) => {
            (operation, Some(reached))
        }
        _ => (operation, Some(Reached::None)),
    };
    Coverage {
        kind: Kind::Resource,
        type_name: type_name.into(),
        reached,
        operations: Operation::of(Kind::Resource).iter().map(depth).collect(),
        blocked_by: blocked_by.map(Into::into),
        advice: blocked_by.map(|_| "write a scenario with a working configuration".into()),
        scenarios: 41,
        settable: 3,
        attributes: vec![AttributeCoverage { path: "name".into(), reached, blocked_by: None }],
    }
}

pub fn report(findings: Vec<Finding>, coverage: Vec<Coverage>) -> Report {
    Report {
        format_version: Report::FORMAT_VERSION,
        seed: 0,
        provider: ProviderInfo { name: "example".into(), protocol: Some(6) },
        findings,
        coverage,
        stats: Stats {
            scenarios: 412,
            rpcs: 5120,
            seconds: 3.125,
            own_cpu_seconds: 0.5,
            provider_cpu_seconds: 4.75,
            ..Stats::default()
        },
        ..Report::default()
    }
}
