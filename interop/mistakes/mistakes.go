// Package mistakes switches on the mistakes that the variable MISTAKES names, separated by commas.
package mistakes

import (
	"os"
	"slices"
	"strings"
)

// The tests find the line of a mistake by the comment that ends it.
const (
	NilDereference = "nil-dereference"
	ExitOnError    = "exit-on-error"
	IgnoredContext = "ignored-context"
	BadUpgrader    = "bad-upgrader"
	ChangedInApply = "changed-in-apply"
	DataRace       = "data-race"
	NoContext      = "no-context"
	NilBody        = "nil-body"
	NilInUpdate    = "nil-in-update"
	IDSavedLate    = "id-saved-late"
	Unhandled404   = "unhandled-404"

	UpdateDerefsNil      = "update-derefs-nil"
	DeleteWithoutContext = "delete-without-context"
	CreateSwallowsError  = "create-swallows-error"
	DeleteSwallowsError  = "delete-swallows-error"
	ReadDropsOnError     = "read-drops-on-error"
	ReadIgnores404       = "read-ignores-404"
	ImportCrashesOnReset = "import-crashes-on-reset"
	PanicsAlsoByChance   = "panics-also-by-chance"

	UpdateOmitsField     = "update-omits-field"
	MissingReplace       = "missing-replace"
	UnknownIDInUpdate    = "unknown-id-in-update"
	ReadForgetsAttribute = "read-forgets-attribute"
	ImportDropsAttribute = "import-drops-attribute"

	// No mistake: it refuses what is made up, and does not say why.
	WantsRealName = "wants-real-name"
)

// Has tells whether a mistake is switched on.
func Has(mistake string) bool {
	return slices.Contains(strings.Split(os.Getenv("MISTAKES"), ","), mistake)
}
