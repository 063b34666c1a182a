//go:build unix

package main

import "syscall"

func apartFromCtrlC() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
