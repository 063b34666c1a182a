package client

import (
	"testing"

	"ncpd/nic"
)

func TestClosingAgainLeavesTheNextOwnerOfTheSocket(t *testing.T) {
	w := New(nic.NewCable().Attach())
	defer w.Close()
	closed, err := w.openSocket()
	if err != nil {
		t.Fatal(err)
	}
	next := &socket{number: closed.number}
	w.sockets[next.number] = next // as openSocket may, once the first is closed
	if err := (&Conn{socket: closed, lost: true}).Close(); err != nil || w.sockets[next.number] != next {
		t.Errorf("the other connection has lost its socket (%v)", err)
	}
}
