package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"provider-check/interop/mistakes"
	"provider-check/interop/saas"
)

// A project lives behind an API that takes a login, and has a UUID.
func project() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":        {Type: schema.TypeString, Required: true},
			"description": {Type: schema.TypeString, Optional: true},
			"settings": {Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{
				Schema: map[string]*schema.Schema{
					"visibility":   {Type: schema.TypeString, Optional: true},
					"wiki_enabled": {Type: schema.TypeBool, Optional: true},
				},
			}},
			"created_at": {Type: schema.TypeString, Computed: true},
			"updated_at": {Type: schema.TypeString, Computed: true},
		},
		CustomizeDiff: planUpdatedAt,
		CreateContext: withClient(createProject),
		ReadContext:   withID(saas.ParseProjectID, readProject),
		UpdateContext: atomically(withID(saas.ParseProjectID, updateProject)),
		DeleteContext: withID(saas.ParseProjectID, deleteProject),
		Importer:      &schema.ResourceImporter{StateContext: importProject},
	}
}

func planUpdatedAt(_ context.Context, diff *schema.ResourceDiff, _ any) error {
	insist(!mistakes.Has(mistakes.PanicsAlsoByChance) || plans.Add(1)%25 != 0)
	// Unlike HasChanges, this sees an absent value that becomes unknown.
	if len(diff.GetChangedKeysPrefix("")) > 0 {
		return diff.SetNewComputed("updated_at")
	}
	return nil
}

func projectRequest(data *schema.ResourceData) saas.Project {
	name := data.Get("name").(string)
	request := saas.Project{Name: &name, Description: optionalString(data, "description")}
	if data.Get("settings.#").(int) > 0 {
		wiki := data.Get("settings.0.wiki_enabled").(bool)
		request.Settings = &saas.Settings{Visibility: optionalString(data, "settings.0.visibility"), WikiEnabled: &wiki}
	}
	return request
}

func createProject(ctx context.Context, data *schema.ResourceData, api *saas.Client) error {
	created, err := api.CreateProject(ctx, projectRequest(data))
	data.SetId(created.ID)
	if err != nil {
		return err
	}
	if mistakes.Has(mistakes.WantsRealName) && data.Get("name") != "orchard::pears" {
		return errors.New("the catalogue has nothing like it")
	}
	return errors.Join(data.Set("created_at", created.CreatedAt), data.Set("updated_at", created.UpdatedAt))
}

func readProject(ctx context.Context, data *schema.ResourceData, api *saas.Client, id saas.ProjectID) error {
	found, _, err := api.GetProject(ctx, id)
	gone := saas.IsNotFound(err)
	if mistakes.Has(mistakes.ReadDropsOnError) {
		gone = err != nil // read-drops-on-error
	}
	if gone {
		data.SetId("")
		return nil
	}
	if err != nil {
		return err
	}
	known := optionalString(data, "description")
	if mistakes.Has(mistakes.ReadForgetsAttribute) || (mistakes.Has(mistakes.ImportDropsAttribute) && known == nil) {
		found.Description = known // read-forgets-attribute, import-drops-attribute
	}
	var settings []any
	if found.Settings != nil {
		settings = []any{map[string]any{"visibility": found.Settings.Visibility, "wiki_enabled": found.Settings.WikiEnabled}}
	}
	return errors.Join(
		data.Set("name", found.Name),
		data.Set("description", found.Description),
		data.Set("settings", settings),
		data.Set("created_at", found.CreatedAt),
		data.Set("updated_at", found.UpdatedAt),
	)
}

func updateProject(ctx context.Context, data *schema.ResourceData, api *saas.Client, id saas.ProjectID) error {
	request := projectRequest(data)
	if mistakes.Has(mistakes.UpdateDerefsNil) && data.HasChange("description") {
		log.Printf("[DEBUG] Describing project %s, wiki enabled: %t", id, *request.Settings.WikiEnabled) // update-derefs-nil
	}
	if mistakes.Has(mistakes.UpdateOmitsField) {
		request.Description = nil // update-omits-field
	}
	updated, err := api.UpdateProject(ctx, id, request)
	if err != nil {
		return err
	}
	return data.Set("updated_at", updated.UpdatedAt)
}

func deleteProject(ctx context.Context, _ *schema.ResourceData, api *saas.Client, id saas.ProjectID) error {
	if mistakes.Has(mistakes.DeleteSwallowsError) {
		_ = api.DeleteProject(ctx, id) // delete-swallows-error
		return nil
	}
	if mistakes.Has(mistakes.PanicsAlsoByChance) {
		insist(api.DeleteProject(ctx, id) == nil)
		return nil
	}
	return api.DeleteProject(ctx, id)
}

var plans atomic.Int32

func insist(holds bool) {
	if !holds {
		panic("cannot happen")
	}
}

func importProject(ctx context.Context, data *schema.ResourceData, meta any) ([]*schema.ResourceData, error) {
	api, err := client(meta)
	if err != nil {
		return nil, err
	}
	id, err := saas.ParseProjectID(data.Id())
	if err != nil {
		return nil, err
	}
	_, response, err := api.GetProject(ctx, id)
	missing := saas.IsNotFound(err)
	if mistakes.Has(mistakes.ImportCrashesOnReset) {
		missing = response.StatusCode == http.StatusNotFound // import-crashes-on-reset
	}
	if missing {
		return nil, fmt.Errorf("there is no project %s", id)
	}
	return []*schema.ResourceData{data}, err
}
