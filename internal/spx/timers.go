package spx

import (
	"net"
	"slices"
	"time"
)

// These are near IPXODI's own.
const (
	firstResend   = 250 * time.Millisecond
	longestResend = time.Second
	maxSendings   = 20

	// A silent station is asked for an answer after probeAfter, then every probeInterval, and given up after lostAfter.
	probeAfter    = 6 * time.Second
	probeInterval = 2 * time.Second
	lostAfter     = 30 * time.Second
	// windowProbe is how often a station that has no room is asked again, since its news of room may be lost.
	windowProbe = 550 * time.Millisecond
)

// timers are a connection's, under its lock.
type timers struct {
	timer                 *time.Timer
	lastHeard, lastProbed time.Time
	resendAt              time.Time
	sendings              int // of the oldest unacknowledged packet
}

func (t *timers) startResending() { t.sendings, t.resendAt = 1, time.Now().Add(firstResend) }

func (c *Conn) probeAt() time.Time {
	if waitsForRoom := c.blocked > 0 || !c.closed.IsZero(); waitsForRoom && len(c.unacknowledged) == 0 {
		return c.lastProbed.Add(windowProbe)
	}
	return slices.MaxFunc([]time.Time{c.lastHeard.Add(probeAfter), c.lastProbed.Add(probeInterval)}, time.Time.Compare)
}

// schedule sets the timer to what is due first.
func (c *Conn) schedule() {
	due := []time.Time{c.probeAt(), c.lastHeard.Add(lostAfter)}
	if len(c.unacknowledged) > 0 {
		due = append(due, c.resendAt)
	}
	c.timer.Reset(time.Until(slices.MinFunc(due, time.Time.Compare)))
}

func (c *Conn) wake() {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	mustResend := len(c.unacknowledged) > 0 && !now.Before(c.resendAt)
	switch {
	case c.ended != nil:
		return
	case now.Sub(c.lastHeard) >= lostAfter, mustResend && c.sendings == maxSendings:
		c.end(ErrLost)
		return
	case !c.closed.IsZero() && now.Sub(c.closed) >= lostAfter:
		c.end(net.ErrClosed)
		return
	case mustResend:
		c.resend(now)
	case !now.Before(c.probeAt()):
		c.lastProbed = now
		c.send(System|SendAck, 0, c.next, nil)
	}
	c.schedule()
}

// resend sends all that is unacknowledged, since a station drops whatever follows a gap.
func (c *Conn) resend(now time.Time) {
	first := c.next - uint16(len(c.unacknowledged))
	for i, p := range c.unacknowledged {
		c.send(SendAck|EndOfMessage, p.datastream, first+uint16(i), p.data)
	}
	c.resendAt = now.Add(min(firstResend<<c.sendings, longestResend))
	c.sendings++
}
