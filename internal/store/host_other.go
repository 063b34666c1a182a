//go:build !linux

package store

import (
	"os"

	"go.etcd.io/bbolt"
)

func syncData(file *os.File) error { return file.Sync() }

func releasePages(*bbolt.Tx) {}
