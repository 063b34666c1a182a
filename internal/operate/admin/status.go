package admin

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ncpd/internal/files/lock"
	"ncpd/ipx"
)

// Status describes a running server.
var Status = action("status", reads, inConsole, whileServing((*Admin).status))

// maxListed keeps a status readable. It bounds the open files, held locks and semaphores, but not the waiters.
const maxListed = 2000

// StatusInfo and its parts are the command line's JSON.
type StatusInfo struct {
	Name           string            `json:"name"`
	LoginsDisabled bool              `json:"logins_disabled"`
	LastBackup     time.Time         `json:"last_backup,omitzero"`
	Transactions   int               `json:"open_transactions"`
	Problems       []string          `json:"problems"`
	Links          []LinkInfo        `json:"links"`
	Networks       []NetworkInfo     `json:"networks"`
	Neighbours     []NeighbourInfo   `json:"neighbours"`
	Services       []ServiceInfo     `json:"services"`
	Stations       []StationInfo     `json:"stations"`
	OpenFiles      []OpenFileInfo    `json:"open_files"`
	Locks          []LockInfo        `json:"locks"`
	Unlisted       int               `json:"unlisted"` // open files, locks and semaphores
	Semaphores     []SemaphoreInfo   `json:"semaphores"`
	Drops          map[string]uint64 `json:"drops"`
	Unanswered     map[string]uint64 `json:"unanswered"` // calls answered FB
}

// LinkInfo describes a link.
type LinkInfo struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	State   string `json:"state"`
	Peers   int    `json:"peers"`
}

// NetworkInfo describes one frame type on one link.
type NetworkInfo struct {
	Link   string `json:"link"`
	Frame  string `json:"frame"`
	Number string `json:"number"`
	Origin string `json:"origin"`
}

// NeighbourInfo describes another router or server on a cable.
type NeighbourInfo struct {
	Node      string    `json:"node"`
	Link      string    `json:"link"`
	Frame     string    `json:"frame"`
	Network   string    `json:"network"`
	Router    bool      `json:"router"`
	LastHeard time.Time `json:"last_heard"`
}

// ServiceInfo describes what a neighbour advertises.
type ServiceInfo struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Address string `json:"address"`
	Hops    uint16 `json:"hops"`
}

// OpenFileInfo describes one handle of a file.
type OpenFileInfo struct {
	Path       string `json:"path"`
	Connection uint16 `json:"connection"`
	Access     string `json:"access"`
	Locks      int    `json:"locks"`
}

// LockInfo describes a lock that is held or waited for.
type LockInfo struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Start      uint64 `json:"start"`
	Length     uint64 `json:"length"`
	Connection uint16 `json:"connection"`
	Shared     bool   `json:"shared"`
	Waiting    bool   `json:"waiting"`
}

// SemaphoreInfo describes a semaphore.
type SemaphoreInfo struct {
	Name    string   `json:"name"`
	Value   int      `json:"value"`
	Opens   int      `json:"opens"`
	Waiting []uint16 `json:"waiting"`
}

func mapped[In, Out any](list []In, f func(In) Out) []Out {
	out := make([]Out, len(list))
	for i, item := range list {
		out[i] = f(item)
	}
	return out
}

func (a *Admin) status(None) (StatusInfo, error) {
	report, around := a.Server.Report(), a.Router.Status()
	info := StatusInfo{
		Name: a.CodePage.Decode(a.Bindery.Server().Name), LoginsDisabled: report.LoginsDisabled, Links: a.Links(),
		Problems: mapped(around.Conflicts, func(c ipx.Conflict) string { return c.Problem }),
		Networks: mapped(around.Networks, func(n ipx.NetworkStatus) NetworkInfo {
			return NetworkInfo{n.Link, n.Framing.String(), n.Network.String(), n.Origin.String()}
		}),
		Neighbours: mapped(around.Neighbours, func(n ipx.NeighbourStatus) NeighbourInfo {
			return NeighbourInfo{n.Place.Node.String(), n.Place.Link, n.Place.Framing.String(), n.Network.String(), n.Router, n.LastHeard}
		}),
		Services: mapped(around.Services, func(s ipx.ServiceStatus) ServiceInfo {
			return ServiceInfo{a.CodePage.Decode(s.Name), fmt.Sprintf("%04X", s.Type), s.Addr.String(), s.Hops}
		}),
		Stations: a.describeStations(report.Connections, around),
		Drops:    a.Drops(), Unanswered: report.Unanswered,
	}
	_, transactions := a.Volumes.Tracking()
	info.LastBackup, info.Transactions = a.LastBackup(), transactions.Open
	info.Problems = append(info.Problems, a.diskProblems()...)
	if problem := a.BackupProblem.Load(); problem != nil {
		info.Problems = append(info.Problems, *problem)
	}
	a.describeLocks(&info, a.Server.Locks(maxListed))
	return info, nil
}

// Drops returns how many packets a running server has dropped, by reason.
func (a *Admin) Drops() map[string]uint64 {
	drops := a.Server.Drops()
	maps.Copy(drops, a.Router.Drops())
	if count := a.SPX.Drops(); count > 0 {
		drops["no SPX connection"] = count
	}
	return drops
}

func (a *Admin) diskProblems() (problems []string) {
	if a.Queues.DiskFull() {
		problems = append(problems, "the data folder's disk is full, so new jobs are refused: make room there")
	}
	for _, fault := range a.Volumes.Faults() {
		problems = append(problems, fault.Err.Error())
	}
	if count, dir := a.Queues.Unclaimed(); count > 0 {
		problems = append(problems, fmt.Sprintf("%s has job files that the store does not know (%d): print those that are wanted, and delete them", dir, count))
	}
	return slices.Concat(problems, a.Volumes.Borrowed(), a.ledgerProblems())
}

var lockKinds = [...]string{lock.Physical: "record", lock.Logical: "logical", lock.WholeFile: "file"}

// spellHeld returns the host's spelling of a path that is open or locked, with the slashes that scripts expect.
func (a *Admin) spellHeld(dos string) string {
	p, err := a.Volumes.ParseText(dos)
	if err != nil {
		return a.CodePage.Decode(dos)
	}
	return strings.ReplaceAll(p.Spelled(), `\`, "/")
}

func (a *Admin) describeLocks(info *StatusInfo, report lock.Report) {
	info.OpenFiles = mapped(report.Opens, func(o lock.OpenReport) OpenFileInfo {
		return OpenFileInfo{a.spellHeld(o.Path), o.Connection, o.Access.String(), o.Locks}
	})
	info.Locks = mapped(report.Locks, func(l lock.LockReport) LockInfo {
		spell := a.spellHeld
		if l.Kind == lock.Logical {
			spell = a.CodePage.Decode
		}
		return LockInfo{lockKinds[l.Kind], spell(l.Name), l.Start, l.End - l.Start, l.Connection, l.Shared, l.Waiting}
	})
	info.Unlisted = report.Unlisted
	info.Semaphores = mapped(report.Semaphores, func(s lock.SemaphoreReport) SemaphoreInfo {
		return SemaphoreInfo{a.CodePage.Decode(s.Name), s.Value, s.Opens, append([]uint16{}, s.Waiting...)}
	})
}
