package volume

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"ncpd/ncp"
)

// A long name is the host's, in the stations' code page. Paths are always made of DOS
// names, so a long name is looked up as it arrives, and all rules apply to it alike.

const (
	maxHostName = 255 // bytes
	notInLong   = "\"*/:<>?\\|"
)

func legalLong(name string) bool {
	return strings.Trim(name, ".") != "" && !slices.ContainsFunc([]byte(name), func(b byte) bool { return b < ' ' || strings.IndexByte(notInLong, b) >= 0 })
}

// longName returns the DOS name if stations cannot spell the host's.
func (a *alphabet) longName(e entry) string {
	long := e.host
	if !isASCII(long) {
		long, _ = a.page.Encode(long) // it is empty if the page lacks a character
	}
	if !legalLong(long) {
		return e.name
	}
	return long
}

// LongName returns the name in the long name space.
func (info Info) LongName() string {
	return info.path.v.alphabet.longName(entry{name: info.Name, host: cmp.Or(info.anchor.host, info.Name)})
}

// Path returns where it was found.
func (info Info) Path() Path { return info.path }

// LongNames is Names in the long name space, for a path that has just been found.
func (p Path) LongNames() (names []string) {
	for _, e := range p.entries() {
		names = append(names, p.v.alphabet.longName(e))
	}
	return names
}

// Spelled returns the full path as the host spells it, in UTF-8 and with backslashes.
func (p Path) Spelled() string {
	var names []string
	for _, e := range p.entries() {
		if strings.Contains(e.host, `\`) || strings.ToValidUTF8(e.host, "") != e.host { // it could not be typed
			e.host = p.v.alphabet.page.Decode(e.name)
		}
		names = append(names, e.host)
	}
	return p.v.alphabet.page.Decode(p.v.name) + ":" + strings.Join(names, `\`)
}

// entries returns both names of each step of p. Every file that has been looked at has a record if they differ.
func (p Path) entries() (steps []entry) {
	r := p.v.records
	r.mu.RLock()
	defer r.mu.RUnlock()
	b := &r.tree.top
	for _, name := range p.Names() {
		e := entry{name: name, host: p.v.alphabet.page.Decode(name)}
		if b = b.child(name); b != nil && b.host != "" {
			e.host = b.host
		}
		steps = append(steps, e)
	}
	return steps
}

// foldedLong returns the key of an entry in listing.aliased, or "" if its DOS name finds it.
func (a *alphabet) foldedLong(e entry) string {
	if e.host == e.name {
		return ""
	}
	if folded := a.foldText(a.longName(e)); folded != e.name {
		return folded
	}
	return ""
}

// findLong prefers the same spelling, since the host may have names that differ only in case.
func (l *listing) findLong(long string) (entry, bool) {
	a := l.path.v.alphabet
	folded := a.foldText(long)
	found, ok := l.find(folded)
	l.mu.Lock()
	defer l.mu.Unlock()
	if !ok && len(l.aliased[folded]) == 0 && l.isUnsure() {
		if _, err := l.folder.describe(a.page.Decode(long)); err == nil && l.read() == nil && l.holds(folded) {
			found, ok = l.slots[l.byName[folded]], true
		}
	}
	for _, slot := range l.aliased[folded] {
		if e := l.slots[slot]; !ok || a.longName(e) == long {
			found, ok = e, true
		}
	}
	return found, ok
}

// LongChild returns the path of a long name in the directory p, whatever the rights. If there is no such
// file, it has the DOS name that a new one would get. A call that makes it needs spelling: see [User.Spelling].
func (p Path) LongChild(long string) (child Path, spelling string, err error) {
	a := p.v.alphabet
	if spelling = a.page.Decode(long); !legalLong(long) || len(spelling) > maxHostName || isOwnName(strings.ToLower(spelling)) {
		return Path{}, "", ncp.ErrBadFileName
	}
	dir, err := p.walk()
	if err != nil {
		return Path{}, "", err
	}
	e, exists := dir.findLong(long)
	if !exists {
		dir.mu.Lock()
		e.name = a.nameFor(spelling, dir.holds)
		dir.mu.Unlock()
	}
	if child = p.child(e.name); child.tooLong() {
		return Path{}, "", ncp.ErrBadPath
	}
	return child, spelling, nil
}

// Spelling returns the user for one call, which gives what it makes or renames that name on the host.
func (u User) Spelling(host string) User {
	u.spelling = host
	return u
}

// maxFormer is how many of the names that stations have taken out of a folder are remembered.
const maxFormer = 32

// remember needs l.mu.
func (l *listing) remember(e entry) {
	l.former = slices.DeleteFunc(l.former, func(former entry) bool { return former.name == e.name })
	if e.host != e.name {
		l.former = append(l.former[max(len(l.former)+1-maxFormer, 0):], e)
	}
}

// hostFor returns the host's name for a new entry. A DOS program saves by putting a
// new file in the old one's place, so a DOS name that has just been freed keeps its long name.
func (d directory) hostFor(name, spelling string) string {
	if spelling != "" {
		return spelling
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if at := slices.IndexFunc(d.former, func(e entry) bool { return e.name == name }); at >= 0 && d.hasRoomForLong(d.former[at]) {
		return d.former[at].host
	}
	return d.path.v.alphabet.page.Decode(name)
}

// hasRoomForLong needs l.mu.
func (l *listing) hasRoomForLong(e entry) bool {
	return len(l.aliased[l.path.v.alphabet.foldedLong(e)]) == 0
}

// hostAfterMove keeps the long name of what keeps its DOS name.
func (n node) hostAfterMove(to directory, name, spelling string) string {
	to.mu.Lock()
	keeps := spelling == "" && name == n.name && to.hasRoomForLong(n.entry)
	to.mu.Unlock()
	if keeps {
		return n.host
	}
	return to.hostFor(name, spelling)
}

// respell changes only the host's name. The record follows, as if the host had done it.
func (n node) respell(host string) error {
	if host == n.host {
		return nil
	}
	if other, err := n.in.folder.describe(host); err == nil && !other.Is(n.own) {
		return ncp.ErrAllNamesExist
	}
	n.path.v.set.snapshot.Load().keepOf(n, span{0, n.stat.Size}.reach(0, true))
	renamed := entry{name: n.name, host: host}
	if err := n.in.moveEntry(n.entry, n.in, renamed); err != nil {
		return err
	}
	n.in.node(renamed)
	return nil
}

// InDOS turns a full path that was typed on the host, in UTF-8, into one for [Set.ParseText].
// A name may be the host's or the DOS name, in any letter case as long as only one file fits it.
func (s *Set) InDOS(typed string) (string, error) {
	page := s.volumes[0].alphabet.page
	start := strings.IndexByte(typed, ':') + 1
	dos, err := page.Encode(typed[:start])
	for _, name := range strings.FieldsFunc(typed[start:], func(r rune) bool { return r == '/' || r == '\\' }) {
		if err != nil {
			break
		}
		var found string
		if dir, badPath := s.ParseText(dos); badPath == nil {
			found, err = dir.typedName(name)
		}
		if found == "" && err == nil {
			found, err = page.Encode(name)
		}
		dos += "/" + found
	}
	return dos, err
}

// typedName returns the DOS name of what a typed name means in p, or "".
func (p Path) typedName(typed string) (string, error) {
	hosts := p.v.records.namesGiven(p) // which has those that are missing, too
	if dir, err := p.walk(); err == nil {
		dir.mu.Lock()
		for _, e := range dir.slots {
			hosts[e.host] = e.name
		}
		dir.mu.Unlock()
	}
	if name := hosts[typed]; name != "" {
		return name, nil
	}
	typed = norm.NFC.String(typed)
	var alike []string
	for host, name := range hosts {
		if p.v.alphabet.page.Decode(name) == typed {
			return name, nil
		}
		if strings.EqualFold(norm.NFC.String(host), typed) {
			alike = append(alike, host)
		}
	}
	switch slices.Sort(alike); len(alike) {
	case 0:
		return "", nil
	case 1:
		return hosts[alike[0]], nil
	}
	return "", fmt.Errorf("%s in %s can mean any of %q: type it exactly as one of those", typed, p.Spelled(), alike)
}
