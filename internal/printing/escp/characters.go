package escp

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"ncpd/internal/codepage"
)

// A characterSet is the settings that say which character a byte stands for.
type characterSet struct {
	tables   [4]table
	table    int
	national []rune // stand-ins for nationalCodes
	defined  bool   // the job's own characters replace the printer's
}

// A table gives the character of a byte from 80 up. It is nil if ncpd lacks it.
type table func(byte) rune

// italics is the table whose upper half repeats the lower in italics. It gives their negatives.
func italics(b byte) rune { return -rune(b & 0x7f) }

func pageTable(p codepage.Page) table {
	if p.Validate() != nil {
		return nil
	}
	return p.Rune
}

func defaultCharacters(p codepage.Page) characterSet {
	return characterSet{tables: [4]table{italics, p.Rune, p.Rune, p.Rune}, table: 1}
}

// epsonTables are those that ESC ( t can name.
var epsonTables = map[[2]byte]table{
	{0, 0}: italics, {1, 0}: pageTable(437), {3, 0}: pageTable(850), {6, 0}: pageTable(855), {7, 0}: pageTable(860),
	{8, 0}: pageTable(863), {9, 0}: pageTable(865), {10, 0}: pageTable(852), {12, 0}: pageTable(862), {14, 0}: pageTable(866),
	{27, 0}: codepage.Mazovia.Rune, {28, 0}: codepage.Kamenicky.Rune,
	{17, 0}: charmap.ISO8859_1.DecodeByte, {29, 16}: charmap.ISO8859_1.DecodeByte, {127, 1}: charmap.ISO8859_1.DecodeByte,
	{127, 2}: charmap.ISO8859_2.DecodeByte, {29, 7}: charmap.ISO8859_7.DecodeByte, {127, 7}: charmap.ISO8859_7.DecodeByte,
	{31, 0}: charmap.ISO8859_9.DecodeByte,
}

func (p *printer) assignTable(slot int, number, variant byte) {
	p.tables[slot] = epsonTables[[2]byte{number, variant}]
}

// nationalCodes are the characters that ESC R replaces with those of a nationalSets row.
const nationalCodes = "#$@[\\]^`{|}~"

var nationalSets = [][]rune{
	nil,                     // USA
	[]rune("#$à°ç§^`éùè¨"),  // France
	[]rune("#$§ÄÖÜ^`äöüß"),  // Germany
	[]rune("£$@[\\]^`{|}~"), // United Kingdom
	[]rune("#$@ÆØÅ^`æøå~"),  // Denmark I
	[]rune("#¤ÉÄÖÅÜéäöåü"),  // Sweden
	[]rune("#$@°\\é^ùàòèì"), // Italy
	[]rune("₧$@¡Ñ¿^`¨ñ}~"),  // Spain I
	[]rune("#$@[¥]^`{|}~"),  // Japan
	[]rune("#¤ÉÆØÅÜéæøåü"),  // Norway
	[]rune("#$ÉÆØÅÜéæøåü"),  // Denmark II
	[]rune("#$á¡Ñ¿é`íñóú"),  // Spain II
	[]rune("#$á¡Ñ¿éüíñóú"),  // Latin America
}

// characterCommand obeys a command that changes what bytes stand for.
func (p *printer) characterCommand(code byte) bool {
	in := p.in
	switch code {
	case 'R':
		p.national = nationalSets[within(in.next(), 0, len(nationalSets)-1, 0)]
	case 't':
		p.table = in.next() & 3
	case '%':
		p.defined = in.flag()
	case '&':
		p.defineCharacters()
	case ':': // the printer's own characters replace the job's
		in.skip(3)
		clear(p.shapes)
	default:
		return false
	}
	return true
}

// character prints the byte that was just read, which is no control code.
func (p *printer) character(b byte) {
	p.characters++
	switch {
	case p.tray == nil:
	case p.utf8 && b >= utf8.RuneSelf:
		_ = p.in.UnreadByte()
		r, _, _ := p.in.ReadRune()
		p.print(p.in.withAccents(r))
	case p.utf8:
		p.print(p.in.withAccents(p.decode(b)))
	default:
		p.literal(b)
	}
}

func (p *printer) literals(data []byte) {
	for _, b := range data {
		p.literal(b)
	}
}

// literal prints a byte even if it is a control code.
func (p *printer) literal(b byte) {
	switch {
	case p.tray == nil:
	case p.defined && p.shapes[b] != nil:
		p.printShape(p.shapes[b], p.decode(b))
	default:
		p.print(p.decode(b))
	}
}

func (p *printer) decode(b byte) rune {
	switch {
	case b < ' ':
		return codepage.Pictures[b]
	case b < utf8.RuneSelf:
		if p.national != nil && strings.IndexByte(nationalCodes, b) >= 0 {
			return p.national[strings.IndexByte(nationalCodes, b)]
		}
		return rune(b)
	case p.tables[p.table] == nil:
		p.leaveOut("the letters of a character table that ncpd lacks")
		return unicode.ReplacementChar
	}
	return p.tables[p.table](b)
}
