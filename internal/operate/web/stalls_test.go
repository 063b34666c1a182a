package web_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"mime/multipart"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/internal/config"
	"ncpd/internal/operate/web"
	"ncpd/ncp"
)

// A pipeListener is a console's socket in memory, which has no buffer and lets fake time pass.
type pipeListener chan net.Conn

type pipeEnd struct{ net.Conn }

var pipeAddress = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1}

func (pipeEnd) RemoteAddr() net.Addr { return pipeAddress }
func (pipeListener) Addr() net.Addr  { return pipeAddress }
func (l pipeListener) Close() error  { close(l); return nil }

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	ours, theirs := net.Pipe()
	l <- pipeEnd{theirs}
	return ours, nil
}

// inFakeTime runs a test with ALICE signed in.
func inFakeTime(t *testing.T, test func(*testing.T, *guest)) {
	synctest.Test(t, func(t *testing.T) {
		o := newOffice(t, func(c *config.Config) { c.HTTP = "off" })
		socket := make(pipeListener)
		console := web.Serve(socket, web.Config{Admin: o.Admin, Log: slog.New(slog.DiscardHandler), Metrics: http.NotFoundHandler(), Health: http.NotFoundHandler()})
		defer console.Close()
		o.url = "http://" + pipeAddress.String()
		g := o.stranger()
		g.http.Transport = &http.Transport{DialContext: socket.dial}
		g.signIn("ALICE", passwordOf("ALICE")).has(200, "Sign out")
		test(t, g)
	})
}

func TestAStalledPDFGivesWayOnlyToAnother(t *testing.T) {
	inFakeTime(t, func(t *testing.T, g *guest) {
		g.office.submit("ALICE", "LASER", ncp.NewTicket("a"), strings.Repeat("A page\f", 500))
		var stalled []io.Reader
		for range 2 {
			view, err := g.http.Get(g.url + "/job/pdf?id=1")
			check(t, err)
			defer view.Body.Close()
			stalled = append(stalled, view.Body)
		}
		g.get("/job/page?id=1").has(503, "busy")

		time.Sleep(6 * time.Second)
		g.get("/job/page?id=1").has(200)
		whole := g.get("/job/pdf?id=1").has(200).body

		time.Sleep(5 * time.Minute)
		var cutOff, complete int
		for _, view := range stalled {
			if pdf, err := io.ReadAll(view); err != nil {
				cutOff++
			} else if string(pdf) == whole {
				complete++
			}
		}
		if cutOff != 1 || complete != 1 {
			t.Errorf("of the two stalled views, %d are cut off and %d complete", cutOff, complete)
		}
	})
}

func TestStalledUploadsToPrintEndAfterAMinute(t *testing.T) {
	inFakeTime(t, func(t *testing.T, g *guest) {
		for n := range 4 {
			body, feed := io.Pipe()
			defer feed.Close()
			form := multipart.NewWriter(feed)
			go func() {
				if answer, err := g.http.Post(g.url+"/", form.FormDataContentType(), body); err == nil {
					answer.Body.Close()
				}
			}()
			for field, value := range map[string]string{"do": "print", "token": g.token, "page": g.pageID(), "queue": "LASER"} {
				check(t, form.WriteField(field, value))
			}
			file, err := form.CreateFormFile("file", fmt.Sprint(n, ".prn"))
			check(t, err)
			_, _ = io.WriteString(file, "the start of a job")
		}
		synctest.Wait()
		g.upload("LASER", "a.prn", "x").has(503, "busy")

		time.Sleep(61 * time.Second)
		g.upload("LASER", "a.prn", "x").has(200, "is queued")
		if jobs := g.order("LASER"); jobs != "a.prn" {
			t.Errorf("the queue has the jobs %s", jobs)
		}
	})
}
