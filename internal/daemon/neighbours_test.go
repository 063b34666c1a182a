package daemon

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/bindery"
	"ncpd/internal/config"
	"ncpd/internal/host/datadir"
	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/ncp/client"
	"ncpd/nic"
)

// sameCard keeps its name across restarts, as a real interface does.
type sameCard struct{ ipx.Link }

func (sameCard) Name() string { return "card" }

// startNeighbour runs a server in 802.2 on a cable, and lets it meet the others.
func startNeighbour(t *testing.T, dir, settings string, cable *nic.Cable, more ...ipx.Link) *Daemon {
	t.Helper()
	parsed, err := config.Parse([]byte(settings))
	if err != nil {
		t.Fatal(err)
	}
	d, err := Start(Options{
		Dir: dir, Settings: parsed, Links: append(more, sameCard{cable.Attach(ipx.LLC8022)}),
		Log: slog.New(slog.DiscardHandler), NoAdminSocket: true, FirstPassword: func() string { return "SECRET" },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Stop() })
	time.Sleep(2 * time.Second)
	synctest.Wait()
	return d
}

const annexSettings = "name = 'ANNEX'\ninternal_network = 'B1'\n[[network]]\nlink = 'card'\nframe = 'Ethernet_802.2'\nnumber = 'A'\n"

func TestLearnedNumberIsKeptAndConnectionsSurviveIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, cable := t.TempDir(), nic.NewCable()
		office := startNeighbour(t, dir, "name = 'OFFICE'", cable)
		station := client.New(cable.Attach())
		defer station.Close()
		conn, err := station.Attach(t.Context(), "OFFICE")
		if err != nil {
			t.Fatal(err)
		}
		annex := startNeighbour(t, t.TempDir(), annexSettings, cable)
		if err := errors.Join(conn.Login(t.Context(), client.User("SUPERVISOR"), "SECRET"), conn.Close(), annex.Stop(), office.Stop()); err != nil {
			t.Fatal(err)
		}
		want := ipx.NetworkStatus{Link: "card", Framing: ipx.LLC8022, Network: 0xA, Origin: ipx.Learned}
		if got := startNeighbour(t, dir, "", cable).Admin.Router.Status().Networks; !slices.Equal(got, []ipx.NetworkStatus{want}) {
			t.Errorf("after a restart: %+v", got)
		}
	})
}

func TestNeighbourComesAndGoesWithoutAWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, cable := t.TempDir(), nic.NewCable()
		office := startNeighbour(t, dir, "name = 'OFFICE'", cable)
		before, err := os.ReadFile(filepath.Join(dir, datadir.Store))
		if err != nil {
			t.Fatal(err)
		}
		address := func() ([]byte, error) {
			value, _, _, err := office.Admin.Bindery.As(0).Read(bindery.Ref{Type: ncp.TypeFileServer, Name: bindery.NameOf("ANNEX")}, bindery.NameOf("NET_ADDRESS"), 1)
			return value[:12], err
		}
		annex := startNeighbour(t, t.TempDir(), "name = 'ANNEX'\ninternal_network = 'B1'", cable)
		time.Sleep(10 * time.Minute)
		if got, err := address(); err != nil || string(got) != "\x00\x00\x00\xB1\x00\x00\x00\x00\x00\x01\x04\x51" {
			t.Errorf("NET_ADDRESS is %x, %v", got, err)
		}
		if err := annex.Stop(); err != nil {
			t.Error(err)
		}
		time.Sleep(time.Second)
		if _, err := address(); !errors.Is(err, ncp.ErrNoSuchObject) {
			t.Errorf("after its goodbye: %v", err)
		}
		if after, err := os.ReadFile(filepath.Join(dir, datadir.Store)); err != nil || !bytes.Equal(before, after) {
			t.Errorf("the store was written: %v", err)
		}
	})
}

func TestLoginThroughAnotherServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := nic.NewCable(), nic.NewCable()
		startNeighbour(t, t.TempDir(), annexSettings, far)
		startNeighbour(t, t.TempDir(), "name = 'OFFICE'\nnearest_replies = false", far, near.Attach())
		station := client.New(near.Attach(ipx.SNAP))
		defer station.Close()
		if _, err := station.Attach(t.Context(), ""); !errors.Is(err, client.ErrNoServer) {
			t.Errorf("asking for the nearest: %v", err)
		}
		conn, err := station.Attach(t.Context(), "ANNEX")
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Hour) // the watchdog's polls are routed too
		if err := errors.Join(conn.Login(t.Context(), client.User("SUPERVISOR"), "SECRET"), conn.Close()); err != nil {
			t.Error(err)
		}
	})
}
