// Package items is the API client of the providers' item resources. It is healthy unless the
// variable MISTAKES names some of its mistakes.
package items

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"provider-check/interop/mistakes"
)

// No such host exists: only a proxy can answer for it.
const collection = "https://items.example.test/items"

var errNotFound = errors.New("no such item")

// An Item is an object of the API.
type Item struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
}

// Create makes an item and waits until it can be read. It calls save to put the id in the state.
func Create(ctx context.Context, name string, save func(id string)) error {
	created, err := send(ctx, http.MethodPost, "", &Item{Name: name})
	if err != nil {
		return err
	}
	if !mistakes.Has(mistakes.IDSavedLate) {
		save(created.ID)
	}
	if _, err := send(ctx, http.MethodGet, "/"+url.PathEscape(created.ID), nil); err != nil {
		return err
	}
	save(created.ID)
	return nil
}

// Find gives nil for an item that is gone.
func Find(ctx context.Context, id string) (*Item, error) {
	item, err := send(ctx, http.MethodGet, "/"+url.PathEscape(id), nil)
	if errors.Is(err, errNotFound) && !mistakes.Has(mistakes.Unhandled404) {
		return nil, nil
	}
	return item, err
}

// Rename gives an item another name.
func Rename(ctx context.Context, id, name string) error {
	_, err := send(ctx, http.MethodPut, "/"+url.PathEscape(id), &Item{Name: name})
	return err
}

// Delete succeeds for an item that is gone.
func Delete(ctx context.Context, id string) error {
	if _, err := send(ctx, http.MethodDelete, "/"+url.PathEscape(id), nil); !errors.Is(err, errNotFound) {
		return err
	}
	return nil
}

func send(ctx context.Context, method, path string, item *Item) (*Item, error) {
	var body bytes.Buffer
	if item != nil {
		if err := json.NewEncoder(&body).Encode(item); err != nil {
			return nil, err
		}
	}
	if mistakes.Has(mistakes.NoContext) {
		ctx = context.Background()
	}
	request, err := http.NewRequestWithContext(ctx, method, collection+path, &body)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request) // no-context
	if err != nil && !mistakes.Has(mistakes.NilBody) {
		return nil, err
	}
	defer response.Body.Close() // nil-body
	switch {
	case response.StatusCode == http.StatusNotFound:
		return nil, errNotFound
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, fmt.Errorf("the API answered %s", response.Status)
	case method == http.MethodDelete:
		return nil, nil
	}
	var reply Item
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.ID == "" {
		return nil, errors.New("the API's reply holds no item")
	}
	return &reply, nil
}
