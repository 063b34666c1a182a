package pcl

import "strings"

// A plotter reads past HP-GL/2. Many drivers enter it only to set it up, which loses nothing.
type plotter struct{ letter byte } // the first of an instruction's two, or 0

// drawing are the instructions that can make marks.
const drawing = "PD PE LB CI EA EP ER EW FP RA RR WG SM"

func (p *printer) plot(c command) {
	if c.name == "%A" {
		p.plotter = nil
	}
	if c.name != "" {
		return
	}
	for _, b := range c.data {
		b &^= 'a' - 'A'
		switch first := p.plotter.letter; {
		case b < 'A' || b > 'Z':
			p.plotter.letter = 0
		case first == 0:
			p.plotter.letter = b
		default:
			p.plotter.letter = 0
			if strings.Contains(drawing, string([]byte{first, b})) {
				p.tray.LeaveOut("drawings in HP-GL/2")
				return
			}
		}
	}
}
