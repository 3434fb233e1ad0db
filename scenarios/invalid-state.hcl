# Stored state that is old, edited or broken. A diagnostic is the right answer; a crash is not.

scenario "state of an older schema version" {
  each = "resource"

  state {
    subject { vary = "old-version" }
  }
  plan {
    subject {}
  }
}

scenario "old state that lacks attributes" {
  each = "resource"

  state {
    subject { vary = "old-missing" }
  }
  plan {
    subject {}
  }
}

scenario "an identity of an older version" {
  each = "resource"

  state {
    subject { vary = "old-identity" }
  }
  plan {
    subject {}
  }
}

# As last written by Terraform 0.11.
scenario "flatmap state" {
  each = "resource"

  state {
    subject { vary = "flatmap" }
  }
  plan {
    subject {}
  }
}

scenario "state that lacks an attribute" {
  each = "resource"

  state {
    subject { vary = "missing" }
  }
  plan {
    subject {}
  }
}

scenario "state with a null element" {
  each = "resource"

  state {
    subject { vary = "null-element" }
  }
  plan {
    subject {}
  }
}

scenario "state with a wrong type" {
  each = "resource"

  state {
    subject { vary = "wrong-type" }
  }
  plan {
    subject {}
  }
}

scenario "state with an extra attribute" {
  each = "resource"

  state {
    subject { vary = "extra" }
  }
  plan {
    subject {}
  }
}

# These two test the SDK more than the type.
scenario "junk private bytes" {
  each    = "resource"
  sampled = true

  state {
    subject { vary = "private" }
  }
  plan {
    subject {}
  }
}

scenario "state that is no JSON object" {
  each    = "resource"
  sampled = true

  state {
    subject { vary = "broken-json" }
  }
  plan {
    subject {}
  }
}
