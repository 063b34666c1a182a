package pdf

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationmonoregular"
	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/gomonobolditalic"
	"golang.org/x/image/font/gofont/gomonoitalic"

	"ncpd/internal/codepage"
)

// The sheet and the type, in points.
const (
	sheetShort, sheetLong = 612.0, 792.0 // US Letter
	margin                = 24.0
	fullScale             = (sheetLong - 2*margin) / sheetLong // that of an 11-inch form

	// Go Mono's box drawing is 1.156 em high, so at this size it overlaps a little
	// at six lines an inch. Characters are stretched to the pitch.
	fontSize = 11.0
	advance  = 0.6 // em
	baseline = 10.0
)

var fonts = map[style]struct {
	name string
	ttf  []byte
}{
	0:             {"GoMono", gomono.TTF},
	bold:          {"GoMonoBold", gomonobold.TTF},
	italic:        {"GoMonoItalic", gomonoitalic.TTF},
	bold | italic: {"GoMonoBoldItalic", gomonobolditalic.TTF},
	hebrew:        {"LiberationMono", liberationmonoregular.TTF}, // Go Mono has no Hebrew
}

// A document draws forms on the sheets of a PDF.
type document struct {
	pdf    *fpdf.Fpdf
	loaded map[style]bool
	blanks int // empty forms, which count only if text follows them
	drawn  int // bytes of page descriptions, roughly

	// The type that the current sheet is set to.
	style style
	width int
}

func newDocument(options Options) *document {
	pdf := fpdf.New("P", "pt", "Letter", "")
	pdf.SetTitle(strings.Map(basicPlane, codepage.Printable(options.Title)), true)
	pdf.SetCreator("ncpd", false)
	pdf.SetCreationDate(options.Created)
	pdf.SetModificationDate(options.Created)
	return &document{pdf: pdf, loaded: map[style]bool{}}
}

// basicPlane replaces the characters that fpdf cannot encode.
func basicPlane(r rune) rune {
	if r > unicode.ReplacementChar {
		return unicode.ReplacementChar
	}
	return r
}

func (d *document) write(w io.Writer) error {
	if d.pdf.PageCount() == 0 {
		d.pdf.AddPage()
	}
	if err := d.pdf.Output(w); err != nil {
		return fmt.Errorf("writing the PDF: %w", err)
	}
	return nil
}

// add draws a form. Empty forms before the first text and after the last are left out.
func (d *document) add(f *form) error {
	if len(f.marks) == 0 {
		if d.pdf.PageCount() > 0 {
			d.blanks = min(d.blanks+1, maxPages)
		}
		return nil
	}
	if d.pdf.PageCount()+d.blanks >= maxPages {
		return tooLong(maxPages, "pages")
	}
	for ; d.blanks > 0; d.blanks-- {
		d.pdf.AddPage()
	}

	width, height := f.size()
	orientation, scale := fit(points(width), points(height))
	d.pdf.AddPageFormat(orientation, fpdf.SizeType{Wd: sheetShort, Ht: sheetLong})
	d.pdf.TransformBegin()
	d.pdf.TransformTranslate(margin, margin)
	d.pdf.TransformScale(100*scale, 100*scale, 0, 0)
	d.width = 0
	for line := range f.lines {
		d.drawRules(line)
		for range textLayers {
			line = d.drawText(line)
		}
		for i := range line {
			d.drawText(line[i : i+1])
		}
	}
	d.pdf.TransformEnd()
	if d.drawn > maxDrawing {
		return tooLong(maxDrawing>>20, "MiB of text and layout")
	}
	return d.pdf.Error()
}

func points(distance int) float64 { return float64(distance) / point }

// fit turns the sheet whichever way shows a form larger.
func fit(width, height float64) (orientation string, scale float64) {
	const short, long = sheetShort - 2*margin, sheetLong - 2*margin
	portrait := min(short/width, long/height, fullScale)
	landscape := min(long/width, short/height, fullScale)
	if landscape > portrait {
		return "L", landscape
	}
	return "P", portrait
}

// textLayers is how many overprinted texts on a line are each drawn as words.
// Any more are drawn a character at a time, which keeps the work linear.
const textLayers = 4

// operatorBytes is about what one operator takes in a page description.
const operatorBytes = 40

func (d *document) drawRules(line []mark) {
	var start, end int
	flush := func() {
		if end > start {
			d.pdf.Rect(points(start), points(line[0].y)+baseline+1.2, points(end-start), 0.6, "F")
			d.drawn += operatorBytes
		}
	}
	for _, m := range line {
		if m.char != rule {
			continue
		}
		if m.x > end {
			flush()
			start = m.x
		}
		end = max(end, m.x+m.width)
	}
	flush()
}

// drawText draws the characters of a line that do not overlap, in as few strings
// as it can, and returns those that lie over them.
func (d *document) drawText(line []mark) (over []mark) {
	var (
		text  []rune
		first mark
		end   int
	)
	over = line[:0]
	for _, m := range line {
		if m.char == rule {
			continue
		}
		if m.x < end {
			over = append(over, m)
			continue
		}
		m.style = m.drawnStyle()
		gap := m.x - end
		if len(text) > 0 && m.style == first.style && m.width == first.width && gap%m.width == 0 {
			for range gap / m.width {
				text = append(text, ' ')
			}
		} else {
			d.drawString(first, text)
			first, text = m, text[:0]
		}
		text = append(text, basicPlane(m.char))
		end = m.x + m.width
	}
	d.drawString(first, text)
	return over
}

func (m mark) drawnStyle() style {
	switch {
	case m.char >= '\u0590' && m.char <= '\u05ff':
		return m.style&^(bold|italic) | hebrew
	case m.char >= '─' && m.char <= '▓': // boxes join only when upright and full size
		return m.style & bold
	}
	return m.style
}

func (d *document) drawString(first mark, text []rune) {
	if len(text) == 0 {
		return
	}
	size, y := fontSize, points(first.y)+baseline
	switch {
	case first.style&superscript != 0:
		size, y = 7, y-3
	case first.style&subscript != 0:
		size, y = 7, y+1.5
	}
	if first.style != d.style || first.width != d.width {
		d.style, d.width = first.style, first.width
		d.setFont(first.style&^(superscript|subscript), size)
		d.pdf.RawWriteStr(fmt.Sprintf("%.3f Tz", 100*points(first.width)/(advance*size)))
		d.drawn += 2 * operatorBytes
	}
	d.pdf.Text(points(first.x), y, string(text))
	d.drawn += operatorBytes + 2*len(text)
}

// setFont embeds a font when it is first used.
func (d *document) setFont(s style, size float64) {
	font := fonts[s]
	if !d.loaded[s] {
		// fpdf writes into the bytes that it is given, and jobs render at the same time.
		d.pdf.AddUTF8FontFromBytes(font.name, "", bytes.Clone(font.ttf))
		d.loaded[s] = true
	}
	d.pdf.SetFont(font.name, "", size)
}
