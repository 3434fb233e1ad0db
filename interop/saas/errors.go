package saas

import (
	"errors"
	"fmt"
	"net/http"
)

// A StatusError is a reply that is no success. It leaves out the body, which may quote a secret.
type StatusError struct {
	StatusCode int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the API answered %d %s", e.StatusCode, http.StatusText(e.StatusCode))
}

// IsNotFound tells whether the API said that the object does not exist.
func IsNotFound(err error) bool {
	var status *StatusError
	return errors.As(err, &status) && status.StatusCode == http.StatusNotFound
}
