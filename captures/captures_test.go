package captures

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"ncpd/internal/replay"
	"ncpd/internal/replay/capture"
)

// VLM fills its packet size probes with its own code, which is not ours to publish.
func checkProbesAreBlank(t *testing.T, path string) {
	file, err := os.ReadFile(path)
	if err == nil {
		_, err = capture.Scan(bytes.NewReader(file), func(p *capture.Packet) error {
			const mostHeader = 20
			if p.Kind == capture.Other && len(bytes.TrimRight(p.Payload, "\x00")) > mostHeader {
				t.Errorf("frame %d may hold a client's memory", p.Frame)
			}
			return nil
		})
	}
	if err != nil {
		t.Error(err)
	}
}

func TestRecordings(t *testing.T) {
	paths, err := filepath.Glob("*.pcap")
	index, indexErr := os.ReadFile("README.md")
	if err != nil || indexErr != nil || len(paths) == 0 {
		t.Fatalf("found %v: %v, %v", paths, err, indexErr)
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			if !bytes.Contains(index, []byte("`"+path+"`")) {
				t.Error("README.md does not list it")
			}
			checkProbesAreBlank(t, path)
			result, err := replay.Run(t.Context(), path, replay.Options{}, func(d replay.Difference) error {
				t.Error(d)
				return nil
			})
			if err != nil || len(result.Warnings) > 0 {
				t.Errorf("%v %q", err, result.Warnings)
			}
			if result.Differing > 0 {
				t.Log("if the server's new replies are right, run captures/record.sh")
			}
		})
	}
}
