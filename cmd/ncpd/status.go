package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ncpd/internal/config"
	"ncpd/internal/daemon"
	"ncpd/internal/operate/admin"
)

type statusCommand struct{ jsonFlag }

// A section is a table under a heading. One with nothing below its header is left out.
type section struct {
	heading string
	rows    []row
}

func counts(what string, counted map[string]uint64) []row {
	return tableOf(row{what, "COUNT"}, slices.Sorted(maps.Keys(counted)), func(key string) row { return row{key, counted[key]} })
}

func ago(t time.Time) string { return time.Since(t).Round(time.Second).String() + " ago" }

var stationHeader = row{"CONN", "ADDRESS", "LINK", "FRAME", "GOT TO", "USER", "HEARD", "LIKELY CAUSE"}

func stationRow(s admin.StationInfo) row {
	return row{when(s.Connection != 0, s.Connection), s.Address, s.Link, s.Frame, s.Stage, s.User, ago(s.LastHeard), s.Cause}
}

func lockRow(l admin.LockInfo) row {
	state := "exclusive"
	if l.Shared {
		state = "shared"
	}
	return row{l.Name, l.Kind, when(l.Length != 0, fmt.Sprintf("%d+%d", l.Start, l.Length)), l.Connection, state, when(l.Waiting, "waiting")}
}

func statusSections(s admin.StatusInfo) []section {
	return []section{
		{"Links", tableOf(row{"NAME", "ADDRESS", "STATE", "PEERS"}, s.Links, func(l admin.LinkInfo) row { return row{l.Name, l.Address, l.State, when(l.Peers > 0, l.Peers)} })},
		{"Networks", tableOf(row{"LINK", "FRAME", "NUMBER", "ORIGIN"}, s.Networks, func(n admin.NetworkInfo) row { return row{n.Link, n.Frame, n.Number, n.Origin} })},
		{"Neighbours", tableOf(row{"NODE", "LINK", "FRAME", "NETWORK", "ROUTER", "HEARD"}, s.Neighbours, func(n admin.NeighbourInfo) row {
			return row{n.Node, n.Link, n.Frame, n.Network, yesNo(n.Router), ago(n.LastHeard)}
		})},
		{"Other servers", tableOf(row{"NAME", "TYPE", "ADDRESS", "HOPS"}, s.Services, func(o admin.ServiceInfo) row { return row{o.Name, o.Type, o.Address, o.Hops} })},
		{"Stations", tableOf(stationHeader, s.Stations, stationRow)},
		{"Open files", tableOf(row{"PATH", "CONN", "ACCESS", "LOCKS"}, s.OpenFiles, func(o admin.OpenFileInfo) row { return row{o.Path, o.Connection, o.Access, o.Locks} })},
		{"Locks", tableOf(row{"NAME", "KIND", "BYTES", "CONN", "MODE", ""}, s.Locks, lockRow)},
		{"Semaphores", tableOf(row{"NAME", "VALUE", "OPENS", "WAITING"}, s.Semaphores, func(m admin.SemaphoreInfo) row {
			return row{m.Name, m.Value, m.Opens, strings.Trim(fmt.Sprint(m.Waiting), "[]")}
		})},
		{"Dropped packets", counts("REASON", s.Drops)},
		{"Calls answered FB", counts("CALL", s.Unanswered)},
	}
}

func (c *statusCommand) Run(a *app) error {
	return act(a, admin.Status, admin.None{}, func(s admin.StatusInfo) error {
		s.Problems = append(s.Problems, a.unwritable()...)
		if c.JSON {
			return a.printJSON(s)
		}
		return a.showStatus(s)
	})
}

func (a *app) showStatus(s admin.StatusInfo) error {
	notes := []row{{s.Name + " is serving."}}
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, row{text})
		}
	}
	for _, problem := range s.Problems {
		note(true, "Problem: "+problem)
	}
	note(s.LastBackup.IsZero(), "No backup with the volumes has been made.")
	note(!s.LastBackup.IsZero(), fmt.Sprintf("The last backup is of %s, %s.", localTime(s.LastBackup), ago(s.LastBackup)))
	note(s.Transactions > 0, fmt.Sprintf("Open transactions: %d.", s.Transactions))
	note(s.LoginsDisabled, "Logins are disabled.")
	note(len(s.Stations) == 0, "No station has been heard. If one is trying, its frames do not reach these links.")
	note(s.Unlisted > 0, fmt.Sprintf("%d further open files, locks and semaphores are not listed.", s.Unlisted))
	err := a.table(notes)
	for _, part := range statusSections(s) {
		if len(part.rows) > 1 {
			err = cmp.Or(err, a.say(""), a.say("%s", part.heading), a.table(part.rows))
		}
	}
	return err
}

// unwritable asks the server, since only it knows its own user and sandbox.
func (a *app) unwritable() (problems []string) {
	dir, err := a.dataDir()
	if err != nil {
		return []string{err.Error()}
	}
	settings, err := config.Load(dir)
	if err != nil {
		problems = append(problems, "the next start will fail: "+err.Error())
	}
	var found []string
	if err := act(a, admin.ListUnwritable, daemon.WrittenVolumes(dir, settings), keepIn(&found)); err != nil {
		problems = append(problems, err.Error())
	}
	return append(problems, found...)
}
