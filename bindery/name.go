package bindery

import (
	"bytes"
	"strings"

	"ncpd/internal/codepage"
	"ncpd/ncp"
)

const (
	maxObjectName   = 47
	maxPropertyName = 15
)

// A Name is an object's or a property's name, or a pattern for one, in upper
// case. It is a plain value, so looking one up allocates nothing.
type Name struct {
	length uint8
	text   [maxObjectName + 1]byte // the spare byte marks a name as too long
}

// NameOf returns a name that is in capitals already, such as a stored one.
func NameOf(text string) (n Name) {
	n.length = uint8(copy(n.text[:], text))
	return n
}

// Name returns the name that a station's text spells. It ends at a NUL, which VLM
// counts as part of a name. As in NetWare 3, only ASCII letters fold.
func (b *Bindery) Name(wire []byte) Name { return nameIn(b.CodePage, wire) }

func nameIn(page codepage.Page, wire []byte) (n Name) {
	n.length = uint8(copy(n.text[:], ncp.BeforeNUL(wire)))
	text := n.text[:n.length]
	if page.IsDouble() {
		copy(text, page.Unescape(string(text)))
	}
	for i := 0; i < len(text); i++ {
		if 'a' <= text[i] && text[i] <= 'z' {
			text[i] -= 'a' - 'A'
		} else if i+1 < len(text) && page.IsPair(text[i], text[i+1]) {
			copy(text[i:], page.Usual(string(text[i:i+2])))
			i++
		}
	}
	return n
}

func (n Name) String() string { return string(n.text[:n.length]) }

func (n *Name) is(name string) bool { return string(n.text[:n.length]) == name }

func (n *Name) hasWildcard() bool { return bytes.ContainsAny(n.text[:n.length], "*?") }

// check refuses a name that may not be given to something new.
func (n *Name) check(page codepage.Page, maxLength uint8) error {
	if n.hasWildcard() {
		return ncp.ErrWildcard
	}
	if n.length == 0 || n.length > maxLength {
		return ncp.ErrBadName
	}
	for _, char := range page.Chars(n.String()) {
		if c := char[0]; c <= ' ' || c == 0x7F || strings.IndexByte(`/\:;,`, c) >= 0 {
			return ncp.ErrBadName
		}
	}
	return nil
}

// matches reports whether the pattern n, with * and ?, covers a name. A wildcard takes whole characters.
func (n *Name) matches(page codepage.Page, name string) bool {
	after := func(i int) int {
		if i+1 < len(name) && page.IsPair(name[i], name[i+1]) {
			return i + 2
		}
		return i + 1
	}
	pattern := n.text[:n.length]
	p, star, resume := 0, -1, 0
	for i := 0; i < len(name); {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, i
			p++
		case p < len(pattern) && pattern[p] == '?':
			p, i = p+1, after(i)
		case p < len(pattern) && pattern[p] == name[i]:
			p++
			i++
		case star >= 0:
			resume = after(resume)
			p, i = star+1, resume
		default:
			return false
		}
	}
	for p < len(pattern) && pattern[p] == '*' {
		p++
	}
	return p == len(pattern)
}

// A Ref names an object. Objects of different types may share a name.
type Ref struct {
	Type ncp.ObjectType
	Name Name
}

func (r *Ref) hasWildcard() bool { return r.Type == ncp.AnyType || r.Name.hasWildcard() }
