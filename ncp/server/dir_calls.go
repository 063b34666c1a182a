package server

import (
	"math"
	"strings"

	"ncpd/internal/volume"
	"ncpd/ncp"
)

// directory returns a directory that exists, and the station's rights in it.
func (c *conn) directory(handle uint8, wire []byte) (volume.Path, volume.Rights, error) {
	dir, err := c.path(handle, wire)
	if err != nil {
		return dir, 0, err
	}
	rights, err := c.volumeUser().Rights(dir)
	return dir, rights, err
}

func (c *conn) allocatePermanentHandle() error { return c.allocateDirHandle(false) }
func (c *conn) allocateTemporaryHandle() error { return c.allocateDirHandle(true) }

func (c *conn) allocateDirHandle(temporary bool) error {
	base := c.in.U8()
	c.in.U8() // the station's drive letter
	dir, rights, err := c.directory(base, c.in.Counted())
	if err != nil {
		return err
	}
	number, err := c.files.addDir(dirHandle{dir, temporary, c.task})
	c.out.U8(number)
	c.out.U8(uint8(rights))
	return err
}

func (c *conn) setDirHandle() error {
	target, err := c.files.dir(c.in.U8())
	if err != nil {
		return err
	}
	dir, _, err := c.directory(c.in.U8(), c.in.Counted())
	if err == nil {
		target.path = dir
	}
	return err
}

func (c *conn) deallocateDirHandle() error {
	dir, err := c.files.dir(c.in.U8())
	if err == nil {
		*dir = dirHandle{}
	}
	return err
}

func (c *conn) getDirPath() error {
	dir, err := c.files.dir(c.in.U8())
	if err == nil {
		c.out.Counted(dir.path.String())
	}
	return err
}

func (c *conn) getDirRights() error {
	_, rights, err := c.directory(c.in.U8(), c.in.Counted())
	c.out.U8(uint8(rights))
	return err
}

func (c *conn) createDirectory() error {
	_, dir, err := c.attributesAndPath() // the byte is a rights mask, which is not kept
	if err != nil {
		return err
	}
	return c.volumeUser().MakeDirectory(dir)
}

func (c *conn) deleteDirectory() error {
	_, dir, err := c.attributesAndPath()
	if err != nil {
		return err
	}
	return c.volumeUser().RemoveDirectory(dir)
}

func (c *conn) renameDirectory() error {
	dir, err := c.path(c.in.U8(), c.in.Counted())
	if err != nil {
		return err
	}
	return c.volumeUser().RenameDirectory(dir, c.in.Counted())
}

func (c *conn) getVolumeNumber() error {
	top, err := c.server.config.Volumes.Named(strings.TrimSuffix(string(ncp.BeforeNUL(c.in.Counted())), ":"))
	if err == nil {
		number, _ := top.Volume()
		c.out.U8(number)
	}
	return err
}

// getVolumeName gives an empty name for an unused number: that is how
// programs list the volumes.
func (c *conn) getVolumeName() error {
	number := c.in.U8()
	if number >= volume.MaxVolumes {
		return ncp.ErrNoSuchVolume
	}
	var name string
	if top, err := c.server.config.Volumes.Root(number); err == nil {
		_, name = top.Volume()
	}
	c.out.Counted(name)
	return nil
}

func (c *conn) getVolumeByNumber() error {
	top, err := c.server.config.Volumes.Root(c.in.U8())
	if err != nil {
		return err
	}
	return c.putVolume(top)
}

func (c *conn) getVolumeByHandle() error {
	dir, err := c.files.dir(c.in.U8())
	if err != nil {
		return err
	}
	return c.putVolume(dir.path)
}

// putVolume shows at most 65,535 clusters of 32 KiB, just under the 2 GiB that DOS can count.
func (c *conn) putVolume(p volume.Path) error {
	const sectorSize, sectorsPerCluster = 512, 64
	clusters := func(size uint64) uint16 { return uint16(min(size/(sectorSize*sectorsPerCluster), math.MaxUint16)) }
	total, free, err := p.Space()
	if err != nil {
		return err
	}
	_, name := p.Volume()
	c.out.U16BE(sectorsPerCluster)
	c.out.U16BE(clusters(total))
	c.out.U16BE(clusters(free))
	c.out.U16BE(math.MaxUint16) // directory slots, and the free ones: a host has no fixed number
	c.out.U16BE(math.MaxUint16)
	c.out.Padded(name, 16)
	c.out.U16BE(0) // not removable
	return nil
}
