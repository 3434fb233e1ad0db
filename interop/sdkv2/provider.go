package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"provider-check/interop/saas"
)

func provider() *schema.Provider {
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			"endpoint":      {Type: schema.TypeString, Optional: true},
			"client_id":     {Type: schema.TypeString, Optional: true},
			"client_secret": {Type: schema.TypeString, Optional: true, Sensitive: true},
			"max_retries":   {Type: schema.TypeInt, Optional: true, Default: saas.DefaultMaxRetries},
			"retry_wait_ms": {Type: schema.TypeInt, Optional: true, Default: saas.DefaultRetryWaitMS},
		},
		ResourcesMap: map[string]*schema.Resource{
			"sdkv2_note":    note(),
			"sdkv2_item":    item(),
			"sdkv2_member":  member(),
			"sdkv2_project": project(),
			"sdkv2_webhook": webhook(),
		},
		ConfigureContextFunc: configure,
	}
}

func configure(_ context.Context, data *schema.ResourceData) (any, diag.Diagnostics) {
	return saas.New(saas.Config{
		Endpoint:     data.Get("endpoint").(string),
		ClientID:     data.Get("client_id").(string),
		ClientSecret: data.Get("client_secret").(string),
		MaxRetries:   int64(data.Get("max_retries").(int)),
		RetryWaitMS:  int64(data.Get("retry_wait_ms").(int)),
	}), nil
}
