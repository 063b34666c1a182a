package volume

import (
	"slices"
	"strings"
)

// AnyKind, in function 87's search attributes, asks for both files and directories.
const AnyKind Attributes = 0x8000

// Admits reports whether search attributes let a file or directory through.
func (search Attributes) Admits(has Attributes) bool {
	return has&(Hidden|System)&^search == 0 && (search&AnyKind != 0 || has&Directory == search&Directory)
}

// A Filter is a directory, and a pattern for its names in one name space.
type Filter struct {
	dir  Path
	dos  string
	long string // folded, in UTF-8, with the wildcards below
}

// The wildcards of a long pattern, besides * and ?. No name has these characters.
const (
	oneOrNone = '>' // DOS's question mark: one character, or none before a dot or the end
	dotOrEnd  = '"' // DOS's dot
)

// IsPattern reports whether p's last name has wildcards.
func (p Path) IsPattern() bool {
	_, name := p.split()
	return isPattern(name)
}

// Filter returns that for p's last name.
func (p Path) Filter() Filter {
	dir, pattern := p.split()
	return Filter{dir: dir, dos: pattern}
}

// Path returns the directory with the pattern for DOS names, which a long pattern narrows.
func (f Filter) Path() Path { return f.dir.child(f.dos) }

// ReadMarked reads a name or pattern of function 87, in which stations put FF before each wildcard, and before FF.
// A pattern comes in the form for LongFilter.
func ReadMarked(wire []byte) (name string, isPattern bool) {
	text := make([]byte, 0, len(wire))
	for i := 0; i < len(wire); i++ {
		b, escaped := wire[i], wire[i] == 0xFF && i+1 < len(wire)
		if at := strings.IndexByte("*?\xAA\xBF\xAE\xFF", wire[min(i+1, len(wire)-1)]); escaped && at >= 0 {
			b = "*?*>\"\xFF"[at]
			isPattern = isPattern || b != dotOrEnd && b != 0xFF
			i++
		}
		text = append(text, b)
	}
	name = string(text)
	if !isPattern && len(text) < len(wire) {
		name = strings.ReplaceAll(name, string(dotOrEnd), ".")
	}
	return name, isPattern
}

// LongFilter takes a name or pattern from ReadMarked. As in OS/2, one that ends in ".*" or "." also fits names without a dot.
func (p Path) LongFilter(pattern string) Filter {
	pattern = p.v.alphabet.page.Decode(p.v.alphabet.foldText(pattern))
	if base, found := strings.CutSuffix(pattern, ".*"); found {
		pattern = base + string(dotOrEnd) + "*"
	}
	if pattern == "*" || pattern == `*"*` {
		return Filter{dir: p, dos: "*"}
	}
	return Filter{dir: p, dos: "*", long: pattern}
}

func (f Filter) fits(in *listing, e entry) bool {
	a := f.dir.v.alphabet
	return f.long == "" || f.fitsName(a.page.Decode(a.upperCase(in.shownName(e))))
}

// fitsName takes a folded name in UTF-8.
func (f Filter) fitsName(name string) bool {
	if f.long == "" {
		return true
	}
	if base, found := strings.CutSuffix(f.long, "."); found && !strings.Contains(name, ".") {
		return longMatches(base, []rune(name))
	}
	return longMatches(f.long, []rune(name))
}

// longMatches follows every reading of the pattern at once: reached[i] says that name[:i] can be matched.
func longMatches(pattern string, name []rune) bool {
	reached := make([]bool, len(name)+1)
	reached[0] = true
	for _, b := range pattern {
		if !slices.Contains(reached, true) {
			return false
		}
		if b == '*' {
			for i := range len(name) {
				reached[i+1] = reached[i+1] || reached[i]
			}
			continue
		}
		for i := len(name); i >= 0; i-- {
			skips := b == dotOrEnd && i == len(name) || b == oneOrNone && (i == len(name) || name[i] == '.')
			takes := i > 0 && reached[i-1] && (b == name[i-1] || b == '?' || b == oneOrNone && name[i-1] != '.' || b == dotOrEnd && name[i-1] == '.')
			reached[i] = takes || skips && reached[i]
		}
	}
	return reached[len(name)]
}

// BeforeFirst is the position from which List begins.
const BeforeFirst = ^uint32(0)

// List shows visit what the user can list of all that fits, after a position, for as long as it asks for more.
func (u User) List(f Filter, search Attributes, after uint32, visit func(info Info, at uint32) (more bool)) error {
	defer u.claim(f.Path()).release()
	dir, err := u.enterSearch(f.dir, f.dos, after == BeforeFirst)
	if err != nil {
		return err
	}
	if f.long != "" {
		u.beforeWait() // it may have to try every name
	}
	for e, ok := dir.next(f.dos, int(min(after+1, maxNames*2))); ok; e, ok = dir.next(f.dos, e.slot+1) {
		if !f.fits(dir.listing, e) {
			continue
		}
		if n, ok := dir.node(e); ok && u.lists(n) && search.Admits(n.attributes()) && !visit(n.info(), uint32(e.slot)) {
			break
		}
	}
	return nil
}
