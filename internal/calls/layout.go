package calls

import (
	"math"
	"slices"
)

// A Layout lists the fields of a request or a reply, in order.
type Layout []Field

// A Field describes a part of a packet. One that has Parts is a group of
// fields, or if it also has a Size, a list of that many such groups.
type Field struct {
	Name  string
	Kind  Kind
	Form  Form
	Size  int // in bytes, or LengthByte, ByCount or ToEnd
	Parts Layout

	MayEnd bool // the packet may end within the field,
	Least  int  // once it has this many bytes of it

	Counts bool // it is the count for the ByCount fields that follow
	New    bool // this reply hands the value out

	private   bool // the trace and the log leave it out
	continues bool // the trace joins it to the field before
}

// The sizes that are not fixed.
const (
	LengthByte = -1 // the field's first byte says how many follow
	ByCount    = -2 // the last field that Counts says how many bytes or groups there are
	ToEnd      = math.MaxInt32
)

// A Kind says what a field stands for, where that matters beyond its bytes.
type Kind uint8

// The kinds of field. Those from Connection to JobFile are numbers or names that a server hands out.
const (
	Plain    Kind = iota
	Reserved      // in a request it may hold stale bytes
	Connection
	Object
	DirHandle
	FileHandle
	Semaphore
	Search // a directory's number in a search
	Job
	BurstID
	Serial // of an erased file, a transaction or a directory entry
	JobFile
	Key     // a login key
	Proof   // the response to a key
	Secret  // a password, clear or sealed
	Clock   // may be a time during the run
	Target  // a job's target time
	Space   // on the host's disk, or another figure that no replay can repeat
	Timeout // of a wait for a lock, in ticks
)

// IsHandedOut reports whether a server chooses such a field's value, and stations repeat it.
func (k Kind) IsHandedOut() bool { return k >= Connection && k <= JobFile }

// A Form says how a field's bytes are read.
type Form uint8

// The forms of field.
const (
	Hexadecimal Form = iota
	BigEndian
	LittleEndian
	PaddedText
	CountedText
	Data
	NetWareTime         // six bytes, and perhaps the weekday
	DOSTime             // a date, and perhaps the time of day
	DOSTimeLittleEndian // the same bytes backwards
)

// flat replaces each group with its fields. Lists stay as they are.
func (l Layout) flat() (fields Layout) {
	for _, f := range l {
		if f.IsGroup() {
			fields = append(fields, f.Parts.flat()...)
		} else {
			fields = append(fields, f)
		}
	}
	return fields
}

// IsGroup reports whether a field is its Parts, once.
func (f Field) IsGroup() bool { return f.Parts != nil && f.Size == 0 }

// The rows are written with the functions below.

func big(name string, size int) Field    { return Field{Name: name, Form: BigEndian, Size: size} }
func little(name string, size int) Field { return Field{Name: name, Form: LittleEndian, Size: size} }
func hex(name string, size int) Field    { return Field{Name: name, Form: Hexadecimal, Size: size} }
func padded(name string, size int) Field { return Field{Name: name, Form: PaddedText, Size: size} }
func text(name string) Field             { return Field{Name: name, Form: CountedText, Size: LengthByte} }
func reserved(size int) Field            { return hex("reserved", size).as(Reserved) }

// data is bytes of no known layout. They may be people's, so they are private.
func data(name string, size int) Field { return private(Field{Name: name, Form: Data, Size: size}) }

// rest is the data up to the packet's end.
func rest(name string) Field { return data(name, ToEnd).mayEndAfter(0) }

func group(parts ...Field) Field { return Field{Parts: parts} }

// list repeats its parts as often as the last count says.
func list(parts ...Field) Field { return Field{Parts: parts, Size: ByCount} }

// places is a list of a fixed length.
func places(n int, parts ...Field) Field { return Field{Parts: parts, Size: n} }

func count(f Field) Field {
	f.Counts = true
	return f
}

func handedOut(f Field) Field {
	f.New = true
	return f
}

// private marks a secret, people's data, or a record in which clients leave stale memory.
func private(f Field) Field {
	f.private = true
	f.Parts = slices.Clone(f.Parts)
	for i, part := range f.Parts {
		f.Parts[i] = private(part)
	}
	return f
}

// halves is one field of the protocol whose two parts mean different things to ncpd.
func halves(first, second Field) Field {
	second.continues = true
	return group(first, second)
}

func (f Field) as(kind Kind) Field {
	f.Kind = kind
	return f
}

func (f Field) named(name string) Field {
	f.Name = name
	return f
}

func (f Field) mayEndAfter(least int) Field {
	f.MayEnd, f.Least = true, least
	return f
}
