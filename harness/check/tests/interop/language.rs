//! The rarer functions, against `terraform console`.

use std::process::{Command, Stdio};

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeySize, Pkcs1PublicEncryptingKey, PrivateDecryptingKey};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::corpus::Core;
use crate::support::{Project, findings};

const LOCALS: &str = r#"locals {
  secret   = sensitive("a secret")
  mixed    = { open = "a", hidden = local.secret }
  template = "%%{ for name in names }<$${name}>%%{ endfor }"
}
"#;

/// PKCS #8 has the older form after a header of this length, for a key of 2,048 bits.
const PKCS8_HEADER_BYTES: usize = 26;

fn write_key_and_cipher(project: &Project) {
    let key = PrivateDecryptingKey::generate(KeySize::Rsa2048).unwrap();
    let pem = |name, der: &[u8]| {
        format!("-----BEGIN {name}-----\n{}\n-----END {name}-----\n", BASE64_STANDARD.encode(der))
    };
    let der = key.as_der().unwrap();
    project.write("pkcs8.txt", &pem("PRIVATE KEY", der.as_ref()));
    project.write("pkcs1.txt", &pem("RSA PRIVATE KEY", &der.as_ref()[PKCS8_HEADER_BYTES..]));
    let mut room = [0; 256];
    let cipher = Pkcs1PublicEncryptingKey::new(key.public_key())
        .unwrap()
        .encrypt(b"plain", &mut room)
        .unwrap();
    std::fs::write(project.path("cipher"), cipher).unwrap();
}

/// Each expression's value as JSON, or `error`.
fn outcome(expression: &str) -> String {
    format!("try(jsonencode({expression}), \"error\")")
}

#[test]
fn each_gives_what_terraform_gives() {
    let project = Project::new("", 6);
    ["a.txt", "b.txt", ".c.txt", "sub/c.md"]
        .iter()
        .for_each(|name| project.write(&format!("files/{name}"), ""));
    write_key_and_cipher(&project);
    let expressions = Vec::from_iter(include_str!("expressions.txt").lines());
    let outcomes = Vec::from_iter(expressions.iter().map(|it| outcome(it))).join(", ");
    project.write("main.tf", LOCALS);
    project.write("asked", &format!("base64encode(jsonencode([{outcomes}]))\n"));
    let mut console = Command::new("unshare");
    console.args(["--map-root-user", "--net"]).arg(Core::Terraform.program()).arg("console");
    console
        .current_dir(project.path(""))
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .env("CHECKPOINT_DISABLE", "1");
    let output = console
        .stdin(Stdio::from(std::fs::File::open(project.path("asked")).unwrap()))
        .output()
        .unwrap();
    let said =
        BASE64_STANDARD.decode(String::from_utf8_lossy(&output.stdout).trim().trim_matches('"'));
    let theirs: Vec<String> = said
        .ok()
        .and_then(|it| serde_json::from_slice(&it).ok())
        .unwrap_or_else(|| panic!("{output:?}"));
    assert!(
        theirs.len() == expressions.len()
            && theirs.iter().filter(|it| *it == "error").count() < theirs.len() / 2
    );

    let scenario = |(number, (expression, theirs)): (usize, (&&str, &String))| {
        let claim = format!("{} == {}", outcome(expression), serde_json::Value::from(&**theirs));
        format!(
            "scenario \"{number}\" {{\n  apply {{\n    expect {{ that = [{claim}] }}\n  }}\n}}\n"
        )
    };
    let all = expressions.iter().zip(&theirs).enumerate().map(scenario);
    project.write("all.hcl", &format!("{LOCALS}{}", String::from_iter(all)));
    let (run, report) = project.check(&["--scenario", "all.hcl"]);
    assert_eq!((run.code, findings(&report).len()), (Some(0), 0), "{}{}", run.stdout, run.stderr);
}
