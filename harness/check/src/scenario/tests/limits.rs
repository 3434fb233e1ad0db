use super::*;

const SHAPES: [(&str, &str, &str); 12] = [
    ("[", "1", "]"),
    ("(", "1", ")"),
    ("{ a = ", "1", " }"),
    ("abs(", "1", ")"),
    ("\"a${", "1", "}\""),
    ("<<A\n${", "1", "}\nA\n"),
    ("!", "true", ""),
    ("1 + ", "1", ""),
    ("false ? 1 : ", "1", ""),
    ("", "[1]", "[*]"),
    ("[for x in [1] : ", "1", "]"),
    ("try(1 + 1 + 1 + ", "1", ")"),
];

#[test]
fn deep_nesting_is_refused_and_all_that_is_accepted_can_be_used() {
    for (before, middle, after) in SHAPES {
        let nested = |depth| expr(&[&before.repeat(depth), middle, &after.repeat(depth)].concat());
        let said = complaint(&nested(20_000).unwrap_err());
        assert!(said.contains(" deep") || said.contains("too long"), "{said}");
        let depths: Vec<usize> = (0..200).collect();
        let deepest = depths.partition_point(|depth| nested(*depth).is_ok()) - 1;
        assert!(deepest >= 30, "{before}: {deepest}");
        let accepted = nested(deepest).unwrap();
        evaluate(&accepted, &Constant).unwrap();
        assert!(print_expr(&accepted).len() >= middle.len());
    }
    assert!(complaint(&scenarios(&"a {\n".repeat(20_000)).unwrap_err()).starts_with("65:3 "));
    let directives = format!("\"{}\"", "%{if true}".repeat(20_000));
    assert!(expr(&directives).unwrap_err().message.contains("deep"));
}

#[test]
fn a_fault_deep_in_templates_is_found_without_backtracking() {
    let text = ["1 + 1 + \"a${".repeat(30), "\"%{ oops }\"".into(), "}\"".repeat(30)].concat();
    assert_eq!(expr(&text).unwrap_err().message, "this is not a directive");
}

#[test]
fn slow_calls_are_bounded_by_their_cost() {
    let calls = |count: usize, cost: u32| {
        let text = format!("[for x in range({count}) : try(bcrypt(x, {cost}), 1)]");
        evaluate(&expr(&text).unwrap(), &Constant)
    };
    calls(130, 4).unwrap();
    let said = calls(3, 17).unwrap_err().message;
    assert_eq!(said, "the calls of `bcrypt` here would take too long");
}

#[test]
fn evaluation_is_bounded() {
    let doubling = (0..20).fold("format(\"%9999s\", 1)".to_owned(), |inner, _| {
        format!("[for x in [{inner}] : [x, x]]")
    });
    for text in [
        "format(\"%99999999999999999999999d\", 1)",
        "indent(1e12, \"a\\nb\")",
        "setproduct(range(1000), range(1000), range(1000))",
        "replace(format(\"%99999s\", 1), \"\", format(\"%99999s\", 1))",
        "can([for s in [indent(99999, \"\\n\")] : [for a in range(999) : [for b in range(999) : s]]])",
        &doubling,
    ] {
        let error = eval(text).unwrap_err();
        assert!(error.message.contains("256 MiB"), "{text}: {error}");
    }
    assert!(eval("1e999999999999").unwrap_err().message.contains("can't use this number"));
}

#[test]
fn a_file_that_is_too_large_is_refused() {
    let error = scenarios(&" ".repeat((16 << 20) + 1)).unwrap_err();
    assert_eq!(complaint(&error), "1:1 this file is larger than 16 MiB (split it)");
}

#[test]
fn damaged_files_give_an_error_with_a_place_or_print_back() {
    let text: Vec<char> = include_str!("everything.hcl").chars().collect();
    let noise: Vec<char> = "\"{}[]()$%~\\<-*.,=#/\n\r é0e😀".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut damaged = text.clone();
        let at = random.usize(..text.len() - 3);
        let inserted: Vec<_> =
            (0..random.usize(..3)).filter_map(|_| random.choice(&noise)).collect();
        damaged.splice(at..at + random.usize(..3), inserted.into_iter().copied());
        match scenarios(&damaged.into_iter().collect::<String>()) {
            Err(error) => assert!(error.span.excerpt().is_some(), "{error}"),
            Ok(parsed) => {
                let printed = print_scenario(&parsed[0]);
                assert_eq!(print_scenario(&scenarios(&printed).unwrap()[0]), printed);
            }
        }
    }
}
