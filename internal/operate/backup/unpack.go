package backup

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"ncpd/internal/host/datadir"
	"ncpd/internal/host/durable"
	"ncpd/internal/host/sparse"
	"ncpd/internal/host/staging"
)

// syncsAtOnce lets the host's journal serve many files with one commit.
const syncsAtOnce = 16

// An unpacker writes an archive's entries to the targets' staging folders.
type unpacker struct {
	owner   *Owner
	targets map[string]*staging.Target // by their names in the archive; nil for one that is passed over
	inside  map[string]string          // the folders of the volumes that are in the data folder
	order   []*staging.Target          // the data folder first

	// open are the directories that lead to the last entry. An entry must lie in
	// one of them, so none is written through a link.
	open  []openDir
	seen  map[string]bool // of the targets
	syncs errgroup.Group
}

type openDir struct {
	name   string // in the archive
	host   string // in the target
	target *staging.Target
	header *tar.Header
}

func damaged(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it ends too early")
	}
	return fmt.Errorf("the backup is damaged: %w: use another copy", err)
}

func (u *unpacker) unpack(archive reader) (err error) {
	u.seen = map[string]bool{}
	u.syncs.SetLimit(syncsAtOnce)
	defer func() { err = errors.Join(err, u.syncs.Wait()) }()
	if err := archive.each(u.add); err != nil {
		return err
	}
	for top, t := range u.targets {
		if t != nil && !u.seen[top] {
			return damaged(fmt.Errorf("it lacks %s", top))
		}
	}
	return u.leave("")
}

var historyFile = regexp.MustCompile(`^` + datadir.History + `/[0-9A-F]+\.Q$`)

// belongs reports whether an archive may have an entry of this name and kind.
func belongs(name string, kind byte) bool {
	if strings.HasPrefix(name, volumesTop) || strings.HasPrefix(name, dataTop+"/"+datadir.SYS+"/") {
		return kind == tar.TypeReg || kind == tar.TypeDir || kind == tar.TypeSymlink
	}
	name, inData := strings.CutPrefix(name, dataTop+"/")
	if !inData {
		return false
	}
	switch name {
	case datadir.Store, datadir.Settings, datadir.DOSRecord:
		return kind == tar.TypeReg
	case datadir.History, datadir.SYS:
		return kind == tar.TypeDir
	}
	return kind == tar.TypeReg && historyFile.MatchString(name)
}

func (u *unpacker) add(h *tar.Header, content io.Reader) error {
	name := strings.TrimSuffix(h.Name, "/")
	parent, base := path.Split(name)
	if err := u.leave(strings.TrimSuffix(parent, "/")); err != nil {
		return err
	}
	if t, isTop := u.targets[name]; isTop && h.Typeflag == tar.TypeDir && !u.seen[name] {
		u.seen[name], u.open = true, append(u.open, openDir{name, cmp.Or(u.inside[name], datadir.Staging), t, h})
		return nil
	}
	if len(u.open) == 0 || base == "." || !filepath.IsLocal(base) || base != filepath.Base(base) || !belongs(name, h.Typeflag) {
		return damaged(fmt.Errorf("%q leads outside its folder, or has no place on this host", h.Name))
	}
	in := u.open[len(u.open)-1]
	host := filepath.Join(in.host, base)
	if h.Typeflag == tar.TypeDir {
		u.open = append(u.open, openDir{name, host, in.target, h})
	}
	if in.target == nil {
		return nil
	}
	err := u.create(in.target.Root, host, h, content)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("the backup has %q twice: if two names differ only in case, restore it to a disk that tells them apart", name)
	}
	return err
}

func (u *unpacker) create(root *os.Root, host string, h *tar.Header, content io.Reader) error {
	switch h.Typeflag {
	case tar.TypeDir:
		return root.Mkdir(host, 0o700)
	case tar.TypeSymlink:
		if err := root.Symlink(h.Linkname, host); err != nil {
			return err
		}
		return u.give(root, host)
	}
	file, err := root.OpenFile(host, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = sparse.Copy(file, content)
	if _, hosts := errors.AsType[*fs.PathError](err); !hosts {
		err = damaged(err)
	}
	if err == nil {
		err = errors.Join(u.give(root, host), root.Chtimes(host, time.Time{}, h.ModTime), file.Chmod(fs.FileMode(h.Mode).Perm()))
	}
	if err != nil {
		return errors.Join(err, file.Close())
	}
	u.syncs.Go(func() error { return errors.Join(file.Sync(), file.Close()) })
	return nil
}

// leave finishes the open directories below one, or all if that is not open.
// Their owner can always write them, or they could be neither moved nor removed.
func (u *unpacker) leave(upTo string) error {
	for len(u.open) > 0 && u.open[len(u.open)-1].name != upTo {
		dir := u.open[len(u.open)-1]
		u.open = u.open[:len(u.open)-1]
		if dir.target == nil {
			continue
		}
		root, mode := dir.target.Root, fs.FileMode(dir.header.Mode).Perm()|0o700
		if err := errors.Join(u.give(root, dir.host), root.Chmod(dir.host, mode), root.Chtimes(dir.host, time.Time{}, dir.header.ModTime)); err != nil {
			return err
		}
		u.syncs.Go(func() error { return durable.SyncDir(filepath.Join(dir.target.Path, dir.host)) })
	}
	return nil
}

func (u *unpacker) give(root *os.Root, name string) error {
	if u.owner == nil {
		return nil
	}
	return root.Lchown(name, u.owner.UID, u.owner.GID)
}
