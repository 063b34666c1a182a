package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// settleTime passes between making the files and the first row, because a
// server may not trust its cache of a folder that has just changed.
const settleTime = 2500 * time.Millisecond

// A row is a workload with a number of stations.
type row struct {
	asSupervisor bool // the last connections are kept for supervisors
	workload
	stations int
}

// chosenRows returns those that -only asks for.
func chosenRows(list []workload) []row {
	var rows []row
	for _, w := range list {
		for _, stations := range []int{1, manyStations} {
			if stations > 1 && w.beside != nil {
				continue
			}
			if only.MatchString(fmt.Sprint(w.name, " ", stations)) {
				rows = append(rows, row{workload: w, stations: stations})
			}
		}
	}
	return rows
}

func printHeading() {
	columns := []string{"Work", "Stations", "Times a second", "p99", "Calls a second", "Load busy"}
	if *iface == "" {
		columns = append(columns, "Server's time a call", "Over the echo")
	}
	if *iface == "" && *againstPath != "" {
		columns = append(columns, "Multiple of "+filepath.Base(*againstPath))
	}
	printCells(columns)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func printCells(cells []string) {
	fmt.Println("|", strings.Join(cells, " | "), "|")
}

// printRows measures the first server, and compares it with each of the others.
func printRows(rows []row, servers ...*server) error {
	time.Sleep(settleTime)
	for _, r := range rows {
		results, err := r.measure(servers)
		if err != nil {
			return fmt.Errorf("%s %d: %w", r.name, r.stations, err)
		}
		r.print(results[0], results[1:])
	}
	return nil
}

// measure returns each server's rounds. The servers take turns, so that all meet the same noise.
func (r row) measure(servers []*server) ([][]result, error) {
	var groups []*group
	for _, s := range servers {
		g, err := s.prepare(r)
		if err != nil {
			return nil, err
		}
		groups = append(groups, g)
	}
	results := make([][]result, len(groups))
	for range *rounds {
		for i, g := range groups {
			round, err := g.runFor(*roundTime)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", g.server.label, err)
			}
			results[i] = append(results[i], round)
		}
	}
	for _, g := range groups {
		if err := g.leave(); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (r row) print(own []result, others [][]result) {
	cells := []string{
		r.name,
		fmt.Sprint(r.stations),
		withCommas(median(func(i int) float64 { return own[i].timesASecond })),
		withCommas(median(func(i int) float64 { return microseconds(own[i].p99) })) + " µs",
		withCommas(median(func(i int) float64 { return own[i].callsASecond })),
		fmt.Sprintf("%.0f%%", median(func(i int) float64 { return 100 * own[i].loadBusy })),
	}
	if *iface == "" {
		cells = append(cells, fmt.Sprintf("%.1f µs", median(func(i int) float64 { return microseconds(own[i].serverTime) })))
	}
	for _, other := range others {
		multiple := median(func(i int) float64 { return own[i].callsASecond / other[i].callsASecond })
		cells = append(cells, fmt.Sprintf("%#.3g", multiple))
	}
	printCells(cells)
}

// median returns the median of a figure over the rounds.
func median(figure func(round int) float64) float64 {
	var values []float64
	for round := range *rounds {
		values = append(values, figure(round))
	}
	return percentile(values, 50)
}

// percentile sorts the values, and returns the least that is above p in a hundred.
func percentile[T cmp.Ordered](values []T, p int) T {
	slices.Sort(values)
	return values[len(values)*p/100]
}

func microseconds(d time.Duration) float64 { return d.Seconds() * 1e6 }

func withCommas(value float64) string {
	return message.NewPrinter(language.English).Sprintf("%.0f", value)
}
