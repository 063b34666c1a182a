package queuecalls

import (
	"ncpd/internal/files/volume"
	"ncpd/internal/printing/printers"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

func setSpoolFlags(c *station.Call) error {
	s := &c.Spool
	s.Record = ncp.PrintRecord{Flags: ncp.PrintFlags(c.In.U8()), TabSize: c.In.U8()}
	s.Printer, s.Record.Copies, s.Form = c.In.U8(), uint16(c.In.U8()), c.In.U8()
	c.In.U8()
	s.Record.BannerText = string(c.In.Padded(14))
	return nil
}

func writeSpool(c *station.Call) error {
	err := c.AppendToSpool(c.In.Counted())
	if err == nil {
		return nil
	}
	c.Spool.Holed = true
	return volume.Code(err, ncp.ErrNoWriteRights)
}

// closeSpool keeps the file if it cannot be queued, so that the station can
// name another printer and try again.
func closeSpool(c *station.Call) error {
	s, abort := &c.Spool, c.In.U8() != 0
	if s.File != nil && !abort {
		if err := c.QueueSpooled(s.File, s.Size, s.Holed); err != nil {
			return err
		}
	}
	erase := s.Erase
	c.DiscardSpool()
	eraseIfAsked(c, erase)
	return nil
}

// eraseIfAsked cannot fail its call: the station would queue the job again.
func eraseIfAsked(c *station.Call, erase func() error) {
	if erase == nil || c.Spool.Record.Flags&ncp.PrintDeleteFile == 0 {
		return
	}
	if err := erase(); err != nil {
		c.Server.Log.Warn("cannot delete a spooled file", "connection", c.Number, "error", err)
	}
}

func createSpoolFile(c *station.Call) error {
	if c.Spool.File != nil {
		return ncp.ErrFileInUse // replacing it would lose what was written
	}
	file, erase, err := openForSpool(c, c.In.U8(), c.In.Counted(), true)
	if err == nil {
		c.Spool.File, c.Spool.Erase = file, erase
	}
	return err
}

func spoolDiskFile(c *station.Call) error {
	file, erase, err := openForSpool(c, c.In.U8(), c.In.Counted(), false)
	if err != nil {
		return err
	}
	err = c.QueueSpooled(file, station.MaxSpoolSize+1, false)
	file.Close() // it was only read
	if err == nil {
		eraseIfAsked(c, erase)
	}
	return err
}

func getPrinterStatus(c *station.Call) error {
	number := c.In.U8()
	q, ok := c.Server.Queues.Printer(number)
	if !ok {
		return ncp.ErrFailure
	}
	serving, printer := c.Server.Printers.Serving(q.ID), &printers.Printer{}
	if len(serving) > 0 {
		printer = serving[0]
	}
	c.Out.Flag(q.Flags&ncp.QueueNoService != 0 || printer.Stopped)
	c.Out.Flag(len(q.Servers) == 0 && len(serving) == 0) // off line: nothing would print
	c.Out.U8(uint8(printer.Form))
	c.Out.U8(number)
	return nil
}

func getPrinterQueue(c *station.Call) error {
	q, ok := c.Server.Queues.Printer(c.In.U8())
	if !ok {
		return ncp.ErrFailure
	}
	c.Out.ID(q.ID)
	return nil
}

// openForSpool creates a file, or opens one for reading, with the station's
// rights but without a handle. erase deletes it, once it is closed.
func openForSpool(c *station.Call, handle uint8, path []byte, create bool) (file station.SpoolFile, erase func() error, err error) {
	p, err := c.Path(handle, path)
	if err != nil {
		return nil, nil, err
	}
	if create {
		file, _, err = c.VolumeUser().Create(p, 0, true)
	} else {
		file, _, err = c.VolumeUser().Open(p, volume.Hidden|volume.System, volume.Read)
	}
	if err != nil {
		return nil, nil, err
	}
	return file, func() error { return c.VolumeUser().Erase(p, volume.Hidden|volume.System) }, nil
}

// spooling makes the handler of a call that may come to make a job, which is then its task's.
func spooling(handle station.Handler) station.Handler {
	return func(c *station.Call) error {
		c.Spool.Task = c.Task
		return handle(c)
	}
}
