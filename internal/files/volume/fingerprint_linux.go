package volume

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"ncpd/internal/files/hostfs"
)

// fingerprint tells a host folder from every other, also after its disk is
// mounted anew. Device numbers would not: they change from one boot to the next.
func fingerprint(folder *os.File) (string, error) {
	var disk unix.Statfs_t
	if err := unix.Fstatfs(int(folder.Fd()), &disk); err != nil {
		return "", err
	}
	stat, err := hostfs.DescribeOpen(folder)
	if err != nil {
		return "", err
	}
	kind, inode, born := uint32(disk.Type), stat.Index, stat.Born
	switch kind {
	case unix.ISOFS_SUPER_MAGIC, unix.SQUASHFS_MAGIC:
		born = stat.Modified.UnixNano() // these have no birth times, and never change
	case unix.MSDOS_SUPER_MAGIC, unix.EXFAT_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC:
		inode = 0 // these may number their files anew at each mount
	}
	return fmt.Sprintf("%x-%d-%d", kind, inode, born), nil
}
