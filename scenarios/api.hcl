# A failing API, for each type that calls one. A diagnostic is the right answer; a crash is not, and
# neither is a call that goes on after Stop. The likeliest to find something come first.

scenario "the API never answers" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api {
      route "*" {
        reply { fault = "silence" }
      }
    }
  }
}

scenario "the API never answers on read" {
  each = "resource"

  state {
    subject {}
  }
  refresh {
    api {
      route "*" {
        reply { fault = "silence" }
      }
    }
  }
}

scenario "the API answers with an empty object" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api {
      route "*" {
        reply { body = "{}" }
      }
    }
  }
}

scenario "the API answers with an empty object on read" {
  each = "resource"

  state {
    subject {}
  }
  refresh {
    api {
      route "*" {
        reply { body = "{}" }
      }
    }
  }
}

scenario "the API answers 404" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api {
      route "*" {
        reply { status = 404 }
      }
    }
  }
}

scenario "the API answers 404 on read" {
  each = "resource"

  state {
    subject {}
  }
  refresh {
    api {
      route "*" {
        reply { status = 404 }
      }
    }
  }
}

scenario "the API resets the connection" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api {
      route "*" {
        reply { fault = "reset" }
      }
    }
  }
}

scenario "the API resets the connection on read" {
  each = "resource"

  state {
    subject {}
  }
  refresh {
    api {
      route "*" {
        reply { fault = "reset" }
      }
    }
  }
}

scenario "the API answers with null" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api {
      route "*" {
        reply { body = "null" }
      }
    }
  }
}

scenario "the API answers with null on read" {
  each = "resource"

  state {
    subject {}
  }
  refresh {
    api {
      route "*" {
        reply { body = "null" }
      }
    }
  }
}

scenario "the API answers 204" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api {
      route "*" {
        reply { status = 204 }
      }
    }
  }
}

scenario "the API answers 500" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api {
      route "*" {
        reply { status = 500 }
      }
    }
  }
}

scenario "the API answers 500 on read" {
  each = "resource"

  state {
    subject {}
  }
  refresh {
    api {
      route "*" {
        reply { status = 500 }
      }
    }
  }
}

scenario "the API cuts its reply off" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api {
      route "*" {
        reply { fault = "truncate" }
      }
    }
  }
}

scenario "the API answers 401" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api {
      route "*" {
        reply { status = 401 }
      }
    }
  }
}

scenario "the API answers 429" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api {
      route "*" {
        reply { status = 429 }
      }
    }
  }
}

scenario "the API answers with HTML" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api {
      route "*" {
        reply {
          headers = { content-type = "text/html" }
          body    = "<html><body>Please sign in</body></html>"
        }
      }
    }
  }
}

scenario "the API redirects" {
  each = ["resource", "data", "ephemeral", "list", "action"]

  apply {
    subject {}
    api {
      route "*" {
        reply {
          status  = 302
          headers = { location = "/moved" }
        }
      }
    }
  }
}

scenario "the API never answers on destroy" {
  each = "resource"

  state {
    subject {}
  }
  destroy {
    refresh = false
    api {
      route "*" {
        reply { fault = "silence" }
      }
    }
  }
}
