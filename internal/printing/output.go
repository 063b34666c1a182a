package printing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// An output is where a queue's jobs go.
type output interface {
	// send returns nil only when the output has taken all of the document. It
	// stops soon after ctx ends.
	send(ctx context.Context, j *job, d document) error
}

// A refusal is a failure that lies with the job. Trying again would only block the queue.
type refusal struct{ error }

// A breakOff is a failure after the output took some of a document. That part
// may be on paper, so the job is tried only a few times.
type breakOff struct{ error }

func (b breakOff) Unwrap() error { return b.error }

// errCancelled ends a job without printing it.
var errCancelled = errors.New("the job was cancelled at the printer")

const outputForms = "dir:PATH, pdf:PATH, socket://HOST:9100, ipp://HOST/PATH, ipps://HOST/PATH, lpd://HOST/QUEUE, device:PATH, station:NODE or command:PROGRAM"

func splitOutput(text string) (kind, rest string) {
	kind, rest, found := strings.Cut(strings.TrimSpace(text), ":")
	if !found {
		return "", ""
	}
	return strings.ToLower(kind), rest
}

func parseOutput(text string) (output, error) {
	kind, rest := splitOutput(text)
	switch kind {
	case "dir":
		return folder(rest), checkPath(kind, rest)
	case "pdf":
		return pdfFolder{folder(rest)}, checkPath(kind, rest)
	case "device":
		return device(rest), checkPath(kind, rest)
	case "command":
		return parseCommand(rest)
	case "station":
		return parseStation(rest)
	case "socket":
		return parseSocket(rest)
	case "ipp", "ipps":
		return parseIPP(kind, rest)
	case "lpd":
		return parseLPD(rest)
	}
	return nil, fmt.Errorf("%q is not an output: use %s", Redact(text), outputForms)
}

func checkPath(kind, path string) error {
	if path == "" || strings.ContainsFunc(path, unicode.IsControl) {
		return fmt.Errorf("%s: needs a path after the colon, without control characters", kind)
	}
	return nil
}

// AbsoluteOutput makes the path of a dir:, pdf: or device: output absolute, so
// that it means the same to a server with another working directory.
func AbsoluteOutput(output string) (string, error) {
	kind, path := splitOutput(output)
	if kind != "dir" && kind != "pdf" && kind != "device" {
		return output, nil
	}
	if err := checkPath(kind, path); err != nil {
		return "", err
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		return "", fmt.Errorf("the shell did not expand the ~ in %q: write $HOME instead", output)
	}
	path, err := filepath.Abs(path)
	return kind + ":" + path, err
}

// parseAddress reads a printer's URL, and gives it a port if it has none. Its
// errors do not quote the URL, which may hold a password.
func parseAddress(kind, rest, port string) (*url.URL, error) {
	u, err := url.Parse(kind + ":" + rest)
	if err != nil || u.Hostname() == "" || u.Fragment != "" {
		return nil, fmt.Errorf("the output is not a URL: write %s://HOST:%s, with %%XX for any space, /, ?, # or %% in a name or password", kind, port)
	}
	port = cmp.Or(u.Port(), port)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return nil, errors.New("the output's port is out of range: give one from 1 to 65535")
	}
	u.Host = net.JoinHostPort(u.Hostname(), port)
	return u, nil
}

var urlPassword = regexp.MustCompile(`(//[^/:\s]*):\S*@`)

// Redact hides the passwords of the URLs in a text, such as an output.
func Redact(text string) string { return urlPassword.ReplaceAllString(text, "$1:xxxxx@") }
