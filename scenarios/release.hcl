# Played with `--against`: the new release must leave alone what the old one made. Configurations
# are built from the old release's schema.

scenario "upgrade" {
  each = "resource"

  apply {
    release = "old"
    subject {}
  }
  plan {
    subject {}
  }
}

scenario "upgrade what was imported" {
  each = "resource"

  apply {
    release = "old"
    subject {}
  }
  import {
    release = "old"
    subject {}
  }
  plan {
    subject {}
  }
}

scenario "the defaults of both releases" {
  each = "resource"

  plan {
    release = "old"
    subject {}
  }
  plan {
    subject {}
  }
}

scenario "validate after an upgrade" {
  each = ["data", "ephemeral", "list", "action", "state-store"]

  validate {
    release = "old"
    subject {}
  }
  validate {
    subject {}
  }
}

scenario "validate a value after an upgrade" {
  each = ["data", "ephemeral", "list", "action", "state-store"]

  validate {
    release = "old"
    subject { vary = "typical" }
  }
  validate {
    subject { vary = "typical" }
  }
}

scenario "upgrade with a value" {
  each = "resource"

  apply {
    release = "old"
    subject { vary = "typical" }
  }
  plan {
    subject { vary = "typical" }
  }
}

scenario "upgrade with every attribute set" {
  each = "resource"

  apply {
    release = "old"
    subject { vary = "all-set" }
  }
  plan {
    subject { vary = "all-set" }
  }
}

scenario "upgrade with every flag off" {
  each = "resource"

  apply {
    release = "old"
    subject { vary = "all-false" }
  }
  plan {
    subject { vary = "all-false" }
  }
}

scenario "upgrade with an empty value" {
  each = "resource"

  apply {
    release = "old"
    subject { vary = "empty" }
  }
  plan {
    subject { vary = "empty" }
  }
}

scenario "upgrade with an empty block" {
  each = "resource"

  apply {
    release = "old"
    subject { vary = "empty-block" }
  }
  plan {
    subject { vary = "empty-block" }
  }
}

scenario "upgrade with an extreme number" {
  each = "resource"

  apply {
    release = "old"
    subject { vary = "number" }
  }
  plan {
    subject { vary = "number" }
  }
}

scenario "upgrade with odd text" {
  each = "resource"

  apply {
    release = "old"
    subject { vary = "text" }
  }
  plan {
    subject { vary = "text" }
  }
}
