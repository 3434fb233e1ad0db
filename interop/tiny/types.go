package main

import "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

var named = map[string]*schema.Schema{"name": {Type: schema.TypeString, Required: true}}

func first() *schema.Resource {
	return &schema.Resource{Schema: named, Create: create, Read: readFirst, Update: schema.Noop, Delete: schema.Noop}
}

func second() *schema.Resource {
	return withRead(&schema.Resource{Schema: named, Create: create, Update: updateSecond, Delete: schema.Noop})
}

//go:noinline
func twins() (left, right *schema.Resource) {
	left = &schema.Resource{Schema: named, Create: create, Read: readLeft, Update: schema.Noop, Delete: schema.Noop}
	right = &schema.Resource{Schema: named, Create: create, Read: rightReader(), Update: updateRight, Delete: schema.Noop}
	return left, right
}

//go:noinline
func plain() *schema.Resource {
	return &schema.Resource{Schema: named, Create: create, Read: readPlain, Update: schema.Noop, Delete: schema.Noop}
}
