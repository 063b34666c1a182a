package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"ncpd/internal/operate/admin"
)

const (
	jobsPerPage = 25
	maxWords    = 16 // of a search; further ones are ignored
)

// A jobList is what a table of jobs shows.
type jobList struct {
	Jobs                []admin.JobView
	OneQueue, IsHistory bool
	Search              *jobSearch // nil for a short list, which has no check boxes
}

// A jobTable is a jobList with its visit, for the templates.
type jobTable struct {
	Visit *visit
	jobList
}

// A jobSearch is all that a page's address finds, and where the page is among it.
type jobSearch struct {
	Total, Found int
	Filters      []filter
	Narrowed     bool
	Clear        string // the address without the search

	First, Last int // of the page, from 1
	Pages       []pageLink

	// All names the jobs that were found, so that an action on them touches none that has come since.
	All          string
	AllCount     int
	Destinations []admin.QueueView
}

// A filter is a list from which to choose the value of a parameter.
type filter struct {
	Name, Label, Any string
	Choices          []choice
}

type choice struct {
	Value, Text string
	Count       int
	Chosen      bool
}

type pageLink struct {
	Number  int // 0 for a gap
	Address string
	Current bool
}

// A facet is a property of jobs that a list can be filtered by.
type facet struct {
	name, label, any string
	of               func(admin.JobRow) (value, text string)
}

var (
	byOwner = facet{"owner", "Owner", "Anyone", func(j admin.JobRow) (string, string) { return j.Owner, j.Owner }}
	byState = facet{"state", "State", "Any state", func(j admin.JobRow) (string, string) { return j.State, j.State }}
	byQueue = facet{"queue", "Queue", "Any queue", func(j admin.JobRow) (string, string) { return j.QueueID, j.Queue }}
)

func (f facet) filter(jobs []admin.JobRow, chosen string) filter {
	choices := map[string]choice{}
	if chosen != "" {
		choices[chosen] = choice{Value: chosen, Text: chosen, Chosen: true} // it stays when its last job has gone
	}
	for _, j := range jobs {
		value, text := f.of(j)
		choices[value] = choice{value, text, choices[value].Count + 1, value == chosen}
	}
	byText := func(a, b choice) int { return cmp.Or(cmp.Compare(a.Text, b.Text), cmp.Compare(a.Value, b.Value)) }
	return filter{f.name, f.label, f.any, slices.SortedFunc(maps.Values(choices), byText)}
}

// finder returns whether a job fits the search in the page's address.
func (v *visit) finder() func(admin.JobRow) bool {
	words := strings.Fields(strings.ToLower(v.Query("find")))
	words = words[:min(len(words), maxWords)]
	owner, state, queue := v.Query(byOwner.name), v.Query(byState.name), v.Query(byQueue.name)
	return func(j admin.JobRow) bool {
		if cmp.Or(owner, j.Owner) != j.Owner || cmp.Or(state, j.State) != j.State || cmp.Or(queue, j.QueueID) != j.QueueID {
			return false
		}
		if len(words) == 0 {
			return true
		}
		text := strings.ToLower(v.Words(j))
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) && jobID(word) != j.ID })
	}
}

func (v *visit) views(jobs []admin.JobRow) (views []admin.JobView) {
	for _, j := range jobs {
		views = append(views, v.View(j))
	}
	return views
}

// search fills a list with the page of the jobs that the address asks for.
func (v *visit) search(list jobList, jobs []admin.JobRow, queues []admin.QueueView) jobList {
	s := &jobSearch{Total: len(jobs), Destinations: usable(queues), Clear: v.addressWith("find", "", "owner", "", "state", "", "queue", "", "p", "")}
	for _, f := range []facet{byOwner, byState, byQueue} {
		s.Narrowed = s.Narrowed || v.Query(f.name) != ""
		if f.name != byQueue.name || !list.OneQueue {
			s.Filters = append(s.Filters, f.filter(jobs, v.Query(f.name)))
		}
	}
	fits := v.finder()
	found := slices.DeleteFunc(jobs, func(j admin.JobRow) bool { return !fits(j) })
	s.Found, s.AllCount, s.Narrowed = len(found), min(len(found), maxAtOnce), s.Narrowed || v.Query("find") != ""
	var all []string
	for _, j := range found[:s.AllCount] {
		all = append(all, v.tickOfRow(j))
	}
	s.All = strings.Join(all, ",")

	pages := max((len(found)+jobsPerPage-1)/jobsPerPage, 1)
	asked, _ := strconv.Atoi(v.Query("p"))
	current := min(max(asked, 1), pages) // the last page's jobs may have gone
	s.First, s.Last = (current-1)*jobsPerPage+1, min(current*jobsPerPage, len(found))
	s.Pages = v.pageLinks(current, pages)
	list.Jobs, list.Search = v.views(found[s.First-1:s.Last]), s
	return list
}

// pageLinks lead to the first page, the last, and those next to the current one.
func (v *visit) pageLinks(current, pages int) (links []pageLink) {
	for n := 1; n <= pages && pages > 1; n++ {
		switch {
		case n == 1 || n == pages || current-1 <= n && n <= current+1:
			links = append(links, pageLink{n, v.addressWith("p", fmt.Sprint(n)), n == current})
		case links[len(links)-1].Number != 0:
			links = append(links, pageLink{})
		}
	}
	return links
}

// addressWith returns the page's address with other values for some parameters. An empty one is left out.
func (v *visit) addressWith(namesAndValues ...string) string {
	query := v.r.URL.Query()
	for pair := range slices.Chunk(namesAndValues, 2) {
		query.Set(pair[0], pair[1])
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return (&url.URL{Path: v.r.URL.Path, RawQuery: query.Encode()}).String()
}

// Neighbour returns the ID of the row to show when the one at an index has gone.
func (l jobList) Neighbour(at int) string {
	switch {
	case at+1 < len(l.Jobs):
		return fmt.Sprint("job-", l.Jobs[at+1].ID)
	case at > 0:
		return fmt.Sprint("job-", l.Jobs[at-1].ID)
	}
	return "found"
}
