package main

import (
	"context"
	"log"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"provider-check/interop/mistakes"
)

var notesSaved int

// A note lives in the state alone.
func note() *schema.Resource {
	return &schema.Resource{
		CreateContext: save,
		UpdateContext: save,
		ReadContext:   schema.NoopContext,
		DeleteContext: schema.NoopContext,
		Schema: map[string]*schema.Schema{
			"title":   {Type: schema.TypeString, Required: true},
			"link":    {Type: schema.TypeString, Optional: true},
			"author":  {Type: schema.TypeString, Optional: true, ForceNew: true},
			"byline":  {Type: schema.TypeString, Computed: true},
			"publish": {Type: schema.TypeBool, Optional: true},
		},
		SchemaVersion: 1,
		StateUpgraders: []schema.StateUpgrader{{
			Version: 0,
			Type:    cty.Object(map[string]cty.Type{"id": cty.String, "heading": cty.String}),
			Upgrade: upgradeHeading,
		}},
	}
}

func save(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	byline := "anonymous"
	if author := optionalString(d, "author"); author != nil || mistakes.Has(mistakes.NilDereference) {
		byline = "by " + *author // nil-dereference
	}
	if link := optionalString(d, "link"); link != nil {
		if _, err := url.ParseRequestURI(*link); err != nil {
			if mistakes.Has(mistakes.ExitOnError) {
				log.Fatal(err)
			}
			return diag.Errorf("the link must be an absolute URL")
		}
	}
	if d.Get("publish").(bool) {
		if err := awaitPublication(ctx); err != nil {
			return diag.FromErr(err)
		}
	}
	if mistakes.Has(mistakes.ChangedInApply) {
		if err := d.Set("title", strings.ToUpper(d.Get("title").(string))); err != nil {
			return diag.FromErr(err)
		}
	}
	if mistakes.Has(mistakes.DataRace) {
		go countSave()
		countSave()
	}
	d.SetId("note")
	return diag.FromErr(d.Set("byline", byline))
}

func optionalString(d *schema.ResourceData, name string) *string {
	if text := d.Get(name).(string); text != "" {
		return &text
	}
	return nil
}

func countSave() {
	notesSaved++ // data-race
}

func awaitPublication(ctx context.Context) error {
	for mistakes.Has(mistakes.IgnoredContext) {
		time.Sleep(time.Second) // ignored-context
	}
	return ctx.Err()
}

// Version 0 called the title a heading.
func upgradeHeading(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
	heading, found := state["heading"].(string)
	if mistakes.Has(mistakes.BadUpgrader) {
		heading = state["heading"].(string) // bad-upgrader
	}
	if found {
		state["title"] = heading
	}
	delete(state, "heading")
	return state, nil
}
