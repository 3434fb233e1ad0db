package main

import (
	"log"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

func create(data *schema.ResourceData, _ any) error {
	data.SetId("a")
	return nil
}

func say(what string) error {
	log.Print("[DEBUG] ", what)
	return nil
}

func readFirst(*schema.ResourceData, any) error    { return say("read first") }
func readSecond(*schema.ResourceData, any) error   { return say("read second") }
func readLeft(*schema.ResourceData, any) error     { return say("read left") }
func readRight(*schema.ResourceData, any) error    { return say("read right") }
func readPlain(*schema.ResourceData, any) error    { return say("read plain") }
func updateSecond(*schema.ResourceData, any) error { return say("update second") }
func updateRight(*schema.ResourceData, any) error  { return say("update right") }

func withRead(resource *schema.Resource) *schema.Resource {
	resource.Read = readSecond
	return resource
}

//go:noinline
func rightReader() schema.ReadFunc { return readRight }
