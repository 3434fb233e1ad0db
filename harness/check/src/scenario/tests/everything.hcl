provider "a" {
  region = var.region
}

provider "a" {
  alias = "west"

  _ {
    version = 2
  }
}

scenario "every part of the language" {
  each      = ["resource", "state-store"]
  sampled   = true
  generated = true
  reach     = "old-state"
  logs      = true
  deferral  = true
  restarts  = true

  apply {
    parallelism = 4
    refresh     = false

    subject {
      vary  = "unknown"
      count = 10
    }

    variable "region" {
      type      = object({ a = optional(list(string)), b = tuple([any, bool]) })
      default   = null
      sensitive = true
    }

    locals {
      for  = "5m"
      text = "a ${1}%{if true}b%{else}c%{endif}%{for k, v in {}}${v}%{endfor}"
    }

    provider_meta "a" {
      module = "m"
    }

    resource "a_thing" "one" {
      provider   = a.west
      count      = 2
      depends_on = [data.a_thing.two]
      tags = {
        Name        = "a name that is long enough to need a line of its own"
        "two words" = (1 + 2) * 3
      }

      dynamic "rule" {
        for_each = [1]
        iterator = it
        labels   = [it.key]

        content {}
      }

      lifecycle {
        create_before_destroy = true
        prevent_destroy       = true
        ignore_changes        = [tags["a"], rule[0].port]
        replace_triggered_by  = [a_thing.other.id]

        postcondition {
          condition     = self.id != ""
          error_message = "no id"
        }
      }
    }

    data "a_thing" "two" {
      for_each = { for k in ["a"] : k => k... if k != "" }
    }

    ephemeral "a_secret" "s" {}

    list "a_thing" "all" {
      limit            = 5
      include_resource = true

      config {
        count = 1
      }
    }

    action "a_act" "go" {
      config {}
    }

    state_store "a_store" "s" {}

    output "id" {
      value = a_thing.one[*].id
    }

    interrupt {
      during = "ApplyResourceChange"
      by     = "sigint"
      after  = "1s 500ms"
    }

    expect {
      actions = { "a_thing.one[0]" = "create", "data.a_thing.two[\"a\"]" = "read" }
      that    = [true]
      error   = "a\\.b"
      warning = ["a", "b"]
      finding = "provider-crashed"
    }
  }

  validate {}

  plan {}

  refresh {}

  restart {}

  import {
    to              = a_thing.one[1]
    by              = "identity"
    generate_config = true
  }

  move {
    from = a_old.one["k"]
    to   = a_thing.one
  }

  state "a_thing" "one" {
    index   = 0
    version = 1
    json    = "{"
    remove  = ["id"]
  }

  state {
    file = "/states/terraform.tfstate"
  }

  rpc "ReadResource" {
    provider  = a.west
    type_name = "a_thing"

    raw "current_state" {
      msgpack = "c0"
    }
  }

  call "parse" {
    arguments = [1, null]
  }

  destroy {}
}
