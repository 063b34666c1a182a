// Package fuzz holds the fuzz targets of a whole server. Run them with
// `make fuzz`; `make test` runs their seeds.
package fuzz
