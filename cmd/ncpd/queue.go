package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"ncpd/internal/operate/admin"
	"ncpd/internal/printing"
	"ncpd/ncp"
)

type queueCommand struct {
	Add    queueAdd    `cmd:"" help:"Add a queue that EVERYONE may use and SUPERVISOR operates."`
	List   queueList   `cmd:"" help:"List the queues."`
	Show   queueShow   `cmd:"" help:"Show a queue's settings and members."`
	Set    queueSet    `cmd:"" help:"Change a queue's settings."`
	Remove queueRemove `cmd:"" help:"Delete a queue."`
	Accept queueSwitch `cmd:"" help:"Take new jobs."`
	Reject queueSwitch `cmd:"" help:"Refuse new jobs."`
	Start  queueSwitch `cmd:"" help:"Let jobs be serviced."`
	Stop   queueStop   `cmd:"" help:"Keep further jobs from being serviced."`
	Grant  queueMember `cmd:"" help:"Make somebody a user, operator or server of a queue."`
	Revoke queueMember `cmd:"" help:"Undo grant."`
}

type queueArg struct {
	Queue string `arg:"" help:"The queue's name."`
}

type queueSettings struct {
	Output     *string `empty:"" placeholder:"URL" group:"Built-in print server" help:"Print to dir:PATH, pdf:PATH, socket://HOST:9100, ipp://..., lpd://HOST/QUEUE, device:PATH, station:NODE or command:PROGRAM; \"\" for none."`
	Copies     *int    `placeholder:"N" group:"Built-in print server" help:"Always print this many copies; 0 to ask the job."`
	Banner     *string `enum:"on,off,job" placeholder:"on|off|job" group:"Built-in print server" help:"Print a banner page."`
	ExpandTabs *string `enum:"on,off,job" placeholder:"on|off|job" group:"Built-in print server" help:"Turn tabs into spaces."`
	FormFeed   *string `enum:"on,off,job" placeholder:"on|off|job" group:"Built-in print server" help:"End each copy with a form feed."`
	Notify     *string `enum:"on,off,job" placeholder:"on|off|job" group:"Built-in print server" help:"Tell the user when the job is printed."`

	pdfSettings `embed:"" group:"PDFs"`

	Limit      *int    `placeholder:"N" help:"The most jobs that it holds: 250 at first, up to 999."`
	HoldNew    *bool   `negatable:"" help:"Put each new job on operator hold."`
	Attachable *bool   `negatable:"" help:"Let further job servers attach."`
	Printers   *string `empty:"" placeholder:"N,..." help:"The printer numbers, 0 to 4, by which the old spool calls reach it; its printer gets the lowest; \"\" for none."`
}

// pdfSettings are what a pdf: output and the convert command have in common.
type pdfSettings struct {
	Paper     *string `empty:"" placeholder:"SIZE" help:"a4, letter, legal, a3, a5, or a size such as 8.5x12in or 210x99mm; \"\" for letter."`
	Lines     *int    `placeholder:"N" help:"The lines on a page; 0 for as many as the paper holds."`
	Pins      *int    `placeholder:"9|24" help:"The pins of the dot-matrix printer that jobs are for; 0 to tell by each job."`
	CodePage  *int    `placeholder:"N" help:"The code page of printed text (895 is Kamenický, 667 Mazovia). A queue's 0 is the server's; convert's is 437."`
	Converter *string `empty:"" placeholder:"COMMAND" help:"gs, to run PostScript through Ghostscript; or your own program for PostScript and PCL."`
}

func override(flag *string) *printing.Override {
	if flag == nil {
		return nil
	}
	return new(printing.Override(strings.TrimPrefix(*flag, "job")))
}

func (s *queueSettings) change(queue string) (admin.QueueChange, error) {
	change := admin.QueueChange{
		Queue: queue, Limit: s.Limit, HoldNew: s.HoldNew, Attachable: s.Attachable,
		Paper: s.Paper, Lines: s.Lines, Pins: s.Pins, Converter: s.Converter, CodePage: s.CodePage, Copies: s.Copies,
		Banner: override(s.Banner), ExpandTabs: override(s.ExpandTabs), FormFeed: override(s.FormFeed), Notify: override(s.Notify),
	}
	if s.Output != nil {
		output, err := printing.AbsoluteOutput(*s.Output)
		if err != nil {
			return change, err
		}
		change.Output = &output
	}
	if s.Printers != nil {
		change.Printers = &[]int{}
		for word := range strings.FieldsSeq(strings.ReplaceAll(*s.Printers, ",", " ")) {
			n, err := strconv.Atoi(word)
			if err != nil {
				return change, fmt.Errorf("%q is no printer number: give numbers from 0 to 4, as in --printers 0,1", word)
			}
			*change.Printers = append(*change.Printers, n)
		}
	}
	return change, nil
}

type queueAdd struct {
	queueArg
	queueSettings
	Type ncp.ObjectType `default:"3" placeholder:"N" help:"The object type: 3 for printing (the default), 10 for other jobs."`
	Path string         `placeholder:"DIR" help:"Where its directory goes (default: SYS:SYSTEM)."`
}

func (c *queueAdd) Run(a *app) error {
	if c.Type == 0 || c.Type == ncp.AnyType {
		return fmt.Errorf("a queue cannot have the type %d: give 3 for printing, or 10 for other jobs", c.Type)
	}
	change, err := c.change(c.Queue)
	if err != nil {
		return err
	}
	return act(a, admin.AddQueue, admin.NewQueue{QueueChange: change, Type: c.Type, Parent: c.Path}, func(q admin.QueueInfo) error {
		if q.Error != "" {
			return a.say("Added queue %s, in %s. Its jobs will wait, because %s.", q.Name, q.Directory, q.Error)
		}
		return a.say("Added queue %s, in %s.", q.Name, q.Directory)
	})
}

type queueSet struct {
	queueArg
	queueSettings
}

func (c *queueSet) Run(a *app) error {
	change, err := c.change(c.Queue)
	if err != nil {
		return err
	}
	return act(a, admin.SetQueue, change, func(q admin.QueueInfo) error {
		if q.Unchanged != "" {
			return a.say("%s", q.Or(""))
		}
		return details(a, jsonFlag{}, queueRows)(q)
	})
}

type queueSwitch struct{ queueArg }

func (c *queueSwitch) Run(a *app, line *kong.Context) error {
	change := admin.QueueChange{Queue: c.Queue}
	if verb := line.Selected().Name; verb == "start" {
		change.Started = new(true)
	} else {
		change.Accepting = new(verb == "accept")
	}
	return a.switchQueue(change)
}

type queueStop struct {
	queueArg
	Reason string `empty:"" help:"Why, as shown by queue list and job show."`
}

func (c *queueStop) Run(a *app) error {
	return a.switchQueue(admin.QueueChange{Queue: c.Queue, Started: new(false), Reason: c.Reason})
}

func (a *app) switchQueue(change admin.QueueChange) error {
	return act(a, admin.SetQueue, change, func(q admin.QueueInfo) error { return a.say("%s", q.Or(q.Name+": "+queueState(q))) })
}

type queueRemove struct {
	queueArg
	Force bool `help:"Even if it has jobs. They go to the history."`
}

func (c *queueRemove) Run(a *app) error {
	return act(a, admin.RemoveQueue, admin.Removal{Queue: c.Queue, Force: c.Force}, saying[admin.None](a, "Removed queue %s.", strings.ToUpper(c.Queue)))
}

type queueMember struct {
	queueArg
	Role string         `arg:"" help:"user, operator or server."`
	Name string         `arg:"" help:"A user, group or print server."`
	Type ncp.ObjectType `placeholder:"N" help:"Its object type, if the name is not enough."`
}

func (c *queueMember) Run(a *app, line *kong.Context) error {
	m := admin.Membership{Queue: c.Queue, Role: c.Role, Name: c.Name, Type: c.Type, Revoke: line.Selected().Name == "revoke"}
	now := "now"
	if m.Revoke {
		now = "no longer"
	}
	return act(a, admin.SetMember, m, sayingEffect(a, "%s is %s listed as %s of %s.", strings.ToUpper(c.Name), now, c.Role, strings.ToUpper(c.Queue)))
}

func queueState(q admin.QueueInfo) string {
	var states []string
	note := func(applies bool, state string) {
		if applies {
			states = append(states, state)
		}
	}
	note(!q.Started, strings.TrimSuffix("stopped: "+q.Reason, ": "))
	note(!q.Accepting, "rejecting jobs")
	note(q.Full(), "full")
	note(q.HoldNew, "holding new jobs")
	note(!q.Attachable, "refusing job servers")
	note(q.Printing, "printing")
	note(q.Error != "", "failing: "+q.Error)
	note(!q.RetryAt.IsZero(), "next try at "+q.RetryAt.Local().Format(time.TimeOnly))
	return cmp.Or(strings.Join(states, "; "), "ready")
}

type queueList struct{ jsonFlag }

func (c *queueList) Run(a *app) error {
	return act(a, admin.ListQueues, admin.None{}, listing(a, c.jsonFlag,
		"No queues. `ncpd queue add NAME` adds one.", row{"NAME", "TYPE", "JOBS", "SERVERS", "OUTPUT", "STATE"},
		func(q admin.QueueInfo) row {
			return row{q.Name, q.Type, q.Jobs, len(q.Attached), cmp.Or(q.Output, "-"), queueState(q)}
		}))
}

type queueShow struct {
	queueArg
	jsonFlag
}

func (c *queueShow) Run(a *app) error {
	return act(a, admin.ShowQueue, c.Queue, details(a, c.jsonFlag, queueRows))
}

func queueRows(q admin.QueueInfo) []row {
	names := func(list []string) string { return cmp.Or(strings.Join(list, " "), "none") }
	users := names(q.Users)
	if q.Open {
		users = "anyone who is logged in"
	}
	return []row{
		{"Queue", q.Name}, {"ID", q.ID}, {"Type", q.Type}, {"Directory", q.Directory}, {"State", queueState(q)},
		{"Jobs", fmt.Sprintf("%d of at most %d", q.Jobs, q.Limit)},
		{"Users", users}, {"Operators", names(q.Operators)}, {"Servers", names(q.Servers)}, {"Attached", names(q.Attached)},
		{"Printer numbers", strings.Trim(fmt.Sprint(q.Printers), "[]")},
		{"Output", q.Output}, {"Converter", q.Converter}, {"Code page", when(q.CodePage != 0, q.CodePage)},
		{"Paper", q.Paper}, {"Lines", when(q.Lines != 0, q.Lines)}, {"Pins", when(q.Pins != 0, q.Pins)},
		{"Copies", when(q.Copies != 0, q.Copies)}, {"Banner", q.Banner}, {"Expand tabs", q.ExpandTabs},
		{"Form feed", q.FormFeed}, {"Notify", q.Notify},
	}
}
