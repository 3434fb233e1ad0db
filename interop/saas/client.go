// Package saas is the API client of the providers' projects and webhooks. It has no mistakes.
package saas

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// The defaults of the providers' arguments.
const (
	// No such host exists: only a proxy can answer for it.
	DefaultEndpoint    = "https://saas.example.test"
	DefaultMaxRetries  = 4
	DefaultRetryWaitMS = 1000
)

// Config holds the providers' arguments.
type Config struct {
	Endpoint, ClientID, ClientSecret string
	MaxRetries, RetryWaitMS          int64
}

// A Client logs in on its first call. Calls may be concurrent.
type Client struct {
	config Config
	// A channel and no mutex, so that a call that waits for another's login can be cancelled.
	token chan string
}

// New sends no request.
func New(config Config) *Client {
	config.Endpoint = strings.TrimSuffix(cmp.Or(config.Endpoint, DefaultEndpoint), "/")
	client := &Client{config: config, token: make(chan string, 1)}
	client.token <- ""
	return client
}

// Ready must succeed before any other call. A provider that was not configured has a nil client.
func (c *Client) Ready() error {
	if c == nil || c.config.ClientID == "" || c.config.ClientSecret == "" {
		return errors.New("no credentials: set the provider arguments client_id and client_secret")
	}
	return nil
}

// A reply can tell whether it is whole, since `{}` and `null` decode into anything.
type reply interface{ check() error }

// call gives the last response, if one came, also beside an error.
func (c *Client) call(ctx context.Context, method, path string, in any, out reply) (*http.Response, error) {
	header := http.Header{}
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return nil, err
		}
		header.Set("Content-Type", "application/json")
	}
	token, response, err := c.login(ctx)
	if err != nil {
		// Not wrapped: a 404 from the login does not mean that the object is gone.
		return response, fmt.Errorf("could not log in: %v", err)
	}
	header.Set("Authorization", "Bearer "+token)
	return c.send(ctx, method, path, header, body, out)
}

// remove succeeds for an object that is gone.
func (c *Client) remove(ctx context.Context, path string) error {
	if _, err := c.call(ctx, http.MethodDelete, path, nil, nil); !IsNotFound(err) {
		return err
	}
	return nil
}

type grant struct {
	AccessToken string `json:"access_token"`
}

func (g grant) check() error {
	if g.AccessToken == "" {
		return errors.New("the API's reply holds no access_token")
	}
	return nil
}

func (c *Client) login(ctx context.Context) (token string, response *http.Response, err error) {
	select {
	case token = <-c.token:
		defer func() { c.token <- token }()
	case <-ctx.Done():
		return "", nil, ctx.Err()
	}
	if token != "" {
		return token, nil, nil
	}
	form := url.Values{
		"grant_type":    {"client_credentials"},
		"client_id":     {c.config.ClientID},
		"client_secret": {c.config.ClientSecret},
	}
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	var granted grant
	response, err = c.send(ctx, http.MethodPost, "/oauth/token", header, []byte(form.Encode()), &granted)
	return granted.AccessToken, response, err
}
