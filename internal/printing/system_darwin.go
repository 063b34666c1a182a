package printing

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const getTerminal, setTerminal = unix.TIOCGETA, unix.TIOCSETA

func runConfined(cmd *exec.Cmd) error {
	ownGroup(cmd)
	return cmd.Run()
}

// unsent returns the bytes that a TCP peer has not acknowledged.
func unsent(c syscall.Conn) int {
	return ask(c, func(fd int) (int, error) { return unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_NWRITE) })
}

// Here only writes show the progress of a pipe or a device.

func unread(syscall.Conn) int    { return 0 }
func writable(syscall.Conn) bool { return true }
