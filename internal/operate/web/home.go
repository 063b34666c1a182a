package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"ncpd/internal/operate/admin"
	"ncpd/ncp"
)

const (
	maxHomeJobs = 5
	maxHomeRows = 8                  // of queues, and of stations
	oldBackup   = 8 * 24 * time.Hour // so that a weekly one is never called old
)

type homePage struct {
	Queues   rows[admin.QueueView]
	Jobs     rows[admin.JobView]
	Filters  []filter // of the search, which leads to the page of queues
	Troubles []trouble

	Account     admin.UserInfo // for those who are no supervisors
	OwnStations []admin.StationInfo

	serverState // for supervisors
}

// A trouble is something that needs attention, and the page to see to it on.
type trouble struct{ Text, Page, Action string }

type serverState struct {
	Links                 []admin.LinkInfo
	Disks                 []disk
	LoggedIn              rows[admin.StationInfo]
	Logins, Others        int // stations
	OpenFiles             int
	LastBackup            time.Time
	BackupAge             string
	BackupIsOld           bool
	IsNew                 bool   // nobody has got to work on it yet
	FirstUser, FirstQueue string // for the lines to type
	Ways                  []way
	OnlyLocal             bool // every way in is for the server's own machine
}

type disk struct {
	admin.DiskInfo
	Used int64
	Low  bool
}

func loadHome(v *visit) (any, error) {
	queues, err := v.Queues()
	if err != nil {
		return nil, err
	}
	jobs := v.Jobs("")
	first := someRows(jobs, maxHomeJobs)
	page := &homePage{Queues: someRows(queues, maxHomeRows), Jobs: rows[admin.JobView]{v.views(first.Rows), first.More}, Filters: []filter{byOwner.filter(jobs, "")}}
	page.noteFailingPrinters(v, queues)
	if v.Supervisor {
		return page, page.describeServer(v, queues)
	}
	page.Account, page.OwnStations = v.OwnAccount(), v.OwnStations()
	return page, nil
}

func (p *homePage) note(page, action, format string, args ...any) {
	p.Troubles = append(p.Troubles, trouble{sentence(fmt.Errorf(format, args...)), page, action})
}

func (p *homePage) noteFailingPrinters(v *visit, queues []admin.QueueView) {
	noted := map[string]bool{}
	printers, _ := v.Printers() // not everybody may see them
	for _, printer := range printers {
		why := cmp.Or(printer.Error, printer.Trouble)
		switch {
		case why != "":
			noted[printer.Name] = true
			p.note(named("/printer", printer.Name), "See the printer", "printer %s is failing: %s", printer.Name, why)
		case printer.State == "waiting for a form" && printer.Job != nil:
			p.note(named("/printer", printer.Name), "See the printer", "printer %s is waiting for form %d", printer.Name, printer.Job.Form)
		}
	}
	for _, q := range queues {
		switch {
		case q.Error != "" && q.Started && !noted[q.Name]:
			p.note("/queue?id="+q.ID, "See the queue", "queue %s is not printing: %s", q.Name, q.Error)
		case q.Full():
			p.note("/queue?id="+q.ID, "See the queue", "queue %s is full, so it refuses new jobs", q.Name)
		}
	}
}

func (p *homePage) describeServer(v *visit, queues []admin.QueueView) error {
	status, statusErr := v.Status()
	disks, disksErr := v.Disks()
	firstUser, anyLogin, usersErr := v.FirstUser()
	if err := errors.Join(statusErr, disksErr, usersErr); err != nil {
		return err
	}
	p.serverState = serverState{Links: status.Links, OpenFiles: len(status.OpenFiles), FirstUser: firstUser}
	if at := slices.IndexFunc(queues, func(q admin.QueueView) bool { return q.Type == ncp.TypePrintQueue }); at >= 0 {
		p.FirstQueue = queues[at].Name
	}
	for _, problem := range status.Problems {
		p.note("", "", "%s", problem)
	}
	p.describeLinks(v)
	p.describeStations(status)
	p.describeDisks(disks)
	p.describeBackup(status.LastBackup)
	p.IsNew = !anyLogin && (firstUser == "" || p.Logins == 0)
	return nil
}

func (p *homePage) describeLinks(v *visit) {
	p.OnlyLocal = true
	for _, link := range p.Links {
		if link.State != "up" {
			p.note("", "", "link %s is down: check its cable, or the machine at its other end", link.Name)
		} else if w, ok := wayIn(link, v.ownAddress()); ok {
			p.Ways = append(p.Ways, w)
			p.OnlyLocal = p.OnlyLocal && w.Local
		}
	}
	if len(p.Ways) == 0 {
		p.note("#connect", "See what to do", "no link is up that a DOS station could use")
	}
}

func (p *homePage) describeStations(status admin.StatusInfo) {
	var loggedIn []admin.StationInfo
	for _, s := range status.Stations {
		if s.User != "" {
			loggedIn = append(loggedIn, s)
		}
	}
	p.LoggedIn, p.Logins, p.Others = someRows(loggedIn, maxHomeRows), len(loggedIn), len(status.Stations)-len(loggedIn)
	if status.LoginsDisabled {
		p.note("/stations#logins", "Enable them", "logins are disabled, except for supervisors and console operators")
	}
}

func (p *homePage) describeDisks(disks []admin.DiskInfo) {
	const plenty = 2 << 30 // more than DOS can count
	for _, info := range disks {
		d := disk{DiskInfo: info, Used: info.Total - info.Free}
		d.Low = d.Total > 0 && !d.ReadOnly && d.Free < min(d.Total/10, plenty)
		if d.Low {
			p.note("", "", "the disk of %s has only %s free: make room there", cmp.Or(d.Volume, "the data folder"), size(d.Free))
		}
		p.Disks = append(p.Disks, d)
	}
}

func (p *homePage) describeBackup(last time.Time) {
	if last.IsZero() {
		return
	}
	age := time.Since(last)
	p.LastBackup, p.BackupAge, p.BackupIsOld = last, ago(age), age > oldBackup
	if p.BackupIsOld {
		p.note("", "", "the last backup was made %s", p.BackupAge)
	}
}

func ago(age time.Duration) string {
	switch hours := int(age.Hours()); {
	case hours < 1:
		return "within the hour"
	case hours == 1:
		return "an hour ago"
	case hours < 48:
		return fmt.Sprintf("%d hours ago", hours)
	default:
		return fmt.Sprintf("%d days ago", hours/24)
	}
}
