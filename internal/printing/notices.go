package printing

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"ncpd/bindery"
	"ncpd/internal/printing/printers"
	"ncpd/ncp"
)

// An alarm tells the people on a printer's list that a job is held up.
type alarm struct {
	need  string // such as "is off line"; "" while all is well
	since time.Time
	told  time.Duration // after since; all messages due before this have gone
	timer *time.Timer
}

// A message is for a user's stations.
type message struct {
	to   ncp.ObjectID
	text string
}

// need says what somebody must do for a printer, as the end of a sentence.
func (a Activity) need() string {
	switch {
	case a.Job == nil:
		return ""
	case a.State == WaitingForForm && a.Job.FormName != "":
		return fmt.Sprintf("needs form %d, %s", a.Job.Type, a.Job.FormName)
	case a.State == WaitingForForm:
		return fmt.Sprintf("needs form %d", a.Job.Type)
	case a.State == NotConnected:
		return "is not connected"
	case a.Trouble == OutOfPaper:
		return "is out of paper"
	case a.Trouble == OffLine:
		return "is off line"
	}
	return ""
}

// attend returns the messages that are due for a printer, and has Run look again when the next is. It needs s.mu.
func (s *Scheduler) attend(p *printers.Printer, state *printerState) (due []message) {
	if t := state.turn; t != nil && t.errand == nil && t.job == nil {
		return nil // it is taking its job, which for a moment is neither ready nor its own
	}
	a := &state.alarm
	stopTimer(a.timer)
	activity := s.activity(p)
	if need := activity.need(); need != a.need {
		*a = alarm{need: need, since: time.Now()}
	}
	if a.need == "" {
		return nil
	}
	elapsed, users := time.Since(a.since), map[ncp.ObjectID]bool{}
	var later []time.Duration
	for _, n := range p.Notices {
		if at, ok := nextNotice(n, a.told); ok && at <= elapsed {
			for _, user := range s.usersOf(n.Object, activity.Job.Client.Object) {
				users[user] = true
			}
		}
		if at, ok := nextNotice(n, elapsed+1); ok {
			later = append(later, at)
		}
	}
	a.told = elapsed + 1
	if len(later) > 0 {
		a.timer = time.AfterFunc(slices.Min(later)-elapsed, func() { s.mark(p.Home) })
	}
	home, _ := s.config.Bindery.As(ncp.Supervisor).Get(p.Home)
	start, end := fmt.Sprintf("Printer %d, ", p.Number), ", "+a.need
	text := withoutControls(start + s.config.CodePage.Cut(home.Name, max(maxMessage-len(start)-len(end), 0)) + end)
	for _, user := range slices.Sorted(maps.Keys(users)) {
		due = append(due, message{user, text})
	}
	return due
}

// nextNotice returns the first time of a notice's that is not before a time. Both count from the trouble's start.
func nextNotice(n printers.Notice, from time.Duration) (at time.Duration, ok bool) {
	first, next := time.Duration(n.First)*time.Second, time.Duration(n.Next)*time.Second
	switch {
	case from <= first:
		return first, true
	case next == 0:
		return 0, false
	}
	return first + (from-first+next-1)/next*next, true
}

func (s *Scheduler) usersOf(object, jobOwner ncp.ObjectID) []ncp.ObjectID {
	if object == printers.JobOwner {
		return []ncp.ObjectID{jobOwner}
	}
	view := s.config.Bindery.As(ncp.Supervisor)
	o, _ := view.Get(object)
	if o.Type != ncp.TypeGroup {
		return []ncp.ObjectID{object}
	}
	members, _ := view.Members(o.Ref(), bindery.NameOf(bindery.GroupMembers)) // a group may lack the set
	return members
}
