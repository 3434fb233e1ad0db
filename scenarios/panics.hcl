# Legal configurations that providers forget, through validate, plan and apply.

scenario "an empty block" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store", "provider"]

  apply {
    subject { vary = "empty-block" }
  }
}

scenario "a null element" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store", "provider"]

  apply {
    subject { vary = "null-element" }
  }
}

# As from a `dynamic` block over a collection that is not known yet.
scenario "an unknown block" {
  each = ["resource", "data", "ephemeral", "list", "action", "state-store", "provider"]

  apply {
    subject { vary = "unknown-block" }
  }
}

scenario "an unknown value" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store", "provider"]

  apply {
    subject { vary = "unknown" }
  }
}

scenario "every value unknown" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store", "provider"]

  apply {
    subject { vary = "all-unknown" }
  }
}

scenario "every block unknown" {
  each = ["resource", "data", "ephemeral", "list", "action", "state-store"]

  apply {
    subject { vary = "all-blocks-unknown" }
  }
}

scenario "every value in a block unknown" {
  each = ["resource", "data", "ephemeral", "list", "action", "state-store"]

  apply {
    subject { vary = "all-unknown-in-blocks" }
  }
}

scenario "an empty value" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store", "provider"]

  apply {
    subject { vary = "empty" }
  }
}

scenario "every optional value empty" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject { vary = "all-empty" }
  }
}

scenario "an empty element" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store", "provider"]

  apply {
    subject { vary = "empty-element" }
  }
}

# Core refuses a required attribute that is left out, but not one that is null.
scenario "a null for what is required" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store", "provider"]

  apply {
    subject { vary = "null" }
  }
}

scenario "a second element" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store"]

  apply {
    subject { vary = "repeated" }
  }
}

scenario "an extreme number" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store"]

  apply {
    subject { vary = "number" }
  }
}

# An unknown value can let a number past the validation that would have stopped it.
scenario "every number huge, beside unknown texts" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject { vary = "all-huge-and-unknown" }
  }
}

scenario "odd text" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store"]

  apply {
    subject { vary = "text" }
  }
}

scenario "a value at the edge of its range" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store"]

  apply {
    subject { vary = "edge" }
  }
}

scenario "another shape of a dynamic value" {
  each = ["resource", "data", "ephemeral", "function", "list", "action", "state-store"]

  apply {
    subject { vary = "shape" }
  }
}

# Code that picks a block by an enumeration tends to take for granted that it has something.
scenario "a block beside each choice" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject { vary = "beside-choice" }
  }
}
