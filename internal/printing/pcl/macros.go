package pcl

import "ncpd/internal/printing/page"

const (
	// maxNesting is how deep macros run on a LaserJet: one may call a second, and that a third.
	maxNesting = 3

	// The work of macros is the cost of their commands, and 1 for each font that a choice looks at.
	maxPageWork = 64 << 20
	maxJobWork  = 4 << 30
)

type macro struct{ commands []command }

// macros are a job's macros and their use.
type macros struct {
	memory[*macro]
	defining   *download[*macro]
	hasOverlay bool
	overlay    int
	inOverlay  bool
	depth      int
	pageWork   int
	jobWork    int64
}

// The values of ESC & f # X.
const (
	startDefinition = iota
	stopDefinition
	executeMacro
	callMacro
	enableOverlay
	disableOverlay
	firstMemoryAction // the rest are the actions, in their order
)

// macroCommand obeys a command for macros.
func (p *printer) macroCommand(c command) bool {
	if c.name == "&fY" {
		p.macroID = c.int()
	}
	if c.name != "&fX" {
		return c.name == "&fY"
	}
	switch control := c.int(); {
	case control == executeMacro:
		p.run(p.macroID)
	case control == callMacro:
		p.call(p.macroID)
	case p.macros.depth > 0: // a macro may only run others
	case control == startDefinition:
		p.fail(p.macros.put(p.macroID, &macro{}, 0))
		p.macros.defining = p.macros.find(p.macroID)
	case control == enableOverlay, control == disableOverlay:
		p.macros.hasOverlay, p.macros.overlay = control == enableOverlay, p.macroID
	case control >= firstMemoryAction:
		p.macros.control(action(control-firstMemoryAction), p.macroID)
		p.macros.hasOverlay = p.macros.hasOverlay && p.macros.find(p.macros.overlay) != nil
	}
	return true
}

func (p *printer) record(c command) {
	if c.name == "&fX" && c.int() == stopDefinition {
		p.macros.defining = nil
		return
	}
	m := p.macros.defining.value
	m.commands = append(m.commands, c)
	p.fail(p.macros.grow(p.macros.defining, c.cost()))
}

// run executes a macro, whose changes to the environment stay.
func (p *printer) run(id int) {
	m, ok := p.macros.get(id)
	if !ok {
		p.tray.LeaveOut("a macro, such as a letterhead, that the job did not bring (have the program send it with each job)")
		return
	}
	if p.macros.depth == maxNesting {
		return
	}
	p.macros.depth++
	for _, c := range m.commands {
		p.countWork(c.cost())
		p.fail(p.ctx.Err()) // macros can run long without a read or a page
		if p.err != nil {
			break
		}
		p.obey(c)
	}
	p.macros.depth--
}

// countWork holds any macro that is running to the limits.
func (p *printer) countWork(work int) {
	if p.macros.depth == 0 {
		return
	}
	p.macros.pageWork += work
	p.macros.jobWork += int64(work)
	switch {
	case p.macros.pageWork > maxPageWork:
		p.fail(page.TooLarge(maxPageWork>>20, "MiB of macros to run on one page"))
	case p.macros.jobWork > maxJobWork:
		p.fail(page.TooLarge(maxJobWork>>30, "GiB of macros to run"))
	}
}

// call runs a macro, and puts back all but the cursor. A page that the macro has
// begun goes on, so it keeps its paper, and its marks lie as they do on that.
func (p *printer) call(id int) {
	saved := p.environment
	p.run(id)
	p.endUnderline()
	switch {
	case len(p.sheet.Marks) > 0:
		saved.paper = p.paper
		p.reorient(saved.orientation)
	case saved.paper != p.paper || saved.orientation != p.orientation:
		p.setFormat(saved.paper, saved.orientation)
	}
	p.restore(saved)
}

func (p *printer) restore(saved environment) {
	p.endUnderline()
	cursor := p.corner().Moved(p.aim(), p.y)
	p.environment, p.plotter, p.graphics = saved, nil, nil
	p.moveToUpright(cursor)
}

// runOverlay runs the overlay with the settings of a reset, and puts everything back.
func (p *printer) runOverlay() {
	if !p.macros.hasOverlay {
		return
	}
	saved, depth, stack := p.environment, p.macros.depth, p.stack
	x, y, overshoot := p.x, p.y, p.overshoot
	p.setDefaults(p.format)
	p.macros.inOverlay, p.macros.depth, p.stack = true, 0, nil
	p.run(p.macros.overlay)
	p.restore(saved)
	p.macros.inOverlay, p.macros.depth, p.stack = false, depth, stack
	p.x, p.y, p.overshoot = x, y, overshoot
}
