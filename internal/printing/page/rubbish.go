package page

import "math/bits"

const errRubbish = Unprintable("it is not text, nor in any printer's language that ncpd knows (choose an Epson or LaserJet driver in the program)")

// A Census tells a job from bytes that would print as pages of rubbish. It counts
// characters and strays, which are control codes that mean nothing to the printer, or only a picture.
type Census struct {
	Characters int
	strays     int
	kinds      uint32 // a bit for each code that has been a stray
}

// AddStray counts a code below the space.
func (c *Census) AddStray(code byte) {
	c.strays++
	c.kinds |= 1 << code
}

// ManyStrays reports whether there are more than a slip would explain.
func (c *Census) ManyStrays() bool { return c.strays >= 16 }

// Check refuses rubbish. A report may have any number of strays for their pictures, but of few kinds. In compressed
// bytes and programs they are one in twenty, and of every kind unless the job is cut off within what seemed a command.
func (c *Census) Check(cutOff bool) error {
	dense := c.strays > c.Characters/50
	varied := c.ManyStrays() && bits.OnesCount32(c.kinds) >= 8
	if dense && (varied || cutOff) {
		return errRubbish
	}
	return nil
}
