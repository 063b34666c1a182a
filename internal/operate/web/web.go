// Package web is the console: pages made on the server, over package admin.
//
// A page is a GET. A change is a POST to the page that it was made on, with the
// command's name in the field "do"; it ends in a redirect or, if it fails, in
// that page again with what was typed. A field "then" names another page to go on to.
//
// On Back, a browser may load a page anew and put what was typed into it, over
// newer values. So each field that edits a value has autocomplete="off", or a
// name that changes with the value.
package web

import (
	"embed"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"ncpd/internal/operate/admin"
)

const (
	maxSockets    = 256
	maxHeader     = 32 << 10
	maxForm       = 1 << 20 // a login script, percent-encoded
	maxUpload     = 256 << 20
	maxUploads    = 4 // at once
	maxPDFs       = 2 // at once, since a long one takes much memory
	pageTime      = 30 * time.Second
	transferTime  = 10 * time.Minute
	passwordTime  = 20 * time.Second // in line behind others' guesses
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

//go:embed pages static
var files embed.FS

// Config is what a Console works with.
type Config struct {
	Admin           *admin.Admin // of a running server
	Hosts           []string     // the names that it goes by, besides localhost and the host's own
	Metrics, Health http.Handler
	Log             *slog.Logger
}

// A Console is a running HTTP server.
type Console struct {
	Config
	server   *http.Server
	cookie   string
	sessions sessions
	traffic  traffic
	uploads  pool
	pdfs     pool
	working  sync.RWMutex // read-held by each request, so that Close can wait
}

// Serve serves on a TCP socket, which it takes over.
func Serve(socket net.Listener, config Config) *Console {
	_, port, _ := net.SplitHostPort(socket.Addr().String())
	// A browser shares cookies between ports, and a host may run several servers.
	c := &Console{Config: config, cookie: "ncpd-" + port, uploads: newPool(maxUploads), pdfs: newPool(maxPDFs)}
	own, _ := os.Hostname() // the other names will do
	c.Hosts = append(slices.Clone(c.Hosts), "localhost", own)
	c.traffic.note(time.Now(), c.calls())
	c.server = &http.Server{
		Handler: c.guard(c.routes()), ErrorLog: slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: maxHeader,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: pageTime, WriteTimeout: pageTime, IdleTimeout: pageTime,
	}
	go func() {
		if err := c.server.Serve(netutil.LimitListener(socket, maxSockets)); !errors.Is(err, http.ErrServerClosed) {
			c.Log.Error("the console has stopped", "error", err)
		}
	}()
	return c
}

// Close hangs up, and waits for the changes that have begun.
func (c *Console) Close() error {
	err := c.server.Close()
	c.working.Lock()
	return err
}

func (c *Console) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", c.Metrics)
	mux.Handle("GET /healthz", c.Health)
	mux.HandleFunc("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
	})
	mux.Handle("GET /", c.signedIn(notFound))
	mux.HandleFunc("GET /signin", c.showSignIn)
	mux.HandleFunc("POST /signin", c.signIn)
	mux.Handle("GET /job/bytes", c.signedIn(withJob(sendBytes)))
	mux.Handle("GET /job/pdf", c.signedIn(withJob(sendPDF)))
	mux.Handle("GET /job/pdf/{name}", c.signedIn(withJob(sendPDF)))
	mux.Handle("GET /job/page", c.signedIn(withJob(sendFirstPage)))
	mux.Handle("GET /files/bytes", c.signedIn(sendFile))
	for pattern, p := range pages {
		mux.Handle("GET "+pattern, c.signedIn(p.show))
		mux.Handle("POST "+pattern, c.signedIn(p.change))
	}
	return http.NewCrossOriginProtection().Handler(mux)
}

func (c *Console) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY", "Cache-Control": "no-store",
			"Referrer-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}
		if !c.goesBy(r.Host) {
			http.Error(w, "This server does not go by that name: use its IP address, or add the name to http_hosts in ncpd.toml.", http.StatusMisdirectedRequest)
			return
		}
		if !c.working.TryRLock() {
			http.Error(w, "The server is stopping.", http.StatusServiceUnavailable)
			return
		}
		defer c.working.RUnlock()
		next.ServeHTTP(w, r)
	})
}

// goesBy refuses a name that a stranger's site may have pointed here. Nobody can rebind an IP address.
func (c *Console) goesBy(host string) bool {
	host = bareHost(host)
	_, err := netip.ParseAddr(host)
	return err == nil || slices.ContainsFunc(c.Hosts, func(name string) bool { return strings.EqualFold(bareHost(name), host) })
}

func bareHost(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.Trim(host, "[]. ")
}

func addressOf(r *http.Request) netip.Addr {
	from, _ := netip.ParseAddrPort(r.RemoteAddr) // package http wrote it
	return from.Addr().Unmap()
}
