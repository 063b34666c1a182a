package server

import (
	"io"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/bindery"
	"ncpd/internal/account"
	"ncpd/ipx"
	"ncpd/ncp"
)

// fillWithGuessers connects so many stations, which each send a guess at SUPERVISOR's password and do not read the answer.
func (r *rig) fillWithGuessers(firstNode, count int) {
	for node := range count {
		s := r.at(firstNode + node)
		s.send(s.packet(ncp.Request, 23, 24, s.proof("SUPERVISOR", "X"), ncp.TypeUser, "SUPERVISOR"))
		synctest.Wait()
		time.Sleep(time.Millisecond)
	}
}

func TestWaitingGuessersGiveWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.fillWithGuessers(1000, maxConnections+100)
		began, newDesk := time.Now(), r.at(1)
		newDesk.wantLogin(ncp.ErrFailure, "SUPERVISOR", "") // as LOGIN does first
		newDesk.wantLogin(0, "SUPERVISOR", "SUPERVISOR")
		if waited := time.Since(began); waited > 5*time.Second {
			t.Errorf("the supervisor waited %v", waited)
		}
		r.at(2).wantLogin(0, "ALICE", "ALICE")
	})
}

func TestFamiliarStationOutlastsAFlood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		desk := r.at(1)
		desk.wantLogin(0, "SUPERVISOR", "SUPERVISOR")
		desk.disconnect()
		desk = r.at(1)
		r.fillWithGuessers(1000, maxConnections+100) // while the supervisor types
		desk.wantLogin(0, "SUPERVISOR", "SUPERVISOR")
	})
}

func TestOpenAccountLeavesRoomForSupervisors(t *testing.T) {
	r := newRig(t)
	r.setPassword("BOB", "")
	admitted := 0
	for range maxConnections + 10 {
		s := r.attach()
		if code := s.tryLogin(ncp.TypeUser, "BOB", ""); code == 0 {
			admitted++
		} else {
			s.want(ncp.ErrNoFreeSlot, code)
		}
	}
	if admitted != 996 {
		t.Errorf("%d logged in", admitted)
	}
	r.login("SUPERVISOR")
}

func TestFamiliarIPAddressDoesNotWaitUntilItGuesses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, port := newRig(t), uint16(0)
		wantWait := func(want time.Duration, secret string) {
			t.Helper()
			port++
			began, from := time.Now(), peer{endpoint: netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), port)}
			err := r.config.Gate.Verify(t.Context(), account.Attempt{
				Ref: bindery.Ref{Type: ncp.TypeUser, Name: bindery.NameOf("SUPERVISOR")}, Proof: bindery.ClearText(secret),
				Place: account.Place(ipx.AppendAddr(nil, from.origin().Address)), Origin: from, Fleeting: true,
			})
			if waited := time.Since(began); waited != want || (err == nil) != (secret == "SUPERVISOR") {
				t.Fatalf("try %d gave %v after %v", port, err, waited)
			}
		}
		wantWait(0, "SUPERVISOR")
		r.guessTogether("SUPERVISOR", 7)
		wantWait(0, "SUPERVISOR")
		for range 7 {
			wantWait(0, "X")
		}
		wantWait(5*time.Second, "X")
		wantWait(5*time.Second, "SUPERVISOR")
	})
}

// A pipeListener accepts the far ends of pipes.
type pipeListener struct {
	net.Listener
	arrivals chan net.Conn
}

type pipeEnd struct{ net.Conn }

func (pipeEnd) RemoteAddr() net.Addr { return &net.TCPAddr{IP: loopback} }

func (l pipeListener) Accept() (net.Conn, error) {
	if socket, open := <-l.arrivals; open {
		return socket, nil
	}
	return nil, net.ErrClosed
}

func TestStrangersSocketsGiveWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, listener := newRig(t), pipeListener{arrivals: make(chan net.Conn)}
		go r.ServeTCP(listener)
		defer synctest.Wait()
		defer close(listener.arrivals)
		open := func() net.Conn {
			near, far := net.Pipe()
			listener.arrivals <- pipeEnd{far}
			return near
		}
		ask := func(socket net.Conn) {
			t.Helper()
			_, err := socket.Write(framed(createRequest))
			check(t, err)
			_, err = io.ReadFull(socket, make([]byte, replyPrefix+ncp.ReplyHeaderSize))
			check(t, err)
		}
		user := open()
		ask(user)
		r.connection(1).kept.Store(true)
		for range maxSockets {
			open()
		}
		ask(open())
		ask(user)
	})
}
