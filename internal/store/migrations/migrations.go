// Package migrations lists the steps that bring a store of an earlier format up to date.
package migrations

import "ncpd/internal/store"

// All is in the order in which the steps run. Never change or remove one that was released.
var All = []store.Migration{
	store.AddChecksums,
}
