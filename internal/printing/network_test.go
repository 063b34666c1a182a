package printing

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/OpenPrinting/goipp"

	"ncpd/qms"
)

// listen serves connections on loopback, one at a time as a printer does.
func listen(t *testing.T, handle func(*net.TCPConn)) (address string) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	var server sync.WaitGroup
	server.Go(func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			handle(conn)
			conn.Close()
		}
	})
	t.Cleanup(func() { listener.Close(); server.Wait() })
	return listener.Addr().String()
}

func TestSocketSendsEachJobOnItsOwnConnection(t *testing.T) {
	jobs := make(chan string, 2)
	o, queue := serve(t, Settings{Output: "socket://" + listen(t, func(conn *net.TCPConn) {
		fmt.Fprint(conn, strings.Repeat("@PJL USTATUS\r\n", 500_000)) // more than the buffers hold
		job, _ := io.ReadAll(conn)
		jobs <- string(job)
	})})
	for _, content := range []string{everyByte(20_000), pclJob} {
		o.printed(o.submit(queue, content))
		equal(t, "printed", <-jobs, content)
	}
}

func TestSocketKeepsAJobThatWasNotTakenWhole(t *testing.T) {
	for name, handle := range map[string]func(*net.TCPConn){
		"hangs up at once": func(conn *net.TCPConn) { _, _ = conn.Read(make([]byte, 1)) },
		"dies halfway":     func(conn *net.TCPConn) { _, _ = io.CopyN(io.Discard, conn, 100_000); reset(conn) },
	} {
		t.Run(name, func(t *testing.T) {
			o, queue := serve(t, Settings{Output: "socket://" + listen(t, handle)})
			o.kept(o.submit(queue, everyByte(1000)), "the printer")
		})
	}
}

func TestRemovalBreaksABlockedConnection(t *testing.T) {
	const size = 32 << 20
	connected, removed, taken := make(chan bool), make(chan bool), make(chan int64)
	o, queue := serve(t, Settings{Output: "socket://" + listen(t, func(conn *net.TCPConn) {
		connected <- true
		<-removed
		n, _ := io.Copy(io.Discard, conn)
		taken <- n
	})})
	id := o.submit(queue, strings.Repeat("a", size))
	<-connected
	check(t, o.host().Remove(qms.Ref{ID: id}))
	await(t, "the turn's end", func() bool { return o.scheduler.Status(queue) == Status{} })
	close(removed)
	equal(t, "all was sent", <-taken == size, false)
}

func TestLPDKeepsAJobUntilItIsAcknowledged(t *testing.T) {
	o, queue := serve(t, Settings{Output: "lpd://" + listen(t, func(conn *net.TCPConn) {
		from := bufio.NewReader(conn)
		for _, end := range []byte("\n\n\x00\n") {
			_, _ = from.ReadString(end)
			fmt.Fprint(conn, "\x00")
		}
		_, _ = from.ReadString(0)
		fmt.Fprint(conn, "\x02disk full")
	}) + "/lp"})
	o.kept(o.submit(queue, "job"), "did not take the job", "disk full")
}

// answerIPP reads a request's attributes, and answers without waiting for its document.
func answerIPP(conn net.Conn, printStatus goipp.Status) (op goipp.Op, post *http.Request) {
	var request goipp.Message
	post, err := http.ReadRequest(bufio.NewReader(conn))
	if err != nil || request.Decode(post.Body) != nil {
		return 0, nil
	}
	status := goipp.StatusOk
	if op = goipp.Op(request.Code); op == goipp.OpPrintJob {
		status = printStatus
	}
	body, _ := goipp.NewResponse(request.Version, status, request.RequestID).EncodeBytes()
	fmt.Fprintf(conn, "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	return op, post
}

func TestIPPSendsAllToAPrinterThatAnswersEarly(t *testing.T) {
	taken := make(chan string, 1)
	o, queue := serve(t, Settings{Output: "ipp://ann:p%40ss@" + listen(t, func(conn *net.TCPConn) {
		if op, post := answerIPP(conn, goipp.StatusOk); op == goipp.OpPrintJob {
			n, _ := io.Copy(io.Discard, post.Body)
			user, password, _ := post.BasicAuth()
			taken <- fmt.Sprintln(post.URL, user, password, n)
		}
	})})
	o.printed(o.submit(queue, everyByte(80_000)))
	equal(t, "taken", <-taken, "/ipp/print ann p@ss 20480000\n")
}

func TestIPPFailures(t *testing.T) {
	answering := func(status goipp.Status) string {
		return "ipp://" + listen(t, func(conn *net.TCPConn) {
			answerIPP(conn, status)
			_, _ = io.Copy(io.Discard, conn)
		})
	}
	web := func(start func(http.Handler) *httptest.Server, status int) string {
		server := start(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		t.Cleanup(server.Close)
		return strings.Replace(strings.Replace(server.URL, "http", "ipp", 1), "//", "//ann:secret@", 1)
	}
	for output, why := range map[string]string{
		answering(goipp.StatusErrorBusy):                    "server-error-busy",
		web(httptest.NewServer, http.StatusUnauthorized):    "user and password",
		web(httptest.NewServer, http.StatusUpgradeRequired): "use ipps://",
		web(httptest.NewServer, http.StatusFound):           "HTTP 302",
		web(httptest.NewServer, http.StatusOK):              "not IPP",
		web(httptest.NewTLSServer, http.StatusOK):           "trust the printer's certificate",
	} {
		o, queue := serve(t, Settings{Output: output})
		id := o.submit(queue, "job")
		o.kept(id, why)
		equal(t, "shows the password", strings.Contains(o.attempt(id), "secret"), false)
	}
	o, queue := serve(t, Settings{Output: answering(goipp.StatusErrorDocumentFormatNotSupported)})
	o.held(o.submit(queue, "job"), "document-format-not-supported")
}
