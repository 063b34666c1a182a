package pdf

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"ncpd/internal/printing/page"
	"ncpd/internal/printing/typeface"
)

const maxLacked = 8

// An outlineFont is a face in one document. Its codes are the characters' own numbers.
// It is written last, with only the characters that were used.
type outlineFont struct {
	face        *typeface.Face
	ref         ref
	name, value string    // in a page's resources
	letters     []*letter // by character; nil for those not used
}

// A letter is how a character is set.
type letter struct {
	font    *outlineFont // a fallback, for some
	code    uint16
	width   float64 // in ems
	stretch float64
}

func (d *Document) fontOf(face *typeface.Face) *outlineFont {
	font := d.byFace[face]
	if font == nil {
		r := d.file.reserve()
		font = &outlineFont{face, r, fmt.Sprintf("/F%d", len(d.fonts)), r.String(), nil}
		d.byFace[face], d.fonts = font, append(d.fonts, font)
	}
	return font
}

func (d *Document) letter(font *outlineFont, char rune) *letter {
	if int(char) < len(font.letters) && font.letters[char] != nil {
		return font.letters[char]
	}
	face := font.face
	l := &letter{font, uint16(char), face.Width(char), face.Stretch(char)}
	switch {
	case face.Outline.Glyph(char) != 0:
	case face.Fallback != nil && face.Fallback.Outline.Glyph(char) != 0:
		l = d.letter(d.fontOf(face.Fallback), char)
	case len(d.lacked) < maxLacked && !slices.Contains(d.lacked, char):
		d.lacked = append(d.lacked, char)
	}
	if char > unicode.ReplacementChar { // it has no code of two bytes
		return d.letter(font, unicode.ReplacementChar)
	}
	font.letters = append(font.letters, make([]*letter, max(int(char)+1-len(font.letters), 0))...)
	font.letters[char] = l
	return l
}

func (font *outlineFont) write(f *file) {
	outline := font.face.Outline
	glyphOfCode := make([]byte, 2*len(font.letters))
	var glyphs []uint16
	var widths strings.Builder
	var meanings []string
	for code, l := range font.letters {
		if l == nil {
			continue
		}
		char := rune(code)
		glyph := outline.Glyph(char)
		glyphs = append(glyphs, glyph)
		binary.BigEndian.PutUint16(glyphOfCode[2*char:], glyph)
		fmt.Fprintf(&widths, "%d[%s]", char, numbers(1000*l.width/l.stretch))
		meanings = append(meanings, meaning(fmt.Sprintf("%04X", char), char))
	}
	subset := outline.Subset(glyphs)
	name := subsetTag(subset) + "+" + outline.Name
	descriptor := f.add(fmt.Sprintf("/Type/FontDescriptor/FontName/%s/Flags 4/FontBBox[-600 -350 1400 1050]/ItalicAngle 0"+
		"/Ascent 800/Descent -200/CapHeight 700/StemV 80/FontFile2 %v", name, f.add(fmt.Sprintf("/Length1 %d", len(subset)), subset)), nil)
	descendant := f.add(fmt.Sprintf("/Type/Font/Subtype/CIDFontType2/BaseFont/%s/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"+
		"/FontDescriptor %v/W[%s]/CIDToGIDMap %v", name, descriptor, &widths, f.add("", glyphOfCode)), nil)
	f.define(font.ref, fmt.Sprintf("/Type/Font/Subtype/Type0/BaseFont/%s/Encoding/Identity-H/DescendantFonts[%v]/ToUnicode %v",
		name, descendant, f.add("", toUnicode("<0000><FFFF>", meanings))), nil)
}

// subsetTag returns the six capitals that tell one subset of a font from another.
func subsetTag(subset []byte) string {
	tag := sha256.Sum256(subset)
	for i := range tag {
		tag[i] = 'A' + tag[i]%26
	}
	return string(tag[:6])
}

// meaning says what text a code stands for. A ligature stands for its letters, so that a search finds them.
func meaning(code string, char rune) string {
	text := string(char)
	if char >= 'ﬀ' && char <= 'ﬄ' {
		text = norm.NFKC.String(text)
	}
	return fmt.Sprintf("<%s><%s>\n", code, hexUTF16(text))
}

func toUnicode(codeSpace string, meanings []string) []byte {
	cmap := fmt.Appendf(nil, "/CIDInit/ProcSet findresource begin 12 dict begin begincmap\n"+
		"/CIDSystemInfo<</Registry(Adobe)/Ordering(UCS)/Supplement 0>>def/CMapName/Adobe-Identity-UCS def/CMapType 2 def\n"+
		"1 begincodespacerange\n%s\nendcodespacerange\n", codeSpace)
	for block := range slices.Chunk(meanings, 100) {
		cmap = fmt.Appendf(cmap, "%d beginbfchar\n%sendbfchar\n", len(block), strings.Join(block, ""))
	}
	return append(cmap, "endcmap CMapName currentdict/CMap defineresource pop end end"...)
}

// A shapeFont is up to 256 downloaded characters of one page, as a Type 3 font.
// It ends with its page, since a job can download characters without end.
type shapeFont struct {
	name string
	uses []shapeUse // by code
}

type shapeUse struct {
	*page.Shape
	char rune
	em   int
}

type shapeCode struct {
	font *shapeFont
	code byte
}

func (c *canvas) codeOf(use shapeUse) shapeCode {
	code, ok := c.shapeCodes[use]
	if ok {
		return code
	}
	if len(c.shapeCodes)%256 == 0 {
		c.shapeFonts = append(c.shapeFonts, &shapeFont{name: fmt.Sprintf("/S%d", len(c.shapeFonts))})
	}
	font := c.shapeFonts[len(c.shapeFonts)-1]
	code = shapeCode{font, byte(len(font.uses))}
	c.shapeCodes[use], font.uses = code, append(font.uses, use)
	return code
}

func (font *shapeFont) write(f *file) ref {
	var procedures, names, widths strings.Builder
	var meanings []string
	for code, use := range font.uses {
		fmt.Fprintf(&procedures, "/g%d %v", code, f.share("", use.procedure()))
		fmt.Fprintf(&names, "/g%d", code)
		widths.WriteString(numbers(use.thousandths(use.Advance)))
		meanings = append(meanings, meaning(fmt.Sprintf("%02X", code), use.char))
	}
	return f.share(fmt.Sprintf("/Type/Font/Subtype/Type3/FontBBox[0 0 0 0]/FontMatrix[.001 0 0 .001 0 0]/Resources<<>>/CharProcs<<%s>>"+
		"/Encoding<</Differences[0%s]>>/FirstChar 0/LastChar %d/Widths[%s]/ToUnicode %v",
		&procedures, &names, len(font.uses)-1, &widths, f.share("", toUnicode("<00><FF>", meanings))), nil)
}

// thousandths returns a length in the unit of a font's shapes.
func (u shapeUse) thousandths(length int) float64 { return 1000 * float64(length) / float64(u.em) }

func (u shapeUse) procedure() []byte {
	near, far := u.Corner, u.Corner.Moved(u.Width*u.Dot.Width, len(u.Rows)*u.Dot.Height)
	box := numbers(u.thousandths(u.Advance), 0, u.thousandths(min(near.X, far.X)), u.thousandths(-max(near.Y, far.Y)),
		u.thousandths(max(near.X, far.X)), u.thousandths(-min(near.Y, far.Y)))
	m := imageMatrix(u.Corner, &u.Bitmap)
	for i := range m {
		m[i] *= u.thousandths(page.Point)
	}
	return fmt.Appendf(nil, "%sd1 %scm BI/IM true/D[1 0]/W %d/H %d/F/AHx ID %x> EI", box, numbers(m[:]...), u.Width, len(u.Rows), packed(&u.Bitmap))
}
