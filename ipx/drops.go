package ipx

type dropReason int

const (
	dropMalformed dropReason = iota
	dropFraming
	dropSource
	dropNotForUs
	dropSocket
	dropTooLong
	dropSendFailed
	dropNoRoute
	dropForged
	dropHops
	dropLoop
	dropTableFull
	dropTooManyQueries

	dropReasonCount
)

var dropNames = [dropReasonCount]string{
	dropMalformed:      "malformed",
	dropFraming:        "framing not served",
	dropSource:         "broadcast source",
	dropNotForUs:       "not for this server",
	dropSocket:         "unknown socket",
	dropTooLong:        "too long to send",
	dropSendFailed:     "send failed",
	dropNoRoute:        "no route",
	dropForged:         "false source",
	dropHops:           "too many hops",
	dropLoop:           "broadcast seen before",
	dropTableFull:      "table full",
	dropTooManyQueries: "too many queries",
}

func (r *Router) drop(reason dropReason) { r.drops[reason].Add(1) }

// Drops returns how many packets were dropped, for each reason that has occurred.
func (r *Router) Drops() map[string]uint64 {
	counts := make(map[string]uint64)
	for reason, name := range dropNames {
		if count := r.drops[reason].Load(); count > 0 {
			counts[name] = count
		}
	}
	return counts
}
