package ncptest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestExampleRunsAsItsOwnModule(t *testing.T) {
	checkout, err := filepath.Abs("../..")
	check(t, err)
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(checkout, name))
		check(t, err)
		return string(data)
	}
	documented := regexp.MustCompile(`require ncpd .*\n +replace ncpd => \.\./ncpd\n`).FindString(read("docs/library.md"))
	_, requirements, _ := strings.Cut(read("go.mod"), "\n") // what go mod tidy would find, without a network
	parent := t.TempDir()
	dir := filepath.Join(parent, "mine")
	check(t, os.Symlink(checkout, filepath.Join(parent, "ncpd")))
	check(t, os.Mkdir(dir, 0o777))
	for name, text := range map[string]string{
		"go.mod":  "module example.com/mine\n" + requirements + documented,
		"go.sum":  read("go.sum"),
		"main.go": read("ncp/client/example/main.go"),
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	run := exec.Command("go", "run", ".")
	run.Dir = dir
	if out, err := run.CombinedOutput(); err != nil || string(out) != "Greeting: Hello, NetWare\n" {
		t.Fatalf("%v: %s", err, out)
	}
}
