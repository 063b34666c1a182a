package daemon

import (
	"cmp"
	"fmt"
	"net"
	"path/filepath"
	"strconv"
	"strings"

	"ncpd/internal/config"
)

// HostPort completes an ADDR as the user typed it. A bare port or ":port" is on
// loopback, so that nothing opens to the network unless a host says so.
func HostPort(address string) (string, error) {
	full := strings.TrimSpace(address)
	if !strings.Contains(full, ":") {
		full = ":" + full
	}
	host, port, err := net.SplitHostPort(full)
	number, portErr := strconv.ParseUint(port, 10, 16)
	if err != nil || portErr != nil {
		return "", fmt.Errorf("%q is no address: give a port from 0 to 65535, alone for this host only, or as HOST:PORT, such as 0.0.0.0:10213", address)
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), strconv.FormatUint(number, 10)), nil
}

// StreamAddress is HostPort for a stream, which may also be a Unix socket. That
// comes back as "unix:" and an absolute path.
func StreamAddress(address string) (string, error) {
	path, ok := config.SocketPath(address)
	if !ok {
		full, err := HostPort(address)
		if err != nil {
			err = fmt.Errorf("%w; or a socket, as unix:PATH", err)
		}
		return full, err
	}
	if path == "" {
		return "", fmt.Errorf("%q has no path: give one, as in unix:lan.sock", address)
	}
	path, err := filepath.Abs(path)
	return "unix:" + path, err
}
