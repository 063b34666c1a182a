package printing

import (
	"ncpd/internal/printing/printers"
	"ncpd/ncp"
	"ncpd/qms"
)

// A State is what a printer is doing. The values are NetWare's.
type State uint8

// The states.
const (
	WaitingForJob  State = 0
	WaitingForForm State = 1
	Printing       State = 2
	Stopped        State = 4
	Marking        State = 5 // or ejecting
	NotConnected   State = 7 // the station that has the printer
)

// A Trouble is what keeps a printer from taking bytes. The values are NetWare's.
type Trouble uint8

// The troubles. Only a station tells that its printer is out of paper.
const (
	NoTrouble Trouble = iota
	OffLine
	OutOfPaper
)

// An Activity is a printer at one moment.
type Activity struct {
	Status
	State   State
	Trouble Trouble
	Job     *ActiveJob // nil if it has none
}

// An ActiveJob is the one that a printer prints, tries to print, or needs another form for.
type ActiveJob struct {
	*qms.Job
	Description string
	FormName    string // as the job gives it
	Copies      int
	Text        bool // its tabs are expanded
	Done        Position
}

// A Position is a place in a job.
type Position struct {
	Copies int   // whole ones
	Bytes  int64 // of the next
}

// Activity may be called at any time, from any goroutine.
func (s *Scheduler) Activity(p *printers.Printer) Activity {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.activity(p)
}

// activity needs s.mu.
func (s *Scheduler) activity(p *printers.Printer) (a Activity) {
	state := s.peek(p.Home)
	a.Status = state.Status
	j, needsForm := s.activeJob(p, state)
	if j != nil {
		done, _ := j.done()
		a.Job = &ActiveJob{Job: j.Job, Description: j.description, FormName: j.record.FormName, Copies: j.copies, Text: j.expandTabs, Done: done}
	}
	link := s.links[p.Home]
	if link != nil {
		a.Trouble = link.report.Load().trouble
	}
	if a.Trouble == NoTrouble && a.Error != "" {
		a.Trouble = OffLine
	}
	switch {
	case len(state.errands) > 0:
		a.State = Marking
	case p.Stopped:
		a.State = Stopped
	case needsForm:
		a.State = WaitingForForm
	case link == nil && !s.config.Pretend && s.stationOf(p.Home) != nil:
		a.State = NotConnected
	case j != nil:
		a.State = Printing
	}
	return a
}

// activeJob returns the job of a printer's turn, or else one like that which its next turn would have.
// A stopped printer has only a job that it has begun.
func (s *Scheduler) activeJob(p *printers.Printer, state *printerState) (j *job, needsForm bool) {
	if state.turn != nil && state.turn.job != nil {
		return state.turn.job, false
	}
	c := s.choose(p, state.bookmark.begun())
	if c.job == nil || p.Stopped && c.job.ID != state.bookmark.begun() {
		return nil, false
	}
	settings, _ := s.settingsFor(p.Home, c.job.Queue) // a turn reports those that cannot be read
	j, err := s.jobOf(c.job, nil, settings)
	if err != nil {
		return nil, false
	}
	mark := state.bookmark.of(j.ID)
	j.start(mark.from, mark.reached)
	return j, c.needsForm
}

// settingsFor returns how a printer prints a queue's jobs. The printer's own queue
// has the output and the switches, and the job's queue may say what is added to a job.
func (s *Scheduler) settingsFor(home, queue ncp.ObjectID) (Settings, error) {
	settings, err := s.settingsOf(home)
	if err != nil || queue == home {
		return settings, err
	}
	own, err := s.settingsOf(queue)
	return settings.OverriddenBy(own), err
}

func (s *Scheduler) settingsOf(queue ncp.ObjectID) (Settings, error) {
	q, err := s.host.Queue(queue)
	if err != nil {
		return Settings{}, err
	}
	return DecodeSettings(q.Printing)
}
