package filecalls

import (
	"errors"
	"math"
	"time"

	"ncpd/internal/files/volume"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

// The calls on erased files. A file's sequence number is its number in the volume's bin.

const (
	// beforeFirst starts a scan. In a purge it means all files of the directory.
	beforeFirst = math.MaxUint32
	// errNameTaken is these calls' own code for that.
	errNameTaken ncp.Code = 0xFE
)

func scanErased(c *station.Call, dir volume.Path) error {
	const erasureSize = 28 // it takes the place of the entry's reserved end
	e, err := c.VolumeUser().NextErased(dir, c.In.U32LE()+1)
	if err != nil {
		return err
	}
	c.Out.U32LE(e.Number)
	err = putDescribed(c, dir, e.Info)
	c.Out = c.Out[:len(c.Out)-erasureSize]
	c.Out.U32LE(uint32(e.When.Unix()))
	c.Out.U32LE(uint32(e.Stamp()))
	c.Out.ID(e.Eraser)
	c.Out.Zeros(16)
	return err
}

func recoverErased(c *station.Call, dir volume.Path) error {
	number := c.In.U32LE()
	c.In.Counted() // its old name, which the number makes needless
	return recoverAs(c, dir, number, c.In.Counted())
}

func recoverAs(c *station.Call, dir volume.Path, number uint32, name []byte) error {
	err := c.VolumeUser().Recover(dir, number, name)
	if errors.Is(err, ncp.ErrAllNamesExist) {
		return errNameTaken
	}
	return err
}

func purgeErased(c *station.Call, dir volume.Path) error { return purge(c, dir, c.In.U32LE()) }

func purge(c *station.Call, dir volume.Path, number uint32) (refusal error) {
	u := c.VolumeUser()
	if number != beforeFirst {
		return u.Purge(dir, number)
	}
	e, err := u.NextErased(dir, 0)
	for ; err == nil; e, err = u.NextErased(dir, e.Number+1) {
		if err := u.Purge(dir, e.Number); err != nil {
			refusal = err
		}
	}
	if errors.Is(err, ncp.ErrFailure) {
		return refusal
	}
	return err
}

// scanErasedInNameSpace fills in every field, whichever the request asks for.
func scanErasedInNameSpace(c *station.Call) error {
	nameSpace := c.In.U8()
	c.In.Bytes(1 + 4) // the data stream, and the fields wanted
	after, u := c.In.U32LE(), c.VolumeUser()
	dir, err := nameSpacePath(c, nameSpace)
	if err != nil {
		return err
	}
	e, err := u.NextErased(dir, after+1)
	if err != nil {
		return err
	}
	base, err := c.Server.Volumes.NumberOf(u, dir)
	volumeNumber, _ := dir.Volume()
	c.Out.U32LE(e.Number)
	c.Out.U32LE(uint32(e.Stamp()))
	c.Out.ID(e.Eraser)
	c.Out.U32LE(uint32(volumeNumber))
	c.Out.U32LE(uint32(base))
	putInformation(c, e.Info, volumeNumber, volume.EntryNumber(e.Number))
	return err
}

// putInformation appends function 87's description of a file.
func putInformation(c *station.Call, info volume.Info, volumeNumber uint8, number volume.EntryNumber) {
	blocks := uint32((int64(info.Size) + volume.BlockSize - 1) / volume.BlockSize)
	c.Out.U32LE(blocks)
	c.Out.U32LE(uint32(info.Attributes))
	c.Out.U16LE(isPrimaryEntry)
	c.Out.U32LE(info.Size)
	c.Out.U32LE(blocks)
	c.Out.U16LE(1) // data stream
	c.Out.U32LE(uint32(info.Created))
	c.Out.ID(info.Owner)
	c.Out.U32LE(uint32(info.Modified))
	c.Out.ID(info.Updater)
	c.Out.U16LE(info.Accessed.Date())
	c.Out.U32LE(uint32(info.Archived))
	c.Out.ID(info.Archiver)
	c.Out.U16LE(newMask(info.Mask))
	c.Out.U32LE(uint32(number))
	c.Out.U32LE(uint32(number))
	c.Out.U32LE(uint32(volumeNumber))
	c.Out.Zeros(3 * 4) // of extended attributes
	c.Out.U32LE(dosNameSpace)
	c.Out.Counted(info.Name)
}

// onScanned makes the handler of a call that names an erased file as the last call described it.
func onScanned(handle func(c *station.Call, dir volume.Path, number uint32) error) station.Handler {
	return func(c *station.Call) error {
		nameSpace, _, number, volumeNumber, base := c.In.U8(), c.In.U8(), c.In.U32LE(), c.In.U32LE(), c.In.U32LE()
		if nameSpace != dosNameSpace {
			return ncp.ErrBadNameSpace
		}
		dir, err := c.Server.Volumes.Root(uint8(min(volumeNumber, volume.MaxVolumes)))
		if err == nil {
			dir, err = c.Server.Volumes.Entry(c.VolumeUser(), dir, volume.EntryNumber(base))
		}
		if err != nil {
			return err
		}
		return handle(c, dir, number)
	}
}

func recoverScanned(c *station.Call, dir volume.Path, number uint32) error {
	return recoverAs(c, dir, number, c.In.Counted())
}

// ownErased is for NetWare 2's calls, which know no directory: it returns what the station's user has erased since logging in there.
func ownErased(c *station.Call, top volume.Path) []volume.Erased {
	login := c.Login()
	c.Detach()
	return top.AllErased(func(_ volume.Path, eraser ncp.ObjectID, when time.Time) bool {
		return login != nil && eraser == login.Object && !when.Before(login.Since)
	})
}

func purgeOwnErased(c *station.Call) error {
	for _, top := range c.Server.Volumes.Roots() {
		for _, e := range ownErased(c, top) {
			_ = c.VolumeUser().Purge(e.Path.Parent(), e.Number) // the call has no code for one that stays
		}
	}
	return nil
}

// recoverOwnErased brings back the newest that it can.
func recoverOwnErased(c *station.Call, dir volume.Path) error {
	own := ownErased(c, dir)
	for i := len(own) - 1; i >= 0; i-- {
		if e := own[i]; c.VolumeUser().Recover(e.Path.Parent(), e.Number, nil) == nil {
			c.Out.Padded(e.Name, 15)
			c.Out.Padded(e.Name, 15)
			return nil
		}
	}
	return ncp.ErrFailure
}

func purgeAllErased(c *station.Call) (err error) {
	c.Detach()
	for _, top := range c.Server.Volumes.Roots() {
		for _, e := range top.AllErased(func(volume.Path, ncp.ObjectID, time.Time) bool { return true }) {
			if failure := top.PurgeErased(e.Number); !errors.Is(failure, ncp.ErrFailure) && failure != nil {
				err = failure
			}
		}
	}
	return err
}
