# The provider must answer in time, and stay usable for the step after. An API holds each request,
# so that the call is still running when it is interrupted.

scenario "stop during create" {
  each    = "resource"
  sampled = true

  apply {
    subject {}
    api {
      route "*" {
        reply { fault = "silence" }
      }
    }
    interrupt {
      during = "ApplyResourceChange"
      by     = "stop"
    }
  }
  plan {
    subject {}
  }
}

# A terminal sends SIGINT to the provider too, before core sends Stop.
scenario "ctrl-c during create" {
  each    = "resource"
  sampled = true

  apply {
    subject {}
    api {
      route "*" {
        reply { fault = "silence" }
      }
    }
    interrupt {
      during = "ApplyResourceChange"
      by     = "sigint"
    }
  }
  plan {
    subject {}
  }
}

scenario "cancel during create" {
  each    = "resource"
  sampled = true

  apply {
    subject {}
    api {
      route "*" {
        reply { fault = "silence" }
      }
    }
    interrupt {
      during = "ApplyResourceChange"
      by     = "cancel"
    }
  }
  plan {
    subject {}
  }
}

scenario "stop during plan" {
  each    = "resource"
  sampled = true

  plan {
    subject {}
    api {
      route "*" {
        reply { fault = "silence" }
      }
    }
    interrupt {
      during = "PlanResourceChange"
      by     = "stop"
    }
  }
}

scenario "stop during read" {
  each    = "data"
  sampled = true

  apply {
    subject {}
    api {
      route "*" {
        reply { fault = "silence" }
      }
    }
    interrupt {
      during = "ReadDataSource"
      by     = "stop"
    }
  }
  validate {
    subject {}
  }
}

scenario "stop during open" {
  each    = "ephemeral"
  sampled = true

  apply {
    subject {}
    api {
      route "*" {
        reply { fault = "silence" }
      }
    }
    interrupt {
      during = "OpenEphemeralResource"
      by     = "stop"
    }
  }
}

scenario "stop during invoke" {
  each    = "action"
  sampled = true

  apply {
    subject {}
    api {
      route "*" {
        reply { fault = "silence" }
      }
    }
    interrupt {
      during = "InvokeAction"
      by     = "stop"
    }
  }
}
