package daemon

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"

	"ncpd/internal/config"
	"ncpd/internal/store"
	"ncpd/ipx"
)

const (
	networkBucket = store.Bucket("networks")
	internalKey   = "internal"
)

func networkKey(link string, framing ipx.Framing) string { return link + " " + framing.String() }

// numbering gives out network numbers: a configured one, or else the one that
// was made before, or else a new one.
type numbering struct {
	configured, kept, made map[string]ipx.Network
	taken                  map[ipx.Network]bool
}

func (n *numbering) number(key string) ipx.Network {
	if number, ok := n.configured[key]; ok {
		delete(n.configured, key)
		return number
	}
	number := n.kept[key]
	for number == 0 || n.taken[number] {
		number = ipx.Network(1 + rand.Uint32N(uint32(ipx.AllNetworks)-1))
		n.made[key] = number
	}
	n.taken[number] = true
	return number
}

func loadNumbering(s *store.Store, settings config.Config) (*numbering, error) {
	n := &numbering{map[string]ipx.Network{}, map[string]ipx.Network{}, map[string]ipx.Network{}, map[ipx.Network]bool{}}
	if settings.InternalNetwork.Network != 0 {
		n.configured[internalKey] = settings.InternalNetwork.Network
	}
	for _, cabling := range settings.Networks {
		key := networkKey(cabling.Link, cabling.Frame.Framing)
		if _, twice := n.configured[key]; twice {
			return nil, fmt.Errorf("%s has two [[network]] tables for %s: keep one", config.FileName, key)
		}
		n.configured[key] = cabling.Number.Network
	}
	for _, number := range n.configured {
		n.taken[number] = true
	}
	return n, s.Each(networkBucket, func(key, record []byte) error {
		var number ipx.Network
		err := store.Decode(record, func(c *store.Codec) { store.Number(c, &number) })
		n.kept[string(key)] = number
		return err
	})
}

func numberNetworks(s *store.Store, links []ipx.Link, settings config.Config, log *slog.Logger) (ipx.Network, []ipx.Port, error) {
	n, err := loadNumbering(s, settings)
	if err != nil {
		return 0, nil, err
	}
	internal := n.number(internalKey)
	var ports []ipx.Port
	seen := map[string]int{}
	for _, link := range links {
		name := link.Name()
		if seen[name]++; seen[name] > 1 { // two tunnels on port 0
			name = fmt.Sprintf("%s#%d", name, seen[name])
		}
		port := ipx.Port{Link: link, Networks: map[ipx.Framing]ipx.Network{}}
		var numbers []string
		for _, framing := range link.Framings() {
			port.Networks[framing] = n.number(networkKey(name, framing))
			numbers = append(numbers, fmt.Sprintf("%s %s", framing, port.Networks[framing]))
		}
		ports = append(ports, port)
		log.Info("link", "name", name, "networks", strings.Join(numbers, ", "))
	}
	for key := range n.configured {
		log.Warn("a [[network]] table fits no open link: spell its link and frame as the lines above do", "table", key)
	}
	return internal, ports, s.Update(func(tx *store.Tx) error {
		for key, number := range n.made {
			tx.Put(networkBucket, []byte(key), store.Encode(func(c *store.Codec) { store.Number(c, &number) }))
		}
		return nil
	})
}
