package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"ncpd/internal/operate/admin"
	"ncpd/internal/printing"
	"ncpd/ncp"
)

type printerCommand struct {
	List         printerList        `cmd:"" help:"List the printers: one for each queue that has an output."`
	Show         printerShow        `cmd:"" help:"Show a printer's state, job, form, queues and notices."`
	Stop         printerStop        `cmd:"" help:"Keep a printer from taking jobs."`
	Start        printerStart       `cmd:"" help:"Let it take jobs again."`
	Mount        printerMount       `cmd:"" help:"Say which form is in a printer. From then on, jobs for other forms wait."`
	Mode         printerMode        `cmd:"" help:"Set how a printer chooses among jobs for different forms."`
	Abort        printerAbort       `cmd:"" help:"Cut off a printer's job."`
	Rewind       printerRewind      `cmd:"" help:"Go on from another place in a printer's job, as after a jam."`
	Eject        printerEject       `cmd:"" help:"Feed the paper to the top of the next form."`
	Mark         printerMark        `cmd:"" help:"Print a row of marks where the head stands, to line a form up."`
	AddQueue     printerAddQueue    `cmd:"" help:"Have a printer serve another queue, or change a queue's priority."`
	RemoveQueue  printerRemoveQueue `cmd:"" help:"Undo add-queue."`
	AddNotice    printerAddNotice   `cmd:"" help:"Tell somebody when a printer needs attention, or change how often."`
	RemoveNotice printerNotice      `cmd:"" help:"Undo add-notice."`
	Grant        printerMember      `cmd:"" help:"Make somebody a user or operator of all printers."`
	Revoke       printerMember      `cmd:"" help:"Undo grant."`
}

type printerArg struct {
	Printer string `arg:"" help:"The printer's number, or the name of the queue whose output it is."`
}

// order runs an action, and says what was done and how the printer is now.
func (c printerArg) order(a *app, action admin.PrinterAction, o admin.PrinterOrder, done string) error {
	o.Printer = c.Printer
	return act(a, action, o, func(p admin.PrinterInfo) error { return a.sayPrinter(p, done) })
}

func (a *app) sayPrinter(p admin.PrinterInfo, done string) error {
	return a.say("%s", p.Or(fmt.Sprintf("Printer %d, %s: %s.", p.Number, p.Name, done)))
}

func printerState(p admin.PrinterInfo) string {
	state := p.State
	if p.Trouble != "" {
		state += ", " + p.Trouble
	}
	return state
}

func formOf(number uint16, name string) string {
	return strings.TrimSpace(fmt.Sprint(number, " ", name))
}

func feedsOf(p admin.PrinterInfo) string {
	var feeds []string
	for _, f := range p.Queues {
		feeds = append(feeds, f.Queue+fmt.Sprint(when(len(p.Queues) > 1 || f.Priority > 1, fmt.Sprintf(" (priority %d)", f.Priority))))
	}
	return strings.Join(feeds, ", ")
}

type printerList struct{ jsonFlag }

func (c *printerList) Run(a *app) error {
	return act(a, admin.ListPrinters, admin.None{}, listing(a, c.jsonFlag,
		"No printers. `ncpd queue add NAME --output URL` makes one.", row{"NUMBER", "NAME", "STATE", "JOB", "FORM", "QUEUES", "OUTPUT"},
		func(p admin.PrinterInfo) row {
			job, form := "", "any"
			if p.Job != nil {
				job = fmt.Sprint(p.Job.ID)
			}
			if p.Mode != "any" {
				form = formOf(p.Form, p.FormName)
			}
			return row{p.Number, p.Name, printerState(p), job, form, feedsOf(p), p.Output}
		}))
}

type printerShow struct {
	printerArg
	jsonFlag
}

func (c *printerShow) Run(a *app) error {
	return act(a, admin.ShowPrinter, c.Printer, details(a, c.jsonFlag, func(p admin.PrinterInfo) []row {
		rows := []row{
			{"Number", p.Number}, {"Name", p.Name}, {"Output", p.Output}, {"State", printerState(p)}, {"Error", p.Error},
			{"Mode", p.Mode}, {"Mounted form", formOf(p.Form, p.FormName)}, {"Queues", cmp.Or(feedsOf(p), "none")},
		}
		if j := p.Job; j != nil {
			rows = append(rows,
				row{"Job", fmt.Sprintf("%d, %q of %s, in %s", j.ID, j.Description, j.Owner, j.Queue)}, row{"Job's form", formOf(j.Form, j.FormName)},
				row{"Progress", fmt.Sprintf("%d of %d copies, and %d of the next one's %d bytes", j.CopiesDone, j.Copies, j.BytesDone, j.Size)})
		}
		for _, n := range p.Notices {
			rows = append(rows, row{"Tells", fmt.Sprintf("%s, after %d s%s", n.Name, n.First, when(n.Next > 0, fmt.Sprintf(" and then every %d s", n.Next)))})
		}
		return append(rows, row{"Users", strings.Join(p.Users, " ")}, row{"Operators", strings.Join(p.Operators, " ")})
	}))
}

type outcomeFlag struct {
	Job string `enum:"finish,hold,return,discard" default:"finish" help:"What becomes of the job that is printing: finish (the default), hold, return (to start afresh) or discard (to the history)."`
}

type printerStop struct {
	Printer string `arg:"" optional:"" help:"The printer's number, or the name of the queue whose output it is."`
	All     bool   `help:"Stop every printer."`
	outcomeFlag
}

func (c *printerStop) Run(a *app) error {
	return forPrinters(a, c.Printer, c.All, admin.StopPrinter, admin.PrinterOrder{Outcome: c.Job}, "stopped")
}

type printerStart struct {
	Printer string `arg:"" optional:"" help:"The printer's number, or the name of the queue whose output it is."`
	All     bool   `help:"Start every printer."`
}

func (c *printerStart) Run(a *app) error {
	return forPrinters(a, c.Printer, c.All, admin.StartPrinter, admin.PrinterOrder{}, "started")
}

func forPrinters(a *app, name string, all bool, action admin.PrinterAction, o admin.PrinterOrder, done string) error {
	if all == (name != "") {
		return errors.New("name one printer, or give --all")
	}
	if !all {
		return printerArg{name}.order(a, action, o, done)
	}
	var before []admin.PrinterInfo
	err := act(a, admin.ListPrinters, admin.None{}, keepIn(&before))
	if err == nil && len(before) == 0 {
		return a.say("There are no printers, so nothing changed.")
	}
	if action == admin.StopPrinter {
		// All stop before any job is settled, so that none takes a job that another returns.
		for _, p := range before {
			err = errors.Join(err, act(a, action, admin.PrinterOrder{Printer: admin.PrinterNumbered(p.Number)}, keepIn(new(admin.PrinterInfo))))
		}
	}
	for _, was := range before {
		o.Printer = admin.PrinterNumbered(was.Number)
		err = errors.Join(err, act(a, action, o, func(p admin.PrinterInfo) error {
			if p.Stopped && !was.Stopped { // by the loop above
				p.Unchanged = ""
			}
			return a.sayPrinter(p, done)
		}))
	}
	return err
}

type printerMount struct {
	printerArg
	Form uint16 `arg:"" help:"The form's number, as jobs give it with CAPTURE's F=."`
	Name string `empty:"" help:"What the form is called."`
}

func (c *printerMount) Run(a *app) error {
	return c.order(a, admin.MountForm, admin.PrinterOrder{Form: c.Form, FormName: c.Name}, fmt.Sprintf("form %d is mounted", c.Form))
}

type printerMode struct {
	printerArg
	Mode string `arg:"" help:"any (forms do not count), as-needed, fewest-in-queue, fewest or mounted-only."`
}

func (c *printerMode) Run(a *app) error {
	return c.order(a, admin.SetPrinterMode, admin.PrinterOrder{Mode: c.Mode}, "its mode is "+strings.ToLower(c.Mode))
}

type printerAbort struct {
	printerArg
	Job string `enum:"hold,return,discard" default:"hold" help:"What becomes of the job: hold (the default), return (to start afresh) or discard (to the history)."`
}

func (c *printerAbort) Run(a *app) error {
	done := map[string]string{"hold": "is held", "return": "starts afresh", "discard": "is in the history"}
	return c.order(a, admin.AbortPrinting, admin.PrinterOrder{Outcome: c.Job}, "its job "+done[c.Job])
}

type printerRewind struct {
	printerArg
	Back *uint16 `xor:"place,copy" required:"" placeholder:"N" help:"Go back this many pages; 0 is the start of the present one."`
	Page *uint32 `xor:"place" required:"" placeholder:"N" help:"Go on from this page; the first is 1."`
	Byte *uint32 `xor:"place" required:"" placeholder:"N" help:"Go on after this many bytes."`
	Copy *uint16 `xor:"copy" placeholder:"N" help:"In this copy; the first is 1 (default: the present one)."`
}

func (c *printerRewind) Run(a *app) error {
	if c.Copy != nil && *c.Copy == 0 {
		return errors.New("there is no copy 0: the first is 1")
	}
	r := printing.Rewind{Copy: int(valueOf(c.Copy)), ByPage: c.Byte == nil, Relative: c.Back != nil}
	if c.Back != nil {
		r.Offset = -int64(*c.Back)
	} else {
		r.Offset = int64(*cmp.Or(c.Page, c.Byte))
	}
	return c.order(a, admin.RewindPrinting, admin.PrinterOrder{Rewind: r}, "its job goes on from there")
}

type printerEject struct{ printerArg }

func (c *printerEject) Run(a *app) error {
	return c.order(a, admin.EjectForm, admin.PrinterOrder{}, "the form is ejected")
}

type printerMark struct {
	printerArg
	Character string `arg:"" optional:"" help:"The mark (default: *)."`
}

func (c *printerMark) Run(a *app) error {
	return c.order(a, admin.MarkForm, admin.PrinterOrder{Character: c.Character}, "the row is printed")
}

type printerAddQueue struct {
	printerArg
	queueArg
	Priority uint8 `default:"1" placeholder:"N" help:"From 1, which is served first and is the default, to 255."`
}

func (c *printerAddQueue) Run(a *app) error {
	done := fmt.Sprintf("it serves %s at priority %d", strings.ToUpper(c.Queue), c.Priority)
	return c.order(a, admin.AddPrinterQueue, admin.PrinterOrder{Queue: c.Queue, Priority: c.Priority}, done)
}

type printerRemoveQueue struct {
	printerArg
	queueArg
	outcomeFlag
}

func (c *printerRemoveQueue) Run(a *app) error {
	return c.order(a, admin.RemovePrinterQueue, admin.PrinterOrder{Queue: c.Queue, Outcome: c.Job}, "it no longer serves "+strings.ToUpper(c.Queue))
}

type printerNotice struct {
	printerArg
	Who string `arg:"" optional:"" help:"A user or a group (default: whoever sent the job that is held up)."`
}

func (c *printerNotice) who() string { return cmp.Or(strings.ToUpper(c.Who), admin.JobOwner) }

func (c *printerNotice) Run(a *app) error {
	return c.order(a, admin.RemoveNotice, admin.PrinterOrder{Who: c.who()}, "it no longer tells "+c.who())
}

type printerAddNotice struct {
	printerNotice
	First uint16 `default:"30" placeholder:"SECONDS" help:"The wait before the first message (default: 30)."`
	Next  uint16 `default:"60" placeholder:"SECONDS" help:"The wait between later ones; 0 for none (default: 60)."`
}

func (c *printerAddNotice) Run(a *app) error {
	return c.order(a, admin.AddNotice, admin.PrinterOrder{Who: c.who(), First: c.First, Next: c.Next}, "it tells "+c.who())
}

type printerMember struct {
	Role string         `arg:"" help:"user, who may look and abort their own jobs, or operator."`
	Name string         `arg:"" help:"A user or a group."`
	Type ncp.ObjectType `placeholder:"N" help:"Its object type, if the name is not enough."`
}

func (c *printerMember) Run(a *app, parsed *kong.Context) error {
	m, is := admin.Membership{Role: c.Role, Name: c.Name, Type: c.Type, Revoke: parsed.Selected().Name == "revoke"}, "now"
	if m.Revoke {
		is = "no longer"
	}
	return act(a, admin.SetPrintServerMember, m, sayingEffect(a, "%s is %s among the printers' %ss.", strings.ToUpper(c.Name), is, strings.ToLower(c.Role)))
}
