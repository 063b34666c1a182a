package printing

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const getTerminal, setTerminal = unix.TCGETS, unix.TCSETS

// runConfined runs a command without the server's capabilities, and not beyond its life.
func runConfined(cmd *exec.Cmd) error {
	ownGroup(cmd)
	cmd.SysProcAttr.Pdeathsig = unix.SIGKILL
	result := make(chan error)
	go func() {
		// Capabilities belong to a thread, and a locked one ends with its goroutine.
		runtime.LockOSThread()
		if err := dropCapabilities(); err != nil {
			result <- fmt.Errorf("dropping capabilities: %w", err)
			return
		}
		result <- cmd.Run()
	}()
	return <-result
}

// dropCapabilities empties this thread's sets, and with them the ambient one.
func dropCapabilities() error {
	// Root would get them all back at exec. Others keep the use of set-ID programs such as sendmail.
	if os.Getuid() == 0 || os.Geteuid() == 0 {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return err
		}
	}
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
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
