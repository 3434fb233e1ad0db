package saas

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// A WebhookID has two parts, since each project numbers its own webhooks.
type WebhookID struct {
	Project ProjectID
	Number  uint64
}

// ParseWebhookID undoes String.
func ParseWebhookID(text string) (WebhookID, error) {
	const unexpected = "unexpected format of ID (%q), expected <project_id>:<webhook_id>"
	first, second, found := strings.Cut(text, ":")
	if !found {
		return WebhookID{}, fmt.Errorf(unexpected, text)
	}
	project, err := ParseProjectID(first)
	if err != nil {
		return WebhookID{}, fmt.Errorf(unexpected+": project_id must be a UUID", text)
	}
	number, err := strconv.ParseUint(second, 10, 64)
	if err != nil {
		return WebhookID{}, fmt.Errorf(unexpected+": webhook_id must be a number", text)
	}
	return WebhookID{project, number}, nil
}

func (id WebhookID) String() string {
	return fmt.Sprintf("%s:%d", id.Project, id.Number)
}

func (id WebhookID) path() string {
	return fmt.Sprintf("%s/webhooks/%d", id.Project.path(), id.Number)
}

// A Webhook is an object of the API, which numbers it from 1.
type Webhook struct {
	Number uint64  `json:"id,omitempty"`
	URL    *string `json:"url"`
	Active *bool   `json:"active"`
}

func (w Webhook) check() error {
	if w.Number == 0 || w.URL == nil || w.Active == nil {
		return errors.New("the API's reply holds no webhook with id, url and active")
	}
	return nil
}

// CreateWebhook gives the id also beside an error. Its number is 0 if the API did not tell it.
func (c *Client) CreateWebhook(ctx context.Context, project ProjectID, webhook Webhook) (WebhookID, error) {
	var created Webhook
	_, err := c.call(ctx, http.MethodPost, project.path()+"/webhooks", webhook, &created)
	return WebhookID{project, created.Number}, err
}

// GetWebhook gives a webhook with no nil field, or an error.
func (c *Client) GetWebhook(ctx context.Context, id WebhookID) (found Webhook, err error) {
	_, err = c.call(ctx, http.MethodGet, id.path(), nil, &found)
	return found, err
}

// UpdateWebhook replaces all that a user can set.
func (c *Client) UpdateWebhook(ctx context.Context, id WebhookID, webhook Webhook) error {
	_, err := c.call(ctx, http.MethodPut, id.path(), webhook, &Webhook{})
	return err
}

// DeleteWebhook succeeds for a webhook that is gone.
func (c *Client) DeleteWebhook(ctx context.Context, id WebhookID) error {
	return c.remove(ctx, id.path())
}
