package realclients

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strconv"

	"testing"
	"time"

	"github.com/vishvananda/netlink"

	"ncpd/internal/dostest"
	"ncpd/ncp/client"
)

const (
	plainCalls = "large_packets = false\npacket_burst = false\n"
	badCable   = "impair = 'loss=0.5%,duplicate=0.5%,reorder=0.2%,seed=1'\n"
)

// TestCopyBothWays logs its times. NCPD_COPY_BYTES sets the size.
func TestCopyBothWays(t *testing.T) {
	size, err := strconv.Atoi(cmp.Or(os.Getenv("NCPD_COPY_BYTES"), "500001"))
	if err != nil {
		t.Fatal(err)
	}
	for name, settings := range map[string]string{"plain": plainCalls, "burst": "", "plain with loss": plainCalls + badCable, "burst with loss": badCable} {
		t.Run(name, func(t *testing.T) {
			inOfficeWith(t, settings, 1, func(o *office) {
				data := everyByte(size)
				o.put("PUBLIC/DOWN.BIN", data, helloTime)
				m := o.boot(dostest.Config{Shell: dostest.VLM, Batch: []string{
					loginSupervisor, mapPublic(dostest.VLM), "ECHO READY >COM1",
					"COPY /B G:DOWN.BIN LOCAL.BIN", "ECHO DOWN >COM1", "COPY /B LOCAL.BIN G:UP.BIN", "ECHO UP >COM1",
				}})
				o.wait(m, "READY")
				var figures string
				for _, direction := range []string{"DOWN", "UP"} {
					began, before := time.Now(), o.packets()
					_, err := m.Wait(direction, patience+time.Duration(size)*30*time.Microsecond)
					o.check(err)
					figures += fmt.Sprintf(" %s %.1f s, %d packets;", direction, time.Since(began).Seconds(), o.packets()-before)
				}
				if !bytes.Equal(o.read(o.sys("PUBLIC/UP.BIN")), data) {
					o.Error("the copy differs")
				}
				o.Log(figures)
			})
		})
	}
}

func TestLockedRangeFailsALargeTransfer(t *testing.T) {
	for name, settings := range map[string]string{"plain": plainCalls, "burst": ""} {
		t.Run(name, func(t *testing.T) {
			inOfficeWith(t, settings, 1, func(o *office) {
				o.put("PUBLIC/LOCKED.DBF", everyByte(30_000), helloTime)
				conn := o.login(client.User("SUPERVISOR"), "SECRET")
				opened, err := conn.Call(o.Context(), 76, 0, []byte("\x00\x06\x03\x15SYS:PUBLIC/LOCKED.DBF"))
				o.check(err)
				_, err = conn.Call(o.Context(), 26, 0, []byte("\x01"+string(opened[:6])+"\x00\x00\x00\x64\x00\x00\x00\x01\x00\x00"))
				o.check(err)
				m := o.boot(dostest.Config{Shell: dostest.VLM, Files: o.assemble("transfer"), Batch: []string{loginSupervisor, mapPublic(dostest.VLM), "TRANSFER >COM1"}})
				o.shows(o.wait(m, dostest.BatchEnd), "FAILED FAILED")
			})
		})
	}
}

// packets counts the frames so far, in both directions, on the first machine's tap.
func (o *office) packets() int {
	link, err := netlink.LinkByName("tap0")
	o.check(err)
	return int(link.Attrs().Statistics.RxPackets + link.Attrs().Statistics.TxPackets)
}
