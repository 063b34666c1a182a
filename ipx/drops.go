package ipx

import "maps"

// A dropReason is a key of [Router.Drops].
type dropReason string

const (
	dropMalformed      dropReason = "malformed"
	dropFraming        dropReason = "framing not served"
	dropSource         dropReason = "broadcast source"
	dropNotForUs       dropReason = "not for this server"
	dropSocket         dropReason = "unknown socket"
	dropTooLong        dropReason = "too long to send"
	dropSendFailed     dropReason = "send failed"
	dropNoRoute        dropReason = "no route"
	dropForged         dropReason = "false source"
	dropHops           dropReason = "too many hops"
	dropLoop           dropReason = "broadcast seen before"
	dropTableFull      dropReason = "table full"
	dropTooManyQueries dropReason = "too many queries"
)

func (r *Router) drop(reason dropReason) {
	r.dropsMu.Lock()
	defer r.dropsMu.Unlock()
	r.drops[string(reason)]++
}

// Drops returns how many packets were dropped, for each reason that has occurred.
func (r *Router) Drops() map[string]uint64 {
	r.dropsMu.Lock()
	defer r.dropsMu.Unlock()
	return maps.Clone(r.drops)
}
