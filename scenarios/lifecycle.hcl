# What every user does. Each apply is followed by a plan that must be empty, and what a
# scenario leaves behind is destroyed.

scenario "create and destroy" {
  each = "resource"

  apply {
    subject {}
  }
  destroy {}
}

scenario "run" {
  each = ["data", "ephemeral", "function", "list", "action", "state-store", "provider"]

  apply {
    subject {}
  }
}

scenario "validate before configure" {
  each = ["resource", "data", "ephemeral", "list", "action", "state-store"]

  validate {
    subject {}
  }
}

scenario "import what was created" {
  each = "resource"

  apply {
    subject {}
  }
  import {
    subject {}
  }
}

scenario "import by identity" {
  each = "resource"

  apply {
    subject {}
  }
  import {
    subject {}
    by = "identity"
  }
}

scenario "generate a configuration" {
  each = "resource"

  apply {
    subject {}
  }
  import {
    subject {}
    generate_config = true
  }
}

scenario "import an odd id" {
  each = "resource"

  import {
    subject { vary = "id" }
  }
}

scenario "move from another type" {
  each = "resource"

  move {
    subject {}
  }
}

scenario "replace a tainted object" {
  each = "resource"

  apply {
    subject {}
  }
  state {
    subject {}
    tainted = true
  }
  apply {
    subject {}
  }
}

scenario "set" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store"]

  apply {
    subject { vary = "typical" }
  }
}

scenario "set every attribute" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store"]

  apply {
    subject { vary = "all-set" }
  }
}

scenario "set every attribute of a block" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store"]

  apply {
    subject { vary = "full-block" }
  }
}

scenario "a value that the code names" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store"]

  apply {
    subject { vary = "named" }
  }
}

# A provider that normalises it must still return what was planned.
scenario "another spelling" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store"]

  apply {
    subject { vary = "spelling" }
  }
}

scenario "turn every flag off" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store"]

  apply {
    subject { vary = "all-false" }
  }
}

# Whether that is an update or a replacement is the provider's choice.
scenario "update" {
  each = "resource"

  apply {
    subject { vary = "typical" }
  }
  apply {
    subject { vary = "other" }
  }
}

scenario "update to another spelling" {
  each = "resource"

  apply {
    subject { vary = "typical" }
  }
  apply {
    subject { vary = "spelling" }
  }
}

scenario "add" {
  each = "resource"

  apply {
    subject { vary = "absent" }
  }
  apply {
    subject { vary = "typical" }
  }
}

scenario "add every attribute" {
  each = "resource"

  apply {
    subject {}
  }
  apply {
    subject { vary = "all-set" }
  }
}

# What is required tends to force a replacement, which would hide the update.
scenario "add every attribute as an unknown value" {
  each = "resource"

  apply {
    subject {}
  }
  apply {
    subject { vary = "all-optional-unknown" }
  }
}

scenario "remove" {
  each = "resource"

  apply {
    subject { vary = "typical" }
  }
  apply {
    subject { vary = "absent" }
  }
}

scenario "update to an unknown value" {
  each = "resource"

  apply {
    subject { vary = "typical" }
  }
  apply {
    subject { vary = "unknown-other" }
  }
}

scenario "add an unknown value" {
  each = "resource"

  apply {
    subject { vary = "absent" }
  }
  apply {
    subject { vary = "unknown" }
  }
}

scenario "update to an unknown value that stays the same" {
  each = "resource"

  apply {
    subject { vary = "typical" }
  }
  apply {
    subject { vary = "unknown" }
  }
}

scenario "keep secrets out of logs" {
  each = ["resource", "data", "ephemeral"]
  logs = true

  apply {
    subject { vary = "secrets" }
  }
}

# As under core: only values and private bytes pass from one phase to the next.
scenario "a new process for each phase" {
  each     = ["resource", "data", "ephemeral"]
  sampled  = true
  restarts = true

  apply {
    subject {}
  }
}

# Core works on ten objects at once, in one process.
scenario "ten at once" {
  each    = ["resource", "data", "ephemeral"]
  sampled = true

  apply {
    subject { count = 10 }
    parallelism = 10
  }
}

scenario "deferral is offered" {
  each     = ["resource", "data", "ephemeral", "action"]
  sampled  = true
  deferral = true

  apply {
    subject { vary = "all-unknown" }
  }
}

# Without the block core sends null. With an empty one it sends an object of nulls.
scenario "an empty provider_meta block" {
  each    = ["resource", "data"]
  sampled = true

  apply {
    subject {}
    provider_meta "subject" {}
  }
}
