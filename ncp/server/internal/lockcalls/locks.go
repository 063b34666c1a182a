package lockcalls

import (
	"time"

	"ncpd/internal/files/lock"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

// inTurn makes a request that may have to wait. It takes its place in line at
// once, so that requests are served in the order in which they came.
func inTurn(c *station.Call, ticks uint16, request func(patient bool) (*lock.Wait, error)) error {
	wait, err := request(ticks > 0)
	if wait == nil {
		return err
	}
	c.Detach()
	return wait.Await(c.Context, time.Duration(ticks)*station.Tick)
}

// withCompletion keeps a request's result for getCompletion. The request still waits before it
// replies: ncpfs takes "lock waiting" (7F) for a failure, and would then hold a lock that it knows nothing of.
func withCompletion(handle station.Handler) station.Handler {
	return func(c *station.Call) error {
		err := handle(c)
		c.LockCompleted = err == nil
		return err
	}
}

// getCompletion says once whether the last such request succeeded.
func getCompletion(c *station.Call) error {
	if !c.LockCompleted {
		return ncp.ErrFailure
	}
	c.LockCompleted = false
	return nil
}

func logLock(c *station.Call, target lock.Target, mode uint8, ticks uint16) error {
	return inTurn(c, ticks, func(patient bool) (*lock.Wait, error) { return c.Locks.Log(c.Task, target, lock.Mode(mode), patient) })
}

func lockLogged(c *station.Call, kind lock.Kind, shared bool) error {
	return inTurn(c, c.In.U16BE(), func(patient bool) (*lock.Wait, error) { return c.Locks.LockSet(c.Task, kind, shared, patient) })
}

func lockSet(kind lock.Kind, sharedBits uint8) station.Handler {
	return func(c *station.Call) error { return lockLogged(c, kind, c.In.U8()&sharedBits != 0) }
}

func undoSet(kind lock.Kind, undo lock.Undoing) station.Handler {
	return func(c *station.Call) error {
		c.Locks.UndoSet(c.Task, kind, undo)
		return nil
	}
}

func lockFileSet(c *station.Call) error { return lockLogged(c, lock.WholeFile, false) }

func logFile(c *station.Call) error {
	handle, mode, ticks := c.In.U8(), c.In.U8(), c.In.U16BE()
	p, err := c.Path(handle, c.In.Counted())
	if err != nil {
		return err
	}
	if !c.VolumeUser().MayLock(p) {
		return ncp.ErrNoOpenRights
	}
	return logLock(c, lock.Named(lock.WholeFile, p.String()), mode, ticks)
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

func logLogicalRecord(c *station.Call) error {
	mode, ticks := c.In.U8(), c.In.U16BE()
	return logLock(c, logicalRecord(c), mode, ticks)
}

func undoLogicalRecord(undo lock.Undoing) station.Handler {
	return func(c *station.Call) error { return c.Locks.Undo(c.Task, logicalRecord(c), undo) }
}

func physicalRecord(c *station.Call) (lock.Target, error) {
	h, err := c.Files.File(c.In.FileHandle())
	if err != nil || h.File == nil {
		return lock.Target{}, ncp.ErrBadFileHandle
	}
	return h.File.Share().Record(c.In.U32BE(), c.In.U32BE()), nil
}

func logPhysicalRecord(c *station.Call) error {
	mode := c.In.U8()
	record, err := physicalRecord(c)
	if err != nil {
		return err
	}
	return logLock(c, record, mode, c.In.U16BE())
}

func undoPhysicalRecord(undo lock.Undoing) station.Handler {
	return func(c *station.Call) error {
		c.In.U8()
		record, err := physicalRecord(c)
		if err != nil {
			return err
		}
		return c.Locks.Undo(c.Task, record, undo)
	}
}
