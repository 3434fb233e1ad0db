//! No mask knows a secret once it is spelt another way.

use cty::{Path, Step};

use super::*;
use crate::explore::attributes::Attributes;
use crate::explore::base::Base;
use crate::explore::build::build;
use crate::model::Diagnostic;
use crate::play::Pool;
use crate::play::testing::{scenario, stage_with};
use crate::synth::Synth;

fn respells_name(stage: &Stage, target: &Arc<Target>, complaint: &str) -> bool {
    let (plan, pool) = (plan_of(stage, &[]), Pool::new(stage).unwrap());
    let mut runner = Runner::new(&plan, target, Attributes::default());
    let synth = Synth::new(&target.block);
    let mut base = Base::of(&mut runner, &pool, synth.minimal(), synth).unwrap();
    let path = Path(vec![Step::Attribute("name".into())]);
    let place = base.synth.root.follow(&path.0).0;
    let errors = [Diagnostic { path, ..Diagnostic::error(complaint, "") }];
    assert!(base.synth.repair(&mut base.draft, &errors, &[]));
    // Any step may be the one that respells.
    let steps =
        ["spelling", "typical"].map(|it| format!("apply {{\nsubject {{ vary = {it:?} }}\n}}"));
    let template =
        Template::new(scenario(&format!("each = \"resource\"\n{}", steps.join("\n"))), false)
            .unwrap();
    build(&mut runner, &mut base, &pool, &template, Some(&place), 0).unwrap().is_some()
}

#[test]
fn a_repaired_text_is_respelt_unless_it_may_be_of_an_example_or_a_secret() {
    const COMPLAINT: &str = r#"expected name to be one of ["hunter2-hunter2" "b"]"#;
    let mut stage = stage_with("");
    let plain = thing(&stage);
    let seeded = Target { start: Some(Default::default()), ..Target::clone(&plain) };
    assert!(respells_name(&stage, &plain, COMPLAINT));
    assert!(!respells_name(&stage, &seeded.into(), COMPLAINT));
    stage.redactor.add("hunter2-hunter2");
    assert!(!respells_name(&stage, &plain, COMPLAINT));
}
