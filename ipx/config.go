package ipx

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
)

// A Port is a link with the network number of each of its framings. A framing
// that has no number is not served.
type Port struct {
	Link     Link
	Networks map[Framing]Network
	Origins  map[Framing]Origin // Configured for a framing that is left out
	Name     string             // in the log and the status; if empty, the link's own
}

// An Origin says where a network number came from. All but a configured one
// give way to the number that the cable's routers use.
type Origin uint8

// The origins.
const (
	Configured Origin = iota
	Learned           // from a router
	Made              // at random
)

// String returns "configured", "learned" or "made".
func (o Origin) String() string {
	if o > Made {
		return fmt.Sprintf("Origin(%d)", uint8(o))
	}
	return [...]string{"configured", "learned", "made"}[o]
}

// RouterConfig describes a [Router].
type RouterConfig struct {
	Name     string  // the file server's name, as SAP advertises it
	Internal Network // the network on which the server is InternalNode
	Ports    []Port
	Log      *slog.Logger // nil logs nothing

	// Others are the sockets of further services, by their SAP types. They go by the file server's name.
	Others map[uint16]Socket

	// NoNearestReplies leaves stations that ask for the nearest server to others.
	NoNearestReplies bool
	// Changed, if not nil, is called soon after a network number or the services
	// have changed. Calls do not overlap, hold up no packet, and end with Run.
	Changed func(Status)
}

func (c RouterConfig) check() error {
	if c.Name == "" || len(c.Name) > maxServiceName || strings.ContainsRune(c.Name, 0) {
		return fmt.Errorf("server name %q cannot be advertised: use 1 to %d characters, none of them NUL", c.Name, maxServiceName)
	}
	owners := networkOwners{}
	if err := owners.claim(c.Internal, "the internal network"); err != nil {
		return err
	}
	for _, port := range c.Ports {
		if err := port.check(owners); err != nil {
			return err
		}
	}
	return nil
}

func (p Port) check(owners networkOwners) error {
	if p.Link == nil {
		return errors.New("a port has no link")
	}
	name, carried := p.Link.Name(), p.Link.Framings()
	if len(p.Networks) == 0 {
		return fmt.Errorf("%s has no network number: give it one for any of %v", name, carried)
	}
	for _, framing := range slices.Sorted(maps.Keys(p.Networks)) {
		if framing >= framingCount || !slices.Contains(carried, framing) {
			return fmt.Errorf("%s does not carry %v: give it network numbers only for %v", name, framing, carried)
		}
		if err := owners.claim(p.Networks[framing], fmt.Sprintf("%v on %s", framing, name)); err != nil {
			return err
		}
	}
	return nil
}

// networkOwners says what each network number is already used for.
type networkOwners map[Network]string

func (o networkOwners) claim(network Network, owner string) error {
	if network == 0 || network == AllNetworks {
		return fmt.Errorf("%s has the reserved number %v: choose one from 00000001 to FFFFFFFE", owner, network)
	}
	if other, taken := o[network]; taken {
		return fmt.Errorf("%s and %s both have the number %v: give each a number of its own", other, owner, network)
	}
	o[network] = owner
	return nil
}
