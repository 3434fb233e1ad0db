package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
)

var errNotFound = errors.New("no such object")

type client struct {
	endpoint, token string
}

func (c client) send(ctx context.Context, method, path string) (string, error) {
	if c.endpoint == "" {
		return "", errors.New("the provider has no endpoint")
	}
	request, err := http.NewRequestWithContext(ctx, method, c.endpoint+path, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", c.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return "", err
	case response.StatusCode == http.StatusNotFound:
		return "", errNotFound
	case response.StatusCode != http.StatusOK:
		return "", fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), nil
}
