package escp

import (
	"slices"

	"ncpd/internal/printing/page"
)

// A layout is a page that is being made of a form.
type layout struct {
	*page.Page
	extent page.Extent
}

func (l *layout) reach(top, right, bottom int) {
	l.extent = page.Extent{Top: min(l.extent.Top, top), Right: max(l.extent.Right, right), Bottom: max(l.extent.Bottom, bottom)}
}

// textLayers is how many overprinted texts on a line are each kept together as words.
// Any more are mixed, which keeps the work linear.
const textLayers = 4

// addLine takes the strikes of one line, from left to right.
func (l *layout) addLine(line []strike) {
	line = joinRepeats(line)
	underscoresToScores(line)
	if first := slices.IndexFunc(line, func(s strike) bool { return s.pen.scores != [3]score{} }); first >= 0 {
		for kind := range 3 {
			l.addScores(line[first:], kind)
		}
	}
	for range textLayers {
		line = l.addLayer(line)
	}
	for i := range line {
		l.addLayer(line[i : i+1])
	}
}

// joinRepeats makes one bold character of one that was struck again in the same place.
func joinRepeats(line []strike) []strike {
	joined := line[:0]
	for _, s := range line {
		if first := sameStrike(joined, s); first != nil && first.pen.scores == s.pen.scores {
			first.again = true
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

func sameStrike(line []strike, s strike) *strike {
	for i := len(line) - 1; i >= max(len(line)-textLayers, 0) && line[i].x == s.x; i-- {
		if line[i].char == s.char && line[i].shape == s.shape {
			return &line[i]
		}
	}
	return nil
}

// underscoresToScores takes a row of underscores that is struck over any text
// as underlining, so that it stays out of the selectable text.
func underscoresToScores(line []strike) {
	isUnderscore := func(s strike) bool { return s.char == '_' && s.shape == nil }
	for i := 0; i < len(line); {
		if !isUnderscore(line[i]) {
			i++
			continue
		}
		start, end := i, line[i].end()
		overText := i > 0 && line[i-1].x == line[i].x && !line[i-1].isBlank()
		for i++; i < len(line) && line[i].x <= end; i++ {
			if s := line[i]; isUnderscore(s) {
				end = max(end, s.end())
				overText = overText || line[i-1].x == s.x && !line[i-1].isBlank()
			} else if !s.isBlank() && s.x < end {
				overText = true
			}
		}
		underlining := *line[start].pen
		underlining.scores[under] = 1
		for j := start; overText && j < i; j++ {
			if isUnderscore(line[j]) {
				line[j].char, line[j].pen = ' ', &underlining
			}
		}
	}
}

// addScores draws the lines of one kind, each as long as it runs unbroken.
func (l *layout) addScores(line []strike, kind int) {
	for {
		first := slices.IndexFunc(line, func(s strike) bool { return s.pen.scores[kind] > 0 })
		if first < 0 {
			return
		}
		s, end := line[first], line[first].end()
		for line = line[first+1:]; len(line) > 0 && line[0].x <= end; line = line[1:] {
			if count := line[0].pen.scores[kind]; count == s.pen.scores[kind] {
				end = max(end, line[0].end())
			} else if count > 0 {
				break
			}
		}
		const thickness = point * 3 / 5
		y := s.y + s.pen.scoreBase + [3]int{under: 2 * thickness, through: -s.pen.em.Height / 3, over: -s.pen.em.Height * 9 / 10}[kind]
		for range min(s.pen.scores[kind], 2) {
			l.Fill(page.Place{X: s.x, Y: y}, page.Size{Width: end - s.x, Height: thickness}, page.Ink{Color: s.pen.color})
			l.reach(y, end, y+thickness)
			y += 2 * thickness
		}
	}
}

// addLayer types the characters of a line that do not overlap, and returns those that lie over them.
func (l *layout) addLayer(line []strike) (overprinted []strike) {
	var (
		last strike
		text *page.Text
	)
	overprinted = line[:0]
	for i := range line {
		switch s := &line[i]; {
		case s.isBlank():
		case s.x < last.end():
			overprinted = append(overprinted, *s)
		case s.pen == last.pen && s.again == last.again && s.shape == nil && last.shape == nil:
			l.Extend(text, s.x-text.X, s.char, nil)
			last.x, last.width = s.x, s.width
		default:
			text, last = l.addCharacter(s), *s
		}
	}
	l.reach(0, last.end(), 0)
	return overprinted
}

func (l *layout) addCharacter(s *strike) *page.Text {
	pen := s.pen
	font := page.Font{Face: pen.family.Face(pen.bold || s.again, pen.italic), Size: pen.em}
	if s.shape != nil { // its own size is that of ten to the inch
		font = page.Font{Size: page.Size{Width: pen.em.Width * normalSize / (12 * point), Height: normalSize}}
	}
	y := s.y + pen.baseline
	l.reach(y-font.Height*20/21, 0, y+font.Height*4/21)
	return l.Type(page.Place{X: s.x, Y: y}, font, page.Ink{Color: pen.color}, s.char, s.shape)
}
