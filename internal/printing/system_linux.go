package printing

import (
	"fmt"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// runConfined runs a command without the server's capabilities, and not beyond its life.
func runConfined(cmd *exec.Cmd) error {
	ownGroup(cmd)
	cmd.SysProcAttr.Pdeathsig = unix.SIGKILL
	result := make(chan error)
	go func() {
		// Capabilities belong to a thread, and a locked one ends with its goroutine.
		runtime.LockOSThread()
		if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
			result <- fmt.Errorf("dropping capabilities: %w", err)
			return
		}
		result <- cmd.Run()
	}()
	return <-result
}

// unsent returns the bytes that a TCP peer has not acknowledged, or a serial port not sent.
func unsent(c syscall.Conn) int {
	return ask(c, func(fd int) (int, error) { return unix.IoctlGetInt(fd, unix.TIOCOUTQ) })
}

// unread returns the bytes in a pipe.
func unread(c syscall.Conn) int {
	return ask(c, func(fd int) (int, error) { return unix.IoctlGetInt(fd, unix.TIOCINQ) })
}

// writable reports whether a device has ended its last write.
func writable(c syscall.Conn) bool {
	return ask(c, func(fd int) (int, error) { return unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, 0) }) > 0
}
