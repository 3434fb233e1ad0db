# One side goes away in mid-call. A provider that does so by itself is caught in any scenario.

scenario "the client drops the connection and comes back" {
  each    = "resource"
  sampled = true

  apply {
    subject {}
    interrupt {
      during = "ApplyResourceChange"
      by     = "disconnect"
    }
  }
  plan {
    subject {}
  }
}

scenario "shutdown with a call in flight" {
  each    = "resource"
  sampled = true

  apply {
    subject {}
    interrupt {
      during = "ApplyResourceChange"
      by     = "shutdown"
    }
  }
  restart {}
  plan {
    subject {}
  }
}

scenario "the provider is killed in mid-call" {
  each    = "resource"
  sampled = true

  apply {
    subject {}
    interrupt {
      during = "ApplyResourceChange"
      by     = "kill"
    }
  }
  restart {}
  apply {
    subject {}
  }
}
