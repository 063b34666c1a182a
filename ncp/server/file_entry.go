package server

import (
	"time"

	"ncpd/internal/volume"
	"ncpd/ncp"
)

const (
	firstDOSYear = 1980
	lastDOSYear  = firstDOSYear + 127

	entryNameSize  = 14
	directoryStamp = 0xD1D1 // stands where a file has its time
)

// toDOSTime packs a wall clock as DOS does, or the nearest that DOS can show.
func toDOSTime(t time.Time) (date, clock uint16) {
	if t.Year() < firstDOSYear {
		t = time.Date(firstDOSYear, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if t.Year() > lastDOSYear {
		t = time.Date(lastDOSYear, time.December, 31, 23, 59, 59, 0, time.UTC)
	}
	return uint16((t.Year()-firstDOSYear)<<9 | int(t.Month())<<5 | t.Day()), uint16(t.Hour()<<11 | t.Minute()<<5 | t.Second()/2)
}

// fromDOSTime returns a wall clock, whose zone means nothing.
func fromDOSTime(date, clock uint16) time.Time {
	d, c := int(date), int(clock)
	return time.Date(firstDOSYear+d>>9, time.Month(d>>5&15), d&31, c>>11, c>>5&63, c&31*2, 0, time.UTC)
}

// putEntry appends what a search found.
func (c *conn) putEntry(info volume.Info) {
	if info.Attributes&volume.Directory == 0 {
		c.putFileEntry(info)
		return
	}
	c.out.Padded(info.Name, entryNameSize)
	c.out.U8(uint8(info.Attributes))
	c.out.U8(uint8(volume.AllRights)) // the inherited rights mask
	c.putDirectoryOrigin(info)
	c.out.Zeros(2)
	c.out.U16BE(directoryStamp)
}

func (c *conn) putFileEntry(info volume.Info) {
	date, clock := toDOSTime(info.Modified)
	c.out.Padded(info.Name, entryNameSize)
	c.out.U8(uint8(info.Attributes))
	c.out.U8(0) // no search mode or extended attributes
	c.out.U32BE(info.Size)
	c.out.U16BE(date) // created
	c.out.U16BE(date) // accessed
	c.out.U16BE(date)
	c.out.U16BE(clock)
}

// putDirectoryOrigin appends when a directory was made, and its owner.
func (c *conn) putDirectoryOrigin(info volume.Info) {
	date, clock := toDOSTime(info.Modified)
	c.out.U16BE(date)
	c.out.U16BE(clock)
	c.out.ID(ncp.Supervisor)
}
