package saas

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"
)

var uuid = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// A ProjectID is a UUID.
type ProjectID string

// ParseProjectID rejects what is no UUID.
func ParseProjectID(text string) (ProjectID, error) {
	if !uuid.MatchString(text) {
		return "", fmt.Errorf("invalid project ID %q: expected a UUID", text)
	}
	return ProjectID(text), nil
}

func (id ProjectID) path() string {
	return "/projects/" + string(id)
}

// A Project is an object of the API, which sets its id and timestamps.
type Project struct {
	ID          string    `json:"id,omitempty"`
	Name        *string   `json:"name"`
	Description *string   `json:"description"`
	Settings    *Settings `json:"settings"`
	CreatedAt   *string   `json:"created_at,omitempty"`
	UpdatedAt   *string   `json:"updated_at,omitempty"`
}

// Settings are an optional part of a project.
type Settings struct {
	Visibility  *string `json:"visibility"`
	WikiEnabled *bool   `json:"wiki_enabled"`
}

func (p Project) check() error {
	if !uuid.MatchString(p.ID) || p.Name == nil {
		return errors.New("the API's reply holds no project with a UUID and a name")
	}
	for _, stamp := range []*string{p.CreatedAt, p.UpdatedAt} {
		if stamp == nil {
			continue
		}
		if _, err := time.Parse(time.RFC3339, *stamp); err != nil {
			return errors.New("the API's reply holds a malformed timestamp")
		}
	}
	return nil
}

// CreateProject gives the id also beside an error, if the API told it.
func (c *Client) CreateProject(ctx context.Context, project Project) (created Project, err error) {
	if _, err = c.call(ctx, http.MethodPost, "/projects", project, &created); err != nil {
		return Project{ID: created.ID}, err
	}
	return created, nil
}

// GetProject also gives the response, which is nil if none came.
func (c *Client) GetProject(ctx context.Context, id ProjectID) (found Project, response *http.Response, err error) {
	response, err = c.call(ctx, http.MethodGet, id.path(), nil, &found)
	return found, response, err
}

// UpdateProject replaces all that a user can set.
func (c *Client) UpdateProject(ctx context.Context, id ProjectID, project Project) (updated Project, err error) {
	_, err = c.call(ctx, http.MethodPut, id.path(), project, &updated)
	return updated, err
}

// DeleteProject succeeds for a project that is gone.
func (c *Client) DeleteProject(ctx context.Context, id ProjectID) error {
	return c.remove(ctx, id.path())
}
