package nic

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// maxSocketPath fits sockaddr_un on every system.
const maxSocketPath = 103

// atSocket calls f with a path to the socket that is short enough to bind or
// dial. On Linux a long one goes through its open folder.
func atSocket[T any](path string, f func(short string) (T, error)) (result T, err error) {
	if len(path) <= maxSocketPath || runtime.GOOS != "linux" {
		return f(path)
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return result, err
	}
	defer folder.Close()
	return f(fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), filepath.Base(path)))
}

// A unixListener removes its socket by the path that it was given.
type unixListener struct {
	net.Listener
	path string
}

func listenUnix(path string) (net.Listener, error) {
	if err := removeStaleSocket(path); err != nil {
		return nil, fmt.Errorf("%s: %w", ethernetStream, err)
	}
	listener, err := atSocket(path, func(short string) (net.Listener, error) { return net.Listen("unix", short) })
	if err != nil {
		return nil, fmt.Errorf("%s at %s: %w: choose a short name in a folder that you can write", ethernetStream, path, err)
	}
	listener.(*net.UnixListener).SetUnlinkOnClose(false)
	return unixListener{listener, path}, nil
}

// removeStaleSocket removes what a killed server left, and nothing else.
func removeStaleSocket(path string) error {
	info, err := os.Lstat(path)
	switch {
	case path == "":
		return errors.New("the socket has no path: give one, as in unix:lan.sock")
	case err != nil:
		return nil // there is none, or listening will say what is wrong
	case info.Mode().Type() != fs.ModeSocket:
		return fmt.Errorf("%s exists and is not a socket: choose another path", path)
	}
	conn, err := atSocket(path, func(short string) (net.Conn, error) { return net.Dial("unix", short) })
	if err == nil {
		conn.Close()
	} else if errors.Is(err, syscall.ECONNREFUSED) || runtime.GOOS == "windows" { // which has its own number for that
		return os.Remove(path)
	}
	return fmt.Errorf("%s is in use: stop the program that has it, or choose another path", path)
}

func (l unixListener) Close() error {
	_ = os.Remove(l.path) // the next start removes it otherwise
	return l.Listener.Close()
}
