# The other operations of a resource whose create doesn't get through, from the state that it might
# have left. Without `refresh = false` a failed read would end each of them.

scenario "read stored state" {
  each = "resource"

  state {
    subject {}
  }
  refresh {}
}

scenario "destroy stored state" {
  each = "resource"

  state {
    subject {}
  }
  destroy {
    refresh = false
  }
}

scenario "update stored state to another value" {
  each = "resource"

  state {
    subject {}
  }
  apply {
    refresh = false
    subject { vary = "other" }
  }
}

scenario "update stored state to an empty block" {
  each = "resource"

  state {
    subject {}
  }
  apply {
    refresh = false
    subject { vary = "empty-block" }
  }
}

scenario "update stored state to a null element" {
  each = "resource"

  state {
    subject {}
  }
  apply {
    refresh = false
    subject { vary = "null-element" }
  }
}

scenario "update stored state to an empty value" {
  each = "resource"

  state {
    subject {}
  }
  apply {
    refresh = false
    subject { vary = "empty" }
  }
}

scenario "update stored state to an extreme number" {
  each = "resource"

  state {
    subject {}
  }
  apply {
    refresh = false
    subject { vary = "number" }
  }
}
