package qms

import "time"

const (
	expiryInterval = time.Hour
	roomInterval   = time.Second
)

// upkeep does what no call asks for, until the engine closes. It looks for room
// only while a change is owed, or the history has bytes to give up.
func (e *Engine) upkeep() {
	expiry := time.NewTicker(expiryInterval)
	defer expiry.Stop()
	var lookForRoom <-chan time.Time
	for {
		wake := e.wake
		if lookForRoom == nil && (e.history.Get(nil).bytes > 0 || e.owing.Load()) {
			lookForRoom = time.After(roomInterval)
		}
		if lookForRoom != nil {
			wake = nil // or each job that leaves would cost a wake-up
		}
		select {
		case <-e.stop:
			return
		case <-wake:
		case <-expiry.C:
			e.expireHistory()
		case <-lookForRoom:
			lookForRoom = nil
			e.giveWay()
			e.payOwed()
		}
	}
}

func (e *Engine) wakeUpkeep() {
	select {
	case e.wake <- struct{}{}:
	default:
	}
}
