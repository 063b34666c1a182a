package lock

import "testing"

// BenchmarkLongList lists the most records that one station may hold. Only a part of this time holds the table.
func BenchmarkLongList(b *testing.B) {
	var table Table
	s := table.Station(1)
	o, err := s.Open(Opening{Path: "SYS:A", Access: Read})
	for offset := uint32(0); err == nil && offset < maxEntries; offset++ {
		_, err = s.Log(1, o.Record(offset, 1), Lock, false)
	}
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if listed := len(table.Records("SYS:A", nil)); listed != maxEntries {
			b.Fatalf("%d are listed", listed)
		}
	}
}
