package lockcalls

import (
	"time"

	"ncpd/internal/files/lock"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

// tick is the PC's timer tick, in which stations give timeouts.
const tick = 65536 * time.Second / 1193182

// A byteOrder is how a call gives its numbers. It is all that tells 105 to 110 from the older calls.
type byteOrder struct {
	u16 func(*ncp.Reader) uint16
	u32 func(*ncp.Reader) uint32
}

var (
	bigEndian    = byteOrder{(*ncp.Reader).U16BE, (*ncp.Reader).U32BE}
	littleEndian = byteOrder{(*ncp.Reader).U16LE, (*ncp.Reader).U32LE}
)

// inTurn makes a request that may have to wait. It takes its place in line at
// once, so that requests are served in the order in which they came.
func inTurn(c *station.Call, ticks uint16, request func(patient bool) (*lock.Wait, error)) error {
	wait, err := request(ticks > 0)
	if wait == nil {
		return err
	}
	c.Detach()
	return wait.Await(c.Context, time.Duration(ticks)*tick)
}

func logLock(c *station.Call, target lock.Target, mode uint8, ticks uint16) error {
	return inTurn(c, ticks, func(patient bool) (*lock.Wait, error) { return c.Locks.Log(c.Task, target, lock.Mode(mode), patient) })
}

func lockLogged(c *station.Call, kind lock.Kind, shared bool, order byteOrder) error {
	return inTurn(c, order.u16(&c.In), func(patient bool) (*lock.Wait, error) { return c.Locks.LockSet(c.Task, kind, shared, patient) })
}

func lockSet(kind lock.Kind, sharedBits uint8, order byteOrder) station.Handler {
	return func(c *station.Call) error { return lockLogged(c, kind, c.In.U8()&sharedBits != 0, order) }
}

func undoSet(kind lock.Kind, undo lock.Undoing) station.Handler {
	return func(c *station.Call) error {
		c.Locks.UndoSet(c.Task, kind, undo)
		return nil
	}
}

func lockFileSet(order byteOrder) station.Handler {
	return func(c *station.Call) error { return lockLogged(c, lock.WholeFile, false, order) }
}

func logFile(order byteOrder) station.Handler {
	return func(c *station.Call) error {
		handle, mode, ticks := c.In.U8(), c.In.U8(), order.u16(&c.In)
		p, err := c.Path(handle, c.In.Counted())
		if err != nil {
			return err
		}
		if !c.VolumeUser().MayLock(p) {
			return ncp.ErrNoOpenRights
		}
		return logLock(c, lock.Named(lock.WholeFile, p.String()), mode, ticks)
	}
}

func undoFile(undo lock.Undoing) station.Handler {
	return func(c *station.Call) error {
		p, err := c.Path(c.In.U8(), c.In.Counted())
		if err != nil {
			return err
		}
		return c.Locks.Undo(c.Task, lock.Named(lock.WholeFile, p.String()), undo)
	}
}

func logicalRecord(c *station.Call) lock.Target {
	return lock.Named(lock.Logical, string(c.In.Counted()))
}

func logLogicalRecord(order byteOrder) station.Handler {
	return func(c *station.Call) error {
		mode, ticks := c.In.U8(), order.u16(&c.In)
		return logLock(c, logicalRecord(c), mode, ticks)
	}
}

func undoLogicalRecord(undo lock.Undoing) station.Handler {
	return func(c *station.Call) error { return c.Locks.Undo(c.Task, logicalRecord(c), undo) }
}

func physicalRecord(c *station.Call, order byteOrder) (lock.Target, error) {
	h, err := c.Files.File(c.In.FileHandle())
	if err != nil || h.File == nil {
		return lock.Target{}, ncp.ErrBadFileHandle
	}
	return h.File.Share().Record(order.u32(&c.In), order.u32(&c.In)), nil
}

func logPhysicalRecord(order byteOrder) station.Handler {
	return func(c *station.Call) error {
		mode := c.In.U8()
		record, err := physicalRecord(c, order)
		if err != nil {
			return err
		}
		return logLock(c, record, mode, order.u16(&c.In))
	}
}

func undoPhysicalRecord(undo lock.Undoing) station.Handler {
	return func(c *station.Call) error {
		c.In.U8()
		record, err := physicalRecord(c, bigEndian)
		if err != nil {
			return err
		}
		return c.Locks.Undo(c.Task, record, undo)
	}
}
