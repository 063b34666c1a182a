// Package captures holds recordings of real clients, and the test that replays them.
package captures
