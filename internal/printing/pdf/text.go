package pdf

import (
	"math"

	"ncpd/internal/printing/page"
)

// A setter sets one Text: runs of character codes, between which it moves the pen.
type setter struct {
	*canvas
	font    page.Font
	current string  // the name of the font that is set
	stretch float64 // that it is set with
	em      float64 // its width then
	pen     float64 // along the baseline
}

// tolerance is how far from its place a character may stand.
const tolerance = page.Point / 100

// maxSpaces is how many spaces fill a page's gaps, after which each gap gets one. A page's cost
// bounds the rest of its content, but not these, and tiny type has thousands to a gap.
const maxSpaces = 100_000

func (c *canvas) drawText(t *page.Text) {
	c.operate("BT")
	transform := placed(t.Place, 1, 1)
	c.operate("Tm", transform[:]...)
	s := setter{canvas: c, font: t.Font}
	if t.Font.Face == nil {
		s.setShapes(t.Glyphs)
	} else {
		s.setOutlines(t.Glyphs)
	}
	c.operate(")]TJ ET")
}

func (s *setter) setOutlines(glyphs []page.Glyph) {
	font := s.fontOf(s.font.Face)
	space := s.letter(font, ' ')
	spaceWidth := space.width * float64(s.font.Width)
	for _, g := range glyphs {
		// Real spaces keep words apart, and columns in line, when the text is copied.
		for float64(g.Offset)-s.pen > 0.8*spaceWidth {
			s.setLetter(space, s.pen)
			s.spaces++
			if s.spaces > maxSpaces {
				break
			}
		}
		s.setLetter(s.letter(font, g.Char), float64(g.Offset))
	}
}

func (s *setter) setLetter(l *letter, offset float64) {
	if l.font.name != s.current || l.stretch != s.stretch {
		s.switchTo(s.use("Font", l.font.name, l.font.value), l.stretch)
	}
	s.moveTo(offset)
	s.code(byte(l.code >> 8))
	s.code(byte(l.code))
	s.pen += l.width * float64(s.font.Width)
}

func (s *setter) setShapes(glyphs []page.Glyph) {
	for _, g := range glyphs {
		code := s.codeOf(shapeUse{g.Shape, g.Char, s.font.Height})
		if code.font.name != s.current {
			s.switchTo(code.font.name, 1)
		}
		s.moveTo(float64(g.Offset))
		s.code(code.code)
		s.pen += float64(g.Shape.Advance) * s.em / float64(s.font.Height)
	}
}

func (s *setter) switchTo(name string, stretch float64) {
	if s.current != "" {
		s.operate(")]TJ")
	}
	s.current, s.stretch, s.em = name, stretch, float64(s.font.Width)*stretch
	s.operate(name)
	s.operate("Tf", points(s.font.Height))
	s.operate("Tz", 100*s.em/float64(s.font.Height))
	s.content = append(s.content, "[("...)
}

func (s *setter) moveTo(offset float64) {
	if math.Abs(offset-s.pen) > tolerance {
		s.content = append(appendNumbers(append(s.content, ')'), math.Round(1e5*(s.pen-offset)/s.em)/100), '(')
		s.pen = offset
	}
}

func (s *setter) code(b byte) {
	switch b {
	case '(', ')', '\\':
		s.content = append(s.content, '\\', b)
	case '\r': // a reader would take it for a line feed
		s.content = append(s.content, '\\', 'r')
	default:
		s.content = append(s.content, b)
	}
}
