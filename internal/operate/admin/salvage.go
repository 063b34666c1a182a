package admin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ncpd/internal/cure"
	"ncpd/internal/files/volume"
	"ncpd/ncp"
)

// The actions on erased files.
var (
	ListErased    = action("salvage/list", reads, hostOnly, (*Admin).listErased)
	RecoverErased = action("salvage/recover", changes, hostOnly, (*Admin).recoverErased)
	PurgeErased   = action("salvage/purge", changes, hostOnly, (*Admin).purgeErased)
)

// ErasedInfo describes a file that can be salvaged. Its JSON is the command line's.
type ErasedInfo struct {
	Number   uint32    `json:"number"` // on its volume
	Path     string    `json:"path"`
	Size     uint32    `json:"size"`
	Owner    string    `json:"owner"`
	ErasedBy string    `json:"erased_by"`
	Erased   time.Time `json:"erased"`
}

// An ErasedQuery picks the erased files at or below a path, or those of all volumes.
type ErasedQuery struct {
	Path   string
	Number uint32 // if not 0, only that one
	Since  time.Duration
	To     string // for a recovery of one file
}

func (a *Admin) findErased(q ErasedQuery) (found []volume.Erased, err error) {
	tops := a.Volumes.Roots()
	if q.Path != "" {
		p, exists, err := a.findPath(q.Path)
		if err != nil {
			return nil, err
		}
		if !exists && len(p.AllErased(func(at volume.Path, _ ncp.ObjectID, _ time.Time) bool { return at.IsWithin(p) })) == 0 {
			return nil, errNoneErased(q)
		}
		tops = []volume.Path{p}
	}
	for _, top := range tops {
		found = append(found, top.AllErased(func(at volume.Path, _ ncp.ObjectID, when time.Time) bool {
			return at.IsWithin(top) && (q.Since == 0 || time.Since(when) <= q.Since)
		})...)
	}
	return slices.DeleteFunc(found, func(e volume.Erased) bool { return q.Number != 0 && e.Number != q.Number }), nil
}

func (a *Admin) describeErased(e volume.Erased) ErasedInfo {
	info := ErasedInfo{Number: e.Number, Path: e.SpelledPath(), Size: e.Size, Owner: a.nameOf(e.Owner), Erased: e.When}
	if e.Eraser != 0 {
		info.ErasedBy = a.nameOf(e.Eraser)
	}
	return info
}

func (a *Admin) listErased(q ErasedQuery) ([]ErasedInfo, error) {
	found, err := a.findErased(q)
	return mapped(found, a.describeErased), err
}

func errNoneErased(q ErasedQuery) error {
	what := q.Path
	if q.Number != 0 {
		what += " with the number " + strconv.Itoa(int(q.Number))
	}
	if strings.ContainsAny(q.Path, "*?") {
		what += " (wildcards are not taken)"
	}
	return fmt.Errorf("no erased file is kept of %s: %w shows those that are", strings.TrimSpace(what), cure.Either("`ncpd salvage list`", "the list of erased files"))
}

// A Recovery says what became of erased files.
type Recovery struct {
	Recovered, Made []string // files, and directories for them
	Refused         []string // each with its reason
}

// recoverErased takes the newest of each name.
func (a *Admin) recoverErased(q ErasedQuery) (r Recovery, err error) {
	all, err := a.findErased(q)
	var found []volume.Erased
	seen := map[volume.Path]bool{}
	for _, e := range slices.Backward(all) {
		if !seen[e.Path] {
			found, seen[e.Path] = append(found, e), true
		}
	}
	switch {
	case err != nil || len(found) == 0:
		return r, cmp.Or(err, errNoneErased(q))
	case q.To != "" && len(found) > 1:
		return r, errors.New("--to is for one file: name the file, not its directory")
	}
	for _, e := range found {
		to, spelling, shown := e.Path, "", e.SpelledPath()
		if q.To != "" {
			if to, spelling, err = a.newPath(q.To); err != nil || to.Top() != e.Path.Top() {
				return r, cmp.Or(err, errors.New("--to takes a path on the file's own volume"))
			}
			shown = q.To
		}
		made, err := to.RecoverErased(e.Number, spelling)
		r.Made = append(r.Made, mapped(made, volume.Path.Spelled)...)
		switch {
		case err == nil:
			r.Recovered = append(r.Recovered, to.Spelled())
		case errors.Is(err, ncp.ErrAllNamesExist):
			r.Refused = append(r.Refused, shown+" exists: give the erased one another name with --to")
		case errors.Is(err, ncp.ErrDiskFull):
			r.Refused = append(r.Refused, shown+" does not fit its quota: `ncpd quota list` shows them")
		default:
			r.Refused = append(r.Refused, fmt.Sprintf("%s: %v", shown, err))
		}
	}
	return r, nil
}

// newPath reads the full path for a new file, whose name may be long, in a directory that exists.
func (a *Admin) newPath(typed string) (p volume.Path, spelling string, err error) {
	last := strings.LastIndexAny(typed, `:/\`) + 1
	dir, err := a.existingPath(cmp.Or(typed[:last], typed))
	if err != nil {
		return p, "", err
	}
	if p, spelling, err = volume.Operator.SpelledChild(dir, typed[last:]); err != nil {
		return p, "", fmt.Errorf("%s: %w", typed, cmp.Or(fileRefusals[volume.Code(err, 0)], err))
	}
	return p, spelling, nil
}

func (a *Admin) purgeErased(q ErasedQuery) (purged int, err error) {
	found, err := a.findErased(q)
	if err == nil && len(found) == 0 && q.Number != 0 {
		err = errNoneErased(q)
	}
	for _, e := range found {
		if failure := e.Path.PurgeErased(e.Number); failure == nil {
			purged++
		} else if !errors.Is(failure, ncp.ErrFailure) { // or else it has just given way
			err = fmt.Errorf("%s: %w", e.SpelledPath(), failure)
		}
	}
	return purged, err
}
