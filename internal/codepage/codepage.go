// Package codepage converts between the host's UTF-8 and the bytes of a DOS code page.
package codepage

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/unicode/norm"
)

// A Page is a code page, by its number. The zero Page is 437.
type Page int

// A table has a page's characters both ways.
type table struct {
	runes [256]rune
	pairs map[string]rune // the characters of two bytes
	codes map[rune]string
}

var tables = map[Page]func() *table{
	437: tableOf(charmap.CodePage437, ""), 850: tableOf(charmap.CodePage850, ""), 852: tableOf(charmap.CodePage852, ""),
	855: tableOf(charmap.CodePage855, ""), 858: tableOf(charmap.CodePage858, ""), 860: tableOf(charmap.CodePage860, ""),
	862: tableOf(charmap.CodePage862, ""), 863: tableOf(charmap.CodePage863, ""), 865: tableOf(charmap.CodePage865, ""),
	866: tableOf(charmap.CodePage866, ""),

	Mazovia:   tableOf(charmap.CodePage437, "ÇüéâäàąçêëèïîćÄĄĘęłôöĆûùŚÖÜ¢Ł¥śƒŹŻóÓńŃźż"),
	Kamenicky: tableOf(charmap.CodePage437, "ČüéďäĎŤčěĚĹÍľĺÄÁÉžŽôöÓůÚýÖÜŠĽÝŘťáíóúňŇŮÔšřŕŔ¼§"),

	932: doubleTable(932, japanese.ShiftJIS), 936: doubleTable(936, simplifiedchinese.GBK),
	949: doubleTable(949, korean.EUCKR), 950: doubleTable(950, traditionalchinese.Big5),
}

// These pages, for Polish and for Czech and Slovak, were never IBM's, so few know them by number.
const (
	Mazovia   Page = 667
	Kamenicky Page = 895
)

// tableOf copies a character map, with other letters from byte 80 on.
func tableOf(base *charmap.Charmap, letters string) func() *table {
	return sync.OnceValue(func() *table {
		t := &table{codes: map[rune]string{}}
		for b := range t.runes {
			t.runes[b] = base.DecodeByte(byte(b))
		}
		copy(t.runes[0x80:], []rune(letters))
		for b, r := range t.runes {
			t.codes[r] = string([]byte{byte(b)})
		}
		return t
	})
}

func (p Page) orDefault() Page {
	if p == 0 {
		return 437
	}
	return p
}

func (p Page) table() *table { return tables[p.orDefault()]() }

// Validate refuses a code page that has no table.
func (p Page) Validate() error {
	if tables[p.orDefault()] == nil {
		return fmt.Errorf("code page %d is unknown: use one of %v", p, slices.Sorted(maps.Keys(tables)))
	}
	return nil
}

// Rune returns the character that a byte stands for by itself, or U+FFFD.
func (p Page) Rune(b byte) rune { return p.table().runes[b] }

// RuneOf is Rune for a character from Chars.
func (p Page) RuneOf(char string) rune { return p.table().runeOf(char) }

func (t *table) runeOf(char string) rune {
	if len(char) == 1 {
		return t.runes[char[0]]
	}
	return cmp.Or(t.pairs[char], unicode.ReplacementChar)
}

// Pictures are what a PC shows for the bytes below a space.
var Pictures = [32]rune([]rune(" ☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼"))

// Byte returns the byte that stands for a character, if the page has it in one byte.
func (p Page) Byte(r rune) (byte, bool) {
	if code := p.table().codes[r]; len(code) == 1 {
		return code[0], true
	}
	return 0, false
}

func (p Page) has(r rune) bool { return p.table().codes[r] != "" }

// Decode returns DOS text as UTF-8.
func (p Page) Decode(dos string) string {
	var text strings.Builder
	t := p.table()
	for _, char := range p.Chars(dos) {
		text.WriteRune(t.runeOf(char))
	}
	return text.String()
}

// ErrLacks ends the error for a character that a page does not have.
var ErrLacks = errors.New("leave it out, or set code_page to the one that the stations use")

// Encode returns UTF-8 text as DOS bytes.
func (p Page) Encode(text string) (string, error) {
	text = p.compose(text)
	for _, r := range text {
		if !p.has(r) {
			return "", fmt.Errorf("code page %d has no %q: %w", p.orDefault(), r, ErrLacks)
		}
	}
	return p.EncodeAny(text), nil
}

// EncodeAny is Encode with a question mark for what the page lacks.
func (p Page) EncodeAny(text string) string {
	codes, dos := p.table().codes, make([]byte, 0, len(text))
	for _, r := range p.compose(text) {
		dos = append(dos, cmp.Or(codes[r], "?")...)
	}
	return string(dos)
}

// compose joins accents to their letters, which macOS keeps apart. A character that
// the page has stays, although Unicode would replace some hundred ideographs with others.
func (p Page) compose(text string) string {
	if norm.NFC.IsNormalString(text) {
		return text
	}
	var composed strings.Builder
	for text != "" {
		char := text[:norm.NFC.NextBoundaryInString(text, true)]
		text = text[len(char):]
		if r, size := utf8.DecodeRuneInString(char); size < len(char) || !p.has(r) {
			char = norm.NFC.String(char)
		}
		composed.WriteString(char)
	}
	return composed.String()
}

// Upper folds UTF-8 text as DOS does: a letter stays unless the page has its capital in one byte.
func (p Page) Upper(text string) string {
	return strings.Map(func(r rune) rune {
		if _, ok := p.Byte(unicode.ToUpper(r)); ok {
			return unicode.ToUpper(r)
		}
		return r
	}, p.compose(text))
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
