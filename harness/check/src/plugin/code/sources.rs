//! Finds a type's own source, by the names that authors give their files and functions.

use std::collections::HashSet;

use crate::model::{Function, Kind, Subject, pattern};

/// The functions that are named after an operation, and the first of each file.
#[derive(Default)]
pub struct Sources(Vec<Landmark>);

struct Landmark {
    file: String,
    line: u32,
    /// In lower case. Empty for one that only starts its file.
    operation: String,
    kind: Kind,
    /// Of the function, its file and its folder.
    stems: [String; 3],
}

/// In lower case, without separators and the words for kinds.
fn stem(name: &str) -> String {
    let letters =
        String::from_iter(name.to_lowercase().chars().filter(char::is_ascii_alphanumeric));
    pattern!("datasource|resource|ephemeral|function|^new|^data|data$")
        .replace_all(&letters, "")
        .into()
}

fn kind_of(function: &str, file: &str) -> Kind {
    let both = format!("{file} {function}").to_lowercase();
    match () {
        () if pattern!(r"data_?source|^data_|_data ").is_match(&both) => Kind::Data,
        () if both.contains("ephemeral") => Kind::Ephemeral,
        () if pattern!(r"^function_|_function |function\)?\.(run|definition)$").is_match(&both)
            && !both.contains("resource") =>
        {
            Kind::Function
        }
        () if pattern!(r"\.invoke$").is_match(&both) => Kind::Action,
        () => Kind::Resource,
    }
}

impl Sources {
    pub(super) fn of(functions: &[Function]) -> Self {
        let named = pattern!(
            r"^(.*?)(Create|Write|Read|Update|Delete|Import|Schema|Open|Run|Invoke|^main$)(Context|State)?$"
        );
        let mut by_line = Vec::from_iter(functions);
        by_line.sort_by_key(|it| it.line);
        let mut files = HashSet::new();
        let landmark = |Function { name, file, line, .. }: &'_ Function| {
            let name = name.split_once('.')?.1;
            let parts = named.captures(name);
            let is_first = !name.starts_with("init") && files.insert(file.clone());
            let (own, operation) = parts
                .map(|it| (stem(&it[1]), it[2].to_lowercase()))
                .or(is_first.then(|| (stem(name), String::new())))?;
            let mut path = file.trim_end_matches(".go").rsplit('/');
            let (base, folder) = (path.next()?, path.next().unwrap_or_default());
            let (kind, stems) = (kind_of(name, base), [own, stem(base), stem(folder)]);
            Some(Landmark { file: file.clone(), line: *line, operation, kind, stems })
        };
        Self(by_line.into_iter().filter_map(landmark).collect())
    }

    /// `file:line` of the first of these operations that the type has. One whose source can't be
    /// told gets that of `main`.
    pub fn of_type(&self, subject: &Subject, operations: &[&str]) -> Option<String> {
        let (prefix, short) = subject
            .name
            .split_once('_')
            .filter(|_| subject.kind != Kind::Function)
            .unwrap_or(("", &subject.name));
        let (words, prefix, short) = (short.split('_'), stem(prefix), stem(short));
        let likeness = |Landmark { stems: [own, file, folder], kind, .. }: &Landmark| {
            let of_one = |name: &String| match short.strip_suffix(
                name.strip_prefix(&prefix).filter(|_| *name != short).unwrap_or(name),
            )? {
                "" => Some(3),
                start if start == folder => Some(2),
                start => (name.len() > 3
                    && folder.get(..3).is_some_and(|it| start.starts_with(it)))
                .then_some(1),
            };
            let (own, file) = (of_one(own), of_one(file));
            (*kind == subject.kind).then_some((own.max(file)?, own.min(file)))
        };
        let rank = |it: &Landmark| operations.iter().rev().position(|own| *own == it.operation);
        let best = self
            .0
            .iter()
            .rev()
            .filter_map(|it| Some((likeness(it)?, it)))
            .max_by_key(|(likeness, _)| *likeness);
        // A type is often renamed to something shorter, and its file is not.
        let has_words = |file: &str| {
            let name = file.rsplit('/').next().unwrap_or(file).trim_end_matches(".go");
            let name = pattern!("^(resource|data(_source)?)_").replace(name, "");
            let mut own = name.split('_');
            words.clone().all(|word| own.any(|it| it == word))
        };
        let longer = self.0.iter().filter(|it| it.kind == subject.kind && has_words(&it.file));
        let best = best.map(|(_, it)| it).or_else(|| longer.min_by_key(|it| it.stems[1].len()));
        let in_file = best.and_then(|best| {
            let beside = self.0.iter().rev().filter(|it| it.file == best.file);
            beside.max_by_key(|it| (rank(it), likeness(it)))
        });
        let found = in_file.or_else(|| self.0.iter().find(|it| it.operation == "main"))?;
        Some(format!("{}:{}", found.file, found.line))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_found_under_each_usual_way_to_name_its_source() {
        let functions = [
            ("main.main", "main.go", 9),
            ("p.resourceAcmeBox", "p/resource_acme_box.go", 10),
            ("p.resourceAcmeBoxCreate", "p/resource_acme_box.go", 40),
            ("p.resourceAcmeBoxLidCreate", "p/resource_acme_box_lid.go", 41),
            ("p.dataSourceAcmeBoxRead", "p/data_source_acme_box.go", 42),
            ("p.(*dnsRecordResource).Create", "p/records.go", 43),
            ("s3.resourceBucketCreate", "service/s3/bucket.go", 44),
            ("gcs.resourceBucketCreate", "service/gcs/bucket.go", 45),
            ("p.resourceAcmeAuditLogCreate", "p/resource_acme_audit_log.go", 46),
            ("p.signIn", "p/login.go", 47),
        ];
        let function = |(name, file, line): (&str, &str, u32)| Function {
            name: name.into(),
            file: file.into(),
            line,
            size: 1,
        };
        let sources = Sources::of(&functions.map(function));
        for (kind, name, operation, expected) in [
            (Kind::Resource, "acme_box", "create", "p/resource_acme_box.go:40"),
            (Kind::Resource, "acme_box", "schema", "p/resource_acme_box.go:10"),
            (Kind::Data, "acme_box", "read", "p/data_source_acme_box.go:42"),
            (Kind::Resource, "acme_dns_record", "create", "p/records.go:43"),
            (Kind::Resource, "acme_s3_bucket", "create", "service/s3/bucket.go:44"),
            (Kind::Resource, "acme_lid", "create", "p/resource_acme_box_lid.go:41"),
            (Kind::Resource, "acme_log", "create", "p/resource_acme_audit_log.go:46"),
            (Kind::Resource, "acme_resource_log", "create", "main.go:9"),
            (Kind::Resource, "acme_other", "create", "main.go:9"),
        ] {
            assert_eq!(sources.of_type(&Subject::new(kind, name), &[operation]).unwrap(), expected);
        }
    }
}
