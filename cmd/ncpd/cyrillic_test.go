package main

import (
	"os"
	"path/filepath"
	"testing"

	"ncpd/internal/host/datadir"
)

func TestCyrillicPathsFromTheHost(t *testing.T) {
	s := newTrusteeSite(t, "отчет/око")
	check(t, os.WriteFile(filepath.Join(s.dir, datadir.Settings), []byte("code_page = 866\n"), 0o600))
	s.says("at SYS:отчет\n", "trustee grant SYS:отчет alice R")
	s.says(`at SYS:отчет\око`, "trustee grant SYS:отчет/око alice R")
	s.fails(`there is no SYS:К`, "trustee grant SYS:к alice R")
}
