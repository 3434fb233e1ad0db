# Requests that core never sends. What they find is a warning.

scenario "a reserved msgpack byte" {
  each    = "resource"
  sampled = true

  rpc "ValidateResourceConfig" {
    subject {}
    raw "config" { msgpack = "c1" }
  }
}

# A map of two entries that ends after its first key.
scenario "msgpack that breaks off" {
  each    = "resource"
  sampled = true

  rpc "PlanResourceChange" {
    subject {}
    raw "config" { msgpack = "82 a1 61" }
  }
}

scenario "a string in place of an object" {
  each    = "resource"
  sampled = true

  rpc "ReadResource" {
    subject {}
    raw "current_state" { msgpack = "a1 61" }
  }
}

scenario "msgpack that breaks off in a data source" {
  each    = "data"
  sampled = true

  rpc "ValidateDataResourceConfig" {
    subject {}
    raw "config" { msgpack = "82 a1 61" }
  }
}

scenario "the calls that core leaves out" {
  each = "provider"

  rpc "GetMetadata" {
    subject {}
  }
  rpc "GetFunctions" {
    subject {}
  }
}
