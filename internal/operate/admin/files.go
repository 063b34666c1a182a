package admin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ncpd/internal/cure"
	"ncpd/internal/files/volume"
	"ncpd/ncp"
)

// The actions on files' attributes and owners. Their paths may end in a pattern.
var (
	ListFiles = action("file/list", reads, hostOnly, (*Admin).listFiles)
	FlagFiles = action("file/flag", changes, hostOnly, (*Admin).flagFiles)
)

// FileInfo describes a file or directory. Its JSON is the command line's.
type FileInfo struct {
	Path       string   `json:"path"`
	Directory  bool     `json:"directory"`
	Size       uint32   `json:"size"`
	Modified   string   `json:"modified"` // on the stations' clocks
	Owner      string   `json:"owner"`
	Attributes []string `json:"attributes"`
}

// A flag is an attribute, under its name and the letters of NetWare's FLAG.
type flag struct {
	name, letters string
	bit           volume.Attributes
}

var flags = []flag{
	{"read-only", "ro", volume.ReadOnly}, {"shareable", "s", volume.Shareable}, {"transactional", "t", volume.Transactional},
	{"archive", "a", volume.Archive}, {"hidden", "h", volume.Hidden}, {"system", "sy", volume.System}, {"purge", "p", volume.Purge},
	{"execute-only", "x", volume.ExecuteOnly}, {"delete-inhibit", "di", volume.DeleteInhibit}, {"rename-inhibit", "ri", volume.RenameInhibit},
}

func parseFlags(words []string) (bits volume.Attributes, err error) {
	for _, word := range words {
		at := slices.IndexFunc(flags, func(f flag) bool { return strings.EqualFold(word, f.name) || strings.EqualFold(word, f.letters) })
		if at < 0 {
			return 0, fmt.Errorf("%q is no attribute: use %s", word, strings.Join(mapped(flags, func(f flag) string { return f.name }), ", "))
		}
		bits |= flags[at].bit
	}
	return bits, nil
}

func (a *Admin) describeFile(p volume.Path, info volume.Info) FileInfo {
	day, clock := int(info.Modified.Date()), int(info.Modified.Clock())
	return FileInfo{
		Path: p.Spelled(), Directory: isFolder(info), Size: info.Size, Owner: a.nameOf(info.Owner), Attributes: flagNames(info.Attributes),
		Modified: fmt.Sprintf("%d-%02d-%02d %02d:%02d:%02d", 1980+day>>9, day>>5&15, day&31, clock>>11, clock>>5&63, clock&31*2),
	}
}

func flagNames(attributes volume.Attributes) []string {
	names := []string{}
	for _, f := range flags {
		if attributes&f.bit != 0 {
			names = append(names, f.name)
		}
	}
	return names
}

// matching returns the paths that fit a pattern's last name, or the path itself.
func (a *Admin) matching(typed string) ([]volume.Path, error) {
	p, exists, err := a.findPath(typed)
	if err != nil || exists {
		return []volume.Path{p}, err
	}
	found := p.Matches()
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no %s: check the spelling (your shell drops a backslash outside quotes)", p.Spelled())
	}
	return found, nil
}

// listFiles lists what a directory holds, if the path is one.
func (a *Admin) listFiles(typed string) (list []FileInfo, err error) {
	paths, err := a.matching(typed)
	if err != nil {
		return nil, err
	}
	if _, notDirectory := volume.Operator.DirectoryRights(paths[0]); notDirectory == nil && !strings.ContainsAny(typed, "*?") {
		paths = paths[0].Everything().Matches()
	}
	for _, p := range paths {
		if info, err := volume.Operator.Describe(p); err == nil { // or else it has just gone
			list = append(list, a.describeFile(p, info))
		}
	}
	return list, nil
}

// A Flagging changes attributes, and the owner if it names one.
type Flagging struct {
	Path       string
	Set, Clear []string
	Owner      string
}

func (a *Admin) flagFiles(f Flagging) (list []FileInfo, err error) {
	paths, pathErr := a.matching(f.Path)
	set, setErr := parseFlags(f.Set)
	cleared, clearErr := parseFlags(f.Clear)
	var owner ncp.ObjectID
	if f.Owner != "" {
		user, unknown := users.find(a, f.Owner)
		owner, err = user.ID, unknown
	}
	if err := errors.Join(pathErr, setErr, clearErr, err); err != nil {
		return nil, err
	}
	if both := set & cleared; both != 0 {
		return nil, fmt.Errorf("%s cannot be both set and cleared: choose one", strings.Join(flagNames(both), " and "))
	}
	// An open handle goes by the attributes that its file had, so it would escape a transaction.
	if at := slices.IndexFunc(paths, volume.Path.IsOpen); at >= 0 && (set|cleared)&volume.Transactional != 0 {
		return nil, fmt.Errorf("a station has %s open, so nothing was changed: close its program, or %w", paths[at].Spelled(), cure.Either("see `ncpd status`", "try again later"))
	}
	for _, p := range paths {
		err := volume.Operator.Alter(p, func(d *volume.Details) { d.Attributes, d.Owner = d.Attributes&^cleared|set, owner })
		info, gone := volume.Operator.Describe(p)
		if err := errors.Join(err, gone); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Spelled(), err)
		}
		list = append(list, a.describeFile(p, info))
	}
	return list, nil
}
