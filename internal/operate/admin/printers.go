package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ncpd/bindery"
	"ncpd/internal/cure"
	"ncpd/internal/printing"
	"ncpd/internal/printing/printers"
	"ncpd/ncp"
	"ncpd/qms"
)

// A PrinterAction does something to a printer, and describes it afterwards.
type PrinterAction = Action[PrinterOrder, PrinterInfo]

// The actions that control printers.
var (
	StopPrinter        = onPrinter("stop", setting((*Admin).stopPrinter, "is stopped already"))
	StartPrinter       = onPrinter("start", (*Admin).startPrinter)
	MountForm          = onPrinter("mount", setting((*Admin).mountForm, "has that form already"))
	SetPrinterMode     = onPrinter("mode", setting((*Admin).setPrinterMode, "has that mode already"))
	AbortPrinting      = onPrinter("abort", onRunningPrinter((*Admin).abortPrinting))
	RewindPrinting     = onPrinter("rewind", onRunningPrinter((*Admin).rewindPrinting))
	EjectForm          = onPrinter("eject", onRunningPrinter((*Admin).ejectForm))
	MarkForm           = onPrinter("mark", onRunningPrinter((*Admin).markForm))
	AddPrinterQueue    = onPrinter("add-queue", setting((*Admin).addPrinterQueue, "serves that queue at that priority already"))
	RemovePrinterQueue = onPrinter("remove-queue", (*Admin).removePrinterQueue)
	AddNotice          = onPrinter("add-notice", setting((*Admin).addNotice, "gives that notice already"))
	RemoveNotice       = onPrinter("remove-notice", (*Admin).removeNotice)

	SetPrintServerMember = action("printer/member", changes, inConsole, (*Admin).setPrintServerMember)
)

// A PrinterOrder names a printer, and has what the action needs of the rest.
type PrinterOrder struct {
	Printer string

	Outcome string    // finish, hold, return or discard
	Job     qms.JobID // if not 0, abort and rewind refuse any other
	printing.Rewind

	Form      uint16
	FormName  string
	Mode      string
	Character string

	Queue    string
	Priority uint8

	Who         string // JobOwner, a user or a group
	First, Next uint16
}

type printerFunc func(*Admin, *printers.Printer, PrinterOrder) error

func onPrinter(name string, do printerFunc) PrinterAction {
	return action("printer/"+name, changes, inConsole, func(a *Admin, o PrinterOrder) (PrinterInfo, error) {
		p, err := a.findPrinter(o.Printer)
		if err != nil {
			return PrinterInfo{}, err
		}
		if _, known := printerOutcomes[o.Outcome]; !known {
			return PrinterInfo{}, fmt.Errorf("a job cannot %q: use finish, hold, return or discard", o.Outcome)
		}
		err = do(a, p, o)
		if why, ok := errors.AsType[needless](err); ok {
			info := a.describePrinter(p)
			info.Unchanged = fmt.Sprintf("printer %d, %s, %s", info.Number, info.Name, string(why))
			return info, nil
		}
		if errors.Is(err, printers.ErrNotListed) {
			return PrinterInfo{}, fmt.Errorf("%q is not on the list of printer %d: %w", o.Queue+o.Who, p.Number, cure.Either("`ncpd printer show` lists what is", "its page lists what is"))
		} else if err != nil {
			return PrinterInfo{}, err
		}
		return a.showPrinter(o.Printer)
	})
}

// A needless is how a printerFunc says that there was nothing to do. It is worded to follow the printer's name.
type needless string

func (n needless) Error() string { return string(n) }

// setting is for an order that changes a printer's settings, and perhaps settles its job.
func setting(do printerFunc, already needless) printerFunc {
	return func(a *Admin, p *printers.Printer, o PrinterOrder) error {
		settlesJob := o.outcome() != printing.Finish && a.scheduler().Activity(p).Job != nil
		if err := do(a, p, o); err != nil {
			return err
		}
		now, err := a.Printers.Of(p.Home)
		if err == nil && !settlesJob && now.Stopped == p.Stopped && now.Mode == p.Mode && now.Form == p.Form && now.FormName == p.FormName &&
			slices.Equal(now.Feeds, p.Feeds) && slices.Equal(now.Notices, p.Notices) {
			return already
		}
		return err
	}
}

func onRunningPrinter(do printerFunc) printerFunc {
	return func(a *Admin, p *printers.Printer, o PrinterOrder) error {
		if a.Printer == nil {
			return errors.New("nothing prints while the server is not running: start it with `ncpd serve`")
		}
		if j := a.Printer.Activity(p).Job; o.Job != 0 && (j == nil || j.ID != o.Job) {
			return fmt.Errorf("printer %d no longer has job %d, so nothing was done: look at it again", p.Number, o.Job)
		}
		return do(a, p, o)
	}
}

var printerOutcomes = map[string]printing.Outcome{
	"": printing.Finish, "finish": printing.Finish, "hold": printing.Hold, "return": printing.Return, "discard": printing.Discard,
}

func (o PrinterOrder) outcome() printing.Outcome { return printerOutcomes[o.Outcome] }

func (a *Admin) stopPrinter(p *printers.Printer, o PrinterOrder) error {
	return a.scheduler().Stop(p, o.outcome())
}

func (a *Admin) startPrinter(p *printers.Printer, _ PrinterOrder) error {
	if !p.Stopped && a.scheduler().Activity(p).Error == "" { // one that fails is tried again at once
		return needless("is started already")
	}
	return a.scheduler().Start(p)
}

func (a *Admin) mountForm(p *printers.Printer, o PrinterOrder) error {
	name, err := a.CodePage.Encode(o.FormName)
	if err != nil {
		return err
	}
	return a.scheduler().Mount(p, o.Form, name)
}

func (a *Admin) setPrinterMode(p *printers.Printer, o PrinterOrder) error {
	mode := slices.Index(PrinterModes, strings.ToLower(o.Mode))
	if mode < 0 {
		return fmt.Errorf("%q is no mode: use one of %s", o.Mode, strings.Join(PrinterModes, ", "))
	}
	return a.Printers.Change(p.Home, func(p *printers.Printer) error {
		p.Mode = printers.Mode(mode)
		return nil
	})
}

func (a *Admin) abortPrinting(p *printers.Printer, o PrinterOrder) error {
	j := a.Printer.Activity(p).Job
	switch {
	case j == nil:
		return printers.ErrNoJob
	case o.outcome() == printing.Finish:
		return needless("goes on with its job")
	}
	return a.Printer.Abort(p, cmp.Or(o.Job, j.ID), o.outcome())
}

func (a *Admin) rewindPrinting(p *printers.Printer, o PrinterOrder) error {
	return a.Printer.Rewind(p, o.Rewind)
}

func (a *Admin) ejectForm(p *printers.Printer, _ PrinterOrder) error {
	if a.printSettingsOf(p.Home).Needs().Folder != "" {
		return needless("writes files, and has no paper to eject")
	}
	return a.Printer.Eject(context.Background(), p)
}

func (a *Admin) markForm(p *printers.Printer, o PrinterOrder) error {
	character := cmp.Or(o.Character, "*")
	if len(character) != 1 || character[0] <= ' ' || character[0] > '~' {
		return fmt.Errorf("%q cannot mark a form: give one ASCII character", character)
	}
	return a.Printer.Mark(context.Background(), p, character[0])
}

func (a *Admin) addPrinterQueue(p *printers.Printer, o PrinterOrder) error {
	q, _, err := a.findQueue(o.Queue)
	if err != nil {
		return err
	}
	return a.Printers.Change(p.Home, func(p *printers.Printer) error {
		p.SetFeed(printers.Feed{Queue: q.ID, Priority: o.Priority})
		return nil
	})
}

func (a *Admin) removePrinterQueue(p *printers.Printer, o PrinterOrder) error {
	q, _, err := a.findQueue(o.Queue)
	if err != nil {
		return err
	}
	return a.scheduler().RemoveQueue(p, q.ID, o.outcome())
}

func (a *Admin) findNotified(name string) (ncp.ObjectID, error) {
	if strings.EqualFold(name, JobOwner) {
		return printers.JobOwner, nil
	}
	for _, kind := range []ncp.ObjectType{ncp.TypeUser, ncp.TypeGroup} {
		if o, err := a.findMember(name, kind); err == nil {
			return o.ID, nil
		}
	}
	return 0, unknownAccount(name)
}

func (a *Admin) addNotice(p *printers.Printer, o PrinterOrder) error {
	who, err := a.findNotified(o.Who)
	if err != nil {
		return err
	}
	return a.Printers.Change(p.Home, func(p *printers.Printer) error {
		p.SetNotice(printers.Notice{Object: who, First: o.First, Next: o.Next})
		return nil
	})
}

func (a *Admin) removeNotice(p *printers.Printer, o PrinterOrder) error {
	who, err := a.findNotified(o.Who)
	if err != nil {
		return err
	}
	return a.Printers.Change(p.Home, func(p *printers.Printer) error { return p.RemoveNotice(who) })
}

var printServerSets = map[string]string{"user": bindery.PrintServerUsers, "operator": bindery.PrintServerOperators}

// setPrintServerMember ignores the membership's queue.
func (a *Admin) setPrintServerMember(m Membership) (Effect, error) {
	set, ok := printServerSets[strings.ToLower(m.Role)]
	if !ok {
		return Effect{}, fmt.Errorf("%q is no role: use user or operator", m.Role)
	}
	return a.enlist(a.Bindery.PrintServer(), set, m, "printer show")
}
