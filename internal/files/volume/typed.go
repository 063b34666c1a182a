package volume

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// InDOS turns a full path that was typed on the host, in UTF-8, into one for [Set.ParseText].
// A name may be the host's or the DOS name, in any letter case as long as only one file fits it.
// Blanks at its end are dropped, unless a file's name has them.
func (s *Set) InDOS(typed string) (string, error) {
	typed = strings.TrimLeft(strings.TrimRight(typed, "\r\n"), " \t")
	dos, isKnown, err := s.lookUpTyped(typed)
	if trimmed := strings.TrimSpace(typed); !isKnown && trimmed != typed {
		dos, _, err = s.lookUpTyped(trimmed)
	}
	return dos, err
}

// lookUpTyped also reports whether it has found the last name.
func (s *Set) lookUpTyped(typed string) (dos string, isKnown bool, err error) {
	page := s.volumes[0].alphabet.page
	start := strings.IndexByte(typed, ':') + 1
	dos, err = page.Encode(typed[:start])
	for _, name := range strings.FieldsFunc(typed[start:], func(r rune) bool { return r == '/' || r == '\\' }) {
		if err != nil {
			return "", false, err
		}
		var found string
		if dir, badPath := s.ParseText(dos); badPath == nil {
			found, err = dir.typedName(name)
		}
		isKnown = found != "" || err != nil
		if !isKnown {
			found, err = page.Encode(name)
		}
		dos += "/" + found
	}
	return dos, isKnown, err
}

// typedName returns the DOS name of what a typed name means in p, or "". What the host has removed
// can be named too, since it may still have trustees, and so can what is kept for salvage.
func (p Path) typedName(typed string) (string, error) {
	var present, known []entry
	if dir, err := p.walk(); err == nil {
		dir.mu.Lock()
		present = slices.Clone(dir.slots)
		dir.mu.Unlock()
	}
	for host, name := range p.v.records.namesGiven(p, func(string) bool { return false }) {
		known = append(known, entry{name: name, host: host})
		if host == typed && p.v.records.any(p.child(name), record.restricts) {
			present = append(present, entry{name: name, host: host})
		}
	}
	if name, err := p.pickTyped(present, typed); name != "" || err != nil {
		return name, err
	}
	if name, err := p.pickTyped(known, typed); name != "" || err != nil {
		return name, err
	}
	return p.pickTyped(p.erasedNames(), typed)
}

func (p Path) pickTyped(entries []entry, typed string) (string, error) {
	if at := slices.IndexFunc(entries, func(e entry) bool { return e.host == typed }); at >= 0 {
		return entries[at].name, nil
	}
	typed = norm.NFC.String(typed)
	var found string
	var alike []string
	for _, e := range entries {
		if p.v.alphabet.page.Decode(e.name) == typed {
			return e.name, nil
		}
		if strings.EqualFold(norm.NFC.String(e.host), typed) {
			found, alike = e.name, append(alike, e.host)
		}
	}
	slices.Sort(alike)
	if len(alike) > 1 {
		return "", fmt.Errorf("%s in %s can mean any of %q: type it exactly as one of those", typed, p.Spelled(), alike)
	}
	return found, nil
}
