//go:build unix

package admin

import "golang.org/x/sys/unix"

// mayWrite makes no trial file, which a program that watches the folder would pick up.
func mayWrite(path string, folder bool) error {
	if folder {
		return unix.Access(path+"/", unix.W_OK|unix.X_OK)
	}
	return unix.Access(path, unix.W_OK)
}
