// Package codepage converts between the host's UTF-8 and the bytes of a DOS code page.
package codepage

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// A Page is a code page, by its number. The zero Page is 437.
type Page int

// A table has a page's characters both ways.
type table struct {
	runes [256]rune
	bytes map[rune]byte
}

var tables = map[Page]*table{
	437: tableOf(charmap.CodePage437, ""), 850: tableOf(charmap.CodePage850, ""), 852: tableOf(charmap.CodePage852, ""),
	855: tableOf(charmap.CodePage855, ""), 858: tableOf(charmap.CodePage858, ""), 860: tableOf(charmap.CodePage860, ""),
	862: tableOf(charmap.CodePage862, ""), 863: tableOf(charmap.CodePage863, ""), 865: tableOf(charmap.CodePage865, ""),
	866: tableOf(charmap.CodePage866, ""),

	Mazovia:   tableOf(charmap.CodePage437, "ÇüéâäàąçêëèïîćÄĄĘęłôöĆûùŚÖÜ¢Ł¥śƒŹŻóÓńŃźż"),
	Kamenicky: tableOf(charmap.CodePage437, "ČüéďäĎŤčěĚĹÍľĺÄÁÉžŽôöÓůÚýÖÜŠĽÝŘťáíóúňŇŮÔšřŕŔ¼§"),
}

// These pages, for Polish and for Czech and Slovak, were never IBM's, so few know them by number.
const (
	Mazovia   Page = 667
	Kamenicky Page = 895
)

// tableOf copies a character map, with other letters from byte 80 on.
func tableOf(base *charmap.Charmap, letters string) *table {
	t := &table{bytes: map[rune]byte{}}
	for b := range t.runes {
		t.runes[b] = base.DecodeByte(byte(b))
	}
	copy(t.runes[0x80:], []rune(letters))
	for b, r := range t.runes {
		t.bytes[r] = byte(b)
	}
	return t
}

func (p Page) orDefault() Page {
	if p == 0 {
		return 437
	}
	return p
}

// Validate refuses a code page that has no table.
func (p Page) Validate() error {
	if tables[p.orDefault()] == nil {
		return fmt.Errorf("code page %d is unknown: use one of %v", p, slices.Sorted(maps.Keys(tables)))
	}
	return nil
}

// Rune returns the character that a byte stands for.
func (p Page) Rune(b byte) rune { return tables[p.orDefault()].runes[b] }

// Runes returns the characters that all the bytes stand for.
func (p Page) Runes() [256]rune { return tables[p.orDefault()].runes }

// Pictures are what a PC shows for the bytes below a space.
var Pictures = [32]rune([]rune(" ☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼"))

// Byte returns the byte that stands for a character, if the page has it.
func (p Page) Byte(r rune) (byte, bool) {
	b, ok := tables[p.orDefault()].bytes[r]
	return b, ok
}

// Decode returns DOS text as UTF-8.
func (p Page) Decode(dos string) string {
	var text strings.Builder
	for i := range len(dos) {
		text.WriteRune(p.Rune(dos[i]))
	}
	return text.String()
}

// ErrLacks ends the error for a character that a page does not have.
var ErrLacks = errors.New("leave it out, or set code_page to the one that the stations use")

// Encode returns UTF-8 text as DOS bytes. An accent may be apart from its letter, as macOS has it.
func (p Page) Encode(text string) (string, error) {
	dos := make([]byte, 0, len(text))
	for _, r := range norm.NFC.String(text) {
		b, ok := p.Byte(r)
		if !ok {
			return "", fmt.Errorf("code page %d has no %q: %w", p.orDefault(), r, ErrLacks)
		}
		dos = append(dos, b)
	}
	return string(dos), nil
}

// Upper folds UTF-8 text as DOS does: a letter stays if the page lacks its capital.
func (p Page) Upper(text string) string {
	return strings.Map(func(r rune) rune {
		if _, ok := p.Byte(unicode.ToUpper(r)); ok {
			return unicode.ToUpper(r)
		}
		return r
	}, norm.NFC.String(text))
}

// Show returns DOS text as UTF-8 that is safe on a terminal.
func (p Page) Show(dos string) string { return Printable(p.Decode(dos)) }

// Printable replaces control characters, which could move a terminal's cursor
// or forge or reverse a line, with question marks.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return '?'
		}
		return r
	}, text)
}
