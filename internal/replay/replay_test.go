package replay

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/internal/calls"
	"ncpd/internal/config"
	"ncpd/internal/operate/admin"
	"ncpd/internal/replay/capture"
	"ncpd/ipx"
	"ncpd/ncp"
)

// inFakeTime records a day that may take hours, in the year 2000.
func inFakeTime(t *testing.T, day func(*studio)) (recording string) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		recording = record(t, dir, nil, func(s *studio) {
			s.furnish()
			day(s)
		})
	})
	return recording
}

const (
	anyPath = "\x00\x00"
)

// usedServer makes the server hand out other numbers than a fresh one does.
func usedServer(s *studio) {
	for _, name := range []string{"OLD1", "OLD2"} {
		_, err := admin.AddUser.Call(s.Admin, admin.NewUser{UserChange: admin.UserChange{Name: name}})
		check(s.T, err)
	}
	s.furnish()
	w := s.attach().logIn("SUPERVISOR", "SECRET")
	w.call(23, 128, w.submit(ncp.AtOnce))
	w.call(62, 0, "\x00"+counted("SYS:MAIL"))
	w.call(32, 0, "\x01"+counted("OLD"))
}

// withoutFirstStation cuts a recording, as if it had begun after that station's work.
func withoutFirstStation(t *testing.T, recording string) string {
	connects, from := 0, 0
	eachPacket(t, recording, func(p *capture.Packet) {
		if p.Kind == capture.Request && ncp.Header(p.Payload).Type() == ncp.CreateConnection {
			if connects++; connects == 2 {
				from = p.Frame
			}
		}
	})
	whole, err := os.ReadFile(recording)
	check(t, err)
	rest := whole[24:]
	for range from - 1 {
		rest = rest[16+binary.LittleEndian.Uint32(rest[8:]):]
	}
	check(t, os.WriteFile(recording, slices.Concat(whole[:24], rest), 0o600))
	return recording
}

func TestNumbersAndKeysAreMapped(t *testing.T) {
	recording := withoutFirstStation(t, record(t, t.TempDir(), nil, func(s *studio) {
		usedServer(s)
		w := s.attach()
		w.refused(ncp.ErrFailure, 23, 24, w.proved("ALICE", "WRONG"))
		w.logIn("ALICE", "WONDER")
		w.call(23, 75, w.changing("ALICE", "WONDER", "UNLISTED"))
		w.logIn("ALICE", "UNLISTED")
		w.call(23, 28, string(binary.LittleEndian.AppendUint32(nil, uint32(w.connection))))
		w.call(23, 61, user("ALICE")+"\x01"+counted("GROUPS_I'M_IN"))
		first, second := w.submit(ncp.AtOnce), w.submit(ncp.AtOnce)
		w.call(23, 122, first)
		w.call(23, 129, first[:4]+"\x01\x00\x00\x00")
		w.call(23, 128, first)
		w.call(23, 135, second)
		w.call(32, 1, w.call(32, 0, "\x01"+counted("SEATS"))[:4])
		w.logIn("SUPERVISOR", "SECRET")
		w.call(67, 0, anyPath+counted("SYS:PUBLIC/NEW.TXT"))
		w.call(63, 0, w.call(62, 0, "\x00"+counted("SYS:PUBLIC"))[:5]+"\x00"+counted("*.*"))
	}))
	play(t, recording, officeSetup, Options{}).mustAgree(t)

	var fields []string
	for _, d := range play(t, recording, "same_numbers = true\n"+officeSetup, Options{}).differences {
		fields = append(fields, d.Field)
	}
	for _, field := range []string{"connection", "id", "job", "file_name", "search"} {
		if !slices.Contains(fields, field) {
			t.Errorf("the recording's %s is a fresh server's too, so its mapping is not tested", field)
		}
	}

	o := play(t, recording, strings.Replace(officeSetup, "WONDER", "OTHER", 1), Options{})
	want := "23/24 Log in (keyed): completion code: recorded success, replayed failure"
	if !strings.Contains(fmt.Sprint(o.differences), want) || !strings.Contains(fmt.Sprint(o.Warnings), "not known for ALICE") {
		t.Errorf("with another password: %v, %v", o.differences, o.Warnings)
	}
}

// These days last for hours, so a replay that waited would not end within the test's time.
func TestNothingWaitsForTheClock(t *testing.T) {
	lock := func(ticks string) string { return "\x01" + ticks + counted("LEDGER") }
	const longest = "\xFF\xFF" // an hour
	for name, day := range map[string]func(*studio){
		"a lock times out": func(s *studio) {
			holder, other := s.attach().logIn("ALICE", "WONDER"), s.attach().logIn("ALICE", "WONDER")
			holder.call(9, 0, lock("\x00\x00"))
			for range 10 {
				other.refused(ncp.ErrTimeout, 9, 0, lock("\x10\x00"))
				holder.call(20, 0, "")
			}
		},
		"a lock is handed on": func(s *studio) {
			holder, other := s.attach().logIn("ALICE", "WONDER"), s.attach().logIn("ALICE", "WONDER")
			holder.call(9, 0, lock("\x00\x00"))
			request := other.send(9, 0, lock(longest))
			time.Sleep(time.Minute)
			if other.write(request); ncp.Header(other.read()).Type() != ncp.Working {
				s.Fatal("the station is not waiting")
			}
			holder.call(11, 0, counted("LEDGER"))
			other.read()
			other.write(request)
			other.read()
			holder.refused(ncp.ErrFailure, 9, 0, lock("\x00\x00"))
		},
		"the watchdog clears a station": func(s *studio) {
			s.attach().logIn("ALICE", "WONDER").call(9, 0, lock("\x00\x00"))
			time.Sleep(2 * time.Hour)
			s.attach().logIn("ALICE", "WONDER").call(9, 0, lock("\x00\x00"))
		},
		"a deferred job falls due": func(s *studio) {
			w := s.attach().logIn("SUPERVISOR", "SECRET")
			w.call(20, 0, "")
			job := w.submit(ncp.NewTime(time.Now().Add(3 * time.Minute)))
			w.call(23, 65, "\x00\x03"+counted("LASER")+counted("Q_SERVERS")+user("SUPERVISOR"))
			w.call(23, 111, job[:4])
			w.refused(ncp.ErrNoJob, 23, 124, job[:4]+"\xFF\xFF")
			w.call(23, 122, job)
			time.Sleep(4 * time.Minute)
			w.call(23, 124, job[:4]+"\xFF\xFF")
		},
		"a job and a login are dated": func(s *studio) {
			w := s.attach().logIn("SUPERVISOR", "SECRET")
			w.call(20, 0, "")
			number := w.call(23, 121, w.laser()+jobBytes(ncp.NewJobForm, ncp.Job{Ticket: ncp.NewTicket("")}))[38:42]
			time.Sleep(4 * time.Minute)
			w.call(23, 122, w.laser()+number)
			w.call(23, 22, "\x01")
		},
	} {
		t.Run(name, func(t *testing.T) { play(t, inFakeTime(t, day), officeSetup, Options{}).mustAgree(t) })
	}
}

func TestLateCopyIsNotRunAgain(t *testing.T) {
	play(t, inFakeTime(t, func(s *studio) {
		w := s.attach().logIn("SUPERVISOR", "SECRET")
		late := w.send(22, 10, "\x00\xFF"+counted("SYS:ONCE"))
		w.read()
		w.call(22, 11, "\x00\xFF"+counted("SYS:ONCE"))
		w.write(late)
		w.refused(ncp.ErrBadPath, 22, 3, "\x00"+counted("SYS:ONCE"))
	}), officeSetup, Options{}).mustAgree(t)
}

func (s *studio) dial(network string) (*workstation, net.Conn) {
	socket, err := net.Dial(network, s.Bound()["ncp_ip"][0])
	check(s.T, err)
	check(s.T, socket.SetDeadline(time.Now().Add(time.Minute)))
	s.Cleanup(func() { socket.Close() })
	w, stream := &workstation{T: s.T}, bufio.NewReaderSize(socket, 1<<16)
	w.write = func(packet []byte) {
		if network == "tcp" {
			packet = slices.Concat(binary.BigEndian.AppendUint32([]byte("DmdT"), uint32(16+len(packet))), []byte{0, 0, 0, 1, 0, 0, 0x80, 0}, packet)
		}
		_, err := socket.Write(packet)
		check(s.T, err)
	}
	w.read = func() []byte {
		prefix, err := stream.Peek(8)
		check(s.T, err)
		skip, packet := 0, make([]byte, stream.Buffered())
		if network == "tcp" {
			skip, packet = 8, make([]byte, binary.BigEndian.Uint32(prefix[4:]))
		}
		_, err = io.ReadFull(stream, packet)
		check(s.T, err)
		return packet[skip:]
	}
	return w.connect(), socket
}

func recordOverIP(t *testing.T) string {
	return record(t, t.TempDir(), func(c *config.Config) { c.NCPIP = []string{"127.0.0.1:0"} }, func(s *studio) {
		s.furnish()
		overTCP, socket := s.dial("tcp")
		overUDP, _ := s.dial("udp")
		overTCP.logIn("SUPERVISOR", "SECRET").call(33, 0, "\x40\x00")
		handle := "\x00" + overTCP.call(67, 0, anyPath+counted("SYS:BIG"))[:6]
		overTCP.call(73, 0, handle+"\x00\x00\x00\x00\x30\x00"+strings.Repeat("big!", 0x3000/4))
		overTCP.call(72, 0, handle+"\x00\x00\x00\x01\x30\x00")
		overTCP.call(9, 0, "\x01\x00\x00"+counted("LEDGER"))
		overUDP.logIn("ALICE", "WONDER").call(23, 26, "\x01\x00\x00\x00")
		overUDP.send(9, 0, "\x01\x10\x00"+counted("LEDGER"))
		check(t, socket.Close())
		if code := ncp.Header(overUDP.read()).Code(); code != 0 {
			t.Fatalf("after the holder hung up: %v", code)
		}
		s.attach().call(20, 0, "")
	})
}

func TestNCPOverIP(t *testing.T) {
	o := play(t, recordOverIP(t), officeSetup, Options{})
	if o.mustAgree(t); o.Replies != 17 {
		t.Errorf("%d replies were compared, want 17", o.Replies)
	}
}

func recordings(t *testing.T) []string {
	paths, err := filepath.Glob("../../captures/*.pcap")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no recordings: %v", err)
	}
	return paths
}

func TestAFaultyServerFailsAReplay(t *testing.T) {
	const recording = "../../captures/netx.pcap"
	read := 0
	eachPacket(t, recording, func(p *capture.Packet) {
		if read == 0 && p.Kind == capture.Reply && codeOf(p.Asked) == "72" {
			read = p.Frame
		}
	})
	o := play(t, recording, "", Options{tamper: func(frame int, live []byte, _ func([]byte) []Difference) {
		if frame == read {
			live[ipx.HeaderSize+ncp.ReplyHeaderSize+2] ^= 0x20
		}
	}})
	want := fmt.Sprintf(`[frame %d, 72 Read from a file: data: recorded "Hello from the server\r\n", replayed "hello from the server\r\n"]`, read)
	if got := fmt.Sprint(o.differences); got != want || o.Differing != 1 {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Each byte of each packet that the server sends is changed in turn.
func TestEveryReplyByteCounts(t *testing.T) {
	for _, recording := range recordings(t) {
		t.Run(filepath.Base(recording), func(t *testing.T) {
			free := map[int]map[int]bool{} // by frame, then by distance from the packet's end
			eachPacket(t, recording, func(p *capture.Packet) { free[p.Frame] = freeBytes(p) })
			tried, masked := 0, 0
			o := play(t, recording, "", Options{tamper: func(frame int, live []byte, check func([]byte) []Difference) {
				for at := range live {
					if at > 200 && at < len(live)-8 && at%61 != 0 {
						continue // the middle of a file's data
					}
					live[at] ^= 0xFF
					noticed := len(check(live)) > 0
					live[at] ^= 0xFF
					if tried++; !noticed {
						if masked++; !free[frame][len(live)-at] {
							t.Errorf("frame %d: a change of byte %d goes unnoticed", frame, at)
						}
					}
				}
			}})
			o.mustAgree(t)
			t.Logf("%d of %d changes go unnoticed", masked, tried)
		})
	}
}

// freeBytes are all that a replay of our own recordings does not compare: the
// routers crossed, random numbers and the host's disk space.
func freeBytes(p *capture.Packet) map[int]bool {
	free := map[int]bool{}
	const hopsAt = 4
	if p.Envelope.Packet != nil {
		free[len(p.Envelope.Packet)-hopsAt] = true
	}
	if p.Kind == capture.CommandReply {
		for _, at := range []int{0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11} { // SPX's header, but for its datastream type
			free[len(p.Payload)-at] = true
		}
	}
	if p.Kind != capture.Reply {
		return free
	}
	left := len(p.Payload) - ncp.ReplyHeaderSize
	for _, f := range calls.SplitReply(p.Asked, p.Payload) {
		for range f.Bytes {
			free[left] = f.Kind == calls.Key || f.Kind == calls.Space || f.Kind == calls.BurstID || f.Kind == calls.FileHandle && f.New
			left--
		}
	}
	return free
}

func TestAWrongKeyFailsTheLogin(t *testing.T) {
	const recording = "../../captures/ncpfs.pcap"
	keys := map[int]bool{}
	eachPacket(t, recording, func(p *capture.Packet) { keys[p.Frame] = p.Kind == capture.Reply && codeOf(p.Asked) == "23/23" })
	o := play(t, recording, "", Options{tamper: func(frame int, live []byte, _ func([]byte) []Difference) {
		if keys[frame] {
			clear(keys)
			live[len(live)-1]++
		}
	}})
	if o.Differing == 0 || o.differences[0].Call != "23/24" {
		t.Errorf("got %v", o.differences)
	}
}
