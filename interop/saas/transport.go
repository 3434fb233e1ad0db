package saas

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

// Keeps a huge retry_wait_ms from overflowing.
const longestWaitMS = int64(24 * time.Hour / time.Millisecond)

// A redirect would turn a DELETE into a GET that succeeds, or take the secret to another host.
var httpClient = http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (c *Client) send(ctx context.Context, method, path string, header http.Header, body []byte, out reply) (*http.Response, error) {
	for retries := int64(0); ; retries++ {
		request, err := http.NewRequestWithContext(ctx, method, c.config.Endpoint+path, bytes.NewReader(body))
		if err != nil {
			// The error would quote a password in the URL.
			return nil, errors.New("the provider argument endpoint is not a URL")
		}
		request.Header = header
		response, err := httpClient.Do(request)
		if err == nil {
			err = decode(response, out)
		}
		if !transient(response) || retries >= c.config.MaxRetries || ctx.Err() != nil {
			return response, err
		}
		select {
		case <-time.After(c.wait(response)):
		case <-ctx.Done():
			return response, fmt.Errorf("%w while waiting to retry: %w", ctx.Err(), err)
		}
	}
}

func decode(response *http.Response, out reply) error {
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return &StatusError{response.StatusCode}
	}
	body, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return fmt.Errorf("could not read the API's reply: %w", err)
	case out == nil && (len(body) == 0 || json.Valid(body)):
		return nil
	case out == nil || json.Unmarshal(body, out) != nil:
		return errors.New("the API's reply is not the expected JSON")
	}
	return out.check()
}

// A success that is cut off is not transient: the API has acted, and would create a second object.
func transient(response *http.Response) bool {
	return response == nil || response.StatusCode == http.StatusTooManyRequests || response.StatusCode/100 == 5
}

func (c *Client) wait(response *http.Response) time.Duration {
	if response != nil {
		after := response.Header.Get("Retry-After")
		if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
			return time.Duration(seconds) * time.Second
		}
		if date, err := http.ParseTime(after); err == nil {
			return time.Until(date)
		}
	}
	return time.Duration(min(max(c.config.RetryWaitMS, 0), longestWaitMS)) * time.Millisecond
}
