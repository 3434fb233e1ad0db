# Each operation against a failing API, for each type that calls one. A diagnostic is the right answer.
# A crash is not, and neither is success, a lost object or a call that goes on after Stop.

scenario "the API fails on read" {
  each = "resource"

  state {
    subject {}
  }
  refresh {
    api { vary = "failure" }
  }
}

scenario "the API fails on destroy" {
  each = "resource"

  state {
    subject {}
  }
  destroy {
    refresh = false
    api { vary = "failure" }
  }
}

scenario "the API fails" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api { vary = "failure" }
  }
}

scenario "the API fails on update" {
  each = "resource"

  state {
    subject {}
  }
  apply {
    refresh = false
    subject { vary = "accepted" }
    api { vary = "failure" }
  }
}

scenario "the API fails on import" {
  each = "resource"

  import {
    subject { vary = "accepted" }
    api { vary = "failure" }
  }
}
