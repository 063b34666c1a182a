package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"ncpd/internal/codepage"
	"ncpd/ncp"
)

const (
	dosNames, longNames = 0, 4 // the name spaces; the long one is OS/2's

	// anyEntry, as search attributes, admits files and directories, also hidden and system ones.
	anyEntry = 0x8006
)

// A Volume is one of a server's mounted volumes.
type Volume struct {
	Number uint8
	Name   string // in the server's code page
}

// Volumes returns the server's mounted volumes.
func (c *Conn) Volumes(ctx context.Context) (volumes []Volume, err error) {
	const maxVolumes, netWare3Volumes = 255, 64
	for number := range uint8(maxVolumes) {
		var name string
		err := c.do(ctx, 22, 6, func(w *ncp.Writer) { w.U8(number) }, func(r *ncp.Reader) { name = string(r.Counted()) })
		if errors.Is(err, ncp.ErrNoSuchVolume) && number >= netWare3Volumes {
			break
		}
		if err != nil && !errors.Is(err, ncp.ErrNoSuchVolume) { // others may follow one that is dismounted
			return nil, fmt.Errorf("listing the volumes: %w", err)
		}
		if name != "" {
			volumes = append(volumes, Volume{number, name})
		}
	}
	return volumes, nil
}

// Locale is what a server does not tell about itself.
type Locale struct {
	CodePage int            // of its names; the workstation's if 0
	Zone     *time.Location // of its clock; the local one if nil
}

// AnyCodePage, as a [Locale]'s, reaches every name of a server whatever its code page. Each byte is shown as in 437.
// A name may then have a backslash, which in Japanese and Chinese can be the second half of a character.
const AnyCodePage = -1

// An FS is a volume, as an [fs.FS] that can be written too. Names are in UTF-8,
// with slashes, and in any letter case; "." is the volume's top. Its errors are
// [fs.PathError]s, which match both the server's [ncp.Code] and the like of
// [fs.ErrNotExist]. It is safe for concurrent use.
type FS struct {
	ctx     context.Context
	conn    *Conn
	volume  string
	space   uint8
	page    codepage.Page
	anyPage bool
	zone    *time.Location
}

// Volume opens a volume, such as SYS. ctx bounds every use of it and of its files.
// From then on the connection uses large packets and packet burst, if it can.
func (c *Conn) Volume(ctx context.Context, name string, locale Locale) (*FS, error) {
	v := &FS{ctx: ctx, conn: c, page: codepage.Page(cmp.Or(locale.CodePage, int(c.page))), zone: cmp.Or(locale.Zone, time.Local)}
	if locale.CodePage == AnyCodePage {
		v.page, v.anyPage = 437, true
	}
	if err := v.page.Validate(); err != nil {
		return nil, err
	}
	if err := v.mount(name); err != nil {
		return nil, fmt.Errorf("opening the volume %q: %w", name, err)
	}
	return v, c.speedUp(ctx)
}

func (v *FS) mount(name string) (err error) {
	if v.volume, err = v.page.Encode(name); err != nil {
		return err
	}
	v.volume = upper(v.page, v.volume)
	var number uint8
	if err := v.conn.do(v.ctx, 22, 5, func(w *ncp.Writer) { w.Counted(v.volume) }, func(r *ncp.Reader) { number = r.U8() }); err != nil {
		return err
	}
	err = v.conn.do(v.ctx, 87, 24, func(w *ncp.Writer) { w.Zeros(2); w.U8(number) }, func(r *ncp.Reader) {
		if slices.Contains(r.Bytes(int(r.U16LE())), longNames) {
			v.space = longNames
		}
	})
	if !refused(err) {
		return err
	}
	if _, err = v.details(".", dosNames); errors.Is(err, ncp.ErrUnknownCall) {
		return fmt.Errorf("the server lacks the file calls of NetWare 3.11 (function 87): %w", ncp.ErrUnknownCall)
	}
	return err
}

// HasLongNames reports whether the volume has the OS/2 name space. If not, its names are DOS's.
func (v *FS) HasLongNames() bool { return v.space == longNames }

// call makes a call of function 87 whose request is the name space, some fields and a path.
func (v *FS) call(subfunction uint8, name string, fields func(*ncp.Writer), decode func(*ncp.Reader)) error {
	p, err := v.locate(name)
	if err != nil {
		return err
	}
	return v.conn.do(v.ctx, 87, subfunction, func(w *ncp.Writer) { w.U8(v.space); fields(w); p.put(w) }, decode)
}

// callForHandle is call for a reply with a handle, which could never be freed if the call were given up.
func (v *FS) callForHandle(subfunction uint8, name string, fields func(*ncp.Writer), decode func(*ncp.Reader)) error {
	return seeThrough(v.ctx, func(ctx context.Context) error {
		lasting := *v
		lasting.ctx = ctx
		return lasting.call(subfunction, name, fields, decode)
	})
}

// A fileError is a server's refusal that package fs has a name for.
type fileError struct {
	code ncp.Code
	kind error
}

func (e fileError) Unwrap() []error { return []error{e.code, e.kind} }

func (e fileError) Error() string {
	if errors.Is(e.kind, fs.ErrPermission) {
		return e.code.Error()
	}
	return fmt.Sprintf("%v (NetWare code %02X)", e.kind, uint8(e.code))
}

// failed returns nil for nil. FF is "no such file" only from a call that looks a name up: see lookedUp.
func failed(op, name string, err error) error {
	if err == nil {
		return nil
	}
	if code, ok := err.(ncp.Code); ok { //nolint:errorlint // a wrapped code has its meaning already
		switch code {
		case ncp.ErrBadPath:
			err = fileError{code, fs.ErrNotExist}
		case ncp.ErrAllNamesExist:
			err = fileError{code, fs.ErrExist}
		case ncp.ErrNoOpenRights, ncp.ErrNoCreateRights, ncp.ErrNoReplaceRights, ncp.ErrNoDeleteRights, ncp.ErrNoRenameRights,
			ncp.ErrNoModifyRights, ncp.ErrAllReadOnly, ncp.ErrNoReadRights, ncp.ErrNoWriteRights:
			err = fileError{code, fs.ErrPermission}
		}
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

func lookedUp(err error) error {
	if code, _ := errors.AsType[ncp.Code](err); code == ncp.ErrFailure || code == ncp.ErrBadPath {
		return fileError{code, fs.ErrNotExist}
	}
	return err
}

// orExists tells whether a new name was refused because it is taken, for which servers have no one code.
func (v *FS) orExists(name string, err error) error {
	if code, ok := errors.AsType[ncp.Code](err); ok {
		if _, missing := v.details(name, v.space); missing == nil {
			return fileError{code, fs.ErrExist}
		}
	}
	return err
}

// Mkdir makes a directory, which inherits all rights.
func (v *FS) Mkdir(name string) error {
	const everyRight = 0x1FF
	_, _, err := v.open(name, createNew, Directory, everyRight)
	return failed("mkdir", name, v.orExists(name, err))
}

// Remove erases a file, or removes an empty directory.
func (v *FS) Remove(name string) error {
	// To some servers a letter such as к is a wildcard, and they find no such name.
	_, err := v.details(name, v.space)
	if err == nil {
		err = v.call(8, name, func(w *ncp.Writer) { w.U8(0); w.U16LE(anyEntry) }, nil)
	}
	return failed("remove", name, err)
}

// Rename renames or moves a file or directory. Unlike [os.Rename], it replaces nothing.
func (v *FS) Rename(name, to string) error { return failed("rename", name, v.rename(name, to)) }

func (v *FS) rename(name, to string) error {
	details, err := v.details(name, v.space)
	if err != nil {
		return err
	}
	from, err := v.locate(name)
	if err != nil {
		return err
	}
	target, err := v.locate(to)
	if err != nil {
		return err
	}
	return v.orExists(to, v.conn.do(v.ctx, 87, 4, func(w *ncp.Writer) {
		w.U8(v.space)
		w.U8(0)
		w.U16LE(uint16(Hidden | System | details.Attributes&Directory))
		from.putBase(w)
		target.putBase(w)
		from.putNames(w)
		target.putNames(w)
	}, nil))
}

// WithHandle gives use a handle of a directory, for the older calls that [Conn.Call] can make.
func (v *FS) WithHandle(name string, use func(handle uint8) error) error {
	const temporary = 1
	var handle uint8
	if err := v.callForHandle(12, name, func(w *ncp.Writer) { w.U8(0); w.U16LE(temporary) }, func(r *ncp.Reader) { handle = r.U8() }); err != nil {
		return failed("open", name, lookedUp(err))
	}
	err := use(handle)
	ctx, cancel := tidying(v.ctx)
	defer cancel()
	return cmp.Or(err, v.conn.do(ctx, 22, 20, func(w *ncp.Writer) { w.U8(handle) }, nil))
}
