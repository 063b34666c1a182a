package bindery

import "ncpd/ncp"

// Equivalents returns the objects whose rights the caller has besides its own.
// The slice is shared, and must not be changed.
func (v View) Equivalents() []ncp.ObjectID {
	ids, _ := v.equivalents()
	return ids
}
