package pserver

import (
	"fmt"
	"math"

	"ncpd/internal/calls"
	"ncpd/internal/printing"
	"ncpd/internal/printing/printers"
)

// stationVersion is that of the messages with which SPRINTER takes jobs.
const stationVersion = 1

var handlers = map[uint8]func(*call) error{
	0x01: logIn,
	0x03: down,
	0x05: getPrinterStatus,
	0x06: stopPrinter,
	0x07: startPrinter,
	0x08: mountForm,
	0x09: rewindJob,
	0x0A: func(c *call) error { return c.Scheduler.Eject(c.ctx, c.printer) },
	0x0B: func(c *call) error { return c.Scheduler.Mark(c.ctx, c.printer, byte(c.number("character"))) },
	0x0C: setMode,
	0x0D: getJobStatus,
	0x0E: abortJob,
	0x0F: listQueues,
	0x10: changePriority,
	0x11: addQueue,
	0x12: removeQueue,
	0x14: listNotices,
	0x15: changeNotice,
	0x16: addNotice,
	0x17: removeNotice,
	0x1A: listFileServers,

	calls.ServePrinter: servePrinter,
}

// logIn has no password to check. So it believes a connection's number only from that connection's station.
func logIn(c *call) error {
	user, ok := c.LoginAt(uint32(c.number("connection")), c.from)
	if !ok {
		c.user = nobody
		c.Log.Warn("a station gave the print server a connection that is not its own", "from", c.from.Addr.String(), "connection", c.number("connection"))
		return printers.ErrNoRights
	}
	c.user = user
	c.out.U8(uint8(c.level()))
	return nil
}

func listFileServers(c *call) error {
	if c.number("cursor") > 0 {
		return printers.ErrNotListed
	}
	c.out.U8(1)
	c.putName(c.Bindery.Server().Name)
	return nil
}

// outcome returns what is to become of a job. Where a command may say "not at once", that lets it finish.
func (c *call) outcome() (printing.Outcome, error) {
	switch outcome := printing.Outcome(c.number("outcome")); {
	case c.has("at_once") && c.number("at_once") == 0:
		return printing.Finish, nil
	case outcome > printing.Discard:
		return 0, printers.ErrBadParameter
	default:
		return outcome, nil
	}
}

// down stops the printers. The print server goes on answering, so that they can be started again.
func down(c *call) error {
	outcome, err := c.outcome()
	if err != nil {
		return err
	}
	return c.Scheduler.StopAll(outcome)
}

func getPrinterStatus(c *call) error {
	p, activity := c.printer, c.Scheduler.Activity(c.printer)
	c.out.U8(uint8(activity.State))
	c.out.U8(uint8(activity.Trouble))
	c.out.Bool(activity.Job != nil)
	if p.Mode == printers.AnyForm {
		c.out.U8(uint8(printers.ChangeAsNeeded)) // the nearest that NetWare has
	} else {
		c.out.U8(uint8(p.Mode))
	}
	c.out.U16LE(p.Form)
	c.out.Padded(p.FormName, printers.MaxFormName+1)
	c.putName(c.object(p.Home).Name)
	return nil
}

func stopPrinter(c *call) error {
	outcome, err := c.outcome()
	if err != nil {
		return err
	}
	return c.Scheduler.Stop(c.printer, outcome)
}

func (c *call) change(f func(*printers.Printer) error) error {
	return c.Printers.Change(c.printer.Home, f)
}

func startPrinter(c *call) error { return c.Scheduler.Start(c.printer) }

func mountForm(c *call) error { return c.Scheduler.Mount(c.printer, uint16(c.number("form")), "") }

func setMode(c *call) error {
	return c.change(func(p *printers.Printer) error {
		if p.Mode = printers.Mode(c.number("mode")); p.Mode > printers.FewestAcrossQueues {
			return printers.ErrBadParameter
		}
		return nil
	})
}

func rewindJob(c *call) error {
	return c.Scheduler.Rewind(c.printer, printing.Rewind{
		ByPage: c.number("by_page") != 0, Relative: c.number("relative") != 0, Copy: c.number("copy"), Offset: int64(int32(c.number("offset"))),
	})
}

func getJobStatus(c *call) error {
	j := c.Scheduler.Activity(c.printer).Job
	if j == nil {
		return printers.ErrNoJob
	}
	c.putName(c.Bindery.Server().Name)
	c.putName(c.object(j.Queue).Name)
	c.out.U16LE(j.Number)
	c.out.Padded(j.Description, 50)
	c.out.U16LE(uint16(j.Copies))
	c.out.U32LE(uint32(min(j.Size(), math.MaxUint32)))
	c.out.U16LE(uint16(j.Done.Copies))
	c.out.U32LE(uint32(min(j.Done.Bytes, math.MaxUint32)))
	c.out.U16LE(j.Type)
	c.out.Bool(j.Text)
	return nil
}

func abortJob(c *call) error {
	outcome, err := c.outcome()
	switch j := c.Scheduler.Activity(c.printer).Job; {
	case err != nil:
		return err
	case j == nil:
		return printers.ErrNoJob
	case j.Client.Object != c.user() && c.level() < calls.PrintOperator:
		return printers.ErrNoRights
	default:
		return c.Scheduler.Abort(c.printer, j.ID, outcome)
	}
}

// servePrinter needs no login: the operator has named the station in the printer's output.
func servePrinter(c *call) error {
	if c.number("version") != stationVersion {
		return printers.ErrUnsupported
	}
	log := c.Log.With("printer", c.printer.Number, "station", fmt.Sprintf("%v:%v", c.from.Addr.Network, c.from.Addr.Node))
	if !c.Scheduler.Admits(c.printer, c.from.Addr) {
		log.Warn("a station asked for a printer whose output does not name it")
		return printers.ErrNoRights
	}
	c.then = func() {
		log.Info("a station's printer is connected")
		c.Scheduler.ServeStation(c.printer, c.from.Addr, c.conn)
		log.Info("a station's printer is gone")
	}
	return nil
}
