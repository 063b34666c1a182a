package daemon

import "fmt"

// A LinkStatus is one link as `ncpd status` shows it.
type LinkStatus struct {
	Name    string `json:"name"`    // as in a [[network]] table
	Address string `json:"address"` // what was bound or joined, or the interface
	State   string `json:"state"`   // "up" or "down"
	Peers   int    `json:"peers"`   // emulators on a tunnel; 0 on a link that cannot know
}

// Links describes the IPX links as they are now.
func (d *Daemon) Links() []LinkStatus { return d.links.status() }

// Bound returns the addresses for the ready file, under their keys in the settings.
func (d *Daemon) Bound() map[string][]string { return d.links.bound }

func (l *links) status() []LinkStatus {
	var list []LinkStatus
	seen := map[string]int{}
	for i, link := range l.open {
		shown := LinkStatus{Name: link.Name(), State: "up"}
		if seen[shown.Name]++; seen[shown.Name] > 1 { // as its networks are named
			shown.Name = fmt.Sprintf("%s#%d", shown.Name, seen[shown.Name])
		}
		if status := l.statuses[i]; status != nil {
			now := status()
			shown.Address, shown.Peers = now.Address, now.Peers
			if !now.Up {
				shown.State = "down"
			}
		}
		list = append(list, shown)
	}
	return list
}

// noteBound puts an address in the ready file. kind is its key in the settings,
// such as "ncp_ip". Call it only while the daemon starts.
func (l *links) noteBound(kind, address string) {
	if l.bound == nil {
		l.bound = map[string][]string{}
	}
	l.bound[kind] = append(l.bound[kind], address)
}
