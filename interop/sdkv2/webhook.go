package main

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"provider-check/interop/mistakes"
	"provider-check/interop/saas"
)

// A webhook belongs to a project, and has an id of two parts.
func webhook() *schema.Resource {
	replaces := !mistakes.Has(mistakes.MissingReplace) // missing-replace
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"project_id": {Type: schema.TypeString, Required: true, ForceNew: replaces, ValidateFunc: validation.IsUUID},
			"url":        {Type: schema.TypeString, Required: true},
			"active":     {Type: schema.TypeBool, Optional: true},
			"number":     {Type: schema.TypeInt, Computed: true},
		},
		CustomizeDiff: planNumber,
		CreateContext: withClient(createWebhook),
		ReadContext:   withID(saas.ParseWebhookID, readWebhook),
		UpdateContext: atomically(withID(saas.ParseWebhookID, updateWebhook)),
		DeleteContext: withID(saas.ParseWebhookID, deleteWebhook),
		Importer:      &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
}

func planNumber(_ context.Context, diff *schema.ResourceDiff, _ any) error {
	mayChange := diff.HasChanges("url", "active") || !diff.NewValueKnown("url") || !diff.NewValueKnown("active")
	if mistakes.Has(mistakes.UnknownIDInUpdate) && mayChange {
		return diff.SetNewComputed("number") // unknown-id-in-update
	}
	return nil
}

func webhookRequest(data *schema.ResourceData) saas.Webhook {
	url, active := data.Get("url").(string), data.Get("active").(bool)
	return saas.Webhook{URL: &url, Active: &active}
}

func createWebhook(ctx context.Context, data *schema.ResourceData, api *saas.Client) error {
	projectID, err := saas.ParseProjectID(data.Get("project_id").(string))
	if err != nil {
		return err
	}
	var id saas.WebhookID
	if mistakes.Has(mistakes.CreateSwallowsError) {
		id, _ = api.CreateWebhook(ctx, projectID, webhookRequest(data)) // create-swallows-error
	} else {
		id, err = api.CreateWebhook(ctx, projectID, webhookRequest(data))
	}
	if err == nil || id.Number != 0 {
		data.SetId(id.String())
		err = errors.Join(err, data.Set("number", int(id.Number)))
	}
	return err
}

func readWebhook(ctx context.Context, data *schema.ResourceData, api *saas.Client, id saas.WebhookID) error {
	found, err := api.GetWebhook(ctx, id)
	if saas.IsNotFound(err) && !mistakes.Has(mistakes.ReadIgnores404) { // read-ignores-404
		data.SetId("")
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(
		data.Set("project_id", string(id.Project)),
		data.Set("number", int(id.Number)),
		data.Set("url", found.URL),
		data.Set("active", found.Active),
	)
}

func updateWebhook(ctx context.Context, data *schema.ResourceData, api *saas.Client, id saas.WebhookID) error {
	if mistakes.Has(mistakes.UnknownIDInUpdate) && !data.GetRawPlan().GetAttr("number").IsKnown() {
		id.Number = 0
	}
	return api.UpdateWebhook(ctx, id, webhookRequest(data))
}

func deleteWebhook(ctx context.Context, _ *schema.ResourceData, api *saas.Client, id saas.WebhookID) error {
	if mistakes.Has(mistakes.DeleteWithoutContext) {
		return api.DeleteWebhook(context.Background(), id) // delete-without-context
	}
	return api.DeleteWebhook(ctx, id)
}
